package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"slices"
	"strings"
	"sync"
	"time"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/page"
	"bexec/internal/safefile"
	"bexec/internal/savedstate"
	"bexec/internal/vault"
)

const (
	saveEvery = 30 * time.Second
	// saveAfter is the pause in a session's use after which it is saved early.
	saveAfter = time.Second
	saveWait  = 5 * time.Minute
	// maxSavedTabs keeps a job that opens a tab at every run from slowing each later start.
	maxSavedTabs = 30
)

// saver keeps the file of a session with --restore up to date.
type saver struct {
	session *Session
	path    string
	key     *vault.Key
	pause   *time.Timer
	stop    context.CancelFunc
	stopped chan struct{}

	mu      sync.Mutex
	options config.Restore

	// What follows belongs to whoever is saving: the loop, and then finish.

	// suspect says that the restore failed a check, so that the file may be better than the session.
	suspect bool
	written [sha256.Size]byte
	// tabs is what was last known of each tab, for when its page cannot be asked.
	tabs map[*page.Tab]savedstate.Tab
	told map[string]bool
}

func (k *saver) start() {
	var ctx context.Context
	ctx, k.stop = context.WithCancel(context.Background())
	k.pause, k.stopped, k.told = time.NewTimer(saveAfter), make(chan struct{}), map[string]bool{}
	go func() {
		defer close(k.stopped)
		ticker := time.NewTicker(saveEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
			case <-k.pause.C:
			case <-ctx.Done():
				return
			}
			if err := k.save(ctx); err != nil && ctx.Err() == nil {
				k.tell(err.Error())
			}
		}
	}()
}

// nudge notes that the session is in use, by a request with these options. A nil saver ignores it.
func (k *saver) nudge(options config.Restore) {
	if k == nil {
		return
	}
	k.pause.Reset(saveAfter)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.options.Save = cmp.Or(options.Save, k.options.Save)
}

func (k *saver) settings() config.Restore {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.options
}

func (k *saver) finish(ctx context.Context) error {
	k.stop()
	<-k.stopped
	return k.save(ctx)
}

// tell leaves a line, once, for the session's next script and in the daemon's log.
func (k *saver) tell(line string) {
	if tab := k.session.LastTab(); tab != nil && !k.told[line] && len(k.told) < 100 {
		k.told[line] = true
		tab.Notify("--restore: %s", line)
		log.Printf("session %q: %s", k.session.Name, k.session.MaskText(line))
	}
}

// save writes the file if the session has changed. Half a state is never written.
func (k *saver) save(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, saveWait)
	defer cancel()
	pages, options := k.session.Pages(), k.settings()
	if pages == nil || options.Save == "never" {
		return nil
	}
	if k.suspect && options.Save != "always" && k.failedCheck(ctx, 0) != "" {
		return nil
	}
	k.suspect = false
	if err := k.write(ctx, pages); err != nil {
		hint := strings.TrimSuffix(k.path+" is as it was; "+fault.From(err, fault.Browser).Hint, "; ")
		return fault.New(fault.Browser, "session %q was not saved: %v", k.session.Name, err).WithHint("%s", hint)
	}
	return nil
}

func (k *saver) write(ctx context.Context, pages *page.Context) error {
	state, gaps, err := pages.ReadState(ctx)
	if err != nil {
		return err
	}
	for _, line := range describeGaps(gaps) {
		k.tell(line)
	}
	state.Tabs = k.readTabs(ctx, pages)
	data, err := state.Encode()
	digest := sha256.Sum256(data)
	// A browser that went meanwhile took its tabs with it.
	if err = cmp.Or(err, ctx.Err(), pages.Browser.Conn.Err()); err != nil || digest == k.written {
		return err
	}
	if data, err = k.key.Encrypt(data); err == nil {
		err = safefile.Write(k.path, data)
	}
	if err == nil {
		k.written = digest
	}
	return err
}

func (k *saver) readTabs(ctx context.Context, pages *page.Context) (list []savedstate.Tab) {
	known, current := k.tabs, k.session.LastTab()
	k.tabs = map[*page.Tab]savedstate.Tab{}
	tabs := slices.DeleteFunc(slices.Clone(pages.Tabs()), func(t *page.Tab) bool { return savedstate.OriginOf(t.URL()) == "" || t.Borrowed() })
	for i, tab := range tabs {
		if i < len(tabs)-maxSavedTabs && tab != current {
			k.tell(fmt.Sprintf("only the current tab and the newest %d are saved", maxSavedTabs))
			continue
		}
		saved := savedstate.Tab{URL: tab.URL(), Label: tab.Label(), Current: tab == current}
		origin, items, err := tab.SessionStorage(ctx)
		if saved.SessionStorage = items; (err != nil || origin == "") && savedstate.OriginOf(known[tab].URL) == savedstate.OriginOf(saved.URL) {
			saved.SessionStorage = known[tab].SessionStorage
		}
		k.tabs[tab], list = saved, append(list, saved)
	}
	return list
}

// checkRestore gives the restored page the time of an action to pass its checks.
func (k *saver) checkRestore(ctx context.Context, pages *page.Context) error {
	problem := k.failedCheck(ctx, pages.ActionTimeout)
	if k.suspect = problem != ""; !k.suspect {
		return nil
	}
	hint := "the login may have expired; the session is open, and the saved state stays as it is until the check passes"
	if k.options.Save == "always" {
		hint = "the login may have expired; the session is open, and will be saved as it is"
	}
	return fault.New(fault.Browser, "session %q was restored, but %s", k.session.Name, problem).WithHint("%s", hint)
}

// failedCheck says which of the --restore-check options the current tab does not meet, or "".
func (k *saver) failedCheck(ctx context.Context, limit time.Duration) string {
	options, tab := k.settings(), k.session.LastTab()
	for _, check := range []struct {
		flag, value string
		wait        func(*page.Frame) (pending string, err error)
	}{
		{"text", options.CheckText, func(f *page.Frame) (string, error) { return f.WaitForText(ctx, options.CheckText, false, limit) }},
		{"fn", options.CheckFn, func(f *page.Frame) (string, error) {
			return f.WaitForScript(ctx, page.Script{Source: options.CheckFn}, limit)
		}},
		{"url", options.CheckURL, func(f *page.Frame) (string, error) {
			return f.WaitForURL(ctx, options.CheckURL, func(address string) bool { return page.MatchURL(options.CheckURL, address) }, limit)
		}},
	} {
		if check.value == "" {
			continue
		}
		if tab == nil {
			return fmt.Sprintf("it has no page for --restore-check-%s", check.flag)
		}
		pending, err := check.wait(tab.Main())
		if err != nil {
			pending = err.Error()
		}
		if pending != "" {
			return fmt.Sprintf("--restore-check-%s failed: %s", check.flag, pending)
		}
	}
	return ""
}
