// Package locator parses the strings that name elements: refs, CSS, XPath,
// text= and Playwright's getBy… calls. It knows nothing of browsers.
package locator

import (
	"strconv"
	"strings"

	"bexec/internal/fault"
)

// maxLength is the longest target that Parse accepts, in bytes.
const maxLength = 64 << 10

// Match is text to look for. By default white space and case are folded, and
// a whole match beats a partial one.
type Match struct {
	Text  string `json:"text"`
	Exact bool   `json:"exact,omitzero"`
	Regex bool   `json:"regex,omitzero"`
	Flags string `json:"flags,omitzero"`
}

// Step is one step of a query, as lib/query.js runs it.
type Step struct {
	// By is ref, point, css, xpath, text, role, name, label, placeholder, alt, title, testid, hasText or nth.
	By    string `json:"by"`
	Match Match  `json:"match,omitzero"`
	// N is a ref's number, or nth's index.
	N     int       `json:"n,omitzero"`
	Point []float64 `json:"point,omitzero"`
	// States are the states that a role step requires, such as checked: true.
	States map[string]string `json:"states,omitzero"`
	// Narrow keeps some of the matches so far, rather than search inside them.
	Narrow bool `json:"narrow,omitzero"`
}

// Parse turns a target into the steps that find it. There is at least one.
func Parse(target string) ([]Step, error) {
	target = strings.TrimSpace(target)
	switch {
	case target == "":
		return nil, invalid("the target is empty")
	case len(target) > maxLength:
		return nil, invalid("the target is longer than %d bytes", maxLength)
	case isCall(target):
		return parseCalls(target)
	}
	step, err := parseSimple(target)
	if err != nil {
		return nil, err
	}
	return []Step{step}, nil
}

// ByRole is the step that finds elements with a role.
func ByRole(role string) Step {
	return Step{By: "role", Match: Match{Text: strings.ToLower(strings.TrimSpace(role))}}
}

// parseSimple parses every form but the calls.
func parseSimple(target string) (Step, error) {
	if n, ok := refNumber(target); ok {
		return Step{By: "ref", N: n}, nil
	}
	if text, ok := strings.CutPrefix(target, "text="); ok {
		return textStep(strings.TrimSpace(text))
	}
	if path, ok := strings.CutPrefix(target, "xpath="); ok || strings.HasPrefix(strings.TrimLeft(target, "(."), "/") {
		return Step{By: "xpath", Match: Match{Text: path}}, nil
	}
	if strings.HasPrefix(target, "@") {
		return Step{}, invalid("%q is not a ref: a ref is @e and a number", target)
	}
	return Step{By: "css", Match: Match{Text: strings.TrimPrefix(target, "css=")}}, nil
}

// refNumber reads "@e3" or "e3".
func refNumber(target string) (int, bool) {
	digits, ok := strings.CutPrefix(strings.TrimPrefix(target, "@"), "e")
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), ok && err == nil
}

// textStep reads what follows text=. In quotes it must match whole, case and all.
func textStep(text string) (Step, error) {
	match := Match{Text: text}
	if s := (scanner{rest: text}); strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		if quoted := s.value(); s.err == nil && s.rest == "" {
			match = Match{Text: quoted.Text, Exact: true}
		}
	}
	if strings.TrimSpace(match.Text) == "" {
		return Step{}, invalid("text= needs some text to look for")
	}
	return Step{By: "text", Match: match}, nil
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.Value, format, args...).
		WithHint(`a target is a ref ("@e3"), a CSS selector, "text=Sign in", "getByRole('button', { name: 'Go' })" or an (x, y) pair`)
}
