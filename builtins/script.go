package builtins

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"bexec/internal/lenient"
	"bexec/internal/pyvalue"
)

// Globals gives the helpers to the interpreter as they are asked for.
type Globals struct{}

// Names lists the helpers.
func (Globals) Names() []string { return Names() }

// Lookup returns the named helper as a function. The calling thread's context
// must come from Env.Attach.
func (Globals) Lookup(name string) (starlark.Value, bool) {
	h := Lookup(name)
	if h == nil {
		return nil, false
	}
	return starlark.NewBuiltin(name, h.callFromScript), true
}

type interpreterKey struct{}

// interpreter is the thread that called a Reentrant helper, or nil outside a script.
func interpreter(ctx context.Context) *starlark.Thread {
	thread, _ := ctx.Value(interpreterKey{}).(*starlark.Thread)
	return thread
}

func (h *Helper) callFromScript(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	inv, err := h.bind(args, kwargs)
	if err != nil {
		return nil, err
	}
	ctx := pyvalue.Context(thread)
	var result any
	if h.Reentrant {
		result, err = EnvOf(ctx).Invoke(context.WithValue(ctx, interpreterKey{}, thread), inv)
	} else {
		pyvalue.Blocking(thread, func() { result, err = EnvOf(ctx).Invoke(ctx, inv) })
	}
	if err != nil {
		return nil, err
	}
	return ResultValue(result)
}

// ResultValue gives a helper's result as a script sees it.
func ResultValue(result any) (starlark.Value, error) {
	if value, ok := result.(starlark.Value); ok {
		return value, nil
	}
	raw, err := ResultJSON(result)
	if err != nil {
		return nil, err
	}
	return pyvalue.FromJSON(raw)
}

// ResultJSON gives a helper's result as JSON.
func ResultJSON(result any) (jsontext.Value, error) {
	switch result := result.(type) {
	case jsontext.Value:
		if len(result) == 0 {
			return jsontext.Value("null"), nil
		}
		return result, nil
	case starlark.Value:
		return pyvalue.ToJSON(result)
	}
	return lenient.Marshal(result)
}
