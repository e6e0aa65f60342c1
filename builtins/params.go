package builtins

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"bexec/internal/lenient"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"
)

// Param is one field of a helper's argument struct. Field order is positional
// order, an embedded struct's fields count as its own, and tags say the rest:
//
//	json:"name"       the name in scripts
//	help:"…"          what it is
//	default:"10"      makes it optional: None, True, False, a number, JSON, or a string field's text
//	choices:"a,b"     the strings allowed
//	arg:"variadic"    a slice that takes the remaining positional arguments
//	arg:"keywords"    a map that takes the remaining keyword arguments
//	arg:"secret"      never logged
//	arg:"nonempty"    "" is refused: None has a wide meaning that a blank variable must not get
//	alias:"w"         another keyword for it
//
// None stands for the default. Use a pointer to tell None from zero. A field of
// a Starlark interface type gets the script's value itself (caller helpers only).
type Param struct {
	Name, Alias, Help string
	Default           string
	Choices           []string
	Required          bool
	Variadic          bool
	Keywords          bool
	Secret            bool

	field reflect.StructField
}

// Path is a file name, which the caller makes absolute.
type Path string

// Paths is one file name or a list of them, which the caller makes absolute.
type Paths []string

// UnmarshalJSON takes a string or a list of strings.
func (p *Paths) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return lenient.Unmarshal(data, (*[]string)(p))
}

// Params returns the helper's parameters in order.
func (h *Helper) Params() []Param {
	h.once.Do(func() {
		for _, field := range reflect.VisibleFields(h.argsType) {
			if field.IsExported() && !field.Anonymous {
				h.params = append(h.params, newParam(field))
			}
		}
	})
	return h.params
}

// Param returns the parameter that takes this keyword, or nil.
func (h *Helper) Param(name string) *Param {
	for i, p := range h.Params() {
		if !p.Keywords && (p.Name == name || p.Alias == name && name != "") {
			return &h.params[i]
		}
	}
	return nil
}

func newParam(field reflect.StructField) Param {
	p := Param{Help: field.Tag.Get("help"), Alias: field.Tag.Get("alias"), field: field}
	p.Name, _, _ = strings.Cut(field.Tag.Get("json"), ",")
	marks := field.Tag.Get("arg")
	p.Variadic, p.Keywords, p.Secret = strings.Contains(marks, "variadic"), strings.Contains(marks, "keywords"), strings.Contains(marks, "secret")
	var optional bool
	p.Default, optional = field.Tag.Lookup("default")
	p.Required = !optional && !p.Variadic && !p.Keywords
	if choices := field.Tag.Get("choices"); choices != "" {
		p.Choices = strings.Split(choices, ",")
	}
	return p
}

// JSONType is the parameter's type as JSON Schema names it, or "" if it takes
// values of several types. A variadic parameter gives the type of its items.
func (p *Param) JSONType() string {
	t := p.field.Type
	if p.Variadic {
		t = t.Elem()
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == reflect.TypeFor[pattern]() {
		return "string" // only a script can give a compiled one
	}
	if _, custom := reflect.PointerTo(t).MethodByName("UnmarshalJSON"); custom {
		return ""
	}
	switch t.Kind() {
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Int, reflect.Int64:
		return "integer"
	case reflect.Float64:
		return "number"
	case reflect.Slice:
		return "array"
	case reflect.Map:
		return "object"
	}
	return ""
}

// opaque reports whether the parameter takes the script's value itself.
func (p *Param) opaque() bool {
	return p.field.Type.Kind() == reflect.Interface && p.field.Type.Implements(reflect.TypeFor[starlark.Value]())
}

// IsPath reports whether the parameter names a local file.
func (p *Param) IsPath() bool {
	return p.field.Type == reflect.TypeFor[Path]() || p.field.Type == reflect.TypeFor[Paths]()
}

// defaultJSON is nil where the zero value stands.
func (p *Param) defaultJSON() jsontext.Value {
	switch p.Default {
	case "", "None":
		return nil
	case "True", "False":
		return jsontext.Value(strings.ToLower(p.Default))
	}
	if value := jsontext.Value(p.Default); p.JSONType() != "string" && value.IsValid() {
		return value
	}
	return jsontext.Value(strconv.Quote(p.Default))
}

// String gives the parameter as a Python signature would.
func (p *Param) String() string {
	switch value := p.defaultJSON(); {
	case p.Variadic:
		return "*" + p.Name
	case p.Keywords:
		return "**" + p.Name
	case p.Required:
		return p.Name
	case value.Kind() == '"':
		return p.Name + "=" + string(value)
	case p.Default == "":
		return p.Name + `=""`
	}
	return p.Name + "=" + p.Default
}

// Signature gives the helper as a Python signature would.
func (h *Helper) Signature() string {
	var params []string
	for _, p := range h.Params() {
		params = append(params, p.String())
	}
	return h.Name + "(" + strings.Join(params, ", ") + ")"
}
