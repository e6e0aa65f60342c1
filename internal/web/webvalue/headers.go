package webvalue

import (
	"cmp"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// Headers is a dict whose keys match in any letter case. The values of a
// repeated header are joined by commas; get_all keeps them apart.
type Headers struct {
	pyvalue.Object
	header http.Header
	dict   *starlark.Dict
}

// newHeaders wraps header, whose names must be canonical.
func newHeaders(header http.Header) *Headers {
	h := &Headers{header: header, dict: starlark.NewDict(len(header))}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		put(h.dict, name, headerText(strings.Join(header[name], ", ")))
	}
	return h
}

func headerText(value string) starlark.String {
	return starlark.String(strings.ToValidUTF8(value, "\ufffd"))
}

// put sets a key of a dict that nothing else has seen yet.
func put(d *starlark.Dict, key string, value starlark.Value) {
	_ = d.SetKey(starlark.String(key), value) // only a frozen or iterated dict refuses
}

func (h *Headers) Unwrap() starlark.Value { return h.dict }
func (h *Headers) Type() string           { return "Headers" }
func (h *Headers) String() string         { return pyvalue.Repr(h.dict) }
func (h *Headers) Truth() starlark.Bool   { return h.dict.Truth() }

func (h *Headers) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, _ := pyvalue.AsString(key)
	return h.dict.Get(starlark.String(http.CanonicalHeaderKey(name)))
}

func (h *Headers) Has(key starlark.Value) (bool, error) {
	_, found, err := h.Get(key)
	return found, err
}

func (h *Headers) GetItem(_ *starlark.Thread, key starlark.Value) (starlark.Value, error) {
	if value, found, _ := h.Get(key); found {
		return value, nil
	}
	return nil, pyvalue.NewException(pyvalue.KeyError, key)
}

func (h *Headers) AttrNames() []string {
	return []string{"get", "get_all", "get_content_charset", "get_content_type"}
}

func (h *Headers) Attr(name string) (starlark.Value, error) {
	if !slices.Contains(h.AttrNames(), name) {
		return nil, nil
	}
	return pyvalue.NewFunc(name, func(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var key string
		var fallback starlark.Value = starlark.None
		params := []any{"name", &key, "default?", &fallback}
		if strings.HasPrefix(name, "get_content") {
			params = []any{"failobj?", &fallback}
		}
		if err := pyvalue.Unpack(name, args, kwargs, params...); err != nil {
			return nil, err
		}
		if value := h.look(name, key); value != nil {
			return value, nil
		}
		return fallback, nil
	}), nil
}

// look answers one of the get methods, or returns nil for the caller's default.
func (h *Headers) look(method, key string) starlark.Value {
	switch method {
	case "get":
		if value, found, _ := h.Get(starlark.String(key)); found {
			return value
		}
	case "get_all":
		var values []starlark.Value
		for _, value := range h.header.Values(key) {
			values = append(values, headerText(value))
		}
		if values != nil {
			return starlark.NewList(values)
		}
	case "get_content_type":
		mediaType, _, _ := mime.ParseMediaType(h.header.Get("Content-Type"))
		return starlark.String(cmp.Or(mediaType, "text/plain"))
	default:
		if _, params, _ := mime.ParseMediaType(h.header.Get("Content-Type")); params["charset"] != "" {
			return starlark.String(strings.ToLower(params["charset"]))
		}
	}
	return nil
}
