package bundled

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"bexec/builtins"
	"bexec/internal/contextpack"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/pyvalue"
	"bexec/internal/research"
	"bexec/internal/suggest"
	"bexec/internal/textfile"
)

func resource(_ context.Context, _ *builtins.Env, path string) (string, error) {
	data, err := fs.ReadFile(Modules{}.Files(), path)
	return string(data), err
}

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

func pack(ctx context.Context, e *builtins.Env, o contextpack.Options) (*contextpack.Package, error) {
	o.Private = string(e.Settings.Home)
	if err := e.Permit(ctx, "the files to pack", guard.Files); err != nil {
		return nil, err
	}
	return contextpack.Build(ctx, o)
}

func zipNames(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var data []byte
	if err := pyvalue.Unpack("zip_names", args, kwargs, "data", &data); err != nil {
		return nil, err
	}
	names, err := contextpack.CheckZip(data)
	if err != nil {
		return nil, fault.From(err, fault.Value)
	}
	return builtins.ResultValue(names)
}

type searchArgs struct {
	Question   string         `json:"question"`
	Results    jsontext.Value `json:"results"`
	Backend    string         `json:"backend"`
	Endpoint   string         `json:"endpoint"`
	MaxResults int            `json:"max_results"`
	Render     string         `json:"render"`
}

func search(ctx context.Context, e *builtins.Env, a searchArgs) (report *research.Report, err error) {
	defer func() {
		if fault.Is(err, fault.Usage) { // in a script, it is an argument that is wrong
			failure := fault.From(err, fault.Value)
			failure.Kind, err = fault.Value, failure
		}
	}()
	settings, err := research.LoadSettings(e.Settings.Home)
	if err != nil {
		return nil, err
	}
	plan, err := research.NewPlan(a.Question, research.DefaultQueries, settings)
	if err != nil {
		return nil, err
	}
	var in research.Inputs
	if a.Results == nil {
		in.Results, err = settings.Over(a.Backend, a.Endpoint).Find(ctx, plan, e.Get)
	} else if err = in.Read("results", bytes.NewReader(a.Results)); err == nil && in.Results == nil {
		err = fault.New(fault.Value, "results holds no search results")
	}
	if err != nil {
		return nil, err
	}
	read := e.Reader(builtins.ReadArgs{Render: a.Render, Details: true})
	enrichment, err := research.Enrich(ctx, plan, in.Results.Rows, cmp.Or(a.MaxResults, research.DefaultResults), read)
	if err != nil {
		return nil, err
	}
	return research.NewReport(enrichment, nil), nil
}
