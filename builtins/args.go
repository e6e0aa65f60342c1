package builtins

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/pyvalue"
	"bexec/internal/suggest"
)

// Args are a call's arguments as JSON, by parameter name.
type Args map[string]jsontext.Value

// Invocation is a helper and the arguments for one call of it.
type Invocation struct {
	Helper *Helper
	Args   Args
	// values holds the arguments of opaque parameters.
	values map[string]starlark.Value
}

// Text returns a string argument, or "".
func (a Args) Text(name string) (text string) {
	_ = lenient.Unmarshal(a[name], &text)
	return text
}

// bind matches a script's arguments to the helper's parameters.
func (h *Helper) bind(args starlark.Tuple, kwargs []starlark.Tuple) (*Invocation, error) {
	inv := &Invocation{Helper: h, Args: Args{}, values: map[string]starlark.Value{}}
	params := h.Params()
	for i := 0; i < len(args); i++ {
		if i >= len(params) || params[i].Keywords {
			return nil, h.misuse(fault.Type, "takes at most %d positional arguments, not %d", i, len(args))
		}
		value := args[i]
		if params[i].Variadic {
			value = args[i:]
		}
		if err := inv.set(&params[i], value); err != nil {
			return nil, err
		}
		if params[i].Variadic {
			break
		}
	}
	return inv, inv.bindKeywords(kwargs)
}

func (inv *Invocation) bindKeywords(kwargs []starlark.Tuple) error {
	h, params := inv.Helper, inv.Helper.Params()
	rest := slices.IndexFunc(params, func(p Param) bool { return p.Keywords })
	var others starlark.Dict
	for _, pair := range kwargs {
		name, _ := starlark.AsString(pair[0])
		if p := h.Param(name); p != nil {
			if err := inv.set(p, pair[1]); err != nil {
				return err
			}
		} else if rest >= 0 {
			_ = others.SetKey(pair[0], pair[1])
		} else {
			return h.UnknownKeyword(name)
		}
	}
	if others.Len() > 0 {
		return inv.set(&params[rest], &others)
	}
	return nil
}

// UnknownKeyword is the error for an argument that the helper does not have.
func (h *Helper) UnknownKeyword(name string) *fault.Error {
	var names []string
	for _, p := range h.Params() {
		names = append(names, p.Name)
	}
	err := h.misuse(fault.Type, "has no argument named %q", name)
	return err.WithHint("%s", strings.TrimSpace(suggest.DidYouMean(name, names)+" "+err.Hint))
}

func (inv *Invocation) set(p *Param, value starlark.Value) (err error) {
	if inv.Args[p.Name] != nil || inv.values[p.Name] != nil {
		return inv.Helper.misuse(fault.Type, "got two values for %s", p.Name)
	}
	if p.opaque() {
		inv.values[p.Name] = value
		return nil
	}
	if file, ok := value.(interface{ FSPath() string }); ok {
		value = starlark.String(file.FSPath())
	}
	if re, ok := value.(compiled); ok {
		if p.field.Type != reflect.TypeFor[pattern]() {
			return inv.Helper.misuse(fault.Type, "takes no compiled pattern as %s", p.Name).
				WithHint("give a str. These take a pattern: find, which gives a target; the waits for text, a URL or mail; network_log")
		}
		text, flags := re.Regex()
		inv.Args[p.Name], err = lenient.Marshal(regexJSON{text, flags})
		return err
	}
	if inv.Args[p.Name], err = pyvalue.ToJSON(value); err != nil {
		return inv.Helper.misuse(fault.Type, "cannot take that %s as %s: %v", value.Type(), p.Name, err)
	}
	return nil
}

// misuse is an error in how the helper was called.
func (h *Helper) misuse(kind fault.Kind, format string, args ...any) *fault.Error {
	return fault.New(kind, h.Name+"() "+format, args...).WithHint("the signature is %s", h.Signature())
}

// resolvePaths makes file arguments absolute: the daemon has another working directory.
func (inv *Invocation) resolvePaths() error {
	for _, p := range inv.Helper.Params() {
		var paths Paths
		if !p.IsPath() || lenient.Unmarshal(inv.Args[p.Name], &paths) != nil || paths == nil {
			continue // decode reports a wrong type
		}
		for i, path := range paths {
			if path == "" {
				continue
			}
			abs, err := config.AbsPath(path)
			if err != nil {
				return err
			}
			if paths[i] = abs; strings.HasSuffix(path, "/") && abs != "/" {
				paths[i] += "/" // the user means a folder
			}
		}
		if inv.Args[p.Name].Kind() == '"' {
			inv.Args[p.Name], _ = lenient.Marshal(paths[0])
		} else {
			inv.Args[p.Name], _ = lenient.Marshal([]string(paths))
		}
	}
	return nil
}

