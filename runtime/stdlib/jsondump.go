package stdlib

import (
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// jsonEncoder writes JSON with the spacing and escapes of Python's json.dumps.
type jsonEncoder struct {
	call                                          *bind.Call
	out                                           []byte
	comma, colon, indent                          string
	indented, ascii, sortKeys, skipKeys, allowNaN bool
	// starlark lets sets, ranges and structs through, as json.encode does.
	starlark           bool
	fallback           bind.Value
	count, conversions int
}

func dumpJSON(c *bind.Call) bind.Value {
	e := jsonEncoder{
		call: c, comma: ", ", colon: ": ", indented: c.Has("indent"),
		ascii: c.Bool("ensure_ascii"), sortKeys: c.Bool("sort_keys"), skipKeys: c.Bool("skipkeys"), allowNaN: c.Bool("allow_nan"),
	}
	if c.Has("default") {
		e.fallback = c.Arg("default")
	}
	if e.indented {
		e.comma = ","
		if n, ok := pyvalue.AsInt(c.Arg("indent")); ok {
			bind.CheckSize(n, 1<<16)
			e.indent = strings.Repeat(" ", max(n, 0))
		} else {
			e.indent = c.Str("indent")
		}
	}
	if c.Has("separators") {
		pair := c.Items("separators")
		if len(pair) != 2 {
			bind.Raise(pyvalue.ValueError, "separators must be a pair, such as (',', ':')")
		}
		e.comma, e.colon = bind.Str(pair[0]), bind.Str(pair[1])
	}
	e.value(c.Arg("obj"), 0)
	return starlark.String(e.out)
}

func (e *jsonEncoder) text(s string) { e.out = append(e.out, s...) }

func (e *jsonEncoder) value(v bind.Value, depth int) {
	if depth > pyvalue.MaxDepth {
		bind.Raise(pyvalue.ValueError, "Circular reference detected")
	}
	bind.CheckSize(len(e.out), pyvalue.MaxBytes)
	if e.count++; e.count%4096 == 0 {
		e.call.Tick()
	}
	switch inner := pyvalue.Unwrap(v).(type) {
	case starlark.String:
		e.quote(string(inner))
	case *starlark.List:
		e.array(inner, depth)
	case starlark.Tuple:
		e.array(inner, depth)
	case *starlark.Dict:
		e.object(inner.Items(), depth)
	default:
		if !e.scalar(inner) {
			e.other(v, depth)
		}
	}
}

func (e *jsonEncoder) other(v bind.Value, depth int) {
	record, isStruct := v.(*starlarkstruct.Struct)
	switch {
	case e.fallback != nil:
		e.converted(v, depth)
	case e.starlark && isStruct:
		var pairs []starlark.Tuple
		for _, name := range record.AttrNames() {
			pairs = append(pairs, bind.Tuple(name, bind.Must(record.Attr(name))))
		}
		e.object(pairs, depth)
	case e.starlark:
		e.array(starlark.Tuple(e.call.Collect(v)), depth)
	default:
		bind.Raise(pyvalue.TypeError, "Object of type %s is not JSON serializable", pyvalue.TypeName(v))
	}
}

// converted writes what the default function makes of v.
func (e *jsonEncoder) converted(v bind.Value, depth int) {
	if e.conversions++; e.conversions > pyvalue.MaxDepth {
		bind.Raise(pyvalue.ValueError, "Circular reference detected")
	}
	e.value(e.call.Invoke(e.fallback, v), depth)
	e.conversions--
}

func (e *jsonEncoder) scalar(v bind.Value) bool {
	switch v := v.(type) {
	case starlark.NoneType:
		e.text("null")
	case starlark.Bool:
		e.text(strings.ToLower(v.String()))
	case starlark.Int:
		e.text(v.String())
	case starlark.Float:
		switch f := float64(v); {
		case !math.IsNaN(f) && !math.IsInf(f, 0):
			e.out = pyvalue.AppendFloat(e.out, f)
		case e.allowNaN:
			e.text(strings.NewReplacer("nan", "NaN", "inf", "Infinity").Replace(pyvalue.Repr(v)))
		default:
			bind.Raise(pyvalue.ValueError, "Out of range float values are not JSON compliant")
		}
	default:
		return false
	}
	return true
}

// separate goes before item i of a container.
func (e *jsonEncoder) separate(i, depth int) {
	if i > 0 {
		e.text(e.comma)
	}
	if e.indented {
		e.text("\n")
		for range depth {
			e.text(e.indent)
		}
	}
}

func (e *jsonEncoder) array(items starlark.Indexable, depth int) {
	e.text("[")
	for i := 0; i < items.Len(); i++ {
		e.separate(i, depth+1)
		e.value(items.Index(i), depth+1)
	}
	if items.Len() > 0 {
		e.separate(0, depth)
	}
	e.text("]")
}

func (e *jsonEncoder) object(pairs []starlark.Tuple, depth int) {
	if e.skipKeys {
		pairs = slices.DeleteFunc(pairs, func(pair starlark.Tuple) bool {
			_, isText := pyvalue.AsString(pair[0])
			return !isText && !(&jsonEncoder{allowNaN: true}).scalar(pair[0])
		})
	}
	if e.sortKeys {
		sortPairs(e.call, pairs)
	}
	e.text("{")
	for i, pair := range pairs {
		e.separate(i, depth+1)
		e.key(pair[0])
		e.text(e.colon)
		e.value(pair[1], depth+1)
	}
	if len(pairs) > 0 {
		e.separate(0, depth)
	}
	e.text("}")
}

// sortPairs orders a dict's items by key.
func sortPairs(c *bind.Call, pairs []starlark.Tuple) {
	items := make([]bind.Value, len(pairs))
	for i, pair := range pairs {
		items[i] = pair
	}
	bind.Check(pyvalue.Sort(c.Thread, items, nil, false))
	for i, item := range items {
		pairs[i] = item.(starlark.Tuple)
	}
}

func (e *jsonEncoder) key(key bind.Value) {
	if s, ok := pyvalue.AsString(key); ok {
		e.quote(s)
		return
	}
	e.text(`"`)
	if !e.scalar(key) {
		bind.Raise(pyvalue.TypeError, "keys must be str, int, float, bool or None, not %s", pyvalue.TypeName(key))
	}
	e.text(`"`)
}

func (e *jsonEncoder) quote(s string) {
	e.text(`"`)
	plain := 0
	for i := 0; i < len(s); {
		if b := s[i]; b >= ' ' && b != '"' && b != '\\' && (b < 0x7f || !e.ascii) {
			i++
			continue
		}
		e.text(s[plain:i])
		r, size := utf8.DecodeRuneInString(s[i:])
		if at := strings.IndexByte("\"\\\b\f\n\r\t", s[i]); at >= 0 {
			e.out = append(e.out, '\\', `"\bfnrt`[at])
		} else {
			const hex = "0123456789abcdef"
			for _, u := range utf16.AppendRune(make([]uint16, 0, 2), r) {
				e.out = append(e.out, '\\', 'u', hex[u>>12], hex[u>>8&15], hex[u>>4&15], hex[u&15])
			}
		}
		i += size
		plain = i
	}
	e.text(s[plain:])
	e.text(`"`)
}
