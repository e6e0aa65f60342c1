package input

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/batch/item"
)

// values reads one item from each JSON value, or from each element when the
// whole input is one array.
func (r *reader) values(format Format) error {
	inArray := r.isOneArray(format)
	dec := jsontext.NewDecoder(&valueLimit{r: r})
	if inArray {
		if _, err := dec.ReadToken(); err != nil {
			return r.badJSON(dec, err)
		}
	}
	for !inArray || dec.PeekKind() != ']' {
		r.sinceValue = 0
		value, err := dec.ReadValue()
		if errors.Is(err, io.EOF) && !inArray {
			return nil
		} else if err != nil {
			return r.badJSON(dec, err)
		}
		it, err := item.New(value)
		if err != nil {
			return r.badJSON(dec, err)
		}
		if err := r.yield(it); err != nil {
			return err
		}
	}
	_, _ = dec.ReadToken() // the bracket just peeked at
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return r.errorAt(r.lineOf(dec), "more follows the array").WithHint("write one array of items, or one item a line")
	}
	return nil
}

// isOneArray tells an array of items from JSON Lines whose items are arrays.
func (r *reader) isOneArray(format Format) bool {
	first := r.peek(1)
	if len(first) == 0 || jsontext.Value(first[0]).Kind() != '[' {
		return false
	}
	if !jsontext.Value(first[0]).IsValid() {
		return true
	}
	return format == JSON && len(r.peek(2)) == 1
}

func (r *reader) badJSON(dec *jsontext.Decoder, err error) error {
	if r.text.err != nil {
		return r.unreadable(r.text.err)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return r.errorAt(r.lineOf(dec), "not valid JSON: %v", syntax.Err).
			WithHint("write one JSON value a line, or read plain text with --input-format lines")
	}
	if errors.Is(err, errHugeValue) {
		err = errHugeValue
	}
	return r.errorAt(r.lineOf(dec), "%v", err)
}

// lineOf is the line on which the decoder's next value starts.
func (r *reader) lineOf(dec *jsontext.Decoder) int {
	ahead, _ := r.in.Peek(r.in.Buffered())
	unread := bytes.TrimLeft(dec.UnreadBuffer(), ", \t\n")
	return r.text.count - bytes.Count(ahead, []byte("\n")) - bytes.Count(unread, []byte("\n")) + 1
}

var errHugeValue = errors.New("one item runs on for more than 8 MB; a closing quote or bracket may be missing")

// valueLimit stops a decoder that would gather the rest of the input as one item.
type valueLimit struct{ r *reader }

func (v *valueLimit) Read(p []byte) (int, error) {
	if v.r.sinceValue > 8<<20 {
		return 0, errHugeValue
	}
	n, err := v.r.in.Read(p)
	v.r.sinceValue += n
	return n, err
}
