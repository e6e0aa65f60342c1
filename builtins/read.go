package builtins

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/pyvalue"
	"bexec/internal/web/fetch"
	"bexec/internal/web/inpage"
	"bexec/internal/web/markup"
	"bexec/internal/web/reader"
	"bexec/internal/web/webvalue"
)

func readHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "read", Class: guard.Read, PageText: true,
			Summary: "Give a URL's main content, or the current page's, as Markdown.",
			Details: "It tries the site's own Markdown, plain HTTP, feeds and embedded JSON, then an isolated browser, and leaves the session's tabs alone. " +
				"A login wall, paywall or challenge raises BrowserError, whose .verdict names it. See docs/reading.md.",
			Example: `print(read("https://example.com/docs/install", filter="linux"))`,
		}, readPage),
		inCaller(Doc{
			Name: "parse_html", Inert: true,
			Summary: "Parse fetched HTML, for CSS selection, fields and tables.",
			Details: "The document and each element have select(css), select_one(css), count(css), extract(css, fields), extract_table(css), tables(), " +
				"get_text(css), get_attr(css, name), get_html(css), attr(name), .text, .html, .inner_html, .attrs, .tag, .parent, .children and .title. " +
				"href and src come back absolute when the base is known, as it is for a response.",
			Example: `rows = parse_html(http_get("https://example.com/")).extract("li.product", {"name": "h2", "link": "a@href"})`,
		}, parseHTML),
		inDaemon(Doc{Name: "view_page", Hidden: true}, func(ctx context.Context, c *Call, a struct {
			Selector string `json:"selector"`
		}) (*reader.View, error) {
			frame, err := c.Frame(ctx)
			if err != nil {
				return nil, err
			}
			return inpage.View(ctx, frame, a.Selector)
		}),
		inDaemon(Doc{Name: "visit_page", Hidden: true}, func(ctx context.Context, c *Call, v reader.Visit) (*reader.View, error) {
			pages, err := c.Pages(ctx)
			if err != nil {
				return nil, err
			}
			return inpage.Visit(ctx, pages, v)
		}),
	}
}

// ReadArgs are the arguments of read. Zero fields take their defaults.
type ReadArgs struct {
	URL        string         `json:"url,omitzero" arg:"nonempty" default:"None" help:"an address; without one, the current page"`
	Outline    bool           `json:"outline,omitzero" default:"False" help:"give only the headings"`
	Filter     string         `json:"filter,omitzero" default:"None" help:"give only the sections that mention this text"`
	Selector   string         `json:"selector,omitzero" default:"None" help:"read what this CSS selector matches, in place of the main content"`
	Render     string         `json:"render,omitzero" default:"auto" choices:"auto,never,required" help:"when to use a browser"`
	Session    string         `json:"browser_session,omitzero" default:"isolated" choices:"none,isolated,existing,user,interactive" help:"user (or existing) allows the session's logins, and interactive a person too"`
	Identity   string         `json:"identity,omitzero" default:"auto" choices:"auto,minimal,chrome" help:"whose headers plain requests send; auto tries Chrome's after a 403"`
	MaxBytes   int64          `json:"max_bytes,omitzero" default:"8388608" help:"where to cut a download; a cut is marked"`
	Timeout    config.Seconds `json:"timeout,omitzero" default:"15" help:"seconds for each attempt"`
	Raw        bool           `json:"raw,omitzero" default:"False" help:"give the body as it came, not Markdown"`
	RequireMD  bool           `json:"require_md,omitzero" default:"False" help:"fail unless the site offers Markdown"`
	LLMs       string         `json:"llms,omitzero" default:"None" choices:"index,full" help:"index or full: read the nearest llms.txt or llms-full.txt"`
	ThirdParty bool           `json:"allow_third_party_reader,omitzero" default:"False" help:"allow sending the URL to a reader service"`
	NoRewrites bool           `json:"no_public_endpoints,omitzero" default:"False" help:"do not use a known site's plain endpoint"`
	Details    bool           `json:"details,omitzero" default:"False" help:"return a dict with ok, verdict, source, finalUrl, title, content and attempts, also for a page that cannot be read"`
}

func readPage(ctx context.Context, e *Env, a ReadArgs) (any, error) {
	result, err := climbLadder(ctx, e, a)
	if err != nil || a.Details {
		return result, err
	}
	for _, warning := range result.Warnings {
		notice.Add(ctx, "read: %s", warning)
	}
	if !result.OK {
		return nil, readFailure(result)
	}
	return starlark.String(result.Content), nil
}

