package webvalue

import (
	"net/url"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// Payload is a request's body, and the content type that its form implies, if any.
type Payload struct {
	Data []byte
	Type string
}

// NewPayload takes at most one of its arguments; the others are nil. A str or
// bytes is sent as it is. Anything else is JSON as body, and a form as form.
func NewPayload(body, form, json starlark.Value) (Payload, error) {
	if body != nil && form != nil || json != nil && (body != nil || form != nil) {
		return Payload{}, pyvalue.Errorf(pyvalue.TypeError, "a request has one body, but several were given").WithHint("keep one of body=, data= and json=")
	}
	if raw, ok := rawBytes(body); ok {
		return Payload{Data: raw}, nil
	}
	if raw, ok := rawBytes(form); ok {
		return Payload{raw, formType}, nil
	}
	switch {
	case form != nil:
		text, err := EncodeForm(form)
		return Payload{[]byte(text), formType}, err
	case body != nil:
		json = body
	case json == nil:
		return Payload{}, nil
	}
	data, err := pyvalue.ToJSON(json)
	return Payload{data, "application/json"}, err
}

const formType = "application/x-www-form-urlencoded"

// EncodeForm writes a dict as a query string, in its order. A list repeats its key, and None leaves it out.
func EncodeForm(fields starlark.Value) (string, error) {
	dict, ok := pyvalue.Unwrap(fields).(*starlark.Dict)
	if !ok {
		return "", pyvalue.Errorf(pyvalue.TypeError, "form fields and query parameters must be a dict, not %s", pyvalue.TypeName(fields))
	}
	var pairs []string
	for key, value := range dict.Entries() {
		items := []starlark.Value{value}
		switch value.(type) {
		case *starlark.List, starlark.Tuple:
			items = slices.Collect(starlark.Elements(value.(starlark.Iterable)))
		}
		for _, item := range items {
			if item != starlark.None {
				pairs = append(pairs, url.QueryEscape(formText(key))+"="+url.QueryEscape(formText(item)))
			}
		}
	}
	return strings.Join(pairs, "&"), nil
}

func formText(v starlark.Value) string {
	if raw, ok := rawBytes(v); ok {
		return string(raw)
	}
	return pyvalue.Str(v)
}

func rawBytes(v starlark.Value) ([]byte, bool) {
	switch raw := pyvalue.Unwrap(v).(type) {
	case starlark.String:
		return []byte(raw), true
	case starlark.Bytes:
		return []byte(raw), true
	}
	return nil, false
}
