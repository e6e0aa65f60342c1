package builtins

import (
	"context"

	"bexec/internal/guard"
	"bexec/internal/page"
)

func rawInputHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "click_at_xy", Class: guard.Click,
			Summary: "Clicks whatever is at a point of the viewport.",
			Details: "Coordinates are CSS pixels, which are a screenshot's pixels too. A point outside the viewport raises. A page that the click loads is waited for.",
			Example: `click_at_xy(340, 220)`,
		}, onTab(func(ctx context.Context, tab *page.Tab, a clickAtArgs) error {
			return tab.ClickAt(ctx, a.point(), page.Press{Button: a.Button, Clicks: a.Clicks})
		})),
		inDaemon(Doc{
			Name: "type_text", Class: guard.Fill,
			Summary: "Inserts text where the focus is, without key events.",
			Details: "It raises if no field has the focus, or the field loses some of the text. Secret tags are expanded for the frame that has the focus.",
			Example: `type_text("héllo")`,
		}, onTab(func(ctx context.Context, tab *page.Tab, a textArgs) error { return tab.TypeText(ctx, string(a.Text)) })),
		inDaemon(Doc{
			Name: "press_key", Class: guard.Interact,
			Summary: "Presses a key or a chord.",
			Details: "A key is one character, F1 to F24, or Enter, Tab, Space, Backspace, Delete, Escape, Insert, Home, End, PageUp, PageDown or an Arrow key. " +
				"A chord puts Control, Alt, Shift or Meta before it with +. A page that the key loads is waited for.",
			Example: "press_key(\"Control+A\")\npress_key(\"Enter\")",
		}, onTab(func(ctx context.Context, tab *page.Tab, a keyArgs) error {
			return tab.PressKey(ctx, a.Key, a.Modifiers)
		})),
		inDaemon(Doc{
			Name: "fill_input", Class: guard.Fill,
			Summary: "Clicks a field and types text into it, key by key.",
			Details: "It waits and checks as fill does. Text of more than 256 bytes, or of several lines, is inserted at once.",
			Example: `fill_input("#q", "héllo")`,
		}, fillInput),
		inDaemon(Doc{
			Name: "scroll", Class: guard.Scroll,
			Summary: "Turns the mouse wheel, and waits until the scrolling ends.",
			Details: "It scrolls whatever is under the point, which is the viewport's centre unless x and y are given.",
			Example: `scroll(dy=800)`,
		}, onTab(func(ctx context.Context, tab *page.Tab, a scrollArgs) error {
			return tab.Wheel(ctx, a.X, a.Y, page.Point{X: a.DX, Y: a.DY})
		})),
		inDaemon(Doc{
			Name: "upload_file", Class: guard.Upload,
			Summary: "Gives files to a file input, or to the chooser that a button opens.",
			Details: "The input may be hidden. No native picker appears. An empty list clears the input.",
			Example: `upload_file("#avatar", "me.png")`,
		}, uploadFile),
		inDaemon(Doc{
			Name: "mouse_move", Class: guard.Interact,
			Summary: "Moves the mouse to a point of the viewport.",
			Example: `mouse_move(200, 120, steps=5)`,
		}, onTab(func(ctx context.Context, tab *page.Tab, a moveArgs) error {
			return tab.MoveMouse(ctx, a.point(), a.Steps)
		})),
		inDaemon(Doc{
			Name: "mouse_down", Class: guard.Click,
			Summary: "Presses a mouse button where the mouse is.",
			Example: `mouse_down()`,
		}, onTab(func(ctx context.Context, tab *page.Tab, a buttonArgs) error {
			return tab.MouseButton(ctx, a.Button, true)
		})),
		inDaemon(Doc{
			Name: "mouse_up", Class: guard.Click,
			Summary: "Releases a mouse button where the mouse is.",
			Example: `mouse_up()`,
		}, onTab(func(ctx context.Context, tab *page.Tab, a buttonArgs) error {
			return tab.MouseButton(ctx, a.Button, false)
		})),
	}
}

// onTab makes a helper that returns True out of input to the current tab.
func onTab[A any](send func(context.Context, *page.Tab, A) error) func(context.Context, *Call, A) (bool, error) {
	return func(ctx context.Context, c *Call, a A) (bool, error) {
		tab, err := c.Tab(ctx)
		if err != nil {
			return false, err
		}
		return true, send(ctx, tab, a)
	}
}

type pointArgs struct {
	X float64 `json:"x" help:"CSS pixels from the viewport's left edge"`
	Y float64 `json:"y" help:"CSS pixels from its top"`
}

func (a pointArgs) point() page.Point { return page.Point{X: a.X, Y: a.Y} }

type buttonArgs struct {
	Button page.Button `json:"button" default:"left" choices:"left,right,middle,back,forward" help:"which button"`
}

type clickAtArgs struct {
	pointArgs
	buttonArgs
	Clicks int `json:"clicks" default:"1" help:"2 is a double click"`
}

type moveArgs struct {
	pointArgs
	Steps int `json:"steps" default:"1" help:"how many moves to make on the way"`
}

type textArgs struct {
	Text typed `json:"text" help:"what to type; <secret>name</secret> types a stored secret"`
}

type keyArgs struct {
	Key       string `json:"key" help:"a key such as \"Enter\" or a chord such as \"Control+A\""`
	Modifiers int    `json:"modifiers" default:"0" help:"keys to hold, added up: Alt 1, Control 2, Meta 4, Shift 8"`
}

type scrollArgs struct {
	X  *float64 `json:"x" default:"None" help:"where the mouse is"`
	Y  *float64 `json:"y" default:"None" help:"where the mouse is"`
	DY float64  `json:"dy" default:"600" help:"pixels down; negative is up"`
	DX float64  `json:"dx" default:"0" help:"pixels to the right"`
}

type selectorArgs struct {
	Selector page.Target `json:"selector" alias:"target" help:"a ref, CSS selector, text=… or getByRole(…)"`
}

type fillInputArgs struct {
	selectorArgs
	textArgs
	Clear      bool `json:"clear" default:"True" help:"replace what the field holds, rather than add to it"`
	ClearFirst any  `json:"clear_first" default:"None" help:"another name for clear; a number in this place is the timeout"`
	patienceArgs
}

func fillInput(ctx context.Context, c *Call, a fillInputArgs) (bool, error) {
	switch fourth := a.ClearFirst.(type) {
	case bool:
		a.Clear = fourth
	case float64:
		a.Timeout = &fourth
	}
	aim, err := c.aim(ctx, a.Selector, a.patienceArgs)
	if err == nil {
		_, err = aim.Fill(ctx, string(a.Text), page.FillOptions{Append: !a.Clear, LikeUser: true})
	}
	return true, err
}

type uploadArgs struct {
	selectorArgs
	Path     Paths  `json:"path" help:"a file or a list of files"`
	TargetID string `json:"target_id" default:"None" help:"the frame or tab to look in, as iframe_target gives it"`
	patienceArgs
}

func uploadFile(ctx context.Context, c *Call, a uploadArgs) (None, error) {
	frame, err := c.frameByID(ctx, a.TargetID)
	if err != nil {
		return None{}, err
	}
	return None{}, page.Aim{Frame: frame, Target: a.Selector, Timeout: c.actionTimeout(a.Timeout)}.Upload(ctx, a.Path)
}
