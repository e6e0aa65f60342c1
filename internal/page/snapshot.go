package page

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"bexec/internal/lenient"
	"bexec/internal/page/outline"
)

// frameLimit is how long a snapshot waits for one iframe before it says that the frame is missing.
const frameLimit = 10 * time.Second

var (
	surveyLibrary    = embedded("survey.js", "see/walk.js", "see/hints.js", "see/survey.js")
	listenersLibrary = embedded("listeners.js", "see/listeners.js")
)

// SnapshotOptions says what a snapshot lists.
type SnapshotOptions struct {
	// Interactive leaves out text and structure, except for headings, dialogs and alerts.
	Interactive bool `json:"interactive"`
	URLs        bool `json:"urls"`
	// Boxes is "all", "viewport" for those in view and uncovered, or empty for none.
	Boxes string `json:"boxes"`
	// Root, unless zero, is the element to list; Timeout is how long to wait for it.
	Root    Target        `json:"-"`
	Timeout time.Duration `json:"-"`

	withText bool
}

// survey is one document's part of a snapshot. Its nodes hold the document's own numbers.
type survey struct {
	world *World
	nodes []outline.Node
	// frames has the surveys of the frames that nodes hold, at their indexes.
	frames map[int]*survey
	// text is the visible text, asked for after the walk so that nobody waits for it.
	text Pending
	err  error
}

// Elements lists what is in the frame and in every frame below it. Boxes are in the main frame's viewport.
func (f *Frame) Elements(ctx context.Context, o SnapshotOptions) ([]outline.Node, error) {
	s, err := f.surveyAll(ctx, o)
	if err != nil {
		return nil, err
	}
	return s.flatten(nil, 0), nil
}

func (f *Frame) surveyAll(ctx context.Context, o SnapshotOptions) (*survey, error) {
	s := &survey{}
	if o.Root.IsZero() {
		s.take(ctx, f, o)
		return s, s.err
	}
	for {
		root, err := f.onElement(ctx, o.Root, ElementCall{Fn: "() => {}", Timeout: o.Timeout}, nil)
		if err != nil {
			return nil, err
		}
		if err := s.walk(ctx, root.World, root.number, o); !errors.Is(err, ErrNavigated) {
			s.descend(ctx, o)
			return s, err
		}
	}
}

// take surveys a whole frame.
func (s *survey) take(ctx context.Context, f *Frame, o SnapshotOptions) {
	limited, cancel := ctx, func() {}
	if f.Parent() != nil {
		limited, cancel = withLimit(ctx, frameLimit)
	}
	defer cancel()
	if s.err = f.InWorld(limited, func(w *World) error { return s.walk(limited, w, 0, o) }); s.err == nil {
		s.descend(ctx, o)
	}
}

// walk lists one document, from the element numbered root or else from the top.
func (s *survey) walk(ctx context.Context, w *World, root int, o SnapshotOptions) error {
	*s = survey{world: w}
	w.Install(elementLibrary())
	w.nameFrames(ctx)
	document, err := w.documentHandle(ctx)
	if err != nil {
		return err
	}
	count := w.countClosedRoots(document)
	w.announceListeners(ctx)
	walked := w.Send("survey", root, o)
	if again, err := count.adopt(ctx); err != nil {
		return err
	} else if again {
		walked = w.Send("survey", root, o)
	}
	var lines string
	if err := walked.Wait(ctx, &lines); err != nil {
		return err
	}
	if o.withText {
		s.text = w.Send("surveyText", root)
	}
	if err := lenient.Unmarshal([]byte(lines), &s.nodes); err != nil || o.Boxes == "" {
		return err
	}
	return s.placeBoxes(ctx)
}

// announceListeners runs see/listeners.js in the page's world. A page that breaks it only loses that help.
// DOMDebugger.getEventListeners is quicker, but asked from an isolated world it makes the renderer crash later.
func (w *World) announceListeners(ctx context.Context) {
	if main, err := w.Frame.PageWorld(ctx); err == nil {
		main.Session.Send(runtime.CommandEvaluate, runtime.EvaluateParams{
			Expression: "(" + listenersLibrary().Source + ")(getEventListeners)", UniqueContextID: main.uniqueID,
			IncludeCommandLineAPI: new(true), Silent: new(true),
		})
	}
}

func (s *survey) placeBoxes(ctx context.Context) error {
	place, err := s.world.Frame.Placement(ctx)
	for _, n := range s.nodes {
		if n.Box != nil {
			b := place.applyToBox(n.Box)
			copy(n.Box, []float64{b.X, b.Y, b.Width, b.Height})
		}
	}
	return err
}

// descend surveys the listed frames, all at once.
func (s *survey) descend(ctx context.Context, o SnapshotOptions) {
	s.frames = map[int]*survey{}
	var group sync.WaitGroup
	for i, n := range s.nodes {
		if n.Frame == "" {
			continue
		}
		inner := &survey{}
		s.frames[i] = inner
		var f *Frame
		if f, inner.err = s.world.Frame.Tab.Frame(n.Frame); inner.err == nil {
			group.Go(func() { inner.take(ctx, f, o) })
		}
	}
	group.Wait()
}

// flatten appends the survey's nodes, with refs, and each frame's below its element.
func (s *survey) flatten(all []outline.Node, depth int) []outline.Node {
	highest := 0
	for _, n := range s.nodes {
		highest = max(highest, n.Ref)
	}
	refOf := s.world.refsUpTo(highest)
	for i, n := range s.nodes {
		if n.Depth += depth; n.Ref != 0 {
			n.Ref = refOf(n.Ref)
		}
		inner := s.frames[i]
		if n.Role == "Iframe" {
			n.Note = cmp.Or(n.Note, inner.shortfall())
		}
		if all = append(all, n); inner != nil && inner.err == nil {
			all = inner.flatten(all, n.Depth+1)
		}
	}
	return all
}

// shortfall says why a frame's content is missing or partial, or is empty.
func (s *survey) shortfall() string {
	switch {
	case s == nil:
		return "not listed: the frame has only just appeared"
	case errors.Is(s.err, context.DeadlineExceeded):
		return "not listed: the frame did not answer"
	case s.err != nil:
		return "not listed: " + s.err.Error()
	}
	f := s.world.Frame
	return locked(f.Tab, func() string {
		if f.document.failure != "" {
			return "did not load: " + f.document.failure
		} else if f.loading.url != "" && len(s.nodes) == 0 {
			return "still loading"
		}
		return ""
	})
}
