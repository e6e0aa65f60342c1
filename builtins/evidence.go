package builtins

import (
	"context"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/artifacts"
	"bexec/internal/evidence"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/safefile"
)

const logDetails = " Each has an `id`, `ts_ms` and `tab`. A tab keeps its last 1,000 entries; a notice counts any that were dropped. Reading removes nothing."

func evidenceHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "console_log", Class: guard.Read, PageText: true,
			Summary: "Returns the tab's console messages, oldest first.",
			Details: "Entries are {type, text, url, line}." + logDetails,
			Example: `print([m["text"] for m in console_log() if m["type"] == "error"])`,
		}, func(ctx context.Context, c *Call, a logArgs) ([]evidence.Message, error) {
			return readLog(ctx, c, a, (*evidence.Recorder).Console)
		}),
		inDaemon(Doc{
			Name: "page_errors", Class: guard.Read, PageText: true,
			Summary: "Returns the tab's uncaught exceptions and unhandled rejections, oldest first.",
			Details: "Entries are {message, stack, url, line}." + logDetails,
			Example: `assert not page_errors()`,
		}, func(ctx context.Context, c *Call, a logArgs) ([]evidence.PageError, error) {
			return readLog(ctx, c, a, (*evidence.Recorder).Errors)
		}),
		inDaemon(Doc{
			Name: "network_log", Class: guard.Network, PageText: true,
			Summary: "Returns the tab's requests, oldest first.",
			Details: "Entries are {method, url, status, type, mime_type, request_size, size, wait_ms, duration_ms, finished}, " +
				"and `error` or `redirect` where there is one." + logDetails,
			Example: "for r in network_log(\"/api/\"):\n    print(r[\"id\"], r[\"status\"], r[\"url\"])",
		}, networkLog),
		inCaller(Doc{
			Name: "response_body", Class: guard.Network, PageText: true,
			Summary: "Returns the body of a logged request's response, also after the page has navigated.",
			Details: "Text is a str, anything else bytes. The browser keeps a tab's last 64 MB, and no single body over 32 MB.",
			Example: `data = json.loads(response_body(network_log("/api/")[-1]["id"]))`,
		}, responseBody),
		inDaemon(Doc{Name: "logged_body", Hidden: true}, loggedBody),
		inDaemon(Doc{
			Name: "start_har", Class: guard.Network,
			Summary: "Starts recording the requests of all the session's tabs.",
			Details: "A recording holds 20,000 requests and 64 MB of bodies.",
			Example: `start_har()`,
		}, onPages(func(_ context.Context, pages *page.Context, a startHARArgs) error {
			return evidence.Of(pages).StartHAR(a.Bodies)
		})),
		inDaemon(Doc{
			Name: "stop_har", Class: guard.Network,
			Summary: "Saves the recording as a HAR 1.2 file, and returns its path.",
			Details: "Cookies, credentials, passwords and card numbers in requests and headers are masked.",
			Example: `stop_har("flow.har")`,
		}, stopHAR),
	}
}

type logArgs struct {
	Since   float64 `json:"since" default:"None" help:"only entries after this id, or from this Unix time on"`
	AllTabs bool    `json:"all_tabs" default:"False" help:"include the session's other open tabs"`
}

func readLog[T any](ctx context.Context, c *Call, a logArgs, read func(*evidence.Recorder, []*page.Tab, evidence.Since) ([]T, int)) ([]T, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return nil, err
	}
	tabs := []*page.Tab{tab}
	if a.AllTabs {
		tabs = tab.Context.Tabs()
	}
	entries, dropped := read(evidence.Of(tab.Context), tabs, evidence.Since(a.Since))
	if dropped > 0 {
		notice.Add(ctx, "%d older entries were dropped from this log; read it more often, with since=.", dropped)
	}
	return entries, nil
}

type networkLogArgs struct {
	Filter pattern `json:"filter" default:"None" help:"part of the URL, a pattern with * or from re.compile, or a type such as \"fetch\""`
	logArgs
	Details bool `json:"details" default:"False" help:"add request_headers, response_headers and post_data, masked"`
}

func networkLog(ctx context.Context, c *Call, a networkLogArgs) ([]evidence.Request, error) {
	requests, err := readLog(ctx, c, a.logArgs, func(r *evidence.Recorder, tabs []*page.Tab, since evidence.Since) ([]evidence.Request, int) {
		return r.Requests(tabs, since, a.Details)
	})
	fits := a.Filter.matcher(func(filter, url string) bool { return strings.Contains(url, filter) || page.MatchURL(filter, url) }, &err)
	requests = slices.DeleteFunc(requests, func(r evidence.Request) bool { return !fits(r.URL) && !strings.EqualFold(a.Filter.text, r.Type) })
	return requests, err
}

// requestID is an entry of network_log, or its id.
type requestID int

func (id *requestID) UnmarshalJSON(data []byte) error {
	var entry evidence.Mark
	if data[0] != '{' {
		if lenient.Unmarshal([]byte(strings.Trim(string(data), `"`)), (*int)(id)) != nil {
			return fault.New(fault.Type, "a request is named by an entry of network_log() or its id, not %.100s", data).
				WithHint(`to find one by its address, use network_log("/api/")[-1]`)
		}
		return nil
	}
	err := lenient.Unmarshal(data, &entry)
	*id = requestID(entry.ID)
	return err
}

type bodyArgs struct {
	ID requestID `json:"id" help:"an entry of network_log, or its id"`
}

type bodyReply struct {
	Body   []byte `json:"body"`
	IsText bool   `json:"is_text"`
}

func responseBody(ctx context.Context, e *Env, a bodyArgs) (starlark.Value, error) {
	var reply bodyReply
	if err := e.Call(ctx, "logged_body", a, &reply); err != nil {
		return nil, err
	}
	if reply.IsText {
		return starlark.String(reply.Body), nil
	}
	return starlark.Bytes(reply.Body), nil
}

func loggedBody(ctx context.Context, c *Call, a bodyArgs) (bodyReply, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return bodyReply{}, err
	}
	body, isText, err := evidence.Of(tab.Context).Body(ctx, int(a.ID))
	return bodyReply{c.Session.Mask(body), isText}, err
}

type startHARArgs struct {
	Bodies bool `json:"bodies" default:"False" help:"include response bodies, which may hold tokens"`
}

func stopHAR(ctx context.Context, c *Call, a outputArgs) (path string, err error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return "", err
	}
	err = evidence.Of(pages).StopHAR(ctx, func(har *evidence.HAR) error {
		data, err := lenient.Marshal(har)
		if err != nil {
			return err
		}
		if har.Dropped > 0 {
			notice.Add(ctx, "The recording was full: its last %d requests are not in it.", har.Dropped)
		}
		if path = string(a.Path); path == "" {
			path, err = c.Session.Dir.Save(artifacts.Outputs, "network", ".har", c.Session.Mask(data))
			return err
		}
		return safefile.Write(path, c.Session.Mask(data))
	})
	if err == nil {
		notice.Artifact(ctx, "har", path)
	}
	return path, err
}
