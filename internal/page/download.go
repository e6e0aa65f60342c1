package page

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/fault"
)

// maxUnclaimed bounds the downloads that a tab remembers for a later Download.
const maxUnclaimed = 100

// transfer is one download. The browser saves it under its id; it gets its name when it is whole.
type transfer struct {
	id, url, name string
	tab           *Tab
	done          chan struct{}
	path          string // set, or err, before done is closed
	err           error
	claimed       bool // guarded by tab.mu
}

// downloads counts those who need a person's browser to save into our folder.
type downloads struct {
	mu      sync.Mutex
	waiters int
}

type downloadEvent struct {
	ID      string `json:"guid"`
	FrameID string `json:"frameId"`
	URL     string `json:"url"`
	Name    string `json:"suggestedFilename"`
	State   string `json:"state"`
}

// catchDownloads sends the context's downloads to its folder.
func (c *Context) catchDownloads() *cdpconn.Reply {
	params := browser.SetDownloadBehaviorParams{Behavior: "default", BrowserContextID: cdp.BrowserContextID(c.ID)}
	if c.DownloadDir != "" && os.MkdirAll(c.DownloadDir, 0o700) == nil {
		params.Behavior, params.DownloadPath, params.EventsEnabled = "allowAndName", c.DownloadDir, new(true)
	}
	return c.Browser.Conn.Send(browser.CommandSetDownloadBehavior, params)
}

// borrowDownloads makes sure that downloads are caught. A person's browser gets its own way back with release.
func (c *Context) borrowDownloads(ctx context.Context) (release func(), err error) {
	if c.DownloadDir == "" {
		return nil, fault.New(fault.Browser, "this session has no folder for downloads")
	}
	c.downloads.mu.Lock()
	c.downloads.waiters++
	caught := c.catchDownloads()
	c.downloads.mu.Unlock()
	release = func() {
		c.downloads.mu.Lock()
		defer c.downloads.mu.Unlock()
		if c.downloads.waiters--; c.downloads.waiters == 0 && c.shared() {
			c.Browser.Conn.Send(browser.CommandSetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "default"})
		}
	}
	if err = caught.Wait(ctx, nil); err != nil {
		release()
	}
	return release, err
}

func (b *Browser) onDownload(e cdpconn.Event) {
	p := payload[downloadEvent](e)
	if e.Method == "Browser.downloadWillBegin" {
		if t := b.findTab(func(t *Tab) bool { _, err := t.Frame(p.FrameID); return err == nil }); t != nil {
			b.transfers.Store(p.ID, t.beginTransfer(p))
		}
	}
	known, ok := b.transfers.Load(p.ID)
	if !ok {
		return
	}
	d := known.(*transfer)
	d.tab.record(e)
	if p.State == "completed" || p.State == "canceled" {
		b.transfers.Delete(p.ID)
		go d.finish(p.State == "completed")
	}
}

// beginTransfer credits a download to the tab, or to its opener if it was opened only for that.
func (t *Tab) beginTransfer(p downloadEvent) *transfer {
	owner := t
	if opener := locked(t, func() *Tab { return t.opener }); opener != nil && locked(t, func() bool { return t.main.commits == 0 }) {
		owner = opener
		owner.update(func() { owner.popups = slices.DeleteFunc(owner.popups, func(popup *Tab) bool { return popup == t }) })
		t.sendClose()
	}
	d := &transfer{id: p.ID, url: p.URL, name: fileName(p.Name), tab: owner, done: make(chan struct{})}
	owner.update(func() {
		if d.claimed = owner.awaitingFile > 0; !d.claimed {
			owner.notices.add("a download of " + d.name + " has started; download() waits for it and returns its path")
		}
		owner.transfers = append(owner.transfers[max(0, len(owner.transfers)-maxUnclaimed):], d)
	})
	return d
}

func (d *transfer) finish(complete bool) {
	dir := d.tab.Context.DownloadDir
	staged := filepath.Join(dir, d.id)
	if _, err := os.Stat(staged); complete && err != nil {
		d.err = fault.New(fault.Browser, "the browser saved %s where bexec cannot read it", d.name).
			WithHint("a browser on another machine keeps its downloads; fetch the file with http_request(url, cookies=True)")
	} else if complete {
		d.path, d.err = moveInto(staged, dir, d.name)
	} else {
		d.err = fault.New(fault.Browser, "the download of %s from %s failed before it was complete", d.name, clip.Chars(d.url, maxQuoted))
	}
	d.tab.update(func() {
		if !d.claimed && d.err != nil {
			d.tab.notices.add(d.err.Error())
		} else if !d.claimed {
			d.tab.notices.add("Download saved to " + d.path)
		}
	})
	close(d.done)
}

// Destination says where a download is to go. The zero value is the context's folder.
type Destination struct {
	// Path is a file, or a folder that exists or ends in a separator.
	Path      string
	Overwrite bool
	// Within is how long the download may take to begin.
	Within time.Duration
}

// Download clicks the target and returns the path of the complete file that the
// click gives. With no target it takes the tab's oldest download that nobody
// has asked for, or else the next.
func (a Aim) Download(ctx context.Context, to Destination) (string, error) {
	return a.download(ctx, to, func() error {
		if a.Target.IsZero() {
			return nil
		}
		return a.Click(ctx, leftClick)
	}, !a.Target.IsZero())
}

func (a Aim) download(ctx context.Context, to Destination, start func() error, onlyNew bool) (string, error) {
	t := a.Frame.Tab
	if err := to.check(); err != nil {
		return "", err
	}
	release, err := t.Context.borrowDownloads(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	var earlier []*transfer
	t.update(func() {
		if t.awaitingFile++; onlyNew {
			earlier = slices.Clone(t.transfers)
		}
	})
	d, err := t.awaitTransfer(ctx, to.Within, start, earlier)
	t.update(func() { t.awaitingFile-- })
	if err != nil {
		return "", err
	}
	select {
	case <-d.done:
	case <-ctx.Done():
		t.Context.Browser.Conn.Send(browser.CommandCancelDownload, browser.CancelDownloadParams{GUID: d.id, BrowserContextID: cdp.BrowserContextID(t.Context.ID)})
		return "", ctx.Err()
	case <-t.Context.Browser.Conn.Done():
		return "", t.Err()
	}
	if d.err != nil {
		return "", d.err
	}
	return to.receive(d.path, d.name)
}

func (t *Tab) awaitTransfer(ctx context.Context, limit time.Duration, start func() error, earlier []*transfer) (d *transfer, err error) {
	if err := start(); err != nil {
		return nil, err
	}
	bounded, cancel := withLimit(ctx, limit)
	defer cancel()
	err = t.until(bounded, func() bool {
		i := slices.IndexFunc(t.transfers, func(one *transfer) bool { return !slices.Contains(earlier, one) })
		if i >= 0 {
			d, t.transfers[i].claimed = t.transfers[i], true
			t.transfers = slices.Delete(t.transfers, i, i+1)
		}
		return i >= 0
	})
	if err != nil && limitReached(bounded) {
		return nil, fault.New(fault.Timeout, "no download began within %s; the tab is at %s", seconds(limit), clip.Chars(t.URL(), maxQuoted)).
			WithHint("allow more with timeout=; for a file that the browser would show, give download its URL")
	} else if IsDialog(err) {
		return nil, fault.From(err, fault.Browser).WithHint("%s, then call download() with no target", dialogHint)
	}
	return d, err
}
