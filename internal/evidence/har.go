package evidence

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"time"

	"bexec/internal/fault"
)

// What one HAR recording holds.
const (
	maxHAREntries   = 20_000
	maxHARBodyBytes = 64 << 20
)

type harRecording struct {
	requests []*request
	dropped  int
	bodies   bool
}

func (h *harRecording) add(one *request) {
	switch {
	case h == nil:
	case len(h.requests) < maxHAREntries:
		h.requests = append(h.requests, one)
	default:
		h.dropped++
	}
}

// HAR is an HTTP Archive, version 1.2.
type HAR struct {
	Log struct {
		Version string     `json:"version"`
		Creator harCreator `json:"creator"`
		Entries []harEntry `json:"entries"`
	} `json:"log"`
	// Dropped counts the requests past the recording's limit.
	Dropped int `json:"-"`
}

type harCreator struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type harPair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// harMessage has the fields that requests and responses share.
type harMessage struct {
	HTTPVersion string    `json:"httpVersion"`
	Cookies     []harPair `json:"cookies"`
	Headers     []harPair `json:"headers"`
	HeadersSize int       `json:"headersSize"`
	BodySize    int       `json:"bodySize"`
}

type harContent struct {
	Size     int    `json:"size"`
	MimeType string `json:"mimeType"`
	Text     string `json:"text,omitzero"`
	Encoding string `json:"encoding,omitzero"`
	Comment  string `json:"comment,omitzero"`
}

type harEntry struct {
	Started string  `json:"startedDateTime"`
	Time    float64 `json:"time"`
	Type    string  `json:"_resourceType"`
	Request struct {
		Method string `json:"method"`
		URL    string `json:"url"`
		harMessage
		Query    []harPair   `json:"queryString"`
		PostData *harContent `json:"postData,omitzero"`
	} `json:"request"`
	Response struct {
		Status     int    `json:"status"`
		StatusText string `json:"statusText"`
		harMessage
		Content  harContent `json:"content"`
		Redirect string     `json:"redirectURL"`
		Error    string     `json:"_error,omitzero"`
	} `json:"response"`
	Cache   struct{} `json:"cache"`
	Timings struct {
		Send    float64 `json:"send"`
		Wait    float64 `json:"wait"`
		Receive float64 `json:"receive"`
	} `json:"timings"`
}

// StartHAR begins recording every tab's requests.
func (r *Recorder) StartHAR(bodies bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.har != nil {
		return fault.New(fault.Browser, "a HAR recording is already running in this session").WithHint("save it with stop_har(path) first")
	}
	r.har = &harRecording{bodies: bodies}
	return nil
}

// StopHAR hands the recording to save, and ends it unless that fails.
func (r *Recorder) StopHAR(ctx context.Context, save func(*HAR) error) error {
	r.mu.Lock()
	recording := r.har
	if recording == nil {
		r.mu.Unlock()
		return fault.New(fault.Browser, "no HAR recording is running").WithHint("call start_har() first")
	}
	har := &HAR{Dropped: recording.dropped}
	har.Log.Version, har.Log.Creator = "1.2", harCreator{"bexec", "1"}
	var requests []request
	for _, one := range recording.requests {
		requests = append(requests, *one)
		har.Log.Entries = append(har.Log.Entries, newHAREntry(r.show(one, true), one))
	}
	r.mu.Unlock()
	for i, room := 0, maxHARBodyBytes; recording.bodies && i < len(requests) && ctx.Err() == nil; i++ {
		room -= r.addBody(ctx, &har.Log.Entries[i].Response.Content, &requests[i], room)
	}
	err := ctx.Err()
	if err == nil {
		err = save(har)
	}
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.har = nil
	}
	return err
}

func (r *Recorder) addBody(ctx context.Context, content *harContent, one *request, room int) (size int) {
	if !one.Finished || one.Redirect != "" || one.Status == 0 {
		return 0
	}
	body, isText, err := fetchBody(ctx, one, nil)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err != nil:
		content.Comment = "the browser no longer had the body"
	case len(body) > room:
		content.Comment = "left out: the recording's bodies are at their limit"
		return 0
	case isText:
		content.Size, content.Text = len(body), r.typed.mask(string(body))
	default:
		content.Size, content.Text, content.Encoding = len(body), base64.StdEncoding.EncodeToString(body), "base64"
	}
	return len(body)
}

func newHAREntry(shown Request, one *request) (e harEntry) {
	e.Started, e.Type = time.UnixMilli(shown.Time).UTC().Format("2006-01-02T15:04:05.000Z"), shown.Type
	e.Timings.Wait, e.Timings.Receive = shown.Wait, max(0, shown.Duration-shown.Wait)
	e.Time = e.Timings.Wait + e.Timings.Receive
	e.Request.Method, e.Request.URL = shown.Method, shown.URL
	e.Request.harMessage = harMessage{one.protocol, nil, pairs(shown.RequestHeaders), -1, shown.RequestSize}
	if address, err := url.Parse(shown.URL); err == nil {
		query := address.Query()
		for _, name := range slices.Sorted(maps.Keys(query)) {
			for _, value := range query[name] {
				e.Request.Query = append(e.Request.Query, harPair{name, value})
			}
		}
	}
	if shown.PostData != "" {
		kind := cmp.Or(shown.RequestHeaders["Content-Type"], shown.RequestHeaders["content-type"])
		e.Request.PostData = &harContent{Size: shown.RequestSize, MimeType: kind, Text: shown.PostData}
	}
	e.Response.Status, e.Response.StatusText, e.Response.Redirect, e.Response.Error = shown.Status, one.statusText, shown.Redirect, shown.Error
	e.Response.harMessage = harMessage{one.protocol, nil, pairs(shown.ResponseHeaders), -1, -1}
	e.Response.Content = harContent{Size: shown.Size, MimeType: shown.MimeType}
	return e
}

func pairs(values map[string]string) (all []harPair) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		all = append(all, harPair{name, values[name]})
	}
	return all
}
