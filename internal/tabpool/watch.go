package tabpool

import (
	"net/http"
	"net/url"
	"sync"

	"bexec/internal/lenient"
	"bexec/internal/page"
	"bexec/internal/web/fetch"
	"bexec/internal/wire"
)

// maxThrottled bounds the refused requests that are remembered of one page.
const maxThrottled = 100

type watching struct{ sync.Once }

type responseEvent struct {
	FrameID  string `json:"frameId"`
	Type     string `json:"type"`
	Response struct {
		URL     string            `json:"url"`
		Status  int               `json:"status"`
		Headers map[string]string `json:"headers"`
	} `json:"response"`
}

func (e *responseEvent) answer() wire.Answer {
	header := http.Header{}
	for name, value := range e.Response.Headers {
		header.Set(name, value)
	}
	wait, _ := (&fetch.Response{Header: header}).RetryAfter()
	return wire.Answer{URL: e.Response.URL, Status: e.Response.Status, RetryAfter: wait.Seconds()}
}

// onEvent notes how the site answered for the tab's document, and which of that
// page's own requests to the same host were told to slow down.
func onEvent(e page.Event) {
	if e.Method != "Network.responseReceived" {
		return
	}
	var event responseEvent
	_ = lenient.Unmarshal(e.Params, &event) // what does not fit stays zero
	m := markOf(e.Tab)
	m.mu.Lock()
	defer m.mu.Unlock()
	switch address := event.Response.URL; {
	case event.Type == "Document" && event.FrameID == e.Tab.ID:
		m.landed, m.host, m.throttled = event.answer(), hostOf(address), nil
	case event.Type != "XHR" && event.Type != "Fetch":
	case event.Response.Status != http.StatusTooManyRequests:
		delete(m.throttled, address) // the page tried again by itself
	case hostOf(address) == m.host && len(m.throttled) < maxThrottled:
		if m.throttled == nil {
			m.throttled = map[string]wire.Answer{}
		}
		m.throttled[address] = event.answer()
	}
}

func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Host
	}
	return ""
}

// News returns what a batch must know of the tab after a helper has run in it.
func News(t *page.Tab) (news wire.TabNews) {
	m := markOf(t)
	m.mu.Lock()
	news.Landed, m.landed = m.landed, wire.Answer{}
	for _, news.Throttled = range m.throttled {
		break
	}
	m.mu.Unlock()
	news.Crashed = t.Err() != nil && t.Dialog() == nil && (!t.Closed() || t.Context.Browser.Conn.Err() != nil)
	return news
}