// decode returns a pointer to the filled argument struct.
func (inv *Invocation) decode() (any, error) {
	args := reflect.New(inv.Helper.argsType)
	for _, p := range inv.Helper.Params() {
		fill := inv.fillJSON
		if p.opaque() {
			fill = inv.fillOpaque
		}
		if err := fill(&p, args.Elem().FieldByIndex(p.field.Index)); err != nil {
			return nil, err
		}
	}
	return args.Interface(), nil
}

func (inv *Invocation) fillOpaque(p *Param, field reflect.Value) (err error) {
	value := inv.values[p.Name]
	if raw := inv.Args[p.Name]; raw != nil {
		if value, err = pyvalue.FromJSON(raw); err != nil {
			return err
		}
	}
	switch {
	case value == nil && p.Required:
		return inv.Helper.misuse(fault.Type, "needs the argument %s", p.Name)
	case value == nil || value == starlark.None && !p.Required:
		return nil
	case !reflect.TypeOf(value).AssignableTo(field.Type()):
		return inv.Helper.misuse(fault.Type, "cannot take a %s as %s", value.Type(), p.Name)
	}
	field.Set(reflect.ValueOf(value))
	return nil
}

func (inv *Invocation) fillJSON(p *Param, field reflect.Value) error {
	h, raw := inv.Helper, inv.Args[p.Name]
	takesNone := field.Type() == reflect.TypeFor[jsontext.Value]() || field.Kind() == reflect.Interface
	switch kind := raw.Kind(); {
	case raw == nil && p.Required:
		return h.misuse(fault.Type, "needs the argument %s", p.Name)
	case kind == 'n' && p.Required && !takesNone:
		return h.misuse(fault.Type, "needs a value for %s, not None", p.Name)
	case string(raw) == `""` && (p.Required && p.IsPath() || strings.Contains(p.field.Tag.Get("arg"), "nonempty")):
		return h.misuse(fault.Value, "got an empty %s", p.Name)
	case raw == nil || kind == 'n' && !p.Required:
		if raw = p.defaultJSON(); raw == nil {
			return nil
		}
	case kind == '0' && !p.Variadic:
		raw = p.numberAs(raw)
	}
	if err := lenient.Unmarshal(raw, field.Addr().Interface()); err != nil {
		return h.wrongType(p, raw, err)
	}
	if p.Choices != nil && field.Kind() == reflect.String && !slices.Contains(p.Choices, field.String()) {
		return h.misuse(fault.Value, "takes %s as %s, not %s", strings.Join(p.Choices, ", "), p.Name, raw)
	}
	return nil
}

// numberAs lets 1 and 0 be True and False, and 3.0 be 3, as Python callers expect.
func (p *Param) numberAs(raw jsontext.Value) jsontext.Value {
	switch number := string(raw); {
	case number == "0" && p.JSONType() == "boolean":
		return jsontext.Value("false")
	case number == "1" && p.JSONType() == "boolean":
		return jsontext.Value("true")
	case strings.HasSuffix(number, ".0") && p.JSONType() == "integer":
		return raw[:len(raw)-2]
	}
	return raw
}

func (h *Helper) wrongType(p *Param, raw jsontext.Value, err error) error {
	if own, ok := errors.AsType[*fault.Error](err); ok {
		return own
	}
	names := map[string]string{"string": "a str", "boolean": "True or False", "integer": "an int", "number": "a number", "array": "a list", "object": "a dict"}
	given := map[jsontext.Kind]string{'"': "a str", 't': "True", 'f': "False", '0': string(raw), '[': "a list", '{': "a dict"}[raw.Kind()]
	cause, _ := errors.AsType[*json.SemanticError](err)
	switch {
	case cause != nil && cause.JSONPointer != "":
		return h.misuse(fault.Type, "got a value of the wrong type at %s%s", p.Name, cause.JSONPointer)
	case names[p.JSONType()] != "":
		return h.misuse(fault.Type, "needs %s as %s, not %s", names[p.JSONType()], p.Name, given)
	case cause != nil && cause.Err != nil:
		return h.misuse(fault.Type, "cannot take %s as %s: %v", given, p.Name, cause.Err)
	}
	return h.misuse(fault.Type, "cannot take %s as %s", given, p.Name)
}
