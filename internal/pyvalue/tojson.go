package pyvalue

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"
)

// ToJSON encodes v compactly, for a helper or a result file. Tuples, sets, ranges
// and dict views become arrays, and keys that are numbers, bools or None strings.
// Anything else that JSON lacks, NaN included, is an error.
func ToJSON(v Value) ([]byte, error) { return appendJSON(nil, v, 0) }

func appendJSON(out []byte, v Value, depth int) ([]byte, error) {
	if depth > MaxDepth {
		return nil, Errorf(ValueError, "Circular reference detected, or nesting deeper than %d", MaxDepth)
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return append(out, "null"...), nil
	case starlark.Bool:
		return strconv.AppendBool(out, bool(v)), nil
	case starlark.Int:
		return append(out, v.String()...), nil
	case starlark.Float:
		if f := float64(v); math.IsNaN(f) || math.IsInf(f, 0) {
			return nil, Errorf(ValueError, "%s is not a JSON number", Repr(v))
		}
		return AppendFloat(out, float64(v)), nil
	case starlark.String:
		out, _ = jsontext.AppendQuote(out, string(v)) // invalid UTF-8 becomes U+FFFD
		return out, checkBytes(len(out))
	case JSONValuer:
		return appendJSON(out, v.JSONValue(), depth+1)
	case Wrapper:
		return appendJSON(out, v.Unwrap(), depth+1)
	case starlark.IterableMapping:
		return appendJSONObject(out, v, depth+1)
	case starlark.Bytes:
	case Sized:
		if next, err := Iter(v.(Value)); err == nil {
			return appendJSONArray(out, next, depth+1)
		}
	}
	return nil, Errorf(TypeError, "Object of type %s is not JSON serializable", TypeName(v))
}

func appendJSONArray(out []byte, next Next, depth int) ([]byte, error) {
	out = append(out, '[')
	for first := true; ; first = false {
		item, err := next(nil)
		if item == nil {
			return append(out, ']'), err
		}
		if !first {
			out = append(out, ',')
		}
		if out, err = appendJSON(out, item, depth); err != nil {
			return nil, err
		}
		if err := checkBytes(len(out)); err != nil {
			return nil, err
		}
	}
}

func appendJSONObject(out []byte, mapping starlark.IterableMapping, depth int) ([]byte, error) {
	out = append(out, '{')
	first := true
	for key, item := range starlark.Entries(mapping) {
		if !first {
			out = append(out, ',')
		}
		first = false
		var err error
		switch key.(type) {
		case starlark.String:
			out, err = appendJSON(out, key, depth)
		case starlark.Int, starlark.Float, starlark.Bool, starlark.NoneType:
			out, err = appendJSON(append(out, '"'), key, depth)
			out = append(out, '"')
		default:
			err = Errorf(TypeError, "keys must be str, int, float, bool or None, not %s", TypeName(key))
		}
		if err != nil {
			return nil, err
		}
		if out, err = appendJSON(append(out, ':'), item, depth); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}
