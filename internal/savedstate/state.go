// Package savedstate reads and writes a browser's cookies and storage:
// Playwright's storageState, agent-browser's files, and cookies as people
// export them. Its errors never quote a value.
package savedstate

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/textfile"
	"bexec/internal/weburl"
)

// maxFile is the largest state or cookie file that is read.
const maxFile = 256 << 20

const formatVersion = 1

// State is Playwright's storageState, with fields of ours that Playwright ignores.
type State struct {
	// Version is absent from other tools' files.
	Version int      `json:"bexecVersion,omitzero"`
	Cookies []Cookie `json:"cookies"`
	Origins []Origin `json:"origins"`
	Tabs    []Tab    `json:"tabs,omitempty"`
}

// Origin is what one origin keeps in web storage.
type Origin struct {
	Origin         string `json:"origin"`
	LocalStorage   []Item `json:"localStorage"`
	SessionStorage []Item `json:"sessionStorage,omitempty"`
	// IndexedDB is Playwright's copy of the databases. It is noticed, but not loaded.
	IndexedDB []jsontext.Value `json:"indexedDB,omitempty"`
}

// Item is one entry of web storage. Both parts stay JSON strings from page to
// file and back, because they may hold lone surrogates, which UTF-8 cannot.
type Item struct {
	Name  jsontext.Value `json:"name"`
	Value jsontext.Value `json:"value"`
}

// Tab is an open tab of a restored session.
type Tab struct {
	URL            string `json:"url"`
	Label          string `json:"label,omitzero"`
	Current        bool   `json:"current,omitzero"`
	SessionStorage []Item `json:"sessionStorage,omitempty"`
}

// Exact are the JSON options that carry an Item unchanged.
func Exact() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
}

// Encode returns the file's text.
func (s State) Encode() ([]byte, error) {
	s.Version = formatVersion
	data, err := json.Marshal(s, Exact(), jsontext.WithIndent("  "))
	return append(data, '\n'), err
}

// Parse reads the text of a state file. Errors call it name.
func Parse(data []byte, name string) (*State, error) {
	const hint = `a state file is what save_state writes: {"cookies": […], "origins": […]}; for cookies alone use import_cookies`
	data, err := decode(data, name)
	if err != nil {
		return nil, err
	}
	var s State
	if err := unmarshal(data, &s, name); err != nil {
		return nil, err.WithHint(hint)
	}
	switch {
	case s.Version > formatVersion:
		return nil, fault.New(fault.Value, "%s has format %d, and this bexec reads up to %d", name, s.Version, formatVersion).WithHint("use the bexec that wrote it")
	case s.Cookies == nil && s.Origins == nil:
		return nil, fault.New(fault.Value, "%s has neither cookies nor origins", name).WithHint(hint)
	}
	for i := range s.Origins {
		if problem := s.Origins[i].clean(); problem != "" {
			return nil, fault.New(fault.Value, "%s: origin %d %s", name, i+1, problem).WithHint(hint)
		}
	}
	return &s, Place(s.Cookies, "", name)
}

func (o *Origin) clean() (problem string) {
	if o.Origin = OriginOf(o.Origin); o.Origin == "" && len(o.LocalStorage)+len(o.SessionStorage) > 0 {
		return "is not an http or https address"
	}
	for _, items := range [][]Item{o.LocalStorage, o.SessionStorage} {
		for _, item := range items {
			if item.Name.Kind() != '"' || item.Value.Kind() != '"' {
				return "has an entry whose name or value is not a string"
			}
		}
	}
	return ""
}

// OriginOf returns the origin of an http or https address, or "".
func OriginOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || !weburl.IsHTTP(u) {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// ReadFile returns the bytes of a file of at most maxFile.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if len(data) > maxFile {
		return nil, fault.New(fault.Value, "%s is over the limit of %d MB", path, maxFile>>20)
	}
	return data, err
}

func decode(data []byte, name string) ([]byte, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fault.New(fault.Value, "%s is not UTF-8 text", name).WithHint(textfile.Advice)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fault.New(fault.Value, "%s is empty", name)
	}
	return text, nil
}

// unmarshal says where the JSON is wrong. The library's own message would quote it.
func unmarshal(data []byte, out any, name string) *fault.Error {
	err := json.Unmarshal(data, out, Exact(), json.MatchCaseInsensitiveNames(true))
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		return fault.New(fault.Value, "%s, line %d: the JSON is malformed or cut short", name, line)
	}
	where := "the top level"
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.JSONPointer != "" {
		where = string(semantic.JSONPointer)
	}
	if errors.Is(err, errIncomplete) {
		return fault.New(fault.Value, "%s: the cookie at %s lacks a name or a value", name, where)
	}
	return fault.New(fault.Value, "%s: the value at %s is of the wrong kind", name, where)
}
