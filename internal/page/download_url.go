package page

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/fault"
)

// IsAddress reports whether text is a URL or a path from a site's root, rather than a target.
func IsAddress(text string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(text), ":")
	return slices.Contains([]string{"http", "https", "blob", "data", "file"}, scheme) && strings.Contains(text, ":") ||
		strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") && !strings.HasPrefix(text, "/html")
}

// DownloadURL saves what an address gives, with the context's cookies, and
// leaves the frame's page as it is. An HTTP error status is an error.
func (a Aim) DownloadURL(ctx context.Context, address string, to Destination) (string, error) {
	c := a.Frame.Tab.Context
	if base, err := url.Parse(a.Frame.URL()); err == nil && strings.HasPrefix(address, "/") {
		if whole, err := base.Parse(address); err == nil && whole.Host != "" {
			address = whole.String()
		}
	}
	address, err := c.CheckURL(address)
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(strings.ToLower(address), "http") {
		return a.download(ctx, to, func() error {
			w, err := a.Frame.toolWorld(ctx)
			if err != nil {
				return err
			}
			return w.send(callParams{Function: "saveAddress", UserGesture: true}, []any{address}).Wait(ctx, nil)
		}, true)
	}
	referrer := a.Frame.URL()
	carrier, err := c.openTab(ctx)
	if err != nil {
		return "", err
	}
	defer carrier.sendClose()
	a.Frame = carrier.main
	return a.download(ctx, to, func() error { return carrier.loadAsFile(ctx, address, referrer) }, true)
}

type pausedResponse struct {
	RequestID fetch.RequestID      `json:"requestId"`
	Status    int64                `json:"responseStatusCode"`
	Headers   []*fetch.HeaderEntry `json:"responseHeaders"`
}

// loadAsFile navigates a blank tab with the response marked as an attachment,
// so that the browser saves even what it could show.
func (t *Tab) loadAsFile(ctx context.Context, address, referrer string) error {
	// Routes may intercept on the tab's own session, so this takes another.
	_, second, err := t.Context.Browser.attach(ctx, target.CommandAttachToTarget, target.AttachToTargetParams{TargetID: target.ID(t.ID), Flatten: new(true)})
	if err != nil || second == nil {
		return cmp.Or(err, errClosed(t.Alias))
	}
	s := t.Context.Browser.Conn.Attached(second.SessionID)
	if s == nil {
		return errClosed(t.Alias)
	}
	var status atomic.Int64
	s.Listen(func(e cdpconn.Event) {
		if e.Method == "Fetch.requestPaused" {
			response := payload[pausedResponse](e)
			status.Store(response.Status)
			response.forward(s)
		}
	})
	patterns := []*fetch.RequestPattern{{ResourceType: "Document", RequestStage: "Response"}}
	if err := s.Call(ctx, fetch.CommandEnable, fetch.EnableParams{Patterns: patterns}, nil); err != nil {
		return err
	}
	params := page.NavigateParams{URL: address}
	if strings.HasPrefix(referrer, "http") {
		params.Referrer, params.ReferrerPolicy = referrer, "strictOriginWhenCrossOrigin"
	}
	var started page.NavigateResult
	if err := t.awaitPatiently(ctx, t.Session.Send(page.CommandNavigate, params), &started); err != nil || started.IsDownload {
		return err
	}
	if explain := t.Context.Hooks.ExplainFailure; explain != nil {
		if err := explain(cmp.Or(locked(t, func() string { return t.main.loading.url }), t.URL())); err != nil {
			return err
		}
	}
	if code := status.Load(); code != 0 {
		return fault.New(fault.Navigation, "cannot download %s: the server answered HTTP %d", clip.Chars(address, maxQuoted), code)
	}
	return fault.New(fault.Navigation, "cannot download %s: %s", clip.Chars(address, maxQuoted), cmp.Or(started.ErrorText, "it gave no file"))
}

func (r pausedResponse) forward(s *cdpconn.Session) {
	if r.Status >= 400 {
		s.Send(fetch.CommandFailRequest, fetch.FailRequestParams{RequestID: r.RequestID, ErrorReason: "Aborted"})
		return
	} else if r.Status/100 != 2 {
		s.Send(fetch.CommandContinueRequest, fetch.ContinueRequestParams{RequestID: r.RequestID})
		return
	}
	disposition := &fetch.HeaderEntry{Name: "Content-Disposition", Value: "attachment"}
	headers := []*fetch.HeaderEntry{disposition}
	for _, header := range r.Headers {
		if !strings.EqualFold(header.Name, disposition.Name) {
			headers = append(headers, header)
		} else if at := strings.Index(strings.ToLower(header.Value), "filename"); at >= 0 {
			disposition.Value += "; " + header.Value[at:]
		}
	}
	s.Send(fetch.CommandContinueResponse, fetch.ContinueResponseParams{RequestID: r.RequestID, ResponseCode: r.Status, ResponseHeaders: headers})
}
