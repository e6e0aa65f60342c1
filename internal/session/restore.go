package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/savedstate"
	"bexec/internal/vault"
)

// tabsAtOnce is how many saved tabs load together.
const tabsAtOnce = 6

// RestoreFile is where --restore keeps the named session.
func RestoreFile(home config.Home, name string) string {
	return filepath.Join(home.VaultDir(), "sessions", config.FileName(name)+".age")
}

// loading is what --state and --restore have done in the session's present browser.
type loading struct {
	turn chan struct{}
	// done is nil until the first request in this browser has been through.
	done atomic.Pointer[loaded]
}

type loaded struct {
	stateFile string
	// saver is nil without --restore.
	saver *saver
}

func (s *Session) loading() *loading {
	return Shared(s, func() *loading { return &loading{turn: make(chan struct{}, 1)} })
}

func (d *loaded) satisfies(settings *config.Settings) bool {
	return d != nil && (settings.State == "" || settings.State == d.stateFile) && (!settings.Restore.On || d.saver != nil)
}

// loadAsked applies --state and --restore, each once. Other requests wait for it.
func (s *Session) loadAsked(ctx context.Context, settings *config.Settings, pages *page.Context) error {
	l := s.loading()
	if done := l.done.Load(); done.satisfies(settings) {
		done.saver.nudge(settings.Restore)
		return nil
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	before := l.done.Load()
	if before.satisfies(settings) {
		return nil
	}
	next := *cmp.Or(before, &loaded{})
	var restored bool
	var err error
	if next.saver == nil {
		if next.saver, restored, err = s.restore(ctx, settings, pages, before != nil); next.saver == nil && err != nil {
			return err
		}
	}
	// With --restore, the state file only seeds a session that has nothing saved yet.
	if !restored && settings.State != "" && settings.State != next.stateFile {
		err = loadFile(ctx, settings, pages)
	}
	if err == nil || restored {
		next.stateFile = cmp.Or(settings.State, next.stateFile)
	}
	l.done.Store(&next)
	return err
}

func loadFile(ctx context.Context, settings *config.Settings, pages *page.Context) error {
	state, err := ReadStateFile(settings, settings.State)
	if err == nil {
		err = LoadState(ctx, pages, state)
	}
	if err != nil {
		failure := fault.From(err, fault.Browser)
		failure.Message = "--state: " + failure.Message
		return failure
	}
	return nil
}

// restore loads what the session saved, if --restore is on, and starts saving.
// A failed check gives an error and a saver too: the session is open, so that the script can log in again.
func (s *Session) restore(ctx context.Context, settings *config.Settings, pages *page.Context, inUse bool) (_ *saver, restored bool, err error) {
	options, path := settings.Restore, RestoreFile(s.Home(), s.Name)
	if !options.On {
		kept, err := updateSticky(ctx, s.Home(), s.Name, func(*sticky) {})
		if options = kept.Restore; !options.On || err != nil {
			return nil, false, err
		}
	}
	state, err := readSaved(ctx, settings, path, options)
	if err != nil {
		return nil, false, err
	}
	if state != nil && inUse && len(pages.Tabs()) > 0 {
		return nil, false, fault.New(fault.Usage, "session %q is already open without --restore, and has saved state that it would overwrite", s.Name).
			WithHint("run `bexec session close` first, or use another --session")
	}
	key, err := vault.AccessFor(settings).EnsureKey()
	if err != nil {
		return nil, false, err
	}
	keep := &saver{session: s, path: path, key: key, options: options, tabs: map[*page.Tab]savedstate.Tab{}}
	if state != nil {
		if err := s.loadSaved(ctx, pages, state, keep); err != nil {
			return nil, false, fault.New(fault.Browser, "cannot restore session %q: %v", s.Name, err).WithHint("%s is unchanged; run this again", path)
		}
		err = keep.checkRestore(ctx, pages)
	}
	if _, failed := updateSticky(context.WithoutCancel(ctx), s.Home(), s.Name, func(k *sticky) { k.Restore = options }); failed != nil {
		notice.Add(ctx, "%v", failed)
	}
	keep.start()
	return keep, state != nil, err
}

// readSaved returns nil when there is nothing to restore.
func readSaved(ctx context.Context, settings *config.Settings, path string, options config.Restore) (*savedstate.State, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	state, err := ReadStateFile(settings, path)
	switch {
	case err == nil:
		return state, nil
	case options.Save != "always":
		return nil, fault.New(fault.Browser, "cannot restore the session: %v", err).
			WithHint("the file is unchanged; set BEXEC_VAULT_KEY as it was at the last save, or start afresh with --restore-save always")
	}
	aside := path + time.Now().Format(".unreadable-20060102-150405")
	notice.Add(ctx, "Cannot restore the session (%v). Starting afresh; the file is kept as %s.", err, aside)
	return nil, os.Rename(path, aside)
}

func (s *Session) loadSaved(ctx context.Context, pages *page.Context, state *savedstate.State, keep *saver) error {
	if err := LoadState(ctx, pages, state); fault.Is(err, fault.Value) {
		notice.Add(ctx, "While restoring, %v", err)
	} else if err != nil {
		return err
	}
	var loads errgroup.Group
	loads.SetLimit(tabsAtOnce)
	err := s.reopenTabs(ctx, pages, state.Tabs, keep, &loads)
	if err = cmp.Or(err, loads.Wait(), ctx.Err()); err != nil {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		var closed sync.WaitGroup
		for tab := range keep.tabs {
			closed.Go(func() { _ = tab.Close(closing) }) // the next try opens them again
		}
		closed.Wait()
		return err
	}
	notice.Add(ctx, "Restored session %q: %d cookies, the storage of %d origins, %d tabs.", s.Name, len(state.Cookies), len(state.Origins), len(state.Tabs))
	return nil
}

// reopenTabs opens the tabs in order. One whose page does not load stays open, and so stays saved.
func (s *Session) reopenTabs(ctx context.Context, pages *page.Context, tabs []savedstate.Tab, keep *saver, loads *errgroup.Group) error {
	current := max(0, slices.IndexFunc(tabs, func(t savedstate.Tab) bool { return t.Current }))
	for i, saved := range tabs {
		if _, err := pages.CheckURL(saved.URL); err != nil {
			notice.Add(ctx, "A saved tab was not opened: %v", err)
			continue
		}
		tab, err := pages.NewTab(ctx, page.TabOptions{Label: saved.Label})
		if err != nil {
			return err
		}
		if keep.tabs[tab] = saved; i == current {
			s.SetCurrent(tab.ID)
		}
		if err := pages.WriteSessionStorage(ctx, tab, savedstate.OriginOf(saved.URL), saved.SessionStorage); err != nil {
			return err
		}
		loads.Go(func() error {
			if _, err := tab.Goto(ctx, saved.URL, 0); err != nil && ctx.Err() == nil {
				notice.Add(ctx, "The restored tab %s did not load: %v", tab.Alias, err)
			}
			return nil
		})
	}
	return nil
}

// unload saves a restored session for the last time before it leaves its browser.
func (s *Session) unload(ctx context.Context) error {
	if done := s.loading().done.Swap(nil); done != nil && done.saver != nil {
		return done.saver.finish(ctx)
	}
	return nil
}