// readFailure gives the exception its verdict, and an HTTPError its code.
func readFailure(result *reader.Result) error {
	failure := pyvalue.AsException(result.Error).With("verdict", starlark.String(result.Verdict)).With("url", starlark.String(result.FinalURL))
	return failure.With("code", starlark.MakeInt(result.Status))
}

func climbLadder(ctx context.Context, e *Env, a ReadArgs) (*reader.Result, error) {
	o := reader.Options{
		Outline: a.Outline, Filter: a.Filter, Selector: a.Selector, Render: a.Render, Session: a.Session, Identity: a.Identity, Raw: a.Raw,
		RequireMarkdown: a.RequireMD, LLMs: a.LLMs, ThirdParty: a.ThirdParty, NoRewrites: a.NoRewrites, MaxBytes: a.MaxBytes, Timeout: a.Timeout.Duration(),
	}
	if a.URL == "" {
		var view reader.View
		if err := e.Call(ctx, "view_page", map[string]string{"selector": a.Selector}, &view); err != nil {
			return nil, err
		}
		return reader.ReadView(&view, o)
	}
	r, err := shared(e, func() (*reader.Reader, error) {
		client, err := e.HTTPClient()
		r := &reader.Reader{Client: client}
		return r, cmp.Or(err, e.Settings.Home.Section("reader", &r.Sites))
	})
	if err != nil {
		return nil, err
	}
	return r.Read(ctx, a.URL, o, ladderBrowser{e})
}

// ladderBrowser reaches the ladder's upper rungs through the daemon.
type ladderBrowser struct{ *Env }

func (b ladderBrowser) Visit(ctx context.Context, v reader.Visit) (*reader.View, error) {
	u, err := fetch.ParseURL(v.URL)
	if err := cmp.Or(err, b.Rules.CheckURL(v.URL)); err != nil {
		return nil, err
	}
	if v.LoggedIn {
		if err := b.Permit(ctx, "read", guard.Navigate); err != nil {
			return nil, err
		}
	}
	if err := fetch.HookOf(ctx).Before(ctx, u); err != nil {
		return nil, err
	}
	view := &reader.View{}
	if err := b.Call(ctx, "visit_page", v, view); err != nil {
		return nil, err
	}
	return view, fetch.HookOf(ctx).After(ctx, u, view.Status, 0)
}

func (b ladderBrowser) Ask(ctx context.Context, url, prompt string) error {
	if err := b.Call(ctx, "new_tab", map[string]string{"url": url}, nil); err != nil {
		return err
	}
	if !b.Settings.Launch.Headed && b.Settings.Launch.CDP == "" {
		prompt += fmt.Sprintf(" If you see no window, `bexec view --session %s` shows it.", b.Settings.Session)
	}
	if err := b.Call(ctx, "activate_tab", nil, nil); err != nil {
		return err
	}
	return b.Call(ctx, "ask_user", map[string]string{"prompt": prompt}, nil)
}

type parseHTMLArgs struct {
	HTML    starlark.Value `json:"html" help:"a response, a str or bytes"`
	BaseURL string         `json:"base_url" alias:"url" default:"None" help:"what links are relative to; by default a response's own URL"`
}

func parseHTML(_ context.Context, _ *Env, a parseHTMLArgs) (starlark.Value, error) {
	var source string
	switch given := a.HTML.(type) {
	case *webvalue.Response:
		source, a.BaseURL = given.Fetched().Text(), cmp.Or(a.BaseURL, given.Fetched().URL)
	case *webvalue.Failure:
		return nil, given.Err()
	case starlark.Bytes:
		source = fetch.Decode([]byte(given), "")
	default:
		var isText bool
		if source, isText = pyvalue.AsString(given); !isText {
			return nil, fault.New(fault.Type, "parse_html() needs a response, a str or bytes, not %s", pyvalue.TypeName(given)).WithHint("pass http_get(url) or get_html()")
		}
		if _, err := fetch.ParseURL(source[:min(len(source), 2000)]); err == nil && !strings.ContainsAny(source, "< ") {
			return nil, fault.New(fault.Value, "parse_html() was given a URL, not HTML").WithHint("write parse_html(http_get(url))")
		}
	}
	doc, err := markup.Parse(source, a.BaseURL)
	if err != nil {
		return nil, err
	}
	return webvalue.NewDocument(doc), nil
}

// Reader returns a function that reads any URL with these arguments.
func (e *Env) Reader(a ReadArgs) func(context.Context, string) (*reader.Result, error) {
	return func(ctx context.Context, url string) (*reader.Result, error) {
		one, result := a, &reader.Result{}
		one.URL = url
		return result, e.Call(ctx, "read", one, result)
	}
}
