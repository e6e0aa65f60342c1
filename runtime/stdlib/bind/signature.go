package bind

import (
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/internal/suggest"
)

// Body is what a function does. ToValue converts its result.
type Body = func(c *Call) any

type parameter struct {
	name     string
	fallback Value
	optional bool
}

type signature struct {
	name           string
	params         []parameter
	positional     int
	rest, keywords bool
}

// parseSignature reads "name(a, b=1, c?, *rest, d='x', **kwargs)". A default is
// None, True, False, a number or a quoted text without ", ".
func parseSignature(text string) *signature {
	name, list, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	sig := &signature{name: name, positional: -1}
	for part := range strings.SplitSeq(list, ", ") {
		switch name, fallback, hasDefault := strings.Cut(part, "="); {
		case part == "":
		case strings.HasPrefix(part, "**"):
			sig.keywords = true
		case part[0] == '*':
			sig.positional, sig.rest = len(sig.params), part != "*"
		case hasDefault:
			sig.params = append(sig.params, parameter{name, literal(fallback), true})
		default:
			name, optional := strings.CutSuffix(name, "?")
			sig.params = append(sig.params, parameter{name, nil, optional})
		}
	}
	if sig.positional < 0 {
		sig.positional = len(sig.params)
	}
	return sig
}

func literal(text string) Value {
	switch {
	case text == "None":
		return starlark.None
	case text == "True", text == "False":
		return starlark.Bool(text == "True")
	case text[0] == '\'':
		return starlark.String(text[1 : len(text)-1])
	case strings.ContainsAny(text, ".e"):
		return starlark.Float(Must(strconv.ParseFloat(text, 64)))
	}
	return starlark.MakeInt64(Must(strconv.ParseInt(text, 0, 64)))
}

func (s *signature) bind(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) *Call {
	c := &Call{Thread: thread, sig: s}
	c.values = slices.Grow(c.room[:0], len(s.params))[:len(s.params)]
	if n := copy(c.values[:s.positional], args); n < len(args) {
		if !s.rest {
			Raise(pyvalue.TypeError, "%s() takes at most %d positional arguments (%d given)", s.name, s.positional, len(args))
		}
		c.Rest = slices.Clone(args[n:])
	}
	for _, pair := range kwargs {
		s.bindKeyword(c, pair)
	}
	for i, p := range s.params {
		switch {
		case c.values[i] != nil:
		case p.optional:
			c.values[i] = p.fallback
		default:
			Raise(pyvalue.TypeError, "%s() missing required argument '%s'", s.name, p.name)
		}
	}
	return c
}

func (s *signature) bindKeyword(c *Call, pair starlark.Tuple) {
	name := Str(pair[0])
	switch i := slices.IndexFunc(s.params, func(p parameter) bool { return p.name == name }); {
	case i >= 0 && c.values[i] == nil:
		c.values[i] = pair[1]
	case i >= 0:
		Raise(pyvalue.TypeError, "%s() got multiple values for argument '%s'", s.name, name)
	case s.keywords:
		c.Keywords = append(c.Keywords, slices.Clone(pair))
	default:
		var names []string
		for _, p := range s.params {
			names = append(names, p.name)
		}
		Check(pyvalue.Errorf(pyvalue.TypeError, "%s() got an unexpected keyword argument '%s'", s.name, name).
			WithHint("%s", suggest.DidYouMean(name, names)))
	}
}

// Def returns body as the body of a built-in with this signature.
func Def(signature string, body Body) pyvalue.Func {
	sig := parseSignature(signature)
	return func(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (v Value, err error) {
		defer Catch(&err)
		return ToValue(body(sig.bind(thread, args, kwargs))), nil
	}
}

// Func returns a function that scripts can call.
func Func(signature string, body Body) *starlark.Builtin {
	return pyvalue.NewFunc(nameOf(signature), Def(signature, body))
}

func nameOf(signature string) string {
	name, _, _ := strings.Cut(signature, "(")
	return name
}
