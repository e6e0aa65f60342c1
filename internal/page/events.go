package page

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
	"bexec/internal/lenient"
)

// frameEvent has the fields of the Page events that concern one frame.
type frameEvent struct {
	FrameID     string    `json:"frameId"`
	ParentID    string    `json:"parentFrameId"`
	LoaderID    string    `json:"loaderId"`
	URL         string    `json:"url"`
	Name        string    `json:"name"`
	Reason      string    `json:"reason"`
	Type        string    `json:"type"`
	Disposition string    `json:"disposition"`
	Delay       float64   `json:"delay"`
	Frame       frameInfo `json:"frame"`
}

type frameInfo struct {
	ID          string `json:"id"`
	ParentID    string `json:"parentId"`
	LoaderID    string `json:"loaderId"`
	Name        string `json:"name"`
	URL         string `json:"url"`
	Fragment    string `json:"urlFragment"`
	Origin      string `json:"securityOrigin"`
	Unreachable string `json:"unreachableUrl"`
}

type frameTree struct {
	Frame    frameInfo   `json:"frame"`
	Children []frameTree `json:"childFrames"`
}

// onEvent applies an event of any of the tab's sessions, then shows it to observers.
func (t *Tab) onEvent(e cdpconn.Event) {
	switch e.Method {
	case "Target.attachedToTarget":
		t.onPart(payload[attached](e))
	case "Page.frameAttached", "Page.frameDetached", "Page.frameNavigated", "Page.navigatedWithinDocument", "Page.lifecycleEvent",
		"Page.frameScheduledNavigation", "Page.frameRequestedNavigation", "Page.frameStartedNavigating", "Page.frameStoppedLoading":
		t.update(func() { t.onFrameEvent(e, payload[frameEvent](e)) })
	case "Runtime.executionContextCreated", "Runtime.executionContextDestroyed", "Runtime.executionContextsCleared":
		t.update(func() { t.onWorldEvent(e) })
	case "Network.requestWillBeSent", "Network.responseReceived", "Network.dataReceived", "Network.loadingFinished", "Network.loadingFailed":
		t.update(func() { t.onNetworkEvent(e) })
	case "Runtime.bindingCalled":
		switch call := payload[runtime.EventBindingCalled](e); call.Name {
		case landingBinding:
			t.landings.Add(1)
			return
		case rejectionBinding:
			t.Notify("the form rejects its field %s", call.Payload)
			return
		}
	case "Page.windowOpen":
		t.update(func() { t.windowsAsked, t.windowURL = t.windowsAsked+1, payload[frameEvent](e).URL })
	case "Page.javascriptDialogOpening":
		t.update(func() { t.onDialog(e.Session, payload[Dialog](e), payload[frameEvent](e).FrameID) })
	case "Page.javascriptDialogClosed":
		t.update(func() { t.dialog = nil })
	case "Inspector.targetCrashed", "Inspector.targetReloadedAfterCrash":
		if e.Session == t.Session {
			t.update(func() { t.crashed = e.Method == "Inspector.targetCrashed" })
		}
	}
	t.record(e)
	t.Context.observers.Notify(Event{t, e})
	t.observers.Notify(Event{t, e})
}

func (t *Tab) onPart(a attached) {
	s := t.Context.Browser.Conn.Attached(a.SessionID)
	if s == nil {
		return
	}
	kind := "worker"
	if a.Info.Type == "iframe" {
		kind = "iframe"
		t.update(func() {
			if t.frames[a.Info.ParentFrameID] == nil && a.Info.ParentFrameID != "" {
				t.frameIn(a.Info.ParentFrameID, t.ID) // in a tab that we came to late; its frame tree will put it right
			}
			if f := t.frameIn(a.Info.ID, a.Info.ParentFrameID); f != nil {
				f.session, f.page, f.isolated = s, nil, nil
			}
		})
	}
	(&Part{Tab: t, Session: s, Kind: kind}).start()
}

// frameIn returns a frame, which is added if it is new and its parent is known.
func (t *Tab) frameIn(id, parentID string) *Frame {
	f, parent := t.frames[id], t.frames[parentID]
	if f == nil && parent != nil {
		f = &Frame{Tab: t, ID: id, parent: parent, session: parent.session, url: blankURL}
		t.frames[id], parent.children = f, append(parent.children, f)
	} else if f != nil && parent != nil && f.parent != nil && f.parent != parent {
		f.parent.children = slices.DeleteFunc(f.parent.children, func(other *Frame) bool { return other == f })
		f.parent, parent.children = parent, append(parent.children, f)
	}
	return f
}

