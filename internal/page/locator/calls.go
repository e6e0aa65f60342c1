package locator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// call is one link of a chain such as getByRole('row').filter({ hasText: 'x' }).first().
type call struct {
	name    string // lower case, without underscores, so that Python's spelling works too
	args    []Match
	options map[string]Match
}

// isCall reports whether target starts with one of Playwright's locator calls.
func isCall(target string) bool {
	name, _, ok := strings.Cut(strings.TrimPrefix(target, "page."), "(")
	name = foldName(name)
	return ok && !strings.ContainsAny(name, ":[") && (strings.HasPrefix(name, "getby") || name == "locator")
}

func foldName(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

func parseCalls(target string) ([]Step, error) {
	s := scanner{rest: strings.TrimPrefix(target, "page.")}
	var steps []Step
	for more := true; more && s.err == nil; more = s.take(".") {
		c := s.call()
		if s.err != nil {
			break
		}
		next, err := c.steps()
		if err != nil {
			return nil, invalid("cannot use the target %s: %v", target, err)
		}
		steps = append(steps, next...)
	}
	if s.err == nil && s.rest != "" {
		s.fail("the end")
	}
	if s.err != nil {
		return nil, invalid("cannot read the target %s: %v", target, s.err)
	}
	return steps, nil
}

// steps is what the call means.
func (c call) steps() ([]Step, error) {
	switch c.name {
	case "first":
		return []Step{{By: "nth"}}, c.takes(0)
	case "last":
		return []Step{{By: "nth", N: -1}}, c.takes(0)
	case "nth":
		n, err := strconv.Atoi(c.arg().Text)
		if err != nil {
			return nil, fmt.Errorf("nth takes a whole number")
		}
		return []Step{{By: "nth", N: n}}, c.takes(1)
	case "filter":
		return c.hasText(), c.takes(0, "hastext")
	case "locator":
		return c.locatorSteps()
	case "getbyrole":
		return c.roleSteps()
	case "getbytext", "getbylabel", "getbyplaceholder", "getbytestid", "getbytitle", "getbyalttext":
		by := strings.Replace(strings.TrimPrefix(c.name, "getby"), "alttext", "alt", 1)
		return []Step{{By: by, Match: c.exactly(c.arg())}}, c.takes(1, "exact")
	}
	return nil, fmt.Errorf("%s is not one of getByRole, getByText, getByLabel, getByPlaceholder, getByTestId, getByTitle, getByAltText, locator, filter, first, last and nth", c.name)
}

func (c call) locatorSteps() ([]Step, error) {
	if err := c.takes(1, "hastext"); err != nil {
		return nil, err
	}
	step, err := parseSimple(c.arg().Text)
	if step.By == "ref" {
		err = fmt.Errorf("a ref is a target by itself")
	}
	return append([]Step{step}, c.hasText()...), err
}

func (c call) roleSteps() ([]Step, error) {
	states := []string{"checked", "disabled", "expanded", "level", "pressed", "selected"}
	role := ByRole(c.arg().Text)
	for _, state := range states {
		if value, ok := c.options[state]; ok {
			if role.States == nil {
				role.States = map[string]string{}
			}
			role.States[state] = strings.ToLower(value.Text)
		}
	}
	steps := []Step{role}
	if name, ok := c.options["name"]; ok {
		steps = append(steps, Step{By: "name", Match: c.exactly(name), Narrow: true})
	}
	return steps, c.takes(1, append(states, "name", "exact")...)
}

func (c call) hasText() []Step {
	if text, ok := c.options["hastext"]; ok {
		return []Step{{By: "hasText", Match: text}}
	}
	return nil
}

func (c call) arg() Match {
	if len(c.args) == 0 {
		return Match{}
	}
	return c.args[0]
}

// exactly applies the call's exact option to m.
func (c call) exactly(m Match) Match {
	m.Exact = strings.EqualFold(c.options["exact"].Text, "true")
	return m
}

// takes checks the call's arguments. To ignore an option would find the wrong element.
func (c call) takes(args int, options ...string) error {
	if len(c.args) != args || (args == 1 && strings.TrimSpace(c.arg().Text) == "") {
		return fmt.Errorf("%s takes %s", c.name, [...]string{"no argument", "one argument, which cannot be empty"}[args])
	}
	for option := range c.options {
		if !slices.Contains(options, option) {
			return fmt.Errorf("%s has no option %s", c.name, option)
		}
	}
	return nil
}
