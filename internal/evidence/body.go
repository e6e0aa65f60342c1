package evidence

import (
	"context"
	"encoding/base64"
	"time"

	"github.com/chromedp/cdproto/network"

	"bexec/cdpconn"
	"bexec/internal/fault"
	"bexec/internal/page"
)

// bodyWait is how long Body waits for a response that is still arriving.
const bodyWait = 10 * time.Second

// find returns a copy of the request with this id, and its tab.
func (r *Recorder) find(id int) (request, *page.Tab, error) {
	tabs := r.pages.Tabs()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, tab := range tabs {
		for _, one := range logOf(tab).requests.entries {
			if one.ID == id {
				return *one, tab, nil
			}
		}
	}
	return request{}, nil, fault.New(fault.Browser, "there is no request %d in the network log", id).
		WithHint("take an id from network_log(); an open tab keeps its last %d requests", maxEntries)
}

// Sent returns a logged request's URL and headers as they were, for replaying it.
func (r *Recorder) Sent(id int) (url string, headers map[string]string, err error) {
	one, _, err := r.find(id)
	return one.URL, headersOf(one.sent), err
}

// Body returns a response's body, and whether it is text. It waits for one that is still arriving.
func (r *Recorder) Body(ctx context.Context, id int) (body []byte, isText bool, err error) {
	one, tab, err := r.finished(ctx, id)
	switch {
	case err != nil:
		return nil, false, err
	case one.Redirect != "":
		return nil, false, fault.New(fault.Browser, "request %d was redirected, and has no body", id).WithHint("the next request for its `redirect` URL has it")
	case one.Error != "" && one.Status == 0:
		return nil, false, fault.New(fault.Browser, "request %d failed with %s, and has no body", id, one.Error)
	}
	if body, isText, err = fetchBody(ctx, &one, tab.Session); err != nil && ctx.Err() == nil {
		err = fault.New(fault.Browser, "the browser no longer has the body of request %d: %v", id, err).
			WithHint("it keeps a tab's last %d MB; ask sooner, or fetch it again with http_request(url, like=%d)", keptBodyBytes>>20, id)
	}
	return body, isText, err
}

func (r *Recorder) finished(ctx context.Context, id int) (request, *page.Tab, error) {
	changed := make(chan struct{}, 1)
	defer r.pages.Observe(func(page.Event) { // added after the Recorder's own, so it runs after it
		select {
		case changed <- struct{}{}:
		default:
		}
	})()
	limit := time.After(bodyWait)
	for {
		one, tab, err := r.find(id)
		if err != nil || one.Finished {
			return one, tab, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return one, nil, ctx.Err()
		case <-limit:
			return one, nil, fault.New(fault.Timeout, "request %d has not finished after %v", id, bodyWait).
				WithHint("it may be a stream, or the page may never read its body")
		}
	}
}

// fetchBody asks the process that made the request, then the tab's own.
func fetchBody(ctx context.Context, one *request, tab *cdpconn.Session) (body []byte, isText bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, bodyWait)
	defer cancel()
	var reply struct {
		Body   string `json:"body"`
		Base64 bool   `json:"base64Encoded"`
	}
	params := network.GetResponseBodyParams{RequestID: network.RequestID(one.protocolID)}
	if err = one.session.Call(ctx, network.CommandGetResponseBody, params, &reply); err != nil && tab != nil && tab != one.session {
		err = tab.Call(ctx, network.CommandGetResponseBody, params, &reply)
	}
	if err != nil || !reply.Base64 {
		return []byte(reply.Body), true, err
	}
	body, err = base64.StdEncoding.DecodeString(reply.Body)
	return body, false, err
}
