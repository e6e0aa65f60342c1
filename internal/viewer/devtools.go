package viewer

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"bexec/builtins"
	"bexec/cdpconn"
	"bexec/internal/notice"
)

// longestInspection is the deadline of a DevTools session that nobody ends.
const longestInspection = 24 * time.Hour

// Inspect offers DevTools for the session's current tab until ctx ends or the
// tab closes. With open it also shows them in a window, and ends when that closes.
// announce gets their address, and why no window opened if one should have.
func Inspect(ctx context.Context, e *builtins.Env, open bool, announce func(url string, unopened error)) error {
	ctx, cancel := context.WithTimeout(ctx, longestInspection)
	defer cancel()
	var window *cdpconn.Conn
	served := notice.WithSink(ctx, func(n notice.Note) {
		if n.Kind != "devtools" {
			notice.Send(ctx, n)
			return
		}
		var err error
		if open {
			if window, err = openWindow(ctx, e, n.Text); err == nil {
				go func() { <-window.Done(); cancel() }()
			}
		}
		announce(n.Text, err)
	})
	err := e.Call(served, "serve_devtools", nil, nil)
	if window != nil {
		_ = window.Close()
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// openWindow uses a browser of its own: no browser opens a devtools: address from the command line.
func openWindow(ctx context.Context, e *builtins.Env, url string) (*cdpconn.Conn, error) {
	launch := e.Settings.Launch
	options := cdpconn.LaunchOptions{Headed: true, InstallDir: e.Settings.Home.BrowsersDir(), Args: launch.BrowserArgs}
	if !cdpconn.IsHeadlessShell(launch.Browser) {
		options.Path = launch.Browser
	}
	conn, err := cdpconn.Launch(ctx, options)
	if err != nil {
		return nil, err
	}
	conn.Listen(func(e cdpconn.Event) {
		if e.Method == "Target.detachedFromTarget" {
			go conn.Close()
		}
	})
	created, err := cdp.Call(ctx, conn, target.CreateTarget, target.CreateTargetParams{URL: url})
	if err == nil {
		_, err = cdp.Call(ctx, conn, target.AttachToTarget, target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)})
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
