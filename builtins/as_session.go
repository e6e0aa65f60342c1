package builtins

import (
	"context"
	"fmt"

	"go.starlark.net/starlark"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/pyvalue"
	"bexec/internal/wire"
)

func sessionHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "session", Class: guard.State,
			Summary: "Acts in another session, with its own cookies and tabs, inside a `with` block.",
			Details: "The script's guards apply there too, and stay with that session. It uses the same browser options, but not --profile, --state or --restore.",
			Example: "with session(\"admin\"):\n    goto_url(\"https://example.com/admin\")",
		}, openSession),
	}
}

type sessionArgs struct {
	Name string `json:"name" help:"the session's name"`
}

func openSession(_ context.Context, _ *Env, a sessionArgs) (starlark.Value, error) {
	if err := config.CheckSessionName(a.Name); err != nil {
		failure := fault.From(err, fault.Value)
		failure.Kind = fault.Value
		return nil, failure
	}
	return &sessionBlock{name: a.Name, outer: map[*thread][]place{}}, nil
}

// place is where a thread stood before a block.
type place struct {
	env    *Env
	cursor wire.Cursor
}

// sessionBlock is the value of session(name). The interpreter's lock guards it.
type sessionBlock struct {
	pyvalue.Object
	name  string
	outer map[*thread][]place
}

func (b *sessionBlock) String() string {
	return fmt.Sprintf("<session %q; use it in a with block>", b.name)
}
func (b *sessionBlock) Type() string { return "session" }

func (b *sessionBlock) Enter(interpreter *starlark.Thread) (starlark.Value, error) {
	ctx := pyvalue.Context(interpreter)
	t := threadOf(ctx)
	e, cursor := t.position()
	inner, at := e, cursor
	if b.name != e.Settings.Session {
		settings := *e.Settings
		settings.Session, settings.State, settings.Restore, settings.Launch.Profile = b.name, "", config.Restore{}, ""
		var err error
		if inner, err = NewEnv(ctx, e.Host, &settings, e.Rules); err != nil {
			return nil, err
		}
		inner.Log.sharing(e.Log)
		at = wire.Cursor{Worker: cursor.Worker, Borrowed: cursor.Worker}
	}
	b.outer[t] = append(b.outer[t], place{e, cursor})
	t.enter(inner, at)
	return b, nil
}

func (b *sessionBlock) Exit(interpreter *starlark.Thread, _ *pyvalue.Exception) (bool, error) {
	ctx := pyvalue.Context(interpreter)
	t := threadOf(ctx)
	places := b.outer[t]
	back := places[len(places)-1]
	if b.outer[t] = places[:len(places)-1]; len(places) == 1 {
		delete(b.outer, t)
	}
	if inner := EnvOf(ctx); inner != back.env {
		pyvalue.Blocking(interpreter, func() { ReleaseTab(ctx) })
		inner.Dir.Close()
		t.enter(back.env, back.cursor)
	}
	return false, nil
}
