package tabpool

import (
	"context"
	"sync"
	"time"

	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/savedstate"
)

// copyEvery is how old the copy of the cookies may get while items finish.
const copyEvery = 2 * time.Second

// Logins carries a session's cookies over a crash of its browser, for as long
// as a batch runs. Without them the remaining items would be read logged out.
type Logins struct {
	mu      sync.Mutex
	batches int
	from    *page.Context
	cookies []savedstate.Cookie
	copied  time.Time
}

// Begin notes a running batch. When the last one ends, the copy is dropped.
func (l *Logins) Begin() (end func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.batches++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.batches--; l.batches == 0 {
			l.from, l.cookies = nil, nil
		}
	}
}

// Keep renews the copy if that is due. If pages belongs to a new browser, it
// puts the cookies there instead.
func (l *Logins) Keep(ctx context.Context, pages *page.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.batches == 0 || !pages.Browser.Owned: // a person's browser keeps its own
	case l.from != pages && len(l.cookies) > 0:
		if err := pages.SetCookies(ctx, l.cookies); fault.Is(err, fault.Value) {
			notice.Add(ctx, "%v", err) // the others are in place
		} else if err != nil {
			return err
		}
		l.from = pages
		notice.Add(ctx, "The batch has put the lost browser's cookies back.")
	case l.from != pages || time.Since(l.copied) > copyEvery:
		if cookies, err := pages.AllCookies(ctx); err == nil { // else the last copy stands
			l.from, l.cookies, l.copied = pages, cookies, time.Now()
		}
	}
	return nil
}
