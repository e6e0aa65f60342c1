package page

import (
	"maps"
	"strconv"
	"time"

	"bexec/cdpconn"
	"bexec/internal/clip"
)

// maxInFlight bounds the unfinished requests that a tab keeps track of.
const maxInFlight = 10000

// request is one that has not finished.
type request struct {
	url, frame, loader string
	session            *cdpconn.Session
	// awaited is how much of a fetch's body is still to come, if that is known.
	// The browser reports no end of one that may not be stored until the page reads it.
	awaited int
	// asked is when a script sent it, or zero for any other request.
	asked time.Time
}

// requests follows a tab's traffic, as far as waiting for its end needs.
type requests struct {
	inFlight   map[string]*request
	lastChange time.Time
	lastURL    string
	// lastData is when a script's request was last heard of.
	lastData time.Time
}

// drop forgets requests whose end will never be reported.
func (r *requests) drop(gone func(*request) bool) {
	maps.DeleteFunc(r.inFlight, func(_ string, one *request) bool { return gone(one) })
}

// expectsData reports whether a script has an unanswered request younger than grace, or has had no time to draw an answer.
func (r *requests) expectsData(grace, drawing time.Duration) bool {
	for _, one := range r.inFlight {
		if time.Since(one.asked) < grace {
			return true
		}
	}
	return time.Since(r.lastData) < drawing
}

func (r *requests) received(id string, bytes int) {
	if r.inFlight[id].awaited -= bytes; r.inFlight[id].awaited <= 0 {
		delete(r.inFlight, id)
	}
}

type networkEvent struct {
	RequestID string `json:"requestId"`
	LoaderID  string `json:"loaderId"`
	FrameID   string `json:"frameId"`
	ErrorText string `json:"errorText"`
	Type      string `json:"type"`
	Bytes     int    `json:"encodedDataLength"`
	Request   struct {
		URL      string `json:"url"`
		Fragment string `json:"urlFragment"`
	} `json:"request"`
	Response struct {
		Status  int `json:"status"`
		Headers struct {
			Length string `json:"'content-length',case:ignore"`
		} `json:"headers"`
	} `json:"response"`
}

func (t *Tab) onNetworkEvent(e cdpconn.Event) {
	p, r := payload[networkEvent](e), &t.requests
	r.lastChange = time.Now()
	if e.Method == "Network.requestWillBeSent" && len(r.inFlight) < maxInFlight {
		if r.inFlight == nil {
			r.inFlight = map[string]*request{}
		}
		r.inFlight[p.RequestID] = &request{url: clip.Chars(p.Request.URL, maxQuoted), frame: p.FrameID, loader: p.LoaderID, session: e.Session}
		if p.Type == "Fetch" || p.Type == "XHR" {
			r.inFlight[p.RequestID].asked = r.lastChange
		}
	}
	known := r.inFlight[p.RequestID]
	if known == nil {
		return
	}
	if r.lastURL = known.url; !known.asked.IsZero() {
		r.lastData = r.lastChange
	}
	// The request for a document has its loader's id.
	load := &loading{}
	if f := t.frames[known.frame]; f != nil && f.loading.loader == p.RequestID {
		load = &f.loading
	}
	switch e.Method {
	case "Network.requestWillBeSent":
		load.url = p.Request.URL + p.Request.Fragment // where a redirect leads
	case "Network.responseReceived":
		load.status = p.Response.Status
		if length, err := strconv.Atoi(p.Response.Headers.Length); err == nil && p.Type == "Fetch" {
			known.awaited = length
			r.received(p.RequestID, 0)
		}
	case "Network.dataReceived":
		if known.awaited > 0 {
			r.received(p.RequestID, p.Bytes)
		}
	default:
		load.failure = p.ErrorText
		delete(r.inFlight, p.RequestID)
	}
}
