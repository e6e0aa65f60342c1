package stdlib

import (
	"strings"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/internal/textfile"
	"bexec/runtime/stdlib/bind"
)

const (
	loadOptions = "*, object_hook=None, strict=True)"
	dumpOptions = "*, skipkeys=False, ensure_ascii=True, check_circular=True, allow_nan=True, indent=None, separators=None, default=None, sort_keys=False)"
)

func jsonModule(*starlark.Thread) *pyvalue.Module {
	return bind.Module("json", bind.Funcs{
		"loads(s, " + loadOptions:   func(c *bind.Call) any { return loadJSON(c, c.Arg("s")) },
		"load(fp, " + loadOptions:   func(c *bind.Call) any { return loadJSON(c, c.Method(c.Arg("fp"), "read")) },
		"dumps(obj, " + dumpOptions: func(c *bind.Call) any { return dumpJSON(c) },
		"dump(obj, fp, " + dumpOptions: func(c *bind.Call) any {
			c.Method(c.Arg("fp"), "write", dumpJSON(c))
			return nil
		},
		"decode(x, default?)": func(c *bind.Call) any {
			v, err := pyvalue.FromJSONText(c.Str("x"))
			if err != nil && c.Arg("default") != nil {
				return c.Arg("default")
			}
			return bind.Must(v, err)
		},
		"encode(x)": func(c *bind.Call) any { return encodeStarlarkJSON(c) },
		"encode_indent(x, *, prefix='', indent='\t')": func(c *bind.Call) any {
			options := []starlark.Tuple{bind.Tuple("prefix", c.Arg("prefix")), bind.Tuple("indent", c.Arg("indent"))}
			return bind.Must(starlark.Call(c.Thread, starjson.Module.Members["indent"], starlark.Tuple{encodeStarlarkJSON(c)}, options))
		},
	}, bind.Values{
		"JSONDecodeError": pyvalue.JSONDecodeError,
		"JSONDecoder":     bind.ClassOf[*jsonDecoder](),
		"indent":          starjson.Module.Members["indent"],
	})
}

func encodeStarlarkJSON(c *bind.Call) bind.Value {
	e := jsonEncoder{call: c, comma: ",", colon: ":", sortKeys: true, starlark: true}
	e.value(c.Arg("x"), 0)
	return starlark.String(e.out)
}

func loadJSON(c *bind.Call, source bind.Value) bind.Value {
	text, binary, ok := bind.Text(source)
	if !ok {
		bind.Raise(pyvalue.TypeError, "the JSON object must be str, bytes or bytearray, not %s", pyvalue.TypeName(source))
	}
	if binary {
		data, err := textfile.Decode([]byte(text))
		if err != nil {
			bind.Raise(pyvalue.UnicodeDecodeError, "the JSON bytes are not UTF-8: %v", err)
		}
		text = string(data)
	}
	v := decodeJSON(text, c.Bool("strict"))
	if c.Has("object_hook") {
		return applyHook(c, v)
	}
	return v
}

func decodeJSON(text string, strict bool) bind.Value {
	if strings.HasPrefix(text, "\ufeff") {
		bind.Check(pyvalue.JSONError("Unexpected UTF-8 BOM (decode using utf-8-sig)", text, 0))
	}
	skipSpace := func(from int) int { return len(text) - len(strings.TrimLeft(text[from:], " \t\r\n")) }
	v, end, err := pyvalue.DecodeJSON(text, skipSpace(0), strict)
	bind.Check(err)
	if end = skipSpace(end); end < len(text) {
		bind.Check(pyvalue.JSONError("Extra data", text, end))
	}
	return v
}

// applyHook replaces each object with the hook's result, innermost first.
func applyHook(c *bind.Call, v bind.Value) bind.Value {
	switch v := v.(type) {
	case *starlark.List:
		for i := range v.Len() {
			bind.Check(v.SetIndex(i, applyHook(c, v.Index(i))))
		}
	case *starlark.Dict:
		for _, pair := range v.Items() {
			bind.Put(v, pair[0], applyHook(c, pair[1]))
		}
		return c.Invoke(c.Arg("object_hook"), v)
	}
	return v
}

// jsonDecoder is there for raw_decode, which reads a value out of a longer text.
type jsonDecoder struct {
	bind.Object[*jsonDecoder]
	strict bool
}

func (d *jsonDecoder) Attr(name string) (bind.Value, error) { return bind.Attr(d, name) }

func (*jsonDecoder) Spec() bind.Spec[*jsonDecoder] {
	return bind.Spec[*jsonDecoder]{
		Name: "json.decoder.JSONDecoder",
		New:  bind.Def("JSONDecoder(*, strict=True)", func(c *bind.Call) any { return &jsonDecoder{strict: c.Bool("strict")} }),
		Methods: bind.Methods[*jsonDecoder]{
			"decode(s)": func(d *jsonDecoder, c *bind.Call) any { return decodeJSON(c.Str("s"), d.strict) },
			"raw_decode(s, idx=0)": func(d *jsonDecoder, c *bind.Call) any {
				if c.Int("idx") < 0 {
					bind.Raise(pyvalue.ValueError, "idx cannot be negative")
				}
				text := c.Str("s")
				v, end, err := pyvalue.DecodeJSON(text, pyvalue.ByteOffset(text, c.Int("idx")), d.strict)
				bind.Check(err)
				return bind.Tuple(v, pyvalue.RuneOffset(text, end))
			},
		},
	}
}

func jsonDecoderModule(*starlark.Thread) *pyvalue.Module {
	return bind.Module("json.decoder", nil, bind.Values{"JSONDecodeError": pyvalue.JSONDecodeError, "JSONDecoder": bind.ClassOf[*jsonDecoder]()})
}
