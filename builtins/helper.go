// Package builtins declares the helpers that scripts call, a topic to a file.
//
// A helper is declared once, with inCaller or inDaemon. Its script binding,
// daemon request, help text, `bexec call` form, MCP tool and log entry all
// derive from that record. The argument struct is the signature: see Param.
package builtins

import (
	"context"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/guard"
)

// Doc is what a helper declares beside its function.
type Doc struct {
	Name    string
	Aliases []string
	// Summary is one sentence. Details adds the result's shape and the limits.
	Summary string
	Details string
	// Example is a script that compiles.
	Example string
	// Class is what policies know the helper as.
	Class guard.Class
	// Inert stands in for Class on a helper that touches no page, file or network.
	Inert bool
	// PageText marks a result that a web page wrote.
	PageText bool
	// Hidden marks a step that other helpers and commands use. Scripts cannot
	// call it, and it is neither logged nor checked against policies.
	Hidden bool
	// Control marks a hidden daemon helper that manages sessions rather than
	// works in one. It runs whatever the caller's build and settings.
	Control bool
	// Reentrant marks a caller helper that touches the script's own values or
	// calls its functions. It runs holding the interpreter's lock.
	Reentrant bool
}

// Helper is one declared helper.
type Helper struct {
	Doc
	// Topic is the heading that it is listed under.
	Topic string

	argsType reflect.Type
	// One of these is set. Its last parameter points to an argsType.
	caller func(context.Context, *Env, any) (any, error)
	daemon func(context.Context, *Call, any) (any, error)

	// then, if set, adds the caller's part to a daemon helper's result.
	then func(context.Context, *Env, jsontext.Value) jsontext.Value

	once   sync.Once
	params []Param
}

// None is the result of a helper that returns nothing.
type None struct{}

// MarshalJSON makes None null.
func (None) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// inCaller declares a helper that runs in the script's process. Its result is
// a starlark.Value, or anything that marshals to JSON.
func inCaller[A, R any](doc Doc, fn func(context.Context, *Env, A) (R, error)) *Helper {
	return &Helper{Doc: doc, argsType: reflect.TypeFor[A](), caller: func(ctx context.Context, e *Env, args any) (any, error) {
		return fn(ctx, e, *args.(*A))
	}}
}

// inDaemon declares a helper that runs in the daemon. Its result travels as JSON.
func inDaemon[A, R any](doc Doc, fn func(context.Context, *Call, A) (R, error)) *Helper {
	doc.Hidden = doc.Hidden || doc.Control
	return &Helper{Doc: doc, argsType: reflect.TypeFor[A](), daemon: func(ctx context.Context, c *Call, args any) (any, error) {
		return fn(ctx, c, *args.(*A))
	}}
}

// InDaemon reports whether the helper needs the daemon.
func (h *Helper) InDaemon() bool { return h.daemon != nil }
