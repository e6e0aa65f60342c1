package builtins

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/guard"
	"bexec/internal/page"
)

func factHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "get_text", Class: guard.Get, PageText: true,
			Summary: "Returns an element's visible text, shadow roots included.",
			Details: "A hidden element has none. A field gives its value. The text of an iframe is read by ref or after frame().",
			Example: `print(get_text("h1"))`,
		}, reads(func(ctx context.Context, r page.Reader, _ pageArgs) (string, error) { return r.Text(ctx) })),
		inDaemon(Doc{
			Name: "get_html", Class: guard.Get, PageText: true,
			Summary: "Returns the markup inside an element.",
			Details: "Shadow roots are not included, and the value attributes of password and card fields are masked.",
			Example: `html = get_html("main", outer=True)`,
		}, reads(func(ctx context.Context, r page.Reader, a htmlArgs) (string, error) { return r.HTML(ctx, a.Outer) })),
		inDaemon(Doc{
			Name: "get_attr", Class: guard.Get,
			Summary: "Returns an element's attribute as the page wrote it, or None.",
			Example: `print(get_attr("text=Next", "href"))`,
		}, reads(func(ctx context.Context, r page.Reader, a attributeArgs) (*string, error) {
			return r.Attribute(ctx, a.Name)
		})),
		inDaemon(Doc{
			Name: "get_value", Class: guard.Get,
			Summary: "Returns what a field holds now.",
			Details: "A select gives its option's value, or a list if it takes several. A password or card field gives a mask. It raises ElementError for what is not a field.",
			Example: `assert get_value("#email") == "ada@example.com"`,
		}, reads(func(ctx context.Context, r page.Reader, _ factArgs) (jsontext.Value, error) { return r.Value(ctx) })),
		inDaemon(Doc{
			Name: "get_box", Class: guard.Get,
			Summary: "Returns an element's {x, y, width, height}, or None if it is not drawn.",
			Details: "These are the coordinates of screenshots and clicks, for an element in a frame too.",
			Example: `box = get_box("#map")`,
		}, reads(func(ctx context.Context, r page.Reader, _ factArgs) (*page.Box, error) { return r.Box(ctx) })),
		inDaemon(Doc{
			Name: "count", Class: guard.Get,
			Summary: "Returns how many elements match now.",
			Details: "CSS matches hidden elements too, unless visible=True.",
			Example: `print(count("li.result"))`,
		}, countMatches),
		inDaemon(Doc{
			Name: "is_visible", Class: guard.Get,
			Summary: "Tells whether any element that matches is visible now.",
			Details: "An element is visible if it is drawn and has a size, even out of view. With no match, or a dead ref, it is False.",
			Example: `print(is_visible("text=Saved"))`,
		}, func(ctx context.Context, c *Call, a matchArgs) (bool, error) {
			n, err := countMatches(ctx, c, countArgs{a, true})
			return n > 0, err
		}),
		inDaemon(Doc{
			Name: "is_enabled", Class: guard.Get,
			Summary: "Tells whether an element is enabled.",
			Details: "A disabled fieldset around it, or aria-disabled, disables it too.",
			Example: `print(is_enabled("text=Pay"))`,
		}, reads(func(ctx context.Context, r page.Reader, _ factArgs) (bool, error) { return r.Enabled(ctx) })),
		inDaemon(Doc{
			Name: "is_checked", Class: guard.Get,
			Summary: "Tells whether a checkbox, radio button or switch is on.",
			Details: "Its label works as the target too. It raises ElementError for any other element.",
			Example: `print(is_checked("#terms"))`,
		}, reads(func(ctx context.Context, r page.Reader, _ factArgs) (bool, error) { return r.Checked(ctx) })),
	}
}

// readerArgs are the arguments of a helper that reads one element.
type readerArgs interface {
	element() (target page.Target, timeout *float64)
}

// reads makes a helper of a function that reads one element.
func reads[A readerArgs, R any](read func(context.Context, page.Reader, A) (R, error)) func(context.Context, *Call, A) (R, error) {
	return func(ctx context.Context, c *Call, a A) (result R, err error) {
		frame, err := c.Frame(ctx)
		if err != nil {
			return result, err
		}
		target, timeout := a.element()
		return read(ctx, page.Reader{Frame: frame, Target: target, Timeout: c.actionTimeout(timeout)}, a)
	}
}

type matchArgs struct {
	Target page.Target `json:"target" alias:"selector" help:"a ref, CSS selector, text=…, getByRole(…) or (x, y)"`
}

type patienceArgs struct {
	Timeout *float64 `json:"timeout" default:"None" help:"seconds to wait for the element; 5 unless --action-timeout says otherwise"`
}

type factArgs struct {
	matchArgs
	patienceArgs
}

func (a factArgs) element() (page.Target, *float64) { return a.Target, a.Timeout }

type pageArgs struct {
	Target page.Target `json:"target" alias:"selector" default:"body" help:"the element to read"`
	patienceArgs
}

func (a pageArgs) element() (page.Target, *float64) { return a.Target, a.Timeout }

type htmlArgs struct {
	Target page.Target `json:"target" alias:"selector" default:"html" help:"the element to read"`
	Outer  bool        `json:"outer" default:"False" help:"include the element's own tags"`
	patienceArgs
}

func (a htmlArgs) element() (page.Target, *float64) { return a.Target, a.Timeout }

type attributeArgs struct {
	matchArgs
	Name string `json:"name" help:"the attribute"`
	patienceArgs
}

func (a attributeArgs) element() (page.Target, *float64) { return a.Target, a.Timeout }

type countArgs struct {
	matchArgs
	Visible bool `json:"visible" default:"False" help:"count only the visible ones"`
}

func countMatches(ctx context.Context, c *Call, a countArgs) (int, error) {
	frame, err := c.Frame(ctx)
	if err != nil {
		return 0, err
	}
	return frame.Count(ctx, a.Target, a.Visible)
}
