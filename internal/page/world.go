package page

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/lenient"
)

// worldName names our isolated world, which shares a page's DOM but none of its variables.
const worldName = "bexec"

// World is a JavaScript context of one document. It ends with that document.
type World struct {
	Frame   *Frame
	Session *cdpconn.Session
	ID      runtime.ExecutionContextID
	Locals  Locals

	uniqueID string   // unlike ID, never reused by another process
	owners   sync.Map // child *Frame to the Handle of its element

	mu        sync.Mutex
	installed map[*Library]bool
}

// Library is a classic script whose declarations become globals of a World.
type Library struct {
	Name, Source string
	// Needs are installed first.
	Needs []*Library
}

// Handle refers to an object in a World. It can be an argument of a call there.
type Handle struct {
	World *World
	// ID is empty for null and undefined.
	ID runtime.RemoteObjectID
}

type worldEvent struct {
	UniqueID string `json:"executionContextUniqueId"`
	Context  struct {
		ID       runtime.ExecutionContextID `json:"id"`
		UniqueID string                     `json:"uniqueId"`
		Name     string                     `json:"name"`
		Origin   string                     `json:"origin"`
		Aux      struct {
			FrameID   string `json:"frameId"`
			IsDefault bool   `json:"isDefault"`
		} `json:"auxData"`
	} `json:"context"`
}

func (t *Tab) onWorldEvent(e cdpconn.Event) {
	p := payload[worldEvent](e)
	if f := t.frames[p.Context.Aux.FrameID]; f != nil {
		w := &World{Frame: f, Session: e.Session, ID: p.Context.ID, uniqueID: p.Context.UniqueID}
		if p.Context.Aux.IsDefault {
			f.page, f.session, f.origin = w, e.Session, p.Context.Origin
		} else if p.Context.Name == worldName {
			if f.isolated = w; f == t.main {
				w.installed = maps.Clone(t.preloaded)
			}
		}
	}
	if e.Method == "Runtime.executionContextCreated" {
		return
	}
	for _, f := range t.frames {
		for _, slot := range []**World{&f.page, &f.isolated} {
			if w := *slot; w != nil && w.Session == e.Session && (p.UniqueID == "" || p.UniqueID == w.uniqueID) {
				*slot = nil
			}
		}
	}
}

// PageWorld returns the world of the page's own scripts in the frame's present document.
func (f *Frame) PageWorld(ctx context.Context) (*World, error) {
	t := f.Tab
	if w := locked(t, func() *World { return f.page }); w != nil {
		return w, t.Err()
	}
	if _, err := f.World(ctx); err != nil { // makes a frame that runs no scripts set its contexts up
		return nil, err
	}
	ctx, cancel := withLimit(ctx, navigationLimit)
	defer cancel()
	var w *World
	err := t.until(ctx, func() bool { w = f.page; return w != nil || f.detached })
	if err == nil && w == nil {
		err = errDetached()
	}
	return w, err
}

// World returns our isolated world in the frame's present document.
func (f *Frame) World(ctx context.Context) (*World, error) {
	t := f.Tab
	if err := cmp.Or(t.Err(), t.until(ctx, func() bool { return t.resumed })); err != nil {
		return nil, err
	}
	for {
		t.mu.Lock()
		w, s, detached, commits := f.isolated, f.session, f.detached, f.commits
		t.mu.Unlock()
		if detached {
			return nil, errDetached()
		} else if w != nil {
			return w, nil
		}
		_, err := Do(ctx, t, s, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: cdp.FrameID(f.ID), WorldName: worldName})
		if err != nil && !isRefusal(err) && !errors.Is(err, ErrNavigated) {
			return nil, err
		}
		// Without a world now, the frame is between two documents or two processes.
		if err := f.awaitMove(ctx, func() bool { return f.isolated != nil || f.session != s || f.commits != commits }); err != nil {
			return nil, err
		}
	}
}

func (f *Frame) awaitMove(ctx context.Context, moved func() bool) error {
	ctx, cancel := withLimit(ctx, f.Tab.Context.ActionTimeout)
	defer cancel()
	err := f.Tab.until(ctx, func() bool { return f.detached || moved() })
	if err != nil && limitReached(ctx) {
		return fault.New(fault.Timeout, "the frame at %s has no document to work in", clip.Chars(f.URL(), maxQuoted))
	}
	return err
}

// InWorld runs use in the frame's isolated world, and again in the next
// document whenever it fails with ErrNavigated. It must be safe to repeat.
func (f *Frame) InWorld(ctx context.Context, use func(*World) error) error {
	for {
		w, err := f.World(ctx)
		if err != nil {
			return err
		}
		if err = use(w); !errors.Is(err, ErrNavigated) {
			return err
		}
	}
}

// Gone reports whether the world's document has been replaced or removed.
func (w *World) Gone() bool {
	return locked(w.Frame.Tab, func() bool { return w.Frame.isolated != w && w.Frame.page != w })
}

// forget makes the frame look for a new world, ahead of the event that says so.
func (w *World) forget() {
	f := w.Frame
	f.Tab.update(func() {
		if f.isolated == w {
			f.isolated = nil
		} else if f.page == w {
			f.page = nil
		}
	})
}

// Install queues a library unless the world has it. It costs no round trip: later calls follow it.
func (w *World) Install(lib *Library) {
	for _, needed := range lib.Needs {
		w.Install(needed)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.installed[lib] {
		return
	}
	if w.installed == nil {
		w.installed = map[*Library]bool{}
	}
	w.installed[lib] = true
	source := lib.Source + "\n//# sourceURL=bexec/" + lib.Name
	w.Session.Send(runtime.CommandEvaluate, runtime.EvaluateParams{Expression: source, UniqueContextID: w.uniqueID, Silent: new(true)})
	if t := w.Frame.Tab; w.Frame == t.main && t.neededAgain(lib) {
		params := page.AddScriptToEvaluateOnNewDocumentParams{Source: source, WorldName: worldName}
		w.Session.SendThen(page.CommandAddScriptToEvaluateOnNewDocument, params, func(jsontext.Value) {
			t.update(func() { t.preloaded[lib] = true })
		})
	}
}

// neededAgain is true the second time that a document of the tab needs a
// library. From then on the browser keeps it, and installs it in each new one.
func (t *Tab) neededAgain(lib *Library) bool {
	return locked(t, func() bool { t.needs[lib]++; return t.needs[lib] == 2 })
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
