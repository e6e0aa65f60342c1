package builtins

import (
	"context"
	"image"
	"io"
	"os"
	"time"

	"bexec/artifacts"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/page/outline"
	"bexec/internal/page/picture"
)

const (
	// maxBaseline is the size of the largest file that diff_screenshot reads.
	maxBaseline = 256 << 20
	// settleTime is how long a page must make no request before diff_urls looks at it.
	settleTime = 250 * time.Millisecond
)

func compareHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "diff_snapshot", Class: guard.Snapshot, PageText: true,
			Summary: "Returns what has changed since the tab's last snapshot, as lines marked - and +.",
			Details: "It is \"\" if nothing has. Changes of visible text are included. The next call compares with the page as it is now.",
			Example: "snapshot()\nclick(\"text=Save\")\nprint(diff_snapshot())",
		}, diffSnapshot),
		inDaemon(Doc{
			Name: "diff_screenshot", Class: guard.Snapshot,
			Summary: "Compares the tab with a saved screenshot, pixel by pixel.",
			Details: "Returns {changed, changed_pixels, total_pixels, size_changed, box, path}: changed is a share from 0 to 1, " +
				"box encloses the changes, and path is a picture that shows them in red.",
			Example: "before = capture_screenshot()\nhover(\"nav a\")\nprint(diff_screenshot(before)[\"changed\"])",
		}, diffScreenshot),
		inDaemon(Doc{
			Name: "diff_urls", Class: guard.Navigate,
			Summary: "Opens two pages in a tab of its own, and compares their snapshots and their screenshots.",
			Details: "Returns {same, snapshot, screenshot, statuses}. snapshot has the lines that differ, text included and refs left out; " +
				"screenshot is as for diff_screenshot.",
			Example: `print(diff_urls("https://example.com/", "https://staging.example.com/")["snapshot"])`,
		}, diffURLs),
	}
}

func highlightHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "highlight", Class: guard.Interact,
			Summary: "Scrolls to an element and outlines it for a while, for a person who watches or for a screenshot.",
			Details: "It returns at once, and changes nothing in the page's markup.",
			Example: `highlight("text=Pay")`,
		}, reads(func(ctx context.Context, r page.Reader, a highlightArgs) (None, error) {
			return None{}, r.Highlight(ctx, a.Seconds.Duration())
		})),
	}
}

type highlightArgs struct {
	matchArgs
	Seconds config.Seconds `json:"seconds" default:"3" help:"how long the outline stays"`
	patienceArgs
}

func (a highlightArgs) element() (page.Target, *float64) { return a.Target, a.Timeout }

type diffSnapshotArgs struct {
	MaxChars int `json:"max_chars" default:"20000" help:"the most characters to return; 0 is all"`
}

func diffSnapshot(ctx context.Context, c *Call, a diffSnapshotArgs) (string, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return "", err
	}
	changes, err := tab.Changes(ctx)
	if err != nil {
		return "", err
	}
	return outline.DiffText(changes, a.MaxChars), nil
}

type pixelArgs struct {
	Threshold float64 `json:"threshold" default:"0.1" help:"how far a colour may move unnoticed, where 1 is from black to white"`
	Full      bool    `json:"full" default:"False" help:"compare the whole page, not just the viewport"`
}

func (a pixelArgs) capture(ctx context.Context, c *Call, tab *page.Tab) (image.Image, error) {
	if a.Threshold < 0 || a.Threshold >= 1 {
		return nil, fault.New(fault.Value, "threshold must be at least 0 and less than 1")
	}
	shot, err := tab.Screenshot(ctx, page.ShotOptions{Full: a.Full, MaxDim: c.Settings.ScreenshotMaxDim})
	if err != nil {
		return nil, err
	}
	return picture.Decode(shot.Data)
}

type pixelDifference struct {
	Changed       float64   `json:"changed"`
	ChangedPixels int       `json:"changed_pixels"`
	TotalPixels   int       `json:"total_pixels"`
	SizeChanged   bool      `json:"size_changed"`
	Box           *page.Box `json:"box"`
	Path          string    `json:"path"`
}

