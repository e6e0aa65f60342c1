package page

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
)

// describeDepth keeps one description of the DOM within the nesting that the protocol allows.
const describeDepth = 48

// closedRoots finds a document's closed shadow roots, which no script can
// reach. Only a description of the whole DOM names them, and that is slow; so
// they are first counted in the document's HTML, which is quick.
type closedRoots struct {
	mu sync.Mutex
	// phantoms is how many more the HTML seemed to have than there were: a script may hold that text.
	phantoms int
}

type documentHandle struct{ atomic.Pointer[Handle] }

// documentHandle refers to the world's document, for the protocol's commands.
func (w *World) documentHandle(ctx context.Context) (Handle, error) {
	kept := Local[documentHandle](&w.Locals)
	if handle := kept.Load(); handle != nil {
		return *handle, nil
	}
	handle, err := w.Handle(ctx, "() => document")
	if err == nil {
		kept.Store(&handle)
	}
	return handle, err
}

// closedRootCount is a count that has been asked for.
type closedRootCount struct {
	world    *World
	document Handle
	html     *cdpconn.Reply
	known    Pending
}

// countClosedRoots starts the count, so that other calls can share its round trip.
func (w *World) countClosedRoots(document Handle) closedRootCount {
	w.Install(surveyLibrary())
	html := w.Session.Send(dom.CommandGetOuterHTML, dom.GetOuterHTMLParams{ObjectID: document.ID, IncludeShadowDOM: new(true)})
	return closedRootCount{w, document, html, w.Send("countClosedRoots")}
}

// adopt hands the library the closed roots that it lacks, and reports whether it lacked any.
func (c closedRootCount) adopt(ctx context.Context) (bool, error) {
	w := c.world
	var html jsontext.Value
	var known int
	if err := w.Frame.Tab.Await(ctx, c.html, &html); err != nil {
		return false, err
	} else if err := c.known.Wait(ctx, &known); err != nil {
		return false, err
	}
	seen := bytes.Count(html, []byte(`<template shadowrootmode=\"closed\"`))
	state := Local[closedRoots](&w.Locals)
	state.mu.Lock()
	defer state.mu.Unlock()
	if seen == known || seen == known+state.phantoms {
		return false, nil
	}
	roots, err := w.describeClosedRoots(ctx, dom.DescribeNodeParams{ObjectID: c.document.ID})
	if err != nil {
		return false, err
	}
	state.phantoms = seen - len(roots)
	return true, w.handOver(ctx, roots)
}

// describedNode is the part of the protocol's DOM.Node that leads to shadow roots.
type describedNode struct {
	ID          cdp.BackendNodeID `json:"backendNodeId"`
	RootType    string            `json:"shadowRootType"`
	ChildCount  int               `json:"childNodeCount"`
	Children    []describedNode   `json:"children"`
	ShadowRoots []describedNode   `json:"shadowRoots"`
}

// describeClosedRoots lists the closed roots below a node.
func (w *World) describeClosedRoots(ctx context.Context, top dom.DescribeNodeParams) (roots []cdp.BackendNodeID, err error) {
	for queue := []dom.DescribeNodeParams{top}; len(queue) > 0; queue = queue[1:] {
		params := queue[0]
		params.Depth, params.Pierce = new(int64(describeDepth)), new(true)
		var described struct {
			Node describedNode `json:"node"`
		}
		if err := w.Frame.Tab.Await(ctx, w.Session.Send(dom.CommandDescribeNode, params), &described); err != nil && !isRefusal(err) {
			return nil, err
		}
		var visit func(describedNode)
		visit = func(n describedNode) {
			if n.ChildCount > len(n.Children) && n.ID != described.Node.ID {
				queue = append(queue, dom.DescribeNodeParams{BackendNodeID: n.ID})
				return
			}
			if n.RootType == "closed" {
				roots = append(roots, n.ID)
			}
			for _, below := range append(n.ShadowRoots, n.Children...) {
				if below.RootType != "user-agent" {
					visit(below)
				}
			}
		}
		visit(described.Node)
	}
	return roots, nil
}

// handOver gives the library the roots themselves.
func (w *World) handOver(ctx context.Context, roots []cdp.BackendNodeID) error {
	group := "closed roots of " + w.uniqueID
	defer w.Session.Send(runtime.CommandReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: group})
	replies := make([]*cdpconn.Reply, len(roots))
	for i, id := range roots {
		replies[i] = w.Session.Send(dom.CommandResolveNode, dom.ResolveNodeParams{BackendNodeID: id, ExecutionContextID: w.ID, ObjectGroup: group})
	}
	var handles []any
	for _, reply := range replies {
		var resolved struct {
			Object remoteObject `json:"object"`
		}
		if err := w.Frame.Tab.Await(ctx, reply, &resolved); err == nil {
			handles = append(handles, Handle{w, resolved.Object.ID})
		} else if !isRefusal(err) { // a refusal means that the root has gone since
			return err
		}
	}
	return w.Call(ctx, "adoptClosedRoots", nil, handles...)
}
