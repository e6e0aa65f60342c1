package bundled

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"bexec/builtins"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/pyvalue"
	"bexec/internal/safefile"
)

// A web-ai session is a folder, named by its id, with a record and the files that belong to it.
const (
	recordFile    = "session.json"
	recordVersion = 1
)

// An id is a ULID: the time and then chance, in base 32, so that ids sort by age.
// The library for them seeds a generator at every start of the program.
const (
	idDigits     = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	idLength     = 26
	idTimeDigits = 10
)

// recordHead is the part of a record that Go reads.
type recordHead struct {
	Version int    `json:"version"`
	ID      string `json:"sessionId"`
	Browser string `json:"browserSession"`
}

// IsSessionID tells the id of a web-ai session from the name of a browser session.
func IsSessionID(text string) bool {
	return len(text) == idLength && text[0] <= '7' && strings.Trim(text, idDigits) == ""
}

// BrowserSession names the browser session that a web-ai session was sent from, or is "".
func BrowserSession(home config.Home, id string) string {
	_, head, _ := load(home, id)
	return head.Browser
}

func recordDir(home config.Home, id string) (string, error) {
	if !IsSessionID(id) {
		return "", fault.New(fault.Value, "session.not-found: %q is not the id of a web-ai session", id).WithHint("`bexec web-ai sessions list` gives the ids")
	}
	return home.Path("web-ai", "sessions", id), nil
}

// load returns no record, and no error, for a session that does not exist.
func load(home config.Home, id string) (record jsontext.Value, head recordHead, err error) {
	dir, err := recordDir(home, id)
	if err != nil {
		return nil, head, err
	}
	path := filepath.Join(dir, recordFile)
	if record, err = os.ReadFile(path); errors.Is(err, fs.ErrNotExist) {
		return nil, head, nil
	} else if err != nil {
		return nil, head, err
	}
	if err := lenient.Unmarshal(record, &head); err != nil || head.ID != id {
		return nil, head, fault.New(fault.Runtime, "%s is damaged", path).WithHint("delete its folder; the conversation is still on the site")
	} else if head.Version != recordVersion {
		return nil, head, fault.New(fault.Runtime, "%s has version %d, and this bexec reads version %d", path, head.Version, recordVersion).WithHint("use the bexec that wrote it")
	}
	return record, head, nil
}

func newID(context.Context, *builtins.Env, struct{}) (string, error) {
	id := make([]byte, idLength)
	_, _ = rand.Read(id) // it never fails
	for i, now := idTimeDigits-1, time.Now().UnixMilli(); i >= 0; i, now = i-1, now>>5 {
		id[i] = byte(now)
	}
	for i, digit := range id {
		id[i] = idDigits[digit%32]
	}
	return string(id), nil
}

func readRecord(_ context.Context, e *builtins.Env, id string) (jsontext.Value, error) {
	record, _, err := load(e.Settings.Home, id)
	return record, err
}

func writeRecord(_ context.Context, e *builtins.Env, record jsontext.Value) (builtins.None, error) {
	var head recordHead
	if err := lenient.Unmarshal(record, &head); err != nil {
		return builtins.None{}, err
	}
	dir, err := recordDir(e.Settings.Home, head.ID)
	if err != nil {
		return builtins.None{}, err
	}
	return builtins.None{}, safefile.Write(filepath.Join(dir, recordFile), record)
}

// recordIDs lists the sessions, oldest first.
func recordIDs(_ context.Context, e *builtins.Env, _ struct{}) (ids []string, err error) {
	entries, err := os.ReadDir(e.Settings.Home.Path("web-ai", "sessions"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if IsSessionID(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

func removeRecord(_ context.Context, e *builtins.Env, id string) (builtins.None, error) {
	dir, err := recordDir(e.Settings.Home, id)
	if err != nil {
		return builtins.None{}, err
	}
	return builtins.None{}, os.RemoveAll(dir)
}

type besideArgs struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Text string `json:"text"`
	// Data, in base64, stands in for Text.
	Data []byte `json:"data"`
}

// saveBeside writes a file into a session's folder, and returns its path.
func saveBeside(_ context.Context, e *builtins.Env, a besideArgs) (string, error) {
	dir, err := recordDir(e.Settings.Home, a.ID)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, filepath.Base(a.Name))
	return path, safefile.Write(path, append(a.Data, a.Text...))
}

// locked(name, seconds, fn) calls fn while no other process or thread holds the name.
// A name of the form ID/PART is locked in that session's folder, and goes with it.
func locked(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var name string
	var seconds float64
	var fn starlark.Callable
	if err := pyvalue.Unpack("locked", args, kwargs, "name", &name, "seconds", &seconds, "fn", &fn); err != nil {
		return nil, err
	}
	ctx := pyvalue.Context(thread)
	home := builtins.EnvOf(ctx).Settings.Home
	path := home.Path("web-ai", config.FileName(name)+".lock")
	if dir, err := recordDir(home, filepath.Dir(name)); err == nil {
		path = filepath.Join(dir, config.FileName(filepath.Base(name))+".lock")
	}
	wait, cancel := context.WithTimeout(ctx, config.Seconds(seconds).Duration())
	defer cancel()
	var unlock func()
	var err error
	pyvalue.Blocking(thread, func() { unlock, err = safefile.Lock(wait, path) })
	if err != nil {
		return nil, fault.From(err, fault.OS)
	}
	defer unlock()
	return pyvalue.Call(thread, fn)
}
