package bundled

import (
	"context"
	"errors"
	"io/fs"

	"go.starlark.net/starlark"

	"bexec/builtins"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/pyvalue"
	"bexec/internal/suggest"
	"bexec/internal/textfile"
)

func resource(_ context.Context, _ *builtins.Env, path string) (string, error) {
	data, err := fs.ReadFile(Modules{}.Files(), path)
	return string(data), err
}

func vendors(context.Context, *builtins.Env, struct{}) ([]string, error) { return Vendors, nil }

type overrideFile struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// override reads the user's changes to a site's table. Without a file, the text is empty.
func override(_ context.Context, e *builtins.Env, site string) (overrideFile, error) {
	path := e.Settings.Home.Path("site-data", site+".json")
	text, err := textfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return overrideFile{}, fault.From(err, fault.Value).WithHint(textfile.Advice)
	}
	return overrideFile{path, string(text)}, nil
}

// didYouMean takes the unknown name, then the known ones.
func didYouMean(_ context.Context, _ *builtins.Env, names []string) (string, error) {
	return suggest.DidYouMean(names[0], names[1:]), nil
}

func sessionName(_ context.Context, e *builtins.Env, _ struct{}) (string, error) {
	return e.Settings.Session, nil
}

func tell(ctx context.Context, _ *builtins.Env, text string) (builtins.None, error) {
	notice.Add(ctx, "%s", text)
	return builtins.None{}, nil
}

// restricted(name, allowed, fn) calls fn under a policy that allows only these classes and helpers.
func restricted(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	policy := guard.Policy{Default: "deny"}
	var allowed *starlark.List
	var fn starlark.Callable
	if err := pyvalue.Unpack("restricted", args, kwargs, "name", &policy.File, "allowed", &allowed, "fn", &fn); err != nil {
		return nil, err
	}
	for name := range allowed.Elements() {
		policy.Allow = append(policy.Allow, pyvalue.Str(name))
	}
	defer builtins.Restrict(pyvalue.Context(thread), policy)()
	return pyvalue.Call(thread, fn)
}
