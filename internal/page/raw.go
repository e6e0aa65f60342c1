package page

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/lenient"
)

const (
	commandLimit = 30 * time.Second
	// A tab keeps its last maxEvents events, and no more than maxEventBytes of them.
	maxEvents     = 500
	maxEventBytes = 1 << 20
)

// RawCommand is a protocol command as a user wrote it.
type RawCommand struct {
	Method string
	// SessionID overrides the choice between the tab and the browser.
	SessionID string
	Params    map[string]jsontext.Value
}

// UnmarshalJSON reads a method's name, [method, params], or a dict of method, session_id and the parameters.
func (c *RawCommand) UnmarshalJSON(data []byte) error {
	var pair []jsontext.Value
	method, second := jsontext.Value(data), jsontext.Value(nil)
	if lenient.Unmarshal(data, &pair) == nil && (len(pair) == 1 || len(pair) == 2) {
		method, second = pair[0], append(pair, nil)[1]
	} else if lenient.Unmarshal(data, &c.Params) == nil {
		method, second = c.Params["method"], c.Params["session_id"]
		delete(c.Params, "method")
		delete(c.Params, "session_id")
	}
	if lenient.Unmarshal(method, &c.Method) != nil || c.Method == "" {
		return fault.New(fault.Type, `a command is (method, params) or a dict with "method", not %s`, clip.Chars(string(data), maxQuoted))
	}
	return c.Address(second)
}

// Address takes what follows a method's name: a session's id, or a dict of
// parameters. A lone parameter called params is such a dict too.
func (c *RawCommand) Address(second jsontext.Value) error {
	if nested := c.Params["params"]; nested.Kind() == '{' && len(c.Params) == 1 {
		c.Params = nil
		_ = lenient.Unmarshal(nested, &c.Params) // it is an object
	}
	if second == nil || second.Kind() == 'n' || lenient.Unmarshal(second, &c.SessionID) == nil || lenient.Unmarshal(second, &c.Params) == nil {
		return nil
	}
	return fault.New(fault.Type, "%s: a session id or a dict of parameters must follow the method, not %s", c.Method, clip.Chars(string(second), maxQuoted))
}

// Command sends a user's command: Target, Browser and SystemInfo commands to
// the browser, on behalf of this tab's context, and the rest to the tab.
func (t *Tab) Command(ctx context.Context, command RawCommand) (result jsontext.Value, err error) {
	c, method := t.Context, command.Method
	params, err := c.confine(command)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withLimit(ctx, commandLimit)
	defer cancel()
	domain, _, _ := strings.Cut(method, ".")
	s := t.Session
	if command.SessionID != "" {
		if s = c.Browser.Conn.Attached(command.SessionID); s == nil {
			return nil, fault.New(fault.Browser, "%s: there is no session %q", method, command.SessionID).WithHint("current_tab() gives the tab's session_id")
		}
	} else if domain == "Target" || domain == "Browser" || domain == "SystemInfo" || takesContext(method) {
		s = c.Browser.Conn.Session
	}
	if check := c.Hooks.CheckCommand; check != nil {
		if err := check(ctx, s, method, params); err != nil {
			return nil, err
		}
	}
	switch {
	case s.ID() == "" && (method == target.CommandAttachToTarget || method == target.CommandCreateTarget):
		result, err = c.claimRaw(ctx, method, params)
	case s != t.Session || method == page.CommandHandleJavaScriptDialog:
		err = s.Call(ctx, method, params, &result)
	default:
		t.spare.Store(false)
		if err = t.Err(); err == nil {
			err = t.awaitPatiently(ctx, s.Send(method, params), &result)
		}
	}
	if err != nil && limitReached(ctx) {
		err = fault.New(fault.Timeout, "%s got no answer within %s", method, seconds(commandLimit))
	} else if refusal, ok := errors.AsType[*cdpconn.Error](err); ok {
		err = fault.New(fault.Browser, "%v", refusal).WithHint("methods and parameters are spelt as in https://chromedevtools.github.io/devtools-protocol/")
	}
	return result, err
}

// claimRaw keeps what a user's command attaches to from being released as a stranger's.
func (c *Context) claimRaw(ctx context.Context, method string, params any) (jsontext.Value, error) {
	result, a, err := c.Browser.attach(ctx, method, params)
	if a != nil && method == target.CommandCreateTarget {
		c.addTab(*a, nil)
	}
	return result, err
}

// takesContext reports whether a command acts on the profile's own context unless it is given another.
func takesContext(method string) bool {
	return slices.Contains([]string{
		"Target.createTarget", "Storage.getCookies", "Storage.setCookies", "Storage.clearCookies", "Browser.setPermission",
		"Browser.grantPermissions", "Browser.resetPermissions", "Browser.setDownloadBehavior", "Browser.cancelDownload",
	}, method)
}

// confine holds a command to the context's cookies and proxy.
func (c *Context) confine(command RawCommand) (map[string]jsontext.Value, error) {
	params := map[string]jsontext.Value{}
	maps.Copy(params, command.Params)
	own, _ := jsontext.AppendQuote(nil, c.ID)
	given := params["browserContextId"]
	if c.ProxyServer != "" && (command.Method == target.CommandCreateBrowserContext || given != nil && !slices.Equal(given, own)) {
		return nil, fault.New(fault.Policy, "%s would leave this session's proxy and guards", command.Method).WithHint("use session(name) for a second user")
	}
	if takesContext(command.Method) && given == nil && c.ID != "" {
		params["browserContextId"] = own
	}
	return params, nil
}

// RawEvent is a protocol event as a script sees it.
type RawEvent struct {
	Method    string         `json:"method"`
	Params    jsontext.Value `json:"params"`
	SessionID string         `json:"session_id"`
}

// eventLog holds a tab's latest events for DrainEvents alone: no wait depends on it.
type eventLog struct {
	events         []RawEvent
	bytes, dropped int
}

func (t *Tab) record(e cdpconn.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	log := &t.log
	log.events, log.bytes = append(log.events, RawEvent{e.Method, e.Params, e.Session.ID()}), log.bytes+len(e.Params)
	for len(log.events) > maxEvents || log.bytes > maxEventBytes && len(log.events) > 1 {
		log.bytes, log.dropped = log.bytes-len(log.events[0].Params), log.dropped+1
		log.events[0], log.events = RawEvent{}, log.events[1:]
	}
}

// DrainEvents takes the tab's events since the last call, and says how many older ones were dropped.
func (t *Tab) DrainEvents() (events []RawEvent, dropped int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	events, dropped, t.log = t.log.events, t.log.dropped, eventLog{}
	return events, dropped
}

// AddInitScript runs source in every later document of the context, before the page's own scripts.
func (c *Context) AddInitScript(ctx context.Context, source string) error {
	added := Local[initScripts](&c.Locals)
	added.mu.Lock()
	defer added.mu.Unlock()
	if slices.Contains(added.sources, source) {
		return nil
	}
	_, err := c.AddSetup(ctx, func(p *Part) {
		if p.Kind != "worker" {
			p.Send(page.CommandAddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
		}
	})
	if err == nil {
		added.sources = append(added.sources, source)
	}
	return err
}

// InitScripts returns what AddInitScript was given, in order.
func (c *Context) InitScripts() []string {
	added := Local[initScripts](&c.Locals)
	added.mu.Lock()
	defer added.mu.Unlock()
	return slices.Clone(added.sources)
}

type initScripts struct {
	mu      sync.Mutex
	sources []string
}
