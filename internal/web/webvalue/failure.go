package webvalue

import (
	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// Failure stands in for the response to a request that failed. It is a dict
// whose keys are also attributes, and it is false.
type Failure struct {
	pyvalue.Object
	dict  *starlark.Dict
	cause error
}

// NewFailure records why the request for url failed. answer is nil unless a 4xx or 5xx came.
func NewFailure(url string, cause error, answer *Response) *Failure {
	var status starlark.Value = starlark.None
	headers := newHeaders(nil)
	if answer != nil {
		status, headers = starlark.MakeInt(answer.fetched.Status), answer.Headers()
	}
	f := &Failure{dict: starlark.NewDict(6), cause: cause}
	put(f.dict, "ok", starlark.False)
	put(f.dict, "url", starlark.String(url))
	put(f.dict, "error", starlark.String(cause.Error()))
	put(f.dict, "status_code", status)
	put(f.dict, "status", status)
	put(f.dict, "headers", headers)
	return f
}

// Err is why the request failed.
func (f *Failure) Err() error { return f.cause }

func (f *Failure) Unwrap() starlark.Value { return f.dict }
func (f *Failure) Type() string           { return "FailedRequest" }
func (f *Failure) String() string         { return pyvalue.Repr(f.dict) }
func (f *Failure) Truth() starlark.Bool   { return false }

func (f *Failure) AttrNames() []string {
	return []string{"content", "error", "headers", "json", "ok", "raise_for_status", "status", "status_code", "text", "url"}
}

func (f *Failure) Attr(name string) (starlark.Value, error) {
	switch name {
	case "text":
		return starlark.String(""), nil
	case "content":
		return starlark.Bytes(""), nil
	case "json", "raise_for_status":
		return method(name, func() (starlark.Value, error) { return nil, f.cause }), nil
	}
	return pyvalue.DictGet(f.dict, starlark.String(name))
}
