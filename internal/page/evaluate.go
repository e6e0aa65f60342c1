package page

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/runtime"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/notice"
)

//go:embed js/serialize.js
var serializeSource string

var (
	functionLiteral = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\s|//.*\n|/\*(?s:.*?)\*/)*\(?\s*(?:async\s*)?(?:function\s*\(|(?:\([^()]*\)|[\w$]+)\s*=>)`)
	})
	declaration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:async\s+)?(?:function|class)\s+[\w$]`) })
)

// Script is a user's JavaScript: an expression, statements whose last value
// counts, the body of a function, or a function to call.
type Script struct {
	Source string
	// Args make Source a function, or a body that reads `arguments`.
	Args []jsontext.Value
	// ByHandle asks for the protocol's description of the result instead of its value.
	ByHandle bool

	finish string // a function that the result goes through; serializeResult if empty
}

// IsFunction reports whether the source begins as a function without a name does.
func (s Script) IsFunction() bool {
	return containsAny(s.Source, "=>", "function") && functionLiteral().MatchString(s.Source)
}

// compileError is a JSError from before any of the script ran.
type compileError struct{ error }

func (e compileError) Unwrap() error { return e.error }

func isCompileError(err error) bool {
	_, ok := errors.AsType[compileError](err)
	return ok
}

// Evaluate runs a user's script once, in the page's own world. If the script
// starts a navigation, Evaluate waits for the new page. The result is JSON, or NaN.
func (f *Frame) Evaluate(ctx context.Context, script Script) (jsontext.Value, error) {
	f.Tab.spare.Store(false)
	before := f.mark()
	object, err := f.run(ctx, script)
	if errors.Is(err, ErrNavigated) {
		return nil, fault.New(fault.JS, "the page navigated before the script could give its result").
			WithHint("the script did start; return before navigating, and read the new page in another call")
	} else if err != nil {
		if IsDialog(err) && !before.blocked {
			notice.Add(ctx, "the script is waiting on a dialog, so js() gives None")
		}
		return nil, unlessDialog(err, before)
	}
	value, err := object.value(script.ByHandle)
	return value, cmp.Or(err, f.settle(ctx, before))
}

// run repeats the script only if it is certain not to have begun.
func (f *Frame) run(ctx context.Context, script Script) (remoteObject, error) {
	for {
		w, err := f.PageWorld(ctx)
		if err != nil {
			return remoteObject{}, err
		}
		if object, err := w.run(ctx, script); !errors.Is(err, errNotRun) {
			return object, err
		}
	}
}

// run tries each reading of the source until one compiles.
func (w *World) run(ctx context.Context, s Script) (object remoteObject, err error) {
	expression := strings.TrimRight(s.Source, "; \t\r\n")
	isFunction := s.IsFunction()
	asBody := "(async function () {" + s.Source + "\n}).apply(this, arguments)"
	switch {
	case len(s.Args) > 0 && !isFunction && strings.Contains(s.Source, "arguments"):
		if object, err = w.runExpression(ctx, s, "("+expression+"\n)"); isCompileError(err) {
			return w.runExpression(ctx, s, asBody)
		}
		return object, err
	case len(s.Args) > 0 || isFunction:
		object, err = w.runExpression(ctx, s, "("+callIfFunction+")(("+expression+"\n), arguments)")
		if isCompileError(err) && len(s.Args) > 0 {
			return object, fault.From(err, fault.JS).WithHint(`with arguments, the script is a function: js("(a, b) => a + b", 1, 2)`)
		}
	case !containsAny(expression, "function", "class") || !declaration().MatchString(strings.TrimSpace(expression)):
		object, err = w.runExpression(ctx, s, "("+expression+"\n)")
	default:
		err = compileError{}
	}
	if !isCompileError(err) {
		return object, err
	}
	if object, err = w.runStatements(ctx, s); isCompileError(err) && strings.Contains(err.Error(), "Illegal return") {
		return w.runExpression(ctx, s, asBody)
	}
	return object, err
}

// callIfFunction leaves alone the value of a function that has called itself.
const callIfFunction = `(fn, args) => {
  if (typeof fn === "function") return fn(...args);
  if (args.length) throw 'with arguments, the script must be a function: js("(a, b) => a + b", 1, 2)';
  return fn;
}`

func (s Script) finisher() string {
	if s.ByHandle {
		return "(value => value)"
	}
	return "(" + cmp.Or(s.finish, serializeSource) + "\n)"
}

// runExpression keeps the user's code on the first line, so that stack traces number it as they wrote it.
func (w *World) runExpression(ctx context.Context, s Script, expression string) (remoteObject, error) {
	args := make([]any, len(s.Args))
	for i, arg := range s.Args {
		args[i] = arg
	}
	source := "async function () { return ((value, finish) => finish(value))(await " + expression + ", " + s.finisher() + "); }"
	e, err := w.send(callParams{Function: source, ByValue: !s.ByHandle, UserGesture: true}, args).outcome(ctx, w.Frame.Tab.awaitScript)
	if err == nil && e.Thrown != nil && !strings.Contains(e.Thrown.Text, "in promise") {
		return e.Result, compileError{e.failure()}
	}
	return e.Result, cmp.Or(err, e.failure())
}

// runStatements puts the source in a block: its declarations can be repeated,
// and cannot collide with the page's.
func (w *World) runStatements(ctx context.Context, s Script) (remoteObject, error) {
	reply := w.Session.Send(runtime.CommandEvaluate, runtime.EvaluateParams{
		Expression: "{" + s.Source + "\n}", UniqueContextID: w.uniqueID, ReplMode: new(true), AwaitPromise: new(true), UserGesture: new(true),
	})
	e, err := Pending{world: w, reply: reply}.outcome(ctx, w.Frame.Tab.awaitScript)
	if err == nil && e.Thrown != nil && e.Thrown.Exception.ClassName == "SyntaxError" && !strings.Contains(e.Thrown.Exception.Description, "\n    at ") {
		return e.Result, compileError{fault.New(fault.JS, "%v (line %d of the script)", e.failure(), e.Thrown.Line+1)}
	}
	if err = cmp.Or(err, e.failure()); err != nil || e.Result.ID == "" {
		return e.Result, err
	}
	result := Handle{w, e.Result.ID}
	defer result.Release()
	params := callParams{Function: "async value => " + s.finisher() + "(await value)", ByValue: !s.ByHandle}
	if e, err = w.send(params, []any{result}).outcome(ctx, w.Frame.Tab.awaitScript); errors.Is(err, errNotRun) {
		err = ErrNavigated // the statements did run
	}
	return e.Result, cmp.Or(err, e.failure())
}

func (o remoteObject) value(byHandle bool) (v jsontext.Value, err error) {
	switch {
	case byHandle:
		v, err = json.Marshal(o)
	case o.Unserializable != "": // a BigInt, NaN, an infinity or -0
		v = jsontext.Value(strings.NewReplacer("Infinity", "1e999", "n", "", "-0", "-0.0").Replace(o.Unserializable))
	case o.Value.Kind() == '[':
		var text [1]string
		err = lenient.Unmarshal(o.Value, &text)
		v = jsontext.Value(text[0])
	default:
		v = o.Value
	}
	return v, err
}

// truthy is JavaScript's own test of a value.
func (o remoteObject) truthy() bool {
	switch cmp.Or(o.Unserializable, string(o.Value)) {
	case "", "null", "false", "0", `""`, "NaN", "-0", "0n":
		return false
	}
	return true
}
