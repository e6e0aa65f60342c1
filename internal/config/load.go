package config

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/suggest"
	"bexec/internal/textfile"
)

// projectFile is the config file read from the working directory.
const projectFile = "bexec.json"

// Load returns the settings from, weakest first: the user's config file,
// ./bexec.json, the environment, and flags (values by option name).
// Even with an error, the result says whether --json was asked for.
func Load(flags map[string][]string) (*Settings, error) {
	s := &Settings{Session: "default", Timeout: 300}
	options := s.Options()
	var err error
	if s.Home, err = FindHome(); err == nil {
		err = loadFile(options, s.Home.ConfigFile(), origin{dir: string(s.Home)})
	}
	if err == nil {
		err = loadFile(options, projectFile, origin{tighten: true})
	}
	for _, o := range options {
		if failed := o.load(flags[o.Name]); err == nil {
			err = failed
		}
	}
	for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"} {
		if value := os.Getenv(name); value != "" {
			s.Display = append(s.Display, name+"="+value)
		}
	}
	if err == nil {
		err = s.loadVault()
	}
	if err == nil {
		err = CheckSessionName(s.Session)
	}
	return s, err
}

// load applies the option's variables, then its flag.
func (o Option) load(flag []string) error {
	for _, name := range append(o.also, o.Variable()) {
		value := os.Getenv(name)
		if value == "" {
			continue
		}
		values := []string{value}
		if _, isList := o.field.(*[]string); isList {
			values = strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
		}
		if err := o.set(values, origin{}); err != nil {
			return fault.New(fault.Usage, "the variable %s: %v", name, err).WithHint("correct it, or unset it")
		}
	}
	if flag != nil {
		if err := o.set(flag, origin{}); err != nil {
			return fault.New(fault.Usage, "--%s: %v", o.Name, err).WithHint("--%s %s: %s", o.Name, o.Arg, o.Help)
		}
	}
	return nil
}

// sectionKeys are the user config's keys that other packages read with Section.
var sectionKeys = []string{"$schema", "credentialProviders", "email", "cloud", "local", "search", "manuals", "reader"}

func loadFile(options []Option, path string, from origin) error {
	keys, err := readFile(path)
	if err != nil {
		return err
	}
	seen := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if twin, ok := seen[foldKey(key)]; ok {
			return fault.New(fault.Usage, "%s: %q and %q are the same setting", path, twin, key).WithHint("keep one of them")
		}
		seen[foldKey(key)] = key
		if err := loadKey(options, key, keys[key], from); err != nil {
			err.Message = path + ": " + err.Message
			return err
		}
	}
	return nil
}

func loadKey(options []Option, key string, value jsontext.Value, from origin) *fault.Error {
	same := func(name string) bool { return foldKey(name) == foldKey(key) }
	i := slices.IndexFunc(options, func(o Option) bool { return same(o.Name) || same(o.Name+"s") })
	section := slices.ContainsFunc(sectionKeys, same)
	switch {
	case key == "$schema" || section && !from.tighten:
		return nil
	case i < 0 && !section:
		names := make([]string, len(options))
		for i, o := range options {
			names[i] = o.Key()
		}
		return fault.New(fault.Usage, "unknown key %q", key).WithHint("%s", strings.TrimSpace(suggest.DidYouMean(key, names)+" `bexec help config` lists the keys"))
	case from.tighten && (section || !options[i].project):
		return fault.New(fault.Usage, "a project file cannot set %q: it could run a program, redirect traffic or expose logins", key).
			WithHint("move it to your own config file, a variable or a flag")
	}
	if value.Kind() == 'n' {
		return nil
	}
	values, err := texts(value)
	if err == nil {
		err = options[i].set(values, from)
	}
	if err != nil {
		return fault.New(fault.Usage, "%q: %v", key, err).WithHint("%s: %s", options[i].Key(), options[i].Help)
	}
	return nil
}

// Key is the option's name in a config file.
func (o Option) Key() string {
	words := strings.Split(o.Name, "-")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

func foldKey(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(key), "-", ""), "_", ""))
}

// texts gives a JSON scalar, or a list of them, as a flag would spell it.
func texts(value jsontext.Value) ([]string, error) {
	switch value.Kind() {
	case '{':
		return nil, errors.New("an object is not a value for this key")
	case '[':
		var list []string
		if json.Unmarshal(value, &list) != nil {
			return nil, errors.New("the list must hold only strings")
		}
		return list, nil
	case '"':
		text, err := jsontext.AppendUnquote(nil, value)
		return []string{string(text)}, err
	}
	return []string{string(value)}, nil
}

// readFile returns a config file's keys; a missing or blank file has none.
func readFile(path string) (map[string]jsontext.Value, error) {
	data, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, fault.New(fault.Usage, "cannot read the config: %v", err).WithHint("it must be a readable UTF-8 file")
	}
	var keys map[string]jsontext.Value
	if err := json.Unmarshal(data, &keys); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line += bytes.Count(data[:syntax.ByteOffset], []byte("\n"))
			err = syntax.Err
		}
		return nil, fault.New(fault.Usage, "%s, line %d: %v", filepath.Clean(path), line, err).
			WithHint(`a config file is one JSON object, such as {"timeout": 60}, without comments or trailing commas`)
	}
	return keys, nil
}
