package builtins

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/artifacts"
	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
)

// What one event keeps of long values, and how many masked texts a run remembers.
const (
	maxLoggedArg  = 2 << 10
	maxLoggedText = 256 << 10
	maxSensitive  = 1000
	masked        = "***"
)

// Log writes one script run's events to the session's log, with the text that
// went into password fields masked.
type Log struct {
	dir    *artifacts.Dir
	run    string
	notify func(notice.Note)
	failed sync.Once
	*hidden
}

// hidden is the text that a run keeps out of its logs.
type hidden struct {
	mu        sync.Mutex
	sensitive []string
}

func newLog(dir *artifacts.Dir, notify func(notice.Note)) *Log {
	return &Log{dir: dir, notify: notify, hidden: new(hidden), run: strconv.FormatUint(rand.Uint64()>>16, 36)}
}

// sharing makes l part of outer's run, in another session's log.
func (l *Log) sharing(outer *Log) { l.run, l.hidden = outer.run, outer.hidden }

// Append masks, bounds and writes e. A log that cannot be written is reported
// once, and does not stop the script.
func (l *Log) Append(e artifacts.Event) {
	e.Run, e.Source, e.Text = l.run, l.clean(e.Source), l.clean(e.Text)
	if e.Error != nil {
		failure := *e.Error
		failure.Message, failure.Traceback, failure.Hint = l.clean(failure.Message), l.clean(failure.Traceback), l.clean(failure.Hint)
		e.Error = &failure
	}
	if err := l.dir.Append(e); err != nil {
		l.failed.Do(func() { l.notify(notice.Note{Text: "Cannot write the event log: " + err.Error()}) })
	}
}

func (l *Log) clean(text string) string { return shorten(l.Mask(text), maxLoggedText) }

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return clip.Head(text, limit) + "… (" + strconv.Itoa(len(text)) + " bytes)"
}

// Mask hides the text that this run typed into password and card fields.
func (l *Log) Mask(text string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, secret := range l.sensitive {
		text = strings.ReplaceAll(text, secret, masked)
	}
	return text
}

// hide remembers text in the forms that a script's source and JSON give it.
// A very short text is hidden only as a whole literal.
func (l *Log) hide(text string) {
	quoted, _ := jsontext.AppendQuote(nil, text)
	forms := []string{string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(text, `'`, `\'`), text}
	if len(text) < 4 {
		forms = []string{string(quoted), "'" + text + "'"}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, form := range forms {
		if !slices.Contains(l.sensitive, form) {
			l.sensitive = append(l.sensitive[max(0, len(l.sensitive)-maxSensitive):], form)
		}
	}
}

// note is the run's notice sink.
func (l *Log) note(n notice.Note) {
	switch {
	case n.Sensitive != "":
		l.hide(n.Sensitive)
		return
	case n.Path != "":
		l.Append(artifacts.Event{Type: artifacts.Artifact, Name: n.Kind, Path: n.Path})
	default:
		l.Append(artifacts.Event{Type: artifacts.Notice, Text: n.Text})
	}
	l.notify(n)
}

func (l *Log) call(inv *Invocation, start time.Time, failure *fault.Error) {
	// Typing that failed never found out whether its field takes a password.
	if text := inv.Args.Text("text"); failure != nil && inv.Helper.Class == guard.Fill && text != "" && !strings.Contains(text, "<secret>") {
		l.hide(text)
	}
	var members []string // in the signature's order
	for _, p := range inv.Helper.Params() {
		if value := inv.Args[p.Name]; value != nil {
			members = append(members, `"`+p.Name+`":`+string(l.argument(&p, value)))
		}
	}
	raw := jsontext.Value("{" + strings.Join(members, ",") + "}")
	l.Append(artifacts.Event{Type: artifacts.Call, Name: inv.Helper.Name, Args: raw}.Finished(start, failure))
}

func (l *Log) argument(p *Param, value jsontext.Value) jsontext.Value {
	text := masked
	if p.Secret || p.Name == "headers" {
		l.hideStrings(value)
	} else if text = shorten(l.Mask(string(value)), maxLoggedArg); jsontext.Value(text).IsValid() {
		return jsontext.Value(text)
	}
	quoted, _ := jsontext.AppendQuote(nil, text)
	return quoted
}

// hideStrings keeps a secret argument's longer values, such as a token in a
// header, out of the script's logged source too.
func (l *Log) hideStrings(value jsontext.Value) {
	const shortestToken = 8
	decoder := jsontext.NewDecoder(strings.NewReader(string(value[:min(len(value), 64<<10)])))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		container, index := decoder.StackIndex(decoder.StackDepth())
		isKey := container == '{' && index%2 == 1
		if token.Kind() != '"' || isKey {
			continue
		}
		text := token.String()
		for _, part := range []string{text, text[strings.LastIndexByte(text, ' ')+1:]} { // "Bearer TOKEN"
			if len(part) >= shortestToken {
				l.hide(part)
			}
		}
	}
}
