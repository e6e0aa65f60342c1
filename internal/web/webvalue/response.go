// Package webvalue holds what scripts get from the HTTP helpers and parse_html:
// responses, their headers, failure records and elements.
package webvalue

import (
	"unicode/utf8"
	"unsafe"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/internal/web/fetch"
)

// Response is a str or bytes that also knows the answer it came from.
type Response struct {
	fetched *fetch.Response
	value   starlark.Value
	headers *Headers
}

// NewResponse wraps an answer, whose body must not change afterwards. binary
// chooses bytes or str; nil leaves that to the content type.
func NewResponse(fetched *fetch.Response, binary *bool) *Response {
	r := &Response{fetched: fetched}
	if binary == nil && fetched.IsText() || binary != nil && !*binary {
		r.value = starlark.String(fetched.Text())
	} else {
		r.value = r.content()
	}
	return r
}

// Fetched is the answer itself.
func (r *Response) Fetched() *fetch.Response { return r.fetched }

// Headers are the answer's headers as scripts see them.
func (r *Response) Headers() *Headers {
	if r.headers == nil {
		r.headers = newHeaders(r.fetched.Header)
	}
	return r.headers
}

// Err is the HTTPError for a 4xx or 5xx, else nil.
func (r *Response) Err() error {
	err := r.fetched.Err()
	if err == nil {
		return nil
	}
	f := fault.From(err, fetch.StatusError)
	url, code := starlark.String(r.fetched.URL), starlark.MakeInt(r.fetched.Status)
	e := pyvalue.NewException(pyvalue.HTTPError, url, code, starlark.String(r.fetched.Reason()), r.Headers(), starlark.None)
	e.Message, e.Hint = f.Message, f.Hint
	return e.With("response", r).With("status_code", code).With("read", reader(r.content())).
		With("getcode", constant("getcode", code)).With("geturl", constant("geturl", url)).
		With("info", constant("info", r.Headers())).With("close", constant("close", starlark.None))
}

// content shares the body's memory, which halves what a large download takes.
func (r *Response) content() starlark.Bytes {
	return starlark.Bytes(unsafe.String(unsafe.SliceData(r.fetched.Body), len(r.fetched.Body)))
}

func (r *Response) text() starlark.String {
	if text, ok := r.value.(starlark.String); ok {
		return text
	}
	return starlark.String(r.fetched.Text())
}

func (r *Response) Unwrap() starlark.Value { return r.value }
func (r *Response) Type() string           { return "Response" }
func (r *Response) String() string         { return pyvalue.Repr(r.value) }
func (r *Response) Str() string            { return pyvalue.Str(r.value) }
func (r *Response) Truth() starlark.Bool   { return r.value.Truth() }
func (r *Response) Hash() (uint32, error)  { return r.value.Hash() }
func (r *Response) Freeze()                {}

// JSONValue lets `bexec call` show a body of any type that is valid text.
func (r *Response) JSONValue() starlark.Value {
	if body, ok := r.value.(starlark.Bytes); ok && utf8.ValidString(string(body)) {
		return starlark.String(body)
	}
	return r.value
}

func (r *Response) AttrNames() []string {
	return []string{"content", "headers", "json", "ok", "raise_for_status", "reason", "status", "status_code", "text", "url"}
}

func (r *Response) Attr(name string) (starlark.Value, error) {
	switch name {
	case "status", "status_code":
		return starlark.MakeInt(r.fetched.Status), nil
	case "reason":
		return starlark.String(r.fetched.Reason()), nil
	case "ok":
		return starlark.Bool(r.fetched.OK()), nil
	case "url":
		return starlark.String(r.fetched.URL), nil
	case "headers":
		return r.Headers(), nil
	case "text":
		return r.text(), nil
	case "content":
		return r.content(), nil
	case "json":
		return method(name, r.json), nil
	case "raise_for_status":
		return method(name, func() (starlark.Value, error) { return r, r.Err() }), nil
	}
	return nil, nil
}

func (r *Response) json() (starlark.Value, error) {
	value, err := pyvalue.FromJSONText(string(r.text()))
	if err != nil {
		return nil, pyvalue.AsException(err).WithHint("%s answered %d with %s, starting %.80q",
			r.fetched.URL, r.fetched.Status, r.fetched.MediaType(), string(r.text()))
	}
	return value, nil
}

// method makes a method that takes no arguments.
func method(name string, fn func() (starlark.Value, error)) starlark.Value {
	return pyvalue.NewFunc(name, func(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		if err := pyvalue.Unpack(name, args, kwargs); err != nil {
			return nil, err
		}
		return fn()
	})
}

func constant(name string, value starlark.Value) starlark.Value {
	return method(name, func() (starlark.Value, error) { return value, nil })
}

// reader makes a file's read method.
func reader(rest starlark.Bytes) starlark.Value {
	return pyvalue.NewFunc("read", func(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		size := -1
		if err := pyvalue.Unpack("read", args, kwargs, "size??", &size); err != nil {
			return nil, err
		}
		if size < 0 || size > len(rest) {
			size = len(rest)
		}
		part := rest[:size]
		rest = rest[size:]
		return part, nil
	})
}
