package page

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/go-json-experiment/json"

	"bexec/cdpconn"
	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/savedstate"
)

//go:embed js/storage.js
var fillStorageSource string

// storageScript calls fillStorage. A script for a new document takes no
// arguments, so they are spread from one JSON array, which is only ever data.
func storageScript(origin, area string, items []savedstate.Item) (string, error) {
	args, err := json.Marshal([]any{origin, area, items}, savedstate.Exact())
	return "(" + fillStorageSource + ")(..." + string(args) + ")", err
}

// WriteLocalStorage adds entries to each origin's localStorage, without a request to any of them.
func (c *Context) WriteLocalStorage(ctx context.Context, origins []savedstate.Origin) error {
	v := c.storage()
	v.busy.Lock()
	defer v.busy.Unlock()
	tab := &scratch{context: c}
	defer tab.close()
	for _, o := range origins {
		if len(o.IndexedDB) > 0 {
			notice.Add(ctx, "The IndexedDB data of %s was not loaded: only cookies and web storage are.", o.Origin)
		}
		if len(o.LocalStorage) == 0 {
			continue
		}
		v.touch(o.Origin)
		if err := tab.write(ctx, o); err != nil {
			return fmt.Errorf("writing the storage of %s: %w", o.Origin, err)
		}
	}
	return nil
}

func (s *scratch) write(ctx context.Context, o savedstate.Origin) error {
	ctx, cancel := context.WithTimeout(ctx, navigationLimit)
	defer cancel()
	session, err := s.at(ctx, o.Origin)
	if err != nil {
		return err
	}
	return writeStorage(ctx, session, o.Origin, "localStorage", o.LocalStorage)
}

func writeStorage(ctx context.Context, s *cdpconn.Session, origin, area string, items []savedstate.Item) error {
	script, err := storageScript(origin, area, items)
	if err != nil {
		return err
	}
	var e evaluation
	if err := cmp.Or(s.Call(ctx, runtime.CommandEvaluate, runtime.EvaluateParams{Expression: script}, &e), e.failure()); err != nil {
		return err
	}
	if string(e.Result.Value) != "true" {
		return fault.New(fault.Browser, "the browser does not open %s as that origin", origin).WithHint("it may insist on https there")
	}
	return nil
}

// WriteSessionStorage adds entries to a tab's sessionStorage for origin: at once
// if the tab is there, or else before the scripts of its first page there. A nil
// tab stands for whichever of the context's tabs gets there first.
func (c *Context) WriteSessionStorage(ctx context.Context, only *Tab, origin string, items []savedstate.Item) error {
	if len(items) == 0 {
		return nil
	}
	chosen := func(t *Tab) bool { return only == nil || t == only }
	for _, t := range c.Tabs() {
		if chosen(t) && t.main.Origin() == origin && t.Err() == nil {
			return writeStorage(ctx, t.Session, origin, "sessionStorage", items)
		}
	}
	script, err := storageScript(origin, "sessionStorage", items)
	if err != nil {
		return err
	}
	seed := &storageSeed{script: script}
	removeSetup, err := c.AddSetup(ctx, func(p *Part) {
		if p.Kind == "page" && chosen(p.Tab) {
			seed.plant(p.Session)
		}
	})
	if err != nil {
		return err
	}
	arrived := make(chan struct{})
	once := sync.OnceFunc(func() { seed.remove(); close(arrived) })
	stopObserving := c.Observe(func(e Event) {
		if e.Method == "Page.frameNavigated" && chosen(e.Tab) && e.Tab.main.Origin() == origin {
			once()
		}
	})
	go func() {
		select {
		case <-arrived:
		case <-c.Browser.Conn.Done():
		}
		stopObserving()
		removeSetup()
	}()
	return nil
}

// storageSeed is a script that waits in tabs for one origin, and is then withdrawn from all of them.
type storageSeed struct {
	script string

	mu      sync.Mutex
	planted []*cdpconn.Reply
	done    bool
}

func (s *storageSeed) plant(session *cdpconn.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.done {
		s.planted = append(s.planted, session.Send(page.CommandAddScriptToEvaluateOnNewDocument,
			page.AddScriptToEvaluateOnNewDocumentParams{Source: s.script, WorldName: "bexec-storage"}))
	}
}

func (s *storageSeed) remove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done = true
	for _, reply := range s.planted {
		go func() {
			var added page.AddScriptToEvaluateOnNewDocumentResult
			if reply.Wait(context.Background(), &added) == nil {
				reply.Session().Send(page.CommandRemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(added))
			}
		}()
	}
}
