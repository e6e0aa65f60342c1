package builtins

import (
	"cmp"
	"context"
	"math"
	"sync"
	"time"

	"bexec/internal/page"
	"bexec/internal/session"
	"bexec/internal/tabpool"
	"bexec/internal/wire"
)

// tidyWait bounds the closing of a worker's tabs.
const tidyWait = 10 * time.Second

func poolHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{Name: "open_pooled_tab", Hidden: true}, func(ctx context.Context, c *Call, _ struct{}) (None, error) {
			tab, err := c.tabToNavigate(ctx)
			if err == nil && tab.URL() != "about:blank" {
				_, err = tab.Goto(ctx, "about:blank", 0)
			}
			return None{}, err
		}),
		inDaemon(Doc{Name: "tidy_pooled_tabs", Hidden: true}, func(ctx context.Context, c *Call, a poolArgs) (bool, error) {
			pages := c.Session.Pages()
			if pages == nil || !tabpool.Tidy(ctx, pages, a.Owner, a.Keep) {
				return false, nil
			}
			return true, c.logins().Keep(ctx, pages)
		}),
		inDaemon(Doc{Name: "hold_pooled_tabs", Hidden: true}, func(ctx context.Context, c *Call, a poolArgs) (None, error) {
			defer c.logins().Begin()()
			tabpool.Hold(ctx, c.Session.Pages, a.Owner)
			return None{}, nil
		}),
	}
}

type poolArgs struct {
	Owner string `json:"owner"`
	Keep  string `json:"keep" default:""`
}

// OpenTab opens a tab for the caller. In a batch, it belongs to the calling worker.
func (c *Call) OpenTab(ctx context.Context, pages *page.Context, o page.TabOptions) (*page.Tab, error) {
	tab, err := pages.NewTab(ctx, o)
	if err == nil && c.pool != nil {
		err = cmp.Or(tabpool.Own(ctx, tab, c.pool), c.logins().Keep(ctx, pages))
	}
	return tab, err
}

func (c *Call) logins() *tabpool.Logins {
	return session.Shared(c.Session, func() *tabpool.Logins { return &tabpool.Logins{} })
}

// poolNews is about the tab that the call touched last.
func (c *Call) poolNews(failed bool) (news wire.TabNews) {
	if c.pool == nil || c.Session == nil {
		return news
	}
	if len(c.touched) > 0 {
		news = tabpool.News(c.touched[len(c.touched)-1])
		news.Landed.URL, news.Throttled.URL = c.maskText(news.Landed.URL), c.maskText(news.Throttled.URL)
	}
	// The session was closed, or another worker has already started a new browser.
	news.Crashed = news.Crashed || failed && c.Cursor.Tab != "" && !tabpool.Has(c.Session.Pages(), c.pool.Owner)
	return news
}

// PooledTabs are the tabs of one worker of a batch: one that it keeps from item
// to item, and any others that the current item opens.
type PooledTabs struct {
	pool wire.Pool
	home *Env
	ctx  context.Context

	mu sync.Mutex
	// used are the sessions that the current item has made requests in.
	used map[*Env]bool
}

type (
	pooledKey struct{}
	newsKey   struct{}
)

// ForkPooled is Fork for a batch's worker, which never shares its parent's tab.
func ForkPooled(parent context.Context, pool wire.Pool) (context.Context, *PooledTabs) {
	p := &PooledTabs{pool: pool, home: EnvOf(parent), used: map[*Env]bool{}}
	t := &thread{env: p.home, cursor: wire.Cursor{Worker: true, Borrowed: true}}
	p.ctx = context.WithValue(context.WithValue(parent, threadKey{}, t), pooledKey{}, p)
	return p.ctx, p
}

// WithTabNews returns a context whose requests to the daemon report on their pooled tab.
func WithTabNews(ctx context.Context, hear func(wire.TabNews)) context.Context {
	return context.WithValue(ctx, newsKey{}, hear)
}

// poolOf returns what marks the context's requests, or nil outside a batch's worker.
func poolOf(ctx context.Context, e *Env) *wire.Pool {
	p, ok := ctx.Value(pooledKey{}).(*PooledTabs)
	if !ok {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used[e] = true
	return &p.pool
}

func tellTabNews(ctx context.Context, news wire.TabNews) {
	if hear, ok := ctx.Value(newsKey{}).(func(wire.TabNews)); ok {
		hear(news)
	}
}

// OpenOwnTab gives a worker thread its own tab now, rather than when it navigates.
// With blank, a tab that it has already leaves its page.
func OpenOwnTab(ctx context.Context, blank bool) error {
	if e, cursor := threadOf(ctx).position(); cursor.Borrowed || blank && cursor.Worker {
		return e.Call(ctx, "open_pooled_tab", nil, nil)
	}
	return nil
}

// Tidy closes the tabs that the item opened. The worker's own stays if reuse
// allows, unless it has grown too much.
func (p *PooledTabs) Tidy(reuse bool) {
	p.mu.Lock()
	used := p.used
	if len(used) > 0 {
		p.used = map[*Env]bool{}
	}
	p.mu.Unlock()
	if len(used) == 0 {
		return
	}
	t := threadOf(p.ctx)
	at, cursor := t.position()
	next := wire.Cursor{Worker: true, Borrowed: true}
	for e := range used {
		if reuse && e == p.home && at == p.home {
			if e.TidyTabs(p.pool.Owner, cursor.Scratch) {
				next = wire.Cursor{Tab: cursor.Scratch, Scratch: cursor.Scratch, Worker: true}
			}
		} else {
			e.TidyTabs(p.pool.Owner, "")
		}
	}
	t.enter(p.home, next)
}

// TidyTabs closes the pooled tabs whose owner's name starts with prefix, and
// reports whether the one named keep was spared.
func (e *Env) TidyTabs(prefix, keep string) (kept bool) {
	ctx, cancel := context.WithTimeout(context.Background(), tidyWait)
	defer cancel()
	// Between good items it is known to run. One that cannot be reached has no tabs.
	return (keep != "" || e.Daemon.Running()) && e.Call(ctx, "tidy_pooled_tabs", poolArgs{prefix, keep}, &kept) == nil && kept
}

// HoldTabs blocks until ctx ends or the daemon goes. If this process dies
// meanwhile, the daemon does as TidyTabs would.
func (e *Env) HoldTabs(ctx context.Context, prefix string) {
	ctx, cancel := context.WithTimeout(ctx, math.MaxInt64/4)
	defer cancel()
	_ = e.Call(ctx, "hold_pooled_tabs", poolArgs{Owner: prefix}, nil) // it has no result but its end
}
