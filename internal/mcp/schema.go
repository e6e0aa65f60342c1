package mcp

import (
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bexec/builtins"
	"bexec/internal/guard"
)

// schema is as much of JSON Schema as a tool's arguments need.
type schema struct {
	Type        string             `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
}

func objectOf(properties map[string]*schema, required ...string) *schema {
	return &schema{Type: "object", Properties: properties, Required: required}
}

// toolOf derives a tool from a helper's declaration.
func toolOf(h *builtins.Helper) *sdk.Tool {
	input := objectOf(map[string]*schema{})
	for _, p := range h.Params() {
		if p.Keywords {
			continue
		}
		input.Properties[p.Name] = schemaOf(&p)
		if p.Required {
			input.Required = append(input.Required, p.Name)
		}
	}
	// A client may run a read-only tool without asking its user, so that one must not write to a path.
	writes := slices.ContainsFunc(h.Params(), func(p builtins.Param) bool { return p.IsPath() })
	hints := &sdk.ToolAnnotations{ReadOnlyHint: (h.Class == guard.Read || h.Class == guard.Snapshot) && !writes}
	return &sdk.Tool{Name: h.Name, Description: strings.TrimSpace(h.Summary + " " + h.Details), InputSchema: input, Annotations: hints}
}

func schemaOf(p *builtins.Param) *schema {
	s := &schema{Type: p.JSONType(), Enum: p.Choices}
	// Some clients refuse a value with no type, and an array with no items.
	switch scalars := []*schema{{Type: "string"}, {Type: "number"}}; s.Type {
	case "":
		s.AnyOf = append(scalars, &schema{Type: "array", Items: &schema{AnyOf: scalars}})
	case "array":
		s.Items = &schema{AnyOf: scalars}
	}
	if p.Variadic {
		s = &schema{Type: "array", Items: s}
	}
	if s.Description = p.Help; p.Default != "" && p.Default != "None" {
		s.Description += " (default: " + p.Default + ")"
	}
	return s
}
