// Package item holds the two values that every part of a batch passes around:
// an item of work, and what came of it.
package item

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
)

// MaxBytes bounds an item's JSON text.
const MaxBytes = 512 << 10

// Key identifies an item by its value. Spacing, escapes and the order of an
// object's members make no difference.
type Key [16]byte

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// Item is one argument for the script's run function.
type Item struct {
	JSON jsontext.Value
	Key  Key
}

// New returns the item for a JSON text, which it copies.
func New(text jsontext.Value) (Item, error) {
	if len(text) > MaxBytes {
		return Item{}, fault.New(fault.Value, "an item of %d bytes is over the limit of %d", len(text), MaxBytes)
	}
	compact := text.Clone()
	if err := compact.Compact(); err != nil {
		return Item{}, err
	}
	// Numbers keep their digits: ids above 2^53 differ, though their floats are equal.
	canonical := compact.Clone()
	if err := canonical.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false), jsontext.AllowInvalidUTF8(true)); err != nil {
		return Item{}, err
	}
	sum := sha256.Sum256(canonical)
	return Item{JSON: compact, Key: Key(sum[:])}, nil
}

// Text returns the item that is the string s.
func Text(s string) (Item, error) {
	quoted, err := jsontext.AppendQuote(nil, s)
	if err != nil {
		return Item{}, err
	}
	return New(quoted)
}

// MarshalJSON gives the item's value.
func (it Item) MarshalJSON() ([]byte, error) { return it.JSON, nil }

// UnmarshalJSON takes any JSON value.
func (it *Item) UnmarshalJSON(text []byte) (err error) {
	*it, err = New(text)
	return err
}

// Result is one line of a batch's output.
type Result struct {
	Input Item           `json:"input"`
	OK    bool           `json:"ok"`
	Value jsontext.Value `json:"value,omitzero"`
	Error *fault.Error   `json:"error,omitzero"`
}

// Outcome is a result, with what the batch itself must know of it.
type Outcome struct {
	Result Result `json:"result"`
	// Enqueued are the items that the script added while it ran this one.
	Enqueued []Item `json:"enqueued,omitzero"`
	// Stored, if set, is called once the result is safely on disk.
	Stored func() `json:"-"`
}

// Failed returns the result of an item that ended with err.
func Failed(it Item, err *fault.Error) Result { return Result{Input: it, Error: err} }