// onFrameTree takes in the frames that a session had before we attached.
func (t *Tab) onFrameTree(s *cdpconn.Session) func(jsontext.Value) {
	var add func(frameTree)
	add = func(tree frameTree) {
		if f := t.frameIn(tree.Frame.ID, tree.Frame.ParentID); f != nil {
			f.session, f.name, f.origin, f.document.loader = s, tree.Frame.Name, tree.Frame.Origin, tree.Frame.LoaderID
			if f.loading.loader == tree.Frame.LoaderID && f.loading.loader != "" { // a srcdoc frame is not paused for us
				f.document, f.loading = document{loader: f.loading.loader}, loading{}
				f.commits++
			}
			if len(tree.Frame.URL) > len(":") { // a frame that has shown nothing yet has none
				f.url = tree.Frame.address()
			}
		}
		for _, child := range tree.Children {
			add(child)
		}
	}
	return func(result jsontext.Value) {
		var reply struct {
			Tree frameTree `json:"frameTree"`
		}
		if lenient.Unmarshal(result, &reply) == nil {
			t.update(func() { add(reply.Tree) })
		}
	}
}

func (info frameInfo) address() string { return cmp.Or(info.Unreachable, info.URL+info.Fragment) }

func (t *Tab) onFrameEvent(e cdpconn.Event, p frameEvent) {
	f := t.frameIn(cmp.Or(p.FrameID, p.Frame.ID), cmp.Or(p.ParentID, p.Frame.ParentID))
	if f == nil {
		return
	}
	switch e.Method {
	case "Page.frameDetached":
		if p.Reason == "swap" { // to another process, whose session takes over
			f.dropChildren(e.Session)
		} else {
			f.detach()
		}
	case "Page.frameScheduledNavigation":
		if p.Delay == 0 && strings.HasSuffix(p.Reason, "Refresh") && f.loading.url == "" { // a redirect by <meta> or header
			f.loading = loading{url: p.URL}
		}
	case "Page.frameRequestedNavigation":
		if p.Disposition == "currentTab" {
			f.loading = loading{url: p.URL}
		} else if p.Disposition != "download" {
			t.windowsAsked, t.windowURL, t.wantsTabAt = t.windowsAsked+1, p.URL, time.Now()
		}
	case "Page.frameStartedNavigating":
		f.loading = loading{url: p.URL, loader: p.LoaderID}
	case "Page.frameNavigated":
		f.commit(e.Session, p)
		t.moves++
	case "Page.navigatedWithinDocument":
		f.url = p.URL
		f.commits++
		t.moves++
		if f.loading.url == p.URL {
			f.loading = loading{}
		}
	case "Page.frameStoppedLoading":
		if f.loading.loader != "" {
			f.loading = loading{}
		}
		f.document.advance(true)
	case "Page.lifecycleEvent":
		if p.LoaderID == f.document.loader && (p.Name == "load" || p.Name == "DOMContentLoaded") {
			f.document.advance(p.Name == "load")
		}
	}
}

// commit records that the frame shows a new document.
func (f *Frame) commit(s *cdpconn.Session, p frameEvent) {
	info, restored := p.Frame, p.Type == "BackForwardCacheRestore"
	f.dropChildren(nil)
	f.session, f.url, f.name, f.origin = s, info.address(), info.Name, info.Origin
	f.noteVisit()
	f.document = document{loader: info.LoaderID, parsed: restored, loaded: restored}
	f.commits++
	if f.loading.loader == info.LoaderID {
		f.document.status, f.document.failure = f.loading.status, f.loading.failure
	}
	if f.loading.loader == info.LoaderID || f.loading.loader == "" || restored {
		f.loading = loading{}
	}
	if info.Unreachable != "" {
		f.document.failure = cmp.Or(f.document.failure, "net::ERR_FAILED")
	}
	f.Tab.requests.drop(func(r *request) bool { return r.frame == f.ID && r.loader != info.LoaderID })
	if f.parent == nil && info.URL != blankURL {
		f.Tab.spare.Store(false)
	}
}

// dropChildren detaches the frames of a document that has gone: all of them, or those in one session.
func (f *Frame) dropChildren(in *cdpconn.Session) {
	for _, child := range slices.Clone(f.children) {
		if in == nil || child.session == in {
			child.detach()
		}
	}
}

func (f *Frame) detach() {
	if f.parent == nil {
		return
	}
	f.dropChildren(nil)
	f.detached, f.page, f.isolated, f.loading = true, nil, nil, loading{}
	f.parent.children = slices.DeleteFunc(f.parent.children, func(other *Frame) bool { return other == f })
	if w := f.parent.isolated; w != nil {
		if owner, ok := w.owners.LoadAndDelete(f); ok {
			owner.(Handle).Release()
		}
	}
	delete(f.Tab.frames, f.ID)
	f.Tab.requests.drop(func(r *request) bool { return r.frame == f.ID })
}
