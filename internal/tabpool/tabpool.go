// Package tabpool is the daemon's side of a batch's tabs: whose they are, what
// they may load, and when they have grown enough to be replaced.
package tabpool

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"bexec/internal/page"
	"bexec/internal/wire"
)

// A tab is replaced after maxUses items, or sooner if its heap is over
// maxHeapBytes, which is looked at every weighEvery items.
const (
	maxUses      = 250
	weighEvery   = 10
	maxHeapBytes = 128 << 20
	answerWait   = 2 * time.Second
)

// mark is what is kept with each tab.
type mark struct {
	mu sync.Mutex
	// traced is set once owner is settled. The owner of a stranger's tab is "".
	traced bool
	owner  string
	uses   int
	// landed is the answer for the tab's document, until News reports it.
	landed    wire.Answer
	host      string
	throttled map[string]wire.Answer
}

func markOf(t *page.Tab) *mark { return page.Local[mark](&t.Locals) }

// Own adds a new tab to the pool.
func Own(ctx context.Context, t *page.Tab, pool *wire.Pool) error {
	m := markOf(t)
	m.mu.Lock()
	m.traced, m.owner = true, pool.Owner
	m.mu.Unlock()
	// The whole context is watched, for a popup's first answer comes before it has an owner.
	page.Local[watching](&t.Context.Locals).Do(func() { t.Context.Observe(onEvent) })
	if len(pool.Block) == 0 {
		return nil
	}
	return blockResources(ctx, t, pool.Block)
}

// ownerOf gives a popup the owner of the tab that opened it.
func ownerOf(ctx context.Context, t *page.Tab) string {
	m := markOf(t)
	m.mu.Lock()
	traced, owner := m.traced, m.owner
	m.mu.Unlock()
	if traced {
		return owner
	}
	info, err := t.Info(ctx)
	if err != nil {
		return ""
	}
	if opener, err := t.Context.Tab(info.OpenerID); err == nil && opener != t {
		owner = ownerOf(ctx, opener)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.traced {
		m.traced, m.owner = true, owner
	}
	return m.owner
}

// Has reports whether owner has a tab among pages, which may be nil.
func Has(pages *page.Context, owner string) bool {
	return pages != nil && slices.ContainsFunc(pages.Tabs(), func(t *page.Tab) bool {
		m := markOf(t)
		m.mu.Lock()
		defer m.mu.Unlock()
		return m.owner == owner
	})
}

// Tidy closes the tabs of each owner whose name starts with prefix, except the
// one named keep if that is fit for another item. It reports whether it was.
func Tidy(ctx context.Context, pages *page.Context, prefix, keep string) (kept bool) {
	var spent []*page.Tab
	for _, t := range pages.Tabs() {
		switch {
		case !strings.HasPrefix(ownerOf(ctx, t), prefix):
		case t.ID == keep && fit(ctx, t):
			kept = true
		default:
			spent = append(spent, t)
		}
	}
	for _, t := range spent {
		_ = t.Close(ctx) // a tab that cannot be closed went with its browser
	}
	return kept
}

func fit(ctx context.Context, t *page.Tab) bool {
	m := markOf(t)
	m.mu.Lock()
	m.uses++
	m.landed, m.throttled = wire.Answer{}, nil
	uses := m.uses
	m.mu.Unlock()
	if t.Err() != nil || uses >= maxUses {
		return false
	} else if uses%weighEvery != 0 {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	var heap runtime.GetHeapUsageResult
	err := t.Session.Call(ctx, runtime.CommandGetHeapUsage, nil, &heap)
	return err == nil && heap.UsedSize+heap.EmbedderHeapUsedSize+heap.BackingStorageSize < maxHeapBytes
}

// Hold waits for ctx to end, as it does when the batch is killed, and then
// closes the tabs of each owner whose name starts with prefix.
func Hold(ctx context.Context, pages func() *page.Context, prefix string) {
	<-ctx.Done()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerWait)
	defer cancel()
	if pages := pages(); pages != nil {
		Tidy(ctx, pages, prefix, "")
	}
}
