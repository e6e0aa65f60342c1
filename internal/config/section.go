package config

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/safefile"
)

// Section decodes one of sectionKeys from the user's config file into out,
// which stays as it is when the key is absent. A project file has no sections.
func (h Home) Section(key string, out any) error {
	keys, err := readFile(h.ConfigFile())
	if err != nil {
		return err
	}
	for name, value := range keys {
		if foldKey(name) != foldKey(key) {
			continue
		}
		if err := json.Unmarshal(value, out, json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true)); err != nil {
			return fault.New(fault.Usage, "%s: %q: %v", h.ConfigFile(), name, err).WithHint("correct that key")
		}
	}
	return nil
}

// SetKey stores one key in the user's config file and keeps the others.
func (h Home) SetKey(key string, value any) error {
	keys, err := readFile(h.ConfigFile())
	if err != nil {
		return err
	}
	next := map[string]any{key: value}
	for name, old := range keys {
		if foldKey(name) != foldKey(key) {
			next[name] = old
		}
	}
	data, err := json.Marshal(next, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return safefile.Write(h.ConfigFile(), append(data, '\n'))
}
