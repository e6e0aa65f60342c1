package builtins

import (
	"context"
	"strings"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/page"
)

func frameHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "frame", Class: guard.Get,
			Summary: "Makes later targets, waits and js() work inside an iframe.",
			Details: `Returns the frame's id. "main" goes back to the top and "parent" up one. It lasts until the script ends, navigates or switches tab. A ref needs no frame().`,
			Example: "frame(\"#payment\")\nfill(\"#card\", \"4242 4242 4242 4242\")\nframe(\"main\")",
		}, enterFrame),
		inDaemon(Doc{
			Name: "iframe_target", Class: guard.Get,
			Summary: "Returns the id of the first iframe whose address contains some text, or None.",
			Details: "The id serves as target_id in js and upload_file, and as frame()'s target. For a frame of another site it is also the CDP target id.",
			Example: `print(js("document.title", target_id=iframe_target("checkout")))`,
		}, iframeTarget),
	}
}

// frameByID finds a frame or a tab of the session. An empty id is the current frame.
func (c *Call) frameByID(ctx context.Context, id string) (*page.Frame, error) {
	if id == "" {
		return c.Frame(ctx)
	}
	pages, err := c.Pages(ctx)
	if err != nil {
		return nil, err
	}
	for _, tab := range pages.Tabs() {
		if frame, err := tab.Frame(id); err == nil {
			c.touched = append(c.touched, tab)
			return frame, nil
		}
	}
	tab, err := pages.Adopt(ctx, id)
	if err != nil {
		return nil, fault.New(fault.Browser, "there is no frame or tab %q", id).WithHint("iframe_target(…) and list_tabs() give ids; a frame's ends with the page that holds it")
	}
	return tab.Main(), nil
}

type frameArgs struct {
	Target page.Target `json:"target" default:"\"main\"" help:"the iframe element, a frame's name or id, \"main\" or \"parent\""`
	patienceArgs
}

func enterFrame(ctx context.Context, c *Call, a frameArgs) (string, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return "", err
	}
	frame, name := tab.Main(), strings.Trim(a.Target.String(), `"`)
	if name != "main" {
		if frame, err = c.Frame(ctx); err == nil {
			frame, err = page.Aim{Frame: frame, Target: a.Target, Timeout: c.actionTimeout(a.Timeout)}.EnterFrame(ctx, name)
		}
	}
	if err != nil {
		return "", err
	}
	if c.Cursor.Frame = frame.ID; frame == tab.Main() {
		c.Cursor.Frame = ""
	}
	return frame.ID, nil
}

type iframeArgs struct {
	Part string `json:"url_substr" help:"part of the frame's address"`
}

func iframeTarget(ctx context.Context, c *Call, a iframeArgs) (*string, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return nil, err
	}
	for _, frame := range tab.Frames()[1:] {
		if strings.Contains(frame.URL(), a.Part) {
			return &frame.ID, nil
		}
	}
	return nil, nil
}
