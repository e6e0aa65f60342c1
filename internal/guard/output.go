package guard

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"
)

// The markers are agent-browser's, so that prompts written for it still apply.
const (
	boundaryStart = "--- AGENT_BROWSER_PAGE_CONTENT nonce=%s origin=%s ---\n"
	boundaryEnd   = "--- END_AGENT_BROWSER_PAGE_CONTENT nonce=%s ---\n"
)

// Boundary says which markers enclose an output, and where its text came from.
type Boundary struct {
	Nonce  string `json:"nonce"`
	Origin string `json:"origin"`
}

// Output passes a script's output on as it comes, cut at a length and enclosed
// in markers that a page cannot forge. It is safe for concurrent use.
type Output struct {
	to       io.Writer
	maxChars int
	marked   bool

	mu       sync.Mutex
	origin   string // of the text to come
	boundary Boundary
	enclosed bool // a start marker awaits its end
	midLine  bool
	chars    int
}

// NewOutput wraps a writer. A maxChars of 0 cuts nothing. With marked, text is
// enclosed in boundaries.
func NewOutput(to io.Writer, maxChars int, marked bool) *Output {
	o := &Output{to: to, maxChars: maxChars, marked: marked, origin: "none"}
	if marked {
		o.boundary.Nonce = newNonce()
	}
	return o
}

func newNonce() string {
	var nonce [16]byte
	_, _ = rand.Read(nonce[:])
	return hex.EncodeToString(nonce[:])
}

// From names the site that text comes from now, as OriginOf gives it.
func (o *Output) From(origin string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.origin = origin
}

func (o *Output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	shown := o.cut(text)
	if len(shown) == 0 {
		return len(text), nil
	}
	if err := o.enclose(); err != nil {
		return 0, err
	}
	o.midLine = shown[len(shown)-1] != '\n'
	if _, err := o.to.Write(shown); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Close says how much was cut and ends the open boundary.
func (o *Output) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.maxChars > 0 && o.chars > o.maxChars {
		const note = "[truncated: showing %d of %d chars. Print less; a session keeps its lowest --max-output]\n"
		if err := o.line(note, o.maxChars, o.chars); err != nil {
			return err
		}
	}
	o.chars = 0
	return o.endBoundary()
}

// Boundary returns the nonce and the latest origin, or nil without boundaries.
func (o *Output) Boundary() *Boundary {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.marked {
		return nil
	}
	return &Boundary{o.boundary.Nonce, o.origin}
}

// cut counts text's characters and returns the part that fits. A character may span two writes.
func (o *Output) cut(text []byte) []byte {
	if o.maxChars == 0 {
		return text
	}
	fits := 0
	for i, b := range text {
		if utf8.RuneStart(b) {
			o.chars++
		}
		if o.chars <= o.maxChars {
			fits = i + 1
		}
	}
	return text[:fits]
}

// enclose starts a boundary, and a new one when a line comes from another page.
func (o *Output) enclose() error {
	if !o.marked || o.midLine {
		return nil
	}
	if o.enclosed && o.origin == o.boundary.Origin {
		return nil
	}
	if err := o.endBoundary(); err != nil {
		return err
	}
	o.enclosed, o.boundary.Origin = true, o.origin
	return o.line(boundaryStart, o.boundary.Nonce, o.origin)
}

func (o *Output) endBoundary() error {
	if !o.enclosed {
		return nil
	}
	o.enclosed = false
	return o.line(boundaryEnd, o.boundary.Nonce)
}

// line writes a marker on a line of its own.
func (o *Output) line(format string, args ...any) error {
	if o.midLine {
		format = "\n" + format
	}
	o.midLine = false
	_, err := fmt.Fprintf(o.to, format, args...)
	return err
}

// OriginOf keeps the part of a URL that its page cannot fill with words of its own.
func OriginOf(address string) string {
	scheme, rest := splitScheme(address)
	switch {
	case address == "":
		return ""
	case scheme == "http" || scheme == "https":
		authority := strings.TrimLeft(rest, `/\`)
		if end := strings.IndexAny(authority, `/\?# `); end >= 0 {
			authority = authority[:end]
		}
		return Printable(scheme + "://" + authority[strings.LastIndexByte(authority, '@')+1:])
	case scheme == "about":
		return "about:blank"
	case scheme == "file" || scheme == "data" || scheme == "blob":
		return scheme + ":"
	}
	return "unknown"
}
