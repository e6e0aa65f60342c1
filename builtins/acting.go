package builtins

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/notice"
	"bexec/internal/page"
)

func actingHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "click", Class: guard.Click,
			Summary: "Clicks an element once it is visible, enabled, still and not covered.",
			Details: "It scrolls to the element, and raises ElementError, having clicked nothing, if it cannot be reached. A page that the click loads is waited for; " +
				"a popup, download or dialog is reported. click(x, y) clicks a point. With new_tab the link opens in a new current tab, whose id is returned.",
			Example: `click("text=Sign in")`,
		}, click),
		inDaemon(Doc{
			Name: "fill", Class: guard.Fill,
			Summary: "Replaces the text of a field, and reads it back.",
			Details: "Returns what the field holds, masked if it is secret. It serves inputs, text areas, editable content, and dates as 2031-04-09. " +
				"If the page reformats the text, a notice says so; if it loses some, the old value is put back and ElementError raised. The field keeps the focus.",
			Example: `fill("#email", "ada@example.com")`,
		}, func(ctx context.Context, c *Call, a fillArgs) (string, error) {
			aim, err := c.aim(ctx, a.Target, a.patienceArgs)
			if err != nil {
				return "", err
			}
			return aim.Fill(ctx, string(a.Text), page.FillOptions{})
		}),
		inDaemon(Doc{
			Name: "type_into", Class: guard.Fill,
			Summary: "Types text at the end of a field, with key events for each character.",
			Details: "A line break presses Enter and a tab presses Tab. The keys follow the focus, as in a row of one-digit boxes.",
			Example: `type_into("#search", "lap")`,
		}, onTarget(func(ctx context.Context, aim page.Aim, a typeIntoArgs) error {
			return aim.TypeInto(ctx, string(a.Text), a.Delay.Duration())
		})),
		inDaemon(Doc{
			Name: "select", Class: guard.Fill,
			Summary: "Chooses options of a native or ARIA list.",
			Details: "Returns their values. An option is matched by label or value; if those disagree, say which with label=, value= or index=. With no match, the error lists the options.",
			Example: `select("#size", "Large")`,
		}, selectOptions),
		inDaemon(Doc{
			Name: "check", Class: guard.Fill,
			Summary: "Turns a checkbox, radio button or switch on, and reads its state back.",
			Details: "One that is on already is left alone. A box that is styled away is clicked through its label.",
			Example: `check("#terms")`,
		}, onTarget(func(ctx context.Context, aim page.Aim, _ actArgs) error { return aim.SetChecked(ctx, true) })),
		inDaemon(Doc{
			Name: "uncheck", Class: guard.Fill,
			Summary: "Turns a checkbox or switch off, and reads its state back.",
			Example: `uncheck("#newsletter")`,
		}, onTarget(func(ctx context.Context, aim page.Aim, _ actArgs) error { return aim.SetChecked(ctx, false) })),
		inDaemon(Doc{
			Name: "hover", Class: guard.Interact,
			Summary: "Moves the mouse onto an element.",
			Example: `hover("#menu")`,
		}, onTarget(func(ctx context.Context, aim page.Aim, _ actArgs) error { return aim.Hover(ctx) })),
		inDaemon(Doc{
			Name: "focus", Class: guard.Interact,
			Summary: "Gives an element the keyboard's focus.",
			Example: `focus("#q")`,
		}, onTarget(func(ctx context.Context, aim page.Aim, _ actArgs) error { return aim.Focus(ctx) })),
		inDaemon(Doc{
			Name: "drag", Class: guard.Interact,
			Summary: "Drags one element or point onto another.",
			Details: "It serves pages that follow the mouse and HTML drag and drop. An HTML drag that nothing accepts raises.",
			Example: `drag("#card", "#done")`,
		}, onTarget(func(ctx context.Context, aim page.Aim, a dragArgs) error { return aim.Drag(ctx, a.Target) })),
		inDaemon(Doc{
			Name: "scroll_into_view", Class: guard.Scroll,
			Summary: "Scrolls an element to the middle of the viewport.",
			Example: `scroll_into_view("footer")`,
		}, onTarget(func(ctx context.Context, aim page.Aim, _ actArgs) error { return aim.ScrollIntoView(ctx) })),
		inDaemon(Doc{
			Name: "download", Class: guard.Download,
			Summary: "Saves the file that a click or a URL gives, and returns its path once it is complete.",
			Details: "Without a path it goes to the session's downloads folder, numbered if its name is taken. A URL is fetched with the session's cookies, and the page stays. " +
				"With no target it returns the tab's oldest download that has not been returned yet, or waits for the next. A transfer that breaks off raises.",
			Example: `print(download("text=Export CSV", "out/"))`,
		}, download),
	}
}

// typed is text for a field. A number stands for its digits.
type typed string

func (t *typed) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() == '0' {
		*t = typed(data)
		return nil
	}
	if lenient.Unmarshal(data, (*string)(t)) != nil {
		return fault.New(fault.Type, "the text to type must be a str or a number")
	}
	return nil
}

func (c *Call) aim(ctx context.Context, target page.Target, patience patienceArgs) (page.Aim, error) {
	frame, err := c.Frame(ctx)
	return page.Aim{Frame: frame, Target: target, Timeout: c.actionTimeout(patience.Timeout)}, err
}

// aiming is the arguments of a helper that acts on one target.
type aiming interface {
	aimedAt() (page.Target, patienceArgs)
}

