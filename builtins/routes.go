package builtins

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/intercept"
	"bexec/internal/lenient"
	"bexec/internal/page"
)

func routeHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "route", Class: guard.Network,
			Summary: "Answers or aborts the pages' matching requests, which then never reach the server.",
			Details: staysWithSession + " The newest matching route wins. While there are routes, the cache and service workers are bypassed.",
			Example: `route("**/api/user", body={"name": "Test"})` + "\n" + `route("**/*.png", abort=True)`,
		}, onPages(addRoute)),
		inDaemon(Doc{
			Name: "unroute", Class: guard.Network,
			Summary: "Removes a route, or all of them.",
			Example: `unroute("**/api/user")`,
		}, onPages(func(ctx context.Context, pages *page.Context, a unrouteArgs) error {
			return intercept.Remove(ctx, pages, a.Glob)
		})),
	}
}

type routeArgs struct {
	Glob    string         `json:"glob" help:"a URL pattern, where * is any text"`
	Status  int            `json:"status" default:"200" help:"the HTTP status"`
	Body    jsontext.Value `json:"body" default:"None" help:"text, or a dict or list to send as JSON"`
	Headers headerDict     `json:"headers" default:"None" help:"response headers"`
	Abort   bool           `json:"abort" default:"False" help:"fail the request instead"`
}

type unrouteArgs struct {
	Glob string `json:"glob" arg:"nonempty" default:"None" help:"as given to route; None removes all"`
}

func addRoute(ctx context.Context, pages *page.Context, a routeArgs) error {
	if a.Glob == "" || a.Status < 200 || a.Status > 599 {
		return fault.New(fault.Value, "route() needs a URL pattern, and a status from 200 to 599").WithHint(`for example: route("**/api/*", status=503)`)
	}
	body := []byte(a.Body)
	if a.Body.Kind() == '"' {
		var text string
		if err := lenient.Unmarshal(a.Body, &text); err != nil {
			return err
		}
		body = []byte(text)
	}
	kind := http.DetectContentType(body)
	if jsontext.Value(body).IsValid() {
		kind = "application/json"
	}
	headers := a.Headers.flat(http.Header{"Content-Type": {kind}})
	return intercept.Add(ctx, pages, intercept.Route{Glob: a.Glob, Abort: a.Abort, Status: a.Status, Headers: headers, Body: body})
}
