package page

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"bexec/cdpconn"
	"bexec/internal/fault"
)

// openContext launches a browser that lasts as long as the test.
func openContext(t testing.TB) (context.Context, *Context) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	conn, err := cdpconn.Launch(ctx, cdpconn.LaunchOptions{Args: []string{"--host-resolver-rules=MAP * 127.0.0.1"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	b, err := NewBrowser(ctx, conn, BrowserOptions{Owned: true})
	if err != nil {
		t.Fatal(err)
	}
	c, err := b.NewContext(ctx, ContextOptions{DownloadDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return ctx, c
}

// servePages serves HTML by path, with PORT replaced, and returns the address of the site a.test.
func servePages(t testing.TB, pages map[string]string) string {
	var port string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, ok := pages[r.URL.Path]
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, strings.ReplaceAll(body, "PORT", port))
	}))
	t.Cleanup(server.Close)
	port = server.URL[strings.LastIndex(server.URL, ":")+1:]
	return "http://a.test:" + port
}

func TestFramesInEveryProcess(t *testing.T) {
	ctx, c := openContext(t)
	site := servePages(t, map[string]string{
		"/":      `<title>Top</title><body style="margin:0"><iframe style="margin:20px;border:5px solid" src="http://b.test:PORT/mid"></iframe>`,
		"/mid":   `<body style="margin:0"><iframe style="margin:7px;border:0" src="/inner"></iframe>`,
		"/inner": `<title>Inner</title>`,
	})
	tab, err := c.NewTab(ctx, TabOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		arrival, err := tab.Goto(ctx, site, 0)
		if err != nil || arrival.Title != "Top" || arrival.Status != 200 {
			t.Fatal(arrival, err)
		}
		frames := tab.Frames()
		if len(frames) != 3 || frames[2].Session() == tab.Session || !strings.HasPrefix(frames[2].Origin(), "http://b.test:") {
			t.Fatalf("frames: %+v", frames)
		}
		var title string
		err = frames[2].InWorld(ctx, func(w *World) error { return w.Call(ctx, "(a, b) => document.title + a + b", &title, 0, "") })
		if err != nil || title != "Inner0" {
			t.Fatal(title, err)
		}
		if at, err := frames[2].Placement(ctx); err != nil || at.Apply(Point{1, 2}) != (Point{33, 34}) {
			t.Fatal(at, err)
		}
	}
	if arrival, err := tab.Goto(ctx, site+"/missing", 0); err != nil || arrival.Status != 404 {
		t.Fatal(arrival, err)
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	if _, err := tab.Goto(ctx, closed.URL, 0); !fault.Is(err, fault.Navigation) || !strings.Contains(err.Error(), "REFUSED") {
		t.Fatal(err)
	}
}

func TestSpareTabIsClaimedOnce(t *testing.T) {
	ctx, c := openContext(t)
	spare, err := c.SpareTab(ctx)
	if err != nil {
		t.Fatal(err)
	}
	first, _ := c.NewTab(ctx, TabOptions{Label: "one"})
	second, _ := c.NewTab(ctx, TabOptions{})
	if first != spare || second == spare || second == nil {
		t.Fatal("the spare tab must go to the first caller alone")
	}
	if err := first.Close(ctx); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Tab("one"); err == nil || !strings.Contains(err.Error(), "was closed") {
		t.Fatal(err)
	}
}

func TestAdoptedTabHasTheFramesThatItLoadedBefore(t *testing.T) {
	ctx, theirs := openContext(t)
	site := servePages(t, map[string]string{
		"/":     `<iframe src="/near" style="margin:40px;width:500px;height:300px"></iframe>`,
		"/near": `<iframe src="http://b.test:PORT/far"></iframe>`,
		"/far":  `<input onfocus="value = 'old'"><button onclick="document.title = document.querySelector('input').value">Go</button>`,
	})
	b := theirs.Browser
	b.Owned = false
	c, err := b.NewContext(ctx, ContextOptions{Default: true})
	if err != nil {
		t.Fatal(err)
	}
	own, err := c.NewTab(ctx, TabOptions{})
	if err == nil {
		_, err = own.Goto(ctx, site, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	b.release(attached{SessionID: own.Session.ID()})
	<-own.Session.Done()

	tab, err := c.Adopt(ctx, own.ID)
	if err == nil {
		err = tab.until(ctx, func() bool { return len(tab.frames) == 3 })
	}
	if err != nil {
		t.Fatal(err)
	}
	frames := tab.Frames()
	if frames[2].Parent() != frames[1] {
		t.Fatal("the far frame is not inside the near one")
	}
	aim := func(selector string) Aim {
		target, _ := ParseTarget(selector)
		return Aim{Frame: frames[2], Target: target, Timeout: time.Minute}
	}
	_, err = aim("input").Fill(ctx, "late", FillOptions{})
	err = cmp.Or(err, aim("button").Click(ctx, leftClick))
	if view, _ := frames[2].View(ctx); err != nil || view.Title != "late" {
		t.Fatal(view.Title, err)
	}
	if err := c.Close(ctx); err != nil {
		t.Fatal(err)
	}
	if infos, err := theirs.List(ctx, true); err != nil || !slices.ContainsFunc(infos, func(info TabInfo) bool { return info.ID == tab.ID }) {
		t.Fatal("closing the context closed a tab that it had only borrowed", err)
	}
}

func TestTabsAreLimited(t *testing.T) {
	full := &Context{tabs: make([]*Tab, maxTabs)}
	if _, err := full.FreshTab(t.Context()); err == nil || !strings.Contains(err.Error(), "the limit") {
		t.Errorf("got %v", err)
	}
}

func TestClosedTabsAreForgotten(t *testing.T) {
	ctx, c := openContext(t)
	site := servePages(t, map[string]string{"/": `<button>Go</button><iframe src="http://b.test:PORT/none"></iframe><script>setInterval(() => { console.log(1); fetch('/none') }, 10)</script>`})
	var closed []weak.Pointer[Tab]
	for range 10 {
		tab, err := c.NewTab(ctx, TabOptions{})
		if err == nil {
			_, err = tab.Goto(ctx, site, 0)
		}
		if err == nil {
			_, err = tab.Main().Snapshot(ctx, SnapshotOptions{}) // its refs outlive the tab
		}
		if err = cmp.Or(err, tab.Close(ctx)); err != nil {
			t.Fatal(err)
		}
		closed = append(closed, weak.Make(tab))
	}
	for slices.ContainsFunc(closed, func(tab weak.Pointer[Tab]) bool { return tab.Value() != nil }) {
		if runtime.GC(); ctx.Err() != nil {
			t.Fatal("something still holds a closed tab")
		}
		time.Sleep(50 * time.Millisecond)
	}
}
