package page

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/lenient"
)

// Handle refers to an object in a World. It can be an argument of a call there.
type Handle struct {
	World *World
	// ID is empty for null and undefined.
	ID runtime.RemoteObjectID
}

// Pending is a call into a World whose result has not been read.
type Pending struct {
	world *World
	reply *cdpconn.Reply
	err   error
}

type callArgument struct {
	Value    any                    `json:"value,omitzero"`
	ObjectID runtime.RemoteObjectID `json:"objectId,omitzero"`
}

type callParams struct {
	Function     string         `json:"functionDeclaration"`
	Arguments    []callArgument `json:"arguments"`
	World        string         `json:"uniqueContextId"`
	ByValue      bool           `json:"returnByValue"`
	AwaitPromise bool           `json:"awaitPromise"`
	UserGesture  bool           `json:"userGesture,omitzero"`
}

type remoteObject struct {
	Type           string                 `json:"type"`
	Subtype        string                 `json:"subtype,omitzero"`
	ClassName      string                 `json:"className,omitzero"`
	Value          jsontext.Value         `json:"value,omitzero"`
	Unserializable string                 `json:"unserializableValue,omitzero"`
	Description    string                 `json:"description,omitzero"`
	ID             runtime.RemoteObjectID `json:"objectId,omitzero"`
	Preview        struct {
		Properties []struct {
			Name  string `json:"name"`
			Value string `json:"value"`
		} `json:"properties,omitzero"`
	} `json:"preview,omitzero"`
}

type evaluation struct {
	Result remoteObject `json:"result"`
	Thrown *struct {
		Text      string       `json:"text"`
		Line      int          `json:"lineNumber"`
		Column    int          `json:"columnNumber"`
		Exception remoteObject `json:"exception"`
	} `json:"exceptionDetails"`
}

// Send starts a call and returns at once, so that several can share a round
// trip. fn is an expression that gives a function: its source, or the name of a
// global. Each argument is a Handle or goes as JSON. A promise is awaited.
func (w *World) Send(fn string, args ...any) Pending {
	return w.send(callParams{Function: fn + "\n", ByValue: true}, args)
}

func (w *World) send(params callParams, args []any) Pending {
	if err := w.Frame.Tab.Err(); err != nil {
		return Pending{err: err}
	}
	params.World, params.AwaitPromise = w.uniqueID, true
	for _, arg := range args {
		if handle, ok := arg.(Handle); ok && handle.ID != "" {
			params.Arguments = append(params.Arguments, callArgument{ObjectID: handle.ID})
		} else if ok || arg == nil {
			params.Arguments = append(params.Arguments, callArgument{Value: jsontext.Value("null")})
		} else {
			params.Arguments = append(params.Arguments, callArgument{Value: arg})
		}
	}
	return Pending{world: w, reply: w.Session.Send(runtime.CommandCallFunctionOn, params)}
}

// outcome waits for the call with one of the tab's two ways to await.
func (p Pending) outcome(ctx context.Context, await func(context.Context, *cdpconn.Reply, any) error) (e evaluation, err error) {
	if p.err != nil {
		return e, p.err
	}
	err = await(ctx, p.reply, &e)
	if errors.Is(err, errNotRun) || errors.Is(err, ErrNavigated) && p.world.Session.Err() != nil {
		p.world.forget()
	}
	return e, err
}

func (p Pending) object(ctx context.Context) (remoteObject, error) {
	if p.err != nil {
		return remoteObject{}, p.err
	}
	e, err := p.outcome(ctx, p.world.Frame.Tab.Await)
	return e.Result, cmp.Or(err, e.failure())
}

// Wait decodes the call's value into result, which may be nil. Undefined leaves it as it is.
func (p Pending) Wait(ctx context.Context, result any) error {
	object, err := p.object(ctx)
	if err != nil || result == nil || object.Value == nil {
		return err
	}
	return lenient.Unmarshal(object.Value, result)
}

// Call is Send and Wait.
func (w *World) Call(ctx context.Context, fn string, result any, args ...any) error {
	return w.Send(fn, args...).Wait(ctx, result)
}

// Handle is Call for a result that stays in the page until it is released.
func (w *World) Handle(ctx context.Context, fn string, args ...any) (Handle, error) {
	object, err := w.send(callParams{Function: fn + "\n"}, args).object(ctx)
	return Handle{w, object.ID}, err
}

// Resolve returns a handle to a node that the protocol has named.
func (w *World) Resolve(ctx context.Context, node cdp.BackendNodeID) (Handle, error) {
	resolved, err := Do(ctx, w.Frame.Tab, w.Session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: w.ID})
	if err != nil {
		return Handle{}, err
	}
	return Handle{w, resolved.Object.ObjectID}, nil
}

// Release lets the page free the object. It costs no round trip.
func (h Handle) Release() {
	if h.ID != "" {
		h.World.Session.Send(runtime.CommandReleaseObject, runtime.ReleaseObjectParams{ObjectID: h.ID})
	}
}

// failure words what a script threw, with the top of its stack.
func (e evaluation) failure() error {
	if e.Thrown == nil {
		return nil
	}
	text := e.Thrown.Exception.Description
	if text == "" && lenient.Unmarshal(e.Thrown.Exception.Value, &text) != nil {
		text = string(e.Thrown.Exception.Value)
	}
	if e.Thrown.Exception.Subtype != "error" {
		for _, property := range e.Thrown.Exception.Preview.Properties {
			text += ", " + property.Name + ": " + property.Value
		}
	}
	lines := strings.Split(clip.Chars(cmp.Or(text, e.Thrown.Text), 2000), "\n")
	return fault.New(fault.JS, "%s", strings.Join(lines[:min(len(lines), 6)], "\n"))
}