// onTarget makes a helper out of an action that returns nothing.
func onTarget[A aiming](act func(context.Context, page.Aim, A) error) func(context.Context, *Call, A) (None, error) {
	return func(ctx context.Context, c *Call, a A) (None, error) {
		target, patience := a.aimedAt()
		aim, err := c.aim(ctx, target, patience)
		if err != nil {
			return None{}, err
		}
		return None{}, act(ctx, aim, a)
	}
}

type actArgs struct {
	matchArgs
	patienceArgs
}

func (a actArgs) aimedAt() (page.Target, patienceArgs) { return a.Target, a.patienceArgs }

type fillArgs struct {
	matchArgs
	textArgs
	patienceArgs
}

type typeIntoArgs struct {
	matchArgs
	textArgs
	Delay config.Seconds `json:"delay" default:"0" help:"seconds between two keys"`
	patienceArgs
}

func (a typeIntoArgs) aimedAt() (page.Target, patienceArgs) { return a.Target, a.patienceArgs }

type dragArgs struct {
	Source page.Target `json:"source" help:"what to pick up: any target"`
	Target page.Target `json:"target" help:"where to put it down: any target"`
	patienceArgs
}

func (a dragArgs) aimedAt() (page.Target, patienceArgs) { return a.Source, a.patienceArgs }

type clickArgs struct {
	Target jsontext.Value `json:"target" alias:"selector" help:"a ref, CSS selector, text=…, getByRole(…) or (x, y)"`
	Button typed          `json:"button" default:"\"left\"" help:"left, right, middle, back or forward"`
	Clicks int            `json:"clicks" default:"1" help:"2 is a double click"`
	NewTab bool           `json:"new_tab" default:"False" help:"open the link in a new tab, and switch to that"`
	Hold   string         `json:"modifiers" default:"None" help:"keys to hold meanwhile, such as \"Shift\" or \"Control+Shift\""`
	patienceArgs
}

// target also reads click(x, y), where y stands in the button's place.
func (a *clickArgs) target() (target page.Target, err error) {
	x, xErr := strconv.ParseFloat(string(a.Target), 64)
	y, yErr := strconv.ParseFloat(string(a.Button), 64)
	if xErr == nil && yErr == nil {
		a.Button = "left"
		return page.PointTarget(page.Point{X: x, Y: y}), nil
	}
	err = target.UnmarshalJSON(a.Target)
	return target, err
}

func click(ctx context.Context, c *Call, a clickArgs) (*string, error) {
	target, err := a.target()
	if err != nil {
		return nil, err
	}
	aim, err := c.aim(ctx, target, a.patienceArgs)
	if err != nil {
		return nil, err
	}
	if !a.NewTab {
		return nil, aim.Click(ctx, page.Press{Button: page.Button(a.Button), Clicks: a.Clicks, Hold: a.Hold})
	}
	address, err := aim.LinkAddress(ctx)
	if err != nil {
		return nil, err
	}
	id, err := newTab(ctx, c, newTabArgs{URL: address})
	if err == nil {
		notice.Add(ctx, "opened %s in a new tab, %s, which is now the current one", address, c.touched[len(c.touched)-1].Alias)
	}
	return &id, err
}

// optionList is one option or a list of them.
type optionList []page.Option

func (l *optionList) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() == '[' {
		return lenient.Unmarshal(data, (*[]page.Option)(l))
	}
	*l = make(optionList, 1)
	return (*l)[0].UnmarshalJSON(data)
}

type selectArgs struct {
	matchArgs
	Options []optionList `json:"options" arg:"variadic" help:"labels or values; several for a multiple list"`
	Label   *string      `json:"label" default:"None" help:"an option by its label alone"`
	Value   *typed       `json:"value" default:"None" help:"an option by its value alone"`
	Index   *int         `json:"index" default:"None" help:"an option by its place, from 0"`
	patienceArgs
}

func selectOptions(ctx context.Context, c *Call, a selectArgs) ([]string, error) {
	var options []page.Option
	for _, some := range a.Options {
		options = append(options, some...)
	}
	for _, option := range []page.Option{{Label: a.Label}, {Value: (*string)(a.Value)}, {Index: a.Index}} {
		if option != (page.Option{}) {
			options = append(options, option)
		}
	}
	aim, err := c.aim(ctx, a.Target, a.patienceArgs)
	if err != nil {
		return nil, err
	}
	return aim.Select(ctx, options)
}

type downloadArgs struct {
	Source    jsontext.Value `json:"target_or_url" alias:"target" default:"None" help:"what to click, or a URL; a path from the site's root will do"`
	Path      Path           `json:"path" default:"None" help:"the file to write, or a folder that ends in /"`
	Overwrite bool           `json:"overwrite" default:"False" help:"replace a file that is there"`
	Timeout   config.Seconds `json:"timeout" default:"30" help:"seconds for the download to begin; it may then take as long as the script may"`
}

func download(ctx context.Context, c *Call, a downloadArgs) (path string, err error) {
	aim, err := c.aim(ctx, page.Target{}, patienceArgs{})
	if err != nil {
		return "", err
	}
	to := page.Destination{Path: string(a.Path), Overwrite: a.Overwrite, Within: a.Timeout.Duration()}
	var address string
	if lenient.Unmarshal(a.Source, &address) == nil && page.IsAddress(address) {
		path, err = aim.DownloadURL(ctx, address, to)
	} else {
		if a.Source != nil {
			err = aim.Target.UnmarshalJSON(a.Source)
		}
		if aim.Timeout = min(aim.Timeout, to.Within); err == nil {
			path, err = aim.Download(ctx, to)
		}
	}
	if err == nil {
		notice.Artifact(ctx, "download", path)
	}
	return path, err
}
