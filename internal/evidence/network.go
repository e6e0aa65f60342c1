package evidence

import (
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/lenient"
	"bexec/internal/page"
)

const (
	maxShownURL = 8 << 10
	maxPostData = 64 << 10
)

// Request is one request of a tab. Each hop of a redirect is its own.
type Request struct {
	Mark
	Method string `json:"method"`
	URL    string `json:"url"`
	// Type is document, script, stylesheet, image, font, xhr, fetch…
	Type string `json:"type"`
	// Status is 0 until the response comes, and for a request that failed.
	Status   int    `json:"status"`
	MimeType string `json:"mime_type"`
	// RequestSize is that of the body sent; Size is what came over the wire.
	RequestSize int `json:"request_size"`
	Size        int `json:"size"`
	// Wait is the time to the response's headers, Duration to its end.
	Wait     float64 `json:"wait_ms"`
	Duration float64 `json:"duration_ms"`
	Finished bool    `json:"finished"`
	Error    string  `json:"error,omitzero"`
	Redirect string  `json:"redirect,omitzero"`

	RequestHeaders  map[string]string `json:"request_headers,omitzero"`
	ResponseHeaders map[string]string `json:"response_headers,omitzero"`
	PostData        string            `json:"post_data,omitzero"`
}

// request is a Request as it is kept: unmasked, with its headers still encoded.
type request struct {
	Request
	protocolID           string
	session              *cdpconn.Session
	started              float64
	sent, received       jsontext.Value
	statusText, protocol string
}

type response struct {
	Status     int            `json:"status"`
	StatusText string         `json:"statusText"`
	MimeType   string         `json:"mimeType"`
	Protocol   string         `json:"protocol"`
	Headers    jsontext.Value `json:"headers"`
	Size       float64        `json:"encodedDataLength"`
}

type networkEvent struct {
	RequestID string  `json:"requestId"`
	Timestamp float64 `json:"timestamp"`
	Type      string  `json:"type"`
	Request   struct {
		URL      string         `json:"url"`
		Method   string         `json:"method"`
		Headers  jsontext.Value `json:"headers"`
		PostData string         `json:"postData"`
	} `json:"request"`
	Response *response `json:"response"`
	Redirect *response `json:"redirectResponse"`
	Size     float64   `json:"encodedDataLength"`
	Error    string    `json:"errorText"`
}

func (r *Recorder) onNetwork(e page.Event, log *tabLog) {
	var p networkEvent
	if lenient.Unmarshal(e.Params, &p) != nil {
		return
	}
	known := log.open[p.RequestID]
	if known != nil {
		known.session = e.Session // a frame's document ends in the frame's own process
	}
	switch {
	case e.Method == "Network.requestWillBeSent":
		if known != nil && p.Redirect != nil {
			known.respond(p.Redirect, p.Timestamp)
			known.Redirect = clip.Bytes(p.Request.URL, maxShownURL)
			log.finish(known, p.Timestamp)
		}
		r.begin(e, log, &p)
	case known == nil:
	case p.Response != nil:
		known.respond(p.Response, p.Timestamp)
	default:
		known.Error, known.Size = p.Error, max(known.Size, int(p.Size))
		log.finish(known, p.Timestamp)
	}
}

func (r *Recorder) begin(e page.Event, log *tabLog, p *networkEvent) {
	if strings.HasPrefix(p.Request.URL, "data:") {
		return
	}
	one := &request{protocolID: p.RequestID, session: e.Session, started: p.Timestamp, sent: p.Request.Headers, Request: Request{
		Mark: r.next(e.Tab), Method: p.Request.Method, URL: clip.Bytes(p.Request.URL, maxShownURL), Type: strings.ToLower(p.Type),
		RequestSize: len(p.Request.PostData), PostData: clip.Bytes(p.Request.PostData, maxPostData),
	}}
	if log.open == nil {
		log.open = map[string]*request{}
	}
	log.open[p.RequestID] = one
	log.requests.add(one, len(one.URL)+len(one.PostData)+2*len(one.sent), func(old *request) {
		if log.open[old.protocolID] == old && (r.har == nil || len(log.open) > maxHAREntries) {
			delete(log.open, old.protocolID)
		}
	})
	r.har.add(one)
}

func (one *request) respond(from *response, at float64) {
	one.Status, one.MimeType, one.Size, one.Wait = from.Status, from.MimeType, int(from.Size), one.elapsed(at)
	one.received, one.statusText, one.protocol = from.Headers, from.StatusText, from.Protocol
}

func (one *request) elapsed(at float64) float64 { return max(0, math.Round((at-one.started)*1e4)/10) }

func (log *tabLog) finish(one *request, at float64) {
	one.Finished, one.Duration = true, max(one.Wait, one.elapsed(at))
	delete(log.open, one.protocolID)
}

// Requests returns the tabs' requests, and how many older ones were dropped.
// With details they have their headers and what was posted, masked.
func (r *Recorder) Requests(tabs []*page.Tab, since Since, details bool) (requests []Request, dropped int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept, dropped := gather(tabs, since, func(log *tabLog) *ring[*request] { return &log.requests })
	for _, one := range kept {
		requests = append(requests, r.show(one, details))
	}
	return requests, dropped
}

// show needs the Recorder's lock.
func (r *Recorder) show(one *request, details bool) Request {
	shown := one.Request
	shown.URL, shown.Redirect, shown.PostData = r.maskURL(one.URL), r.maskURL(one.Redirect), ""
	if details {
		shown.RequestHeaders, shown.ResponseHeaders = r.maskHeaders(one.sent), r.maskHeaders(one.received)
		shown.PostData = r.typed.mask(maskFields(one.PostData))
	}
	return shown
}

func headersOf(raw jsontext.Value) map[string]string {
	headers := map[string]string{}
	_ = lenient.Unmarshal(raw, &headers) // a request with no response has none
	return headers
}
