package builtins

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"bexec/internal/config"
	"bexec/internal/pyvalue"
)

// BindText is bind for the words of a command line, each read as its
// parameter's type. Arguments that do not fit are refused here, before anything runs.
func (h *Helper) BindText(words []string, keywords [][2]string) (*Invocation, error) {
	params := h.Params()
	var args starlark.Tuple
	for i, word := range words {
		var p *Param
		for j := range min(i+1, len(params)) {
			if p = &params[j]; p.Variadic {
				break
			}
		}
		args = append(args, p.parse(word))
	}
	var kwargs []starlark.Tuple
	for _, pair := range keywords {
		value := h.Param(pair[0]).parse(pair[1])
		if p := h.Param(pair[0]); p != nil && p.Variadic {
			value = starlark.Tuple{value}
		}
		kwargs = append(kwargs, starlark.Tuple{starlark.String(pair[0]), value})
	}
	inv, err := h.bind(args, kwargs)
	if err == nil {
		_, err = inv.decode()
	}
	return inv, err
}

// parse reads a word as p's type. Where p is nil or takes several types, a word
// is JSON if it can be and otherwise text.
func (p *Param) parse(word string) starlark.Value {
	kind := ""
	if p != nil {
		kind = p.JSONType()
	}
	switch kind {
	case "string":
		return starlark.String(word)
	case "boolean":
		if on, err := config.ParseBool(word); err == nil {
			return starlark.Bool(on)
		}
	case "number":
		if n, err := strconv.ParseFloat(word, 64); err == nil {
			return starlark.Float(n)
		}
	}
	// A file name, or text to type, stays text even when it looks like a number.
	textual := p != nil && kind == "" && (p.IsPath() || p.Name == "text" || p.Name == "options") && !strings.HasPrefix(word, "[")
	if !textual && jsontext.Value(word).IsValid() {
		if value, err := pyvalue.FromJSON([]byte(word)); err == nil {
			return value
		}
	}
	return starlark.String(word)
}
