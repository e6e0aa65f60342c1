package page

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/domstorage"
	"github.com/chromedp/cdproto/storage"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
	"bexec/internal/savedstate"
)

// liveReadWait is how long an open page gets to give its storage. It is never interrupted for it.
const liveReadWait = 3 * time.Second

// Gaps says what a State leaves out.
type Gaps struct {
	// IndexedDB lists the origins that keep data there.
	IndexedDB []string
	// TooManyOrigins says that more than maxOrigins were visited.
	TooManyOrigins bool
}

// ReadState returns the context's cookies, and the localStorage of each origin that it has visited.
func (c *Context) ReadState(ctx context.Context) (*savedstate.State, Gaps, error) {
	v := c.storage()
	v.busy.Lock()
	defer v.busy.Unlock()
	tab := &scratch{context: c}
	defer tab.close()
	open := c.openOrigins()
	origins, complete := v.list()
	state, gaps := &savedstate.State{}, Gaps{TooManyOrigins: !complete}
	for _, origin := range origins {
		one, stale := v.take(origin)
		live, isOpen := open[origin]
		var err error
		if stale {
			err = one.refresh(ctx, origin, live, tab)
		}
		if err != nil || isOpen {
			v.touch(origin)
		}
		if err != nil {
			return nil, gaps, fmt.Errorf("reading the storage of %s: %w", origin, err)
		}
		if len(one.items) > 0 {
			state.Origins = append(state.Origins, savedstate.Origin{Origin: origin, LocalStorage: one.items})
		}
		if one.indexedDB {
			gaps.IndexedDB = append(gaps.IndexedDB, origin)
		}
	}
	var err error
	state.Cookies, err = c.Cookies(ctx)
	return state, gaps, err
}

// openOrigins marks the origins on show as visited. It maps each to the
// session of a tab that has it at the top and can answer, or else to nil.
func (c *Context) openOrigins() map[string]*cdpconn.Session {
	open := map[string]*cdpconn.Session{}
	for _, t := range c.Tabs() {
		t.mu.Lock()
		for _, f := range t.frames {
			if origin := f.storageOrigin(); origin != "" && open[origin] == nil {
				c.storage().touch(origin)
				if open[origin] = nil; f == t.main && t.obstacle() == nil {
					open[origin] = t.Session
				}
			}
		}
		t.mu.Unlock()
	}
	return open
}

// refresh asks an open tab if there is one, and otherwise the scratch tab.
func (v *visit) refresh(ctx context.Context, origin string, live *cdpconn.Session, tab *scratch) error {
	if live != nil {
		brief, cancel := context.WithTimeout(ctx, liveReadWait)
		defer cancel()
		if v.read(brief, live, origin) == nil {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, navigationLimit)
	defer cancel()
	session, err := tab.at(ctx, origin)
	if err != nil {
		return err
	}
	return v.read(ctx, session, origin)
}

func (v *visit) read(ctx context.Context, s *cdpconn.Session, origin string) error {
	measured := s.Send(storage.CommandGetUsageAndQuota, storage.GetUsageAndQuotaParams{Origin: origin})
	items, err := readStorage(ctx, s, origin, true)
	if err != nil {
		return err
	}
	type usage struct {
		Kind  string  `json:"storageType"`
		Bytes float64 `json:"usage"`
	}
	var used struct {
		Parts []usage `json:"usageBreakdown"`
	}
	if err := measured.Wait(ctx, &used); err != nil && !isRefusal(err) {
		return err
	}
	v.items, v.indexedDB = items, slices.ContainsFunc(used.Parts, func(u usage) bool { return u.Kind == "indexeddb" && u.Bytes > 0 })
	return nil
}

func readStorage(ctx context.Context, s *cdpconn.Session, origin string, local bool) ([]savedstate.Item, error) {
	var reply struct {
		Entries [][2]jsontext.Value `json:"entries"`
	}
	id := &domstorage.StorageID{StorageKey: domstorage.SerializedStorageKey(origin + "/"), IsLocalStorage: local}
	if err := s.Call(ctx, domstorage.CommandGetDOMStorageItems, domstorage.GetDOMStorageItemsParams{StorageID: id}, &reply); err != nil {
		return nil, err
	}
	var items []savedstate.Item
	for _, entry := range reply.Entries {
		items = append(items, savedstate.Item{Name: entry[0], Value: entry[1]})
	}
	slices.SortFunc(items, func(a, b savedstate.Item) int { return bytes.Compare(a.Name, b.Name) })
	return items, nil
}

// SessionStorage returns the origin of the tab's page and what the tab keeps for it.
func (t *Tab) SessionStorage(ctx context.Context) (origin string, items []savedstate.Item, err error) {
	if origin, err = savedstate.OriginOf(t.main.Origin()), t.Err(); origin == "" || err != nil {
		return origin, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, liveReadWait)
	defer cancel()
	items, err = readStorage(ctx, t.Session, origin, false)
	return origin, items, err
}

// Borrowed reports whether the tab is one of a person's own.
func (t *Tab) Borrowed() bool { return t.isBorrowed() }
