package guard

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/suggest"
	"bexec/internal/textfile"
)

// Class is the kind of action that a helper takes. Policies name classes or helpers.
type Class string

// The classes. A helper with no class touches nothing, and only its own name in
// a policy stops it.
const (
	Navigate Class = "navigate"
	Click    Class = "click"
	Fill     Class = "fill"
	Eval     Class = "eval"
	Download Class = "download"
	Upload   Class = "upload"
	Snapshot Class = "snapshot"
	Scroll   Class = "scroll"
	Wait     Class = "wait"
	Read     Class = "read"
	Get      Class = "get"
	Interact Class = "interact"
	Network  Class = "network"
	State    Class = "state"
	Files    Class = "files"
	Env      Class = "env"
)

// classes lists every class.
func classes() []Class {
	return []Class{Navigate, Click, Fill, Eval, Download, Upload, Snapshot, Scroll, Wait, Read, Get, Interact, Network, State, Files, Env}
}

// Decision is what the policies say of an action. A greater one is stricter.
type Decision int

// The decisions.
const (
	Allow Decision = iota
	Confirm
	Deny
)

// Policy is an action policy in agent-browser's format.
type Policy struct {
	// Default is "allow" or "deny". Without it, a non-empty Allow denies the rest.
	Default string   `json:"default,omitempty"`
	Allow   []string `json:"allow,omitempty"`
	Deny    []string `json:"deny,omitempty"`
	Confirm []string `json:"confirm,omitempty"`
	// File is where the policy came from, for messages.
	File string `json:"file,omitempty"`
}

// Decide returns the strictest answer that any of the policies gives for a helper.
func (r Rules) Decide(helper string, class Class, aliases ...string) Decision {
	decision, _ := r.Ruling(helper, class, aliases...)
	return decision
}

// decideOnPaths is the answer for giving a helper a path. Only a policy that names
// "files" objects, so that allowing "upload" or "download" is enough by itself.
func (r Rules) decideOnPaths() Decision { return r.Decide(string(Files), "") }

// Ruling is Decide, with the file of the policy that decided.
func (r Rules) Ruling(helper string, class Class, aliases ...string) (strictest Decision, file string) {
	for _, policy := range r.Policies {
		if decision := policy.decide(helper, class, aliases); decision > strictest {
			strictest, file = decision, policy.File
		}
	}
	return strictest, file
}

func (p Policy) decide(helper string, class Class, aliases []string) Decision {
	names := func(name string) bool {
		return name == helper || name == string(class) || slices.Contains(aliases, name) || slices.Contains(helpersOfAction(name), helper)
	}
	switch {
	case slices.ContainsFunc(p.Deny, names):
		return Deny
	case slices.ContainsFunc(p.Confirm, names):
		return Confirm
	case class == "" || slices.ContainsFunc(p.Allow, names):
		return Allow
	case p.Default == "deny" || p.Default == "" && len(p.Allow) > 0:
		return Deny
	}
	return Allow
}

// CheckNames refuses a policy that names something other than a class, one of
// these helpers or an agent-browser action: a misspelt "deny" would guard nothing.
func (r Rules) CheckNames(helpers []string) error {
	known := slices.Clone(helpers)
	for _, class := range classes() {
		known = append(known, string(class))
	}
	for _, p := range r.Policies {
		for _, name := range slices.Concat(p.Allow, p.Deny, p.Confirm) {
			if _, action := actionTable()[name]; action || slices.Contains(known, name) {
				continue
			}
			return fault.New(fault.Usage, "the policy %s names %q, which is neither a class nor a helper", p.File, name).
				WithHint("%s", strings.TrimSpace(suggest.DidYouMean(name, known)+" `bexec help HELPER` gives a helper's class"))
		}
	}
	return nil
}

func (p Policy) equal(q Policy) bool {
	return p.Default == q.Default && slices.Equal(p.Allow, q.Allow) && slices.Equal(p.Deny, q.Deny) && slices.Equal(p.Confirm, q.Confirm)
}

const maxPolicyBytes = 1 << 20

func readPolicy(path string) (Policy, error) {
	policy, err := loadPolicy(path)
	if err != nil {
		return Policy{}, fault.New(fault.Usage, "cannot read the policy %s: %v", path, err).
			WithHint(`a policy is JSON such as {"default": "deny", "allow": ["navigate", "snapshot"], "confirm": ["click"]}`)
	}
	policy.File = path
	return policy, nil
}

func loadPolicy(path string) (Policy, error) {
	file, err := os.Open(path)
	if err != nil {
		return Policy{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(textfile.NewReader(io.LimitReader(file, maxPolicyBytes)))
	if err != nil {
		return Policy{}, err
	}
	return parsePolicy(data)
}

func parsePolicy(data []byte) (Policy, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return Policy{}, fault.New(fault.Usage, "it must start with the { of a JSON object, with no comment or other text before it")
	}
	var file struct {
		Policy `json:",inline"`
		Schema string `json:"$schema"`
	}
	if err := json.Unmarshal(data, &file, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true)); err != nil {
		return Policy{}, explainJSON(err, data)
	}
	p := file.Policy
	p.Default = foldName(p.Default)
	if p.Default != "" && p.Default != "allow" && p.Default != "deny" {
		return Policy{}, fault.New(fault.Usage, `"default" is %q, but must be "allow" or "deny"`, p.Default)
	}
	for _, list := range [][]string{p.Allow, p.Deny, p.Confirm} {
		for i, name := range list {
			list[i] = foldName(name)
		}
	}
	return p, nil
}

// explainJSON says where a policy is wrong, in the file's terms and not in Go's.
func explainJSON(err error, data []byte) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fault.New(fault.Usage, "line %d: %v", 1+bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n")), syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	key, _, _ := strings.Cut(strings.TrimPrefix(string(semantic.JSONPointer), "/"), "/")
	if errors.Is(err, json.ErrUnknownName) {
		return fault.New(fault.Usage, "%q is not one of default, allow, deny and confirm", key)
	}
	return fault.New(fault.Usage, "%q is of the wrong kind: default is a word, and the others are lists of names", key)
}

func foldName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