func (a pixelArgs) compare(ctx context.Context, c *Call, before, after image.Image) (result pixelDifference, err error) {
	d, was, is := picture.Compare(before, after, a.Threshold), before.Bounds().Size(), after.Bounds().Size()
	result = pixelDifference{Changed: float64(d.Changed) / float64(d.Total), ChangedPixels: d.Changed, TotalPixels: d.Total, SizeChanged: was != is}
	if was != is {
		notice.Add(ctx, "the pictures differ in size: %d×%d before, %d×%d now", was.X, was.Y, is.X, is.Y)
	}
	if d.Changed > 0 {
		result.Box = &page.Box{X: float64(d.Box.Min.X), Y: float64(d.Box.Min.Y), Width: float64(d.Box.Dx()), Height: float64(d.Box.Dy())}
	}
	data, err := picture.Encode(d.Picture, false)
	if err == nil {
		result.Path, err = c.Session.Dir.Save(artifacts.Screenshots, "diff", ".png", data)
	}
	if err == nil {
		notice.Artifact(ctx, "screenshot", result.Path)
	}
	return result, err
}

type diffScreenshotArgs struct {
	Baseline Path `json:"baseline" help:"a PNG or JPEG file, such as capture_screenshot saves"`
	pixelArgs
}

func diffScreenshot(ctx context.Context, c *Call, a diffScreenshotArgs) (result pixelDifference, err error) {
	before, err := readBaseline(string(a.Baseline))
	if err != nil {
		return result, err
	}
	tab, err := c.Tab(ctx)
	if err != nil {
		return result, err
	}
	after, err := a.capture(ctx, c, tab)
	if err != nil {
		return result, err
	}
	return a.compare(ctx, c, before, after)
}

func readBaseline(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.From(err, fault.OS).WithHint("save a baseline first with capture_screenshot(path=…)")
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBaseline))
	if err != nil {
		return nil, err
	}
	img, err := picture.Decode(data)
	if err != nil {
		return nil, fault.New(fault.Value, "cannot read the baseline %s: %v", path, err)
	}
	return img, nil
}

type diffURLArgs struct {
	A string `json:"a" help:"the page as it was"`
	B string `json:"b" help:"the page to compare with it"`
	pixelArgs
	Selector page.Target `json:"selector" default:"None" help:"wait for this element in each, and compare only its snapshot"`
	diffSnapshotArgs
}

type pageDifference struct {
	Same       bool            `json:"same"`
	Snapshot   string          `json:"snapshot"`
	Screenshot pixelDifference `json:"screenshot"`
	Statuses   [2]int          `json:"statuses"`
}

func diffURLs(ctx context.Context, c *Call, a diffURLArgs) (result pageDifference, err error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return result, err
	}
	var lines [2][]string
	var images [2]image.Image
	for i, address := range []string{a.A, a.B} {
		if result.Statuses[i], lines[i], images[i], err = a.look(ctx, c, pages, address); err != nil {
			return result, err
		}
	}
	result.Snapshot = outline.DiffText(outline.Diff(lines[0], lines[1]), a.MaxChars)
	result.Screenshot, err = a.compare(ctx, c, images[0], images[1])
	result.Same = result.Snapshot == "" && result.Screenshot.ChangedPixels == 0 && result.Statuses[0] == result.Statuses[1]
	return result, err
}

// look opens a page in a new tab, and waits for what it fetches.
func (a diffURLArgs) look(ctx context.Context, c *Call, pages *page.Context, address string) (status int, lines []string, img image.Image, err error) {
	tab, err := pages.FreshTab(ctx)
	if err != nil {
		return 0, nil, nil, err
	}
	defer tab.Close(context.WithoutCancel(ctx))
	c.touched = append(c.touched, tab)
	arrival, err := tab.Goto(ctx, address, 0)
	if err != nil {
		return 0, nil, nil, err
	} else if arrival.Status >= 400 {
		notice.Add(ctx, "%s answered HTTP %d", address, arrival.Status)
	}
	if pending, err := tab.WaitForNetworkIdle(ctx, c.actionTimeout(nil), settleTime); err != nil {
		return 0, nil, nil, err
	} else if pending != "" {
		notice.Add(ctx, "%s was compared before it came to rest: %s", address, pending)
	}
	nodes, err := tab.Main().Elements(ctx, page.SnapshotOptions{Root: a.Selector, Timeout: c.actionTimeout(nil)})
	if err != nil {
		return 0, nil, nil, err
	}
	for i := range nodes {
		nodes[i].Ref = 0
	}
	img, err = a.capture(ctx, c, tab)
	return arrival.Status, outline.Lines(nodes), img, err
}
