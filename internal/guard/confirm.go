package guard

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/clip"
	"bexec/internal/fault"
)

// ConfirmWait is how long an action waits for its answer by default.
const ConfirmWait = time.Minute

// lateAnswerWindow is how long after the wait an answer still counts, for the next identical action.
const lateAnswerWindow = 10 * time.Minute

// A request's file is renamed from the first of these to one of the others, so it is answered only once.
const (
	waitingSuffix   = ".waiting"
	confirmedSuffix = ".confirmed"
	deniedSuffix    = ".denied"
)

// Action is something that needs confirmation.
type Action struct {
	Session string
	// Words are shown to the person. Exact is not, but tells the action from others.
	Words, Exact string
}

// Pending is an action that a person has been asked to confirm.
type Pending struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Session string `json:"session"`
	// Action is the call in words, such as click("@e3").
	Action string `json:"action"`
	// Digest identifies the session and the whole call, however long.
	Digest string `json:"digest"`
	// WaitsUntil is when the script gives up.
	WaitsUntil time.Time `json:"waits_until"`
}

// Waiting reports whether the script still waits for the answer.
func (p Pending) Waiting() bool { return time.Now().Before(p.WaitsUntil) }

// Confirmations are the pending actions. They are files in a folder, so that any
// process can ask and any other can answer, with or without a daemon.
type Confirmations struct {
	Dir string
	// Wait is how long an action waits for its answer.
	Wait time.Duration
}

// Ask returns nil once a person has confirmed the action. It calls announce when the
// request can be answered. An unanswered request stays for a while: confirming it
// then lets the same action through once, the next time that it is tried.
func (c Confirmations) Ask(ctx context.Context, a Action, announce func(Pending)) error {
	digest := sha256.Sum256([]byte(a.Session + "\x00" + a.Words + "\x00" + a.Exact))
	p := Pending{Version: 1, ID: "c_" + newNonce()[:8], Session: a.Session, Action: shorten(a.Words), Digest: hex.EncodeToString(digest[:])}
	for _, earlier := range c.read(confirmedSuffix) {
		if earlier.Digest == p.Digest && !earlier.Waiting() && c.take(earlier, confirmedSuffix) {
			return nil
		}
	}
	p.WaitsUntil = time.Now().Add(c.Wait)
	if deadline, ok := ctx.Deadline(); ok && deadline.Add(-time.Second).Before(p.WaitsUntil) {
		p.WaitsUntil = deadline.Add(-time.Second) // Asking for a person says more than a timeout.
	}
	watcher, err := c.publish(p)
	if err != nil {
		return fault.New(fault.Policy, "%s needs confirmation, but the request cannot be stored: %v", p.Action, err)
	}
	defer watcher.Close()
	announce(p)
	return c.await(ctx, p, watcher)
}

// Settle confirms or denies a pending action.
func (c Confirmations) Settle(id string, confirmed bool) (Pending, error) {
	suffix := deniedSuffix
	if confirmed {
		suffix = confirmedSuffix
	}
	for _, p := range c.List() {
		if p.ID == id && os.Rename(c.path(p, waitingSuffix), c.path(p, suffix)) == nil {
			return p, nil
		}
	}
	return Pending{}, fault.New(fault.Usage, "no action %q is pending: it was answered or has expired", id).
		WithHint("`bexec confirm` lists the pending actions")
}

// List returns the unanswered requests, oldest first.
func (c Confirmations) List() []Pending {
	c.read(deniedSuffix)
	pending := c.read(waitingSuffix)
	slices.SortFunc(pending, func(a, b Pending) int { return a.WaitsUntil.Compare(b.WaitsUntil) })
	return pending
}

func (c Confirmations) publish(p Pending) (*fsnotify.Watcher, error) {
	data, err := json.Marshal(p, jsontext.AllowInvalidUTF8(true))
	if err = errors.Join(err, os.MkdirAll(c.Dir, 0o700)); err != nil {
		return nil, err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	if err = errors.Join(watcher.Add(c.Dir), os.WriteFile(c.path(p, waitingSuffix), data, 0o600)); err != nil {
		watcher.Close()
		return nil, err
	}
	return watcher, nil
}

func (c Confirmations) await(ctx context.Context, p Pending, watcher *fsnotify.Watcher) error {
	expiry := time.NewTimer(time.Until(p.WaitsUntil))
	defer expiry.Stop()
	for expired := false; ; {
		switch {
		case c.take(p, confirmedSuffix):
			return nil
		case c.take(p, deniedSuffix):
			return fault.New(fault.Policy, "%s was denied (%s)", p.Action, p.ID)
		case expired:
			return unanswered(p)
		}
		select {
		case <-watcher.Events:
		case <-watcher.Errors: //nolint:errcheck // events were dropped; the answer is looked for again
		case <-expiry.C:
			expired = true
		case <-ctx.Done():
			c.take(p, waitingSuffix)
			return ctx.Err()
		}
	}
}

func unanswered(p Pending) error {
	err := fault.New(fault.NeedsUser, "%s needs confirmation (%s), and did not run", p.Action, p.ID).
		WithHint("after `bexec confirm %s`, the same call runs once", p.ID)
	err.UserPrompt = "Allow " + p.Action + "? If so, run: bexec confirm " + p.ID
	return err
}

// take removes a request's file, and reports whether it was this call that did.
func (c Confirmations) take(p Pending, suffix string) bool {
	return os.Remove(c.path(p, suffix)) == nil
}

func (c Confirmations) path(p Pending, suffix string) string {
	return filepath.Join(c.Dir, p.ID+suffix)
}

// read returns the requests in one state, and removes those that have expired.
func (c Confirmations) read(suffix string) []Pending {
	dir := os.DirFS(c.Dir)
	names, _ := fs.Glob(dir, "*"+suffix)
	var found []Pending
	for _, name := range names {
		var p Pending
		data, _ := fs.ReadFile(dir, name)
		switch {
		case json.Unmarshal(data, &p) != nil || p.ID+suffix != name:
		case time.Since(p.WaitsUntil) > lateAnswerWindow:
			c.take(p, suffix)
		default:
			found = append(found, p)
		}
	}
	return found
}

func shorten(action string) string {
	const maxBytes = 2000
	if len(action) > maxBytes {
		action = clip.Head(action, maxBytes) + "… (cut)"
	}
	return Printable(action)
}
