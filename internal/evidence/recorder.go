// Package evidence records what happens in a session's tabs: console messages,
// uncaught errors and requests, from each tab's first byte. The buffers are
// bounded and count what they drop, and reading one leaves it as it is.
package evidence

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"

	"bexec/internal/page"
)

// How much of a tab's response bodies the browser keeps for response_body.
const (
	keptBodyBytes   = 64 << 20
	largestKeptBody = 32 << 20
)

// Recorder holds the evidence of one browser context.
type Recorder struct {
	pages *page.Context

	mu     sync.Mutex
	lastID int
	har    *harRecording
	typed  typedSecrets
}

// tabLog is one tab's buffers. The Recorder's lock guards it.
type tabLog struct {
	console  ring[Message]
	errors   ring[PageError]
	requests ring[*request]
	// open holds the unfinished requests by their protocol id.
	open map[string]*request
	// held counts the logged objects that the page keeps alive for us.
	held int
}

// Of returns the context's Recorder.
func Of(pages *page.Context) *Recorder { return page.Local[Recorder](&pages.Locals) }

// Start records every tab that the context opens from now on.
func Start(ctx context.Context, pages *page.Context) error {
	r := Of(pages)
	r.pages = pages
	pages.Observe(r.onEvent)
	_, err := pages.AddSetup(ctx, func(p *page.Part) {
		if p.Kind == "page" {
			// Sent past the Part: a browser too old for it still works, but loses bodies when it navigates.
			p.Session.Send(network.CommandConfigureDurableMessages, network.ConfigureDurableMessagesParams{
				MaxTotalBufferSize: new(int64(keptBodyBytes)), MaxResourceBufferSize: new(int64(largestKeptBody)),
			})
		}
	})
	return err
}

func logOf(tab *page.Tab) *tabLog { return page.Local[tabLog](&tab.Locals) }

func (r *Recorder) onEvent(e page.Event) {
	var handle func(page.Event, *tabLog)
	switch e.Method {
	case "Runtime.consoleAPICalled":
		handle = r.onConsole
	case "Runtime.exceptionThrown":
		handle = r.onException
	case "Runtime.exceptionRevoked":
		handle = r.onRevoked
	case "Network.requestWillBeSent", "Network.responseReceived", "Network.loadingFinished", "Network.loadingFailed":
		handle = r.onNetwork
	default:
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	handle(e, logOf(e.Tab))
}

func (r *Recorder) next(tab *page.Tab) Mark {
	r.lastID++
	return Mark{ID: r.lastID, Time: time.Now().UnixMilli(), Tab: tab.Alias}
}

// gather reads one kind of buffer from several tabs, in order. It needs the Recorder's lock.
func gather[T marked](tabs []*page.Tab, since Since, pick func(*tabLog) *ring[T]) (all []T, dropped int) {
	for _, tab := range tabs {
		entries, missed := pick(logOf(tab)).read(since)
		all, dropped = append(all, entries...), dropped+missed
	}
	slices.SortFunc(all, func(a, b T) int { return cmp.Compare(a.mark().ID, b.mark().ID) })
	return all, dropped
}
