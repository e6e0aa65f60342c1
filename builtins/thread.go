package builtins

import (
	"context"
	"sync"
	"time"

	"bexec/internal/notice"
	"bexec/internal/wire"
)

// thread is what one thread of a script has to itself: the session that it
// acts in, and its current tab there.
type thread struct {
	mu     sync.Mutex
	env    *Env
	cursor wire.Cursor
}

type threadKey struct{}

// Attach returns the context for a script's main thread.
func (e *Env) Attach(ctx context.Context) context.Context {
	return context.WithValue(notice.WithSink(ctx, e.Log.note), threadKey{}, &thread{env: e})
}

// Fork returns the context for a worker thread, and what to call when the worker
// ends. The worker can read its parent's tab; if it navigates, it gets its own.
func Fork(parent context.Context) (ctx context.Context, done func()) {
	e, from := threadOf(parent).position()
	t := &thread{env: e, cursor: wire.Cursor{Tab: from.Tab, Frame: from.Frame, Worker: true, Borrowed: true}}
	ctx = context.WithValue(parent, threadKey{}, t)
	return ctx, func() { ReleaseTab(ctx) }
}

// ReleaseTab closes the tab that was opened for this worker, if any. Its next
// navigation opens a new one.
func ReleaseTab(ctx context.Context) {
	t := threadOf(ctx)
	e, cursor := t.position()
	if cursor.Scratch == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if e.Daemon.Running() {
		_ = e.Call(ctx, "release_tab", nil, nil) // a tab that cannot be reached is gone already
	}
	t.move(e, wire.Cursor{Worker: true, Borrowed: true})
}

// EnvOf returns the Env that the context's thread acts in.
func EnvOf(ctx context.Context) *Env {
	e, _ := threadOf(ctx).position()
	return e
}

func threadOf(ctx context.Context) *thread {
	if t, ok := ctx.Value(threadKey{}).(*thread); ok {
		return t
	}
	return &thread{}
}

func (t *thread) position() (*Env, wire.Cursor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.env, t.cursor
}

// cursorIn is the thread's cursor if it acts in e. A tab id means nothing in another session.
func (t *thread) cursorIn(e *Env) wire.Cursor {
	if env, cursor := t.position(); env == e {
		return cursor
	}
	return wire.Cursor{}
}

func (t *thread) move(e *Env, cursor wire.Cursor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.env == e {
		t.cursor = cursor
	}
}

// enter moves the thread to another session.
func (t *thread) enter(e *Env, cursor wire.Cursor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.env, t.cursor = e, cursor
}
