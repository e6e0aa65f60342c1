package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/runtime"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/lenient"
	"bexec/internal/page"
)

const (
	maxMessageBytes = 16 << 10
	// releaseAfter is how many logged objects the page keeps for us before it is told to let go.
	releaseAfter = 200
)

// Message is one call of console.log or its like.
type Message struct {
	Mark
	// Type is log, info, warning, error, debug, table…
	Type string `json:"type"`
	Text string `json:"text"`
	URL  string `json:"url"`
	Line int    `json:"line"`
}

// PageError is an exception, or a rejected promise, that nothing caught.
type PageError struct {
	Mark
	Message string `json:"message"`
	Stack   string `json:"stack"`
	URL     string `json:"url"`
	Line    int    `json:"line"`

	exception int
	session   *cdpconn.Session
}

type remoteObject struct {
	Type           string         `json:"type"`
	Subtype        string         `json:"subtype"`
	Value          jsontext.Value `json:"value"`
	Unserializable string         `json:"unserializableValue"`
	Description    string         `json:"description"`
	ObjectID       string         `json:"objectId"`
	Preview        *struct {
		Overflow   bool       `json:"overflow"`
		Properties []property `json:"properties"`
	} `json:"preview"`
}

type property struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value string `json:"value"`
}

type place struct {
	URL  string `json:"url"`
	Line int    `json:"lineNumber"`
}

func (r *Recorder) onConsole(e page.Event, log *tabLog) {
	var p struct {
		Type  string         `json:"type"`
		Args  []remoteObject `json:"args"`
		Stack struct {
			Frames []place `json:"callFrames"`
		} `json:"stackTrace"`
	}
	if lenient.Unmarshal(e.Params, &p) != nil {
		return
	}
	m := Message{Mark: r.next(e.Tab), Type: p.Type, Text: clip.Bytes(format(p.Args), maxMessageBytes)}
	if len(p.Stack.Frames) > 0 {
		m.URL, m.Line = clip.Bytes(p.Stack.Frames[0].URL, maxShownURL), p.Stack.Frames[0].Line+1
	}
	log.console.add(m, len(m.Text)+len(m.URL), nil)
	if slices.ContainsFunc(p.Args, func(o remoteObject) bool { return o.ObjectID != "" }) {
		log.hold(e)
	}
}

func (log *tabLog) hold(e page.Event) {
	if log.held++; log.held%releaseAfter == 0 {
		e.Session.Send(runtime.CommandReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: "console"})
	}
}

// format joins the arguments as a console does, with %s and its like filled in.
func format(args []remoteObject) string {
	var words []string
	if len(args) > 1 && args[0].Type == "string" {
		var first string
		first, args = substitute(args[0].text(), args[1:])
		words = append(words, first)
	}
	for _, arg := range args {
		words = append(words, arg.text())
	}
	return strings.Join(words, " ")
}

func substitute(template string, args []remoteObject) (text string, rest []remoteObject) {
	var b strings.Builder
	for i := 0; i < len(template); i++ {
		if template[i] != '%' || i+1 == len(template) || len(args) == 0 || !strings.Contains("sdifoOc", template[i+1:i+2]) {
			b.WriteByte(template[i])
			continue
		}
		if i++; template[i] != 'c' { // a style has no text
			b.WriteString(args[0].text())
		}
		args = args[1:]
	}
	return b.String(), args
}

func (o remoteObject) text() string {
	if o.Value.Kind() == '"' {
		var text string
		_ = lenient.Unmarshal(o.Value, &text)
		return text
	}
	if o.Preview == nil || o.Subtype != "" && o.Subtype != "array" {
		return cmp.Or(o.Unserializable, string(o.Value), o.Description, o.Type)
	}
	var items []string
	for _, p := range o.Preview.Properties {
		item := cmp.Or(p.Value, p.Type)
		if p.Type == "string" {
			item = `"` + p.Value + `"`
		}
		if o.Subtype != "array" {
			item = p.Name + ": " + item
		}
		items = append(items, item)
	}
	if o.Preview.Overflow {
		items = append(items, "…")
	}
	if o.Subtype == "array" {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func (r *Recorder) onException(e page.Event, log *tabLog) {
	var p struct {
		Details struct {
			place
			ID        int           `json:"exceptionId"`
			Text      string        `json:"text"`
			Exception *remoteObject `json:"exception"`
		} `json:"exceptionDetails"`
	}
	if lenient.Unmarshal(e.Params, &p) != nil {
		return
	}
	d := p.Details
	stack := d.Text
	if d.Exception != nil {
		stack = d.Exception.text()
		log.hold(e)
	}
	stack = clip.Bytes(stack, maxMessageBytes)
	message, _, _ := strings.Cut(stack, "\n    at ")
	log.errors.add(PageError{r.next(e.Tab), message, stack, clip.Bytes(d.URL, maxShownURL), d.Line + 1, d.ID, e.Session}, len(stack), nil)
}

// onRevoked marks a rejection that the page has handled after all.
func (r *Recorder) onRevoked(e page.Event, log *tabLog) {
	var p struct {
		ID int `json:"exceptionId"`
	}
	_ = lenient.Unmarshal(e.Params, &p)
	for i, entry := range slices.Backward(log.errors.entries) {
		if entry.exception == p.ID && entry.session == e.Session {
			log.errors.entries[i].session = nil
			return
		}
	}
}

// Console returns the tabs' messages, and how many older ones were dropped.
func (r *Recorder) Console(tabs []*page.Tab, since Since) (messages []Message, dropped int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	messages, dropped = gather(tabs, since, func(log *tabLog) *ring[Message] { return &log.console })
	for i := range messages {
		messages[i].Text, messages[i].URL = r.typed.mask(messages[i].Text), r.maskURL(messages[i].URL)
	}
	return messages, dropped
}

// Errors returns the tabs' uncaught errors, and how many older ones were dropped.
func (r *Recorder) Errors(tabs []*page.Tab, since Since) (errs []PageError, dropped int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	errs, dropped = gather(tabs, since, func(log *tabLog) *ring[PageError] { return &log.errors })
	errs = slices.DeleteFunc(errs, func(e PageError) bool { return e.session == nil })
	for i, e := range errs {
		errs[i].Message, errs[i].Stack, errs[i].URL = r.typed.mask(e.Message), r.typed.mask(e.Stack), r.maskURL(e.URL)
	}
	return errs, dropped
}
