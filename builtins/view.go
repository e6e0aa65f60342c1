package builtins

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/input"

	"bexec/internal/evidence"
	"bexec/internal/fault"
	"bexec/internal/inspect"
	"bexec/internal/page"
	"bexec/internal/screencast"
)

// viewHelpers serve `bexec report`, `view` and `inspect`. The first two never start a browser.
func viewHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{Name: "view_screen", Hidden: true}, viewScreen),
		inDaemon(Doc{Name: "view_logs", Hidden: true}, viewLogs),
		inDaemon(Doc{Name: "view_input", Hidden: true}, viewInput),
		inDaemon(Doc{Name: "serve_devtools", Hidden: true}, serveDevTools),
	}
}

// Screen is what the session's current tab shows. Sent back as view_screen's
// argument, it asks for the next one.
type Screen struct {
	Tab    string           `json:"tab"`
	URL    string           `json:"url" default:""`
	Frame  screencast.Frame `json:"frame"`
	Dialog *page.Dialog     `json:"dialog" default:"None"`
}

// screenWait is how long view_screen waits for a new picture before it answers with none.
const screenWait = 500 * time.Millisecond

func viewScreen(ctx context.Context, c *Call, seen Screen) (now Screen, _ error) {
	ctx, cancel := context.WithTimeout(ctx, screenWait)
	defer cancel()
	tab := c.Session.LastTab()
	if tab == nil {
		<-ctx.Done()
		return now, nil
	}
	if seen.Tab != tab.ID {
		seen.Frame.Number = 0
	}
	now = Screen{Tab: tab.ID, Frame: screencast.Next(ctx, tab, seen.Frame.Number), URL: tab.URL(), Dialog: tab.Dialog()}
	if now.Frame.Number == seen.Frame.Number {
		now.Frame.JPEG = nil
	}
	return now, nil
}

// TabLogs are the logs of a session's open tabs.
type TabLogs struct {
	Console []evidence.Message   `json:"console"`
	Errors  []evidence.PageError `json:"errors"`
	Network []evidence.Request   `json:"network"`
}

func viewLogs(_ context.Context, c *Call, _ struct{}) (logs TabLogs, _ error) {
	if pages := c.Session.Pages(); pages != nil {
		recorder, tabs := evidence.Of(pages), pages.Tabs()
		logs.Console, _ = recorder.Console(tabs, 0)
		logs.Errors, _ = recorder.Errors(tabs, 0)
		logs.Network, _ = recorder.Requests(tabs, 0, false)
	}
	return logs, nil
}

// Gesture is something that a person did in the live view.
type Gesture struct {
	// Tab is the one that the person was looking at.
	Tab  string  `json:"tab"`
	Kind string  `json:"kind" choices:"move,down,up,wheel,key,text,accept,dismiss"`
	X    float64 `json:"x" default:"0"`
	Y    float64 `json:"y" default:"0"`
	DX   float64 `json:"dx" default:"0"`
	DY   float64 `json:"dy" default:"0"`
	Text string  `json:"text" default:""`
	// Modifiers are as press_key takes them.
	Modifiers int `json:"modifiers" default:"0"`
}

func viewInput(ctx context.Context, c *Call, g Gesture) (None, error) {
	pages := c.Session.Pages()
	if pages == nil {
		return None{}, fault.New(fault.Lost, "the session has no browser")
	}
	tab, err := pages.Tab(g.Tab)
	if err != nil {
		return None{}, err
	}
	at := page.Point{X: g.X, Y: g.Y}
	switch g.Kind {
	case "key":
		err = tab.PressKey(ctx, g.Text, g.Modifiers)
	case "text":
		_, err = page.Do(ctx, tab, tab.Session, input.InsertText, input.InsertTextParams{Text: g.Text})
	case "wheel":
		err = tab.Wheel(ctx, &g.X, &g.Y, page.Point{X: g.DX, Y: g.DY})
	case "accept", "dismiss":
		_, err = tab.AnswerDialog(ctx, g.Kind == "accept", &g.Text)
	default:
		if err = tab.MoveMouse(ctx, at, 1); err == nil && g.Kind != "move" {
			err = tab.MouseButton(ctx, "left", g.Kind == "down")
		}
	}
	return None{}, err
}

// serveDevTools sends the DevTools address as a notice, and serves it until the caller leaves.
func serveDevTools(ctx context.Context, c *Call, _ struct{}) (None, error) {
	if !c.Session.Rules().IsZero() {
		return None{}, fault.New(fault.Policy, "DevTools could do what the guards of session %q forbid", c.Session.Name).
			WithHint("use `bexec view`, or inspect a session that has no guards")
	}
	tab, err := c.Tab(ctx)
	if err != nil {
		return None{}, err
	}
	return None{}, inspect.Serve(ctx, tab, c.Session.Mask)
}
