package builtins

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"bexec/artifacts"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/safefile"
)

func pictureHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "capture_screenshot", Aliases: []string{"screenshot"}, Class: guard.Snapshot,
			Summary: "Saves a picture of the current tab and returns its path.",
			Details: "One image pixel is one CSS pixel, so a place in the picture is a click_at_xy point; if max_dim shrinks it, a notice gives the factor. " +
				"It goes to the session's screenshots folder unless a path is given. A full page is cut, with a notice, at 80 million pixels.",
			Example: `capture_screenshot("after")`,
		}, func(ctx context.Context, e *Env, a screenshotArgs) (any, error) {
			return takePicture(ctx, e, a)
		}),
		inCaller(Doc{
			Name: "screenshot_clip", Class: guard.Snapshot,
			Summary: "Saves a picture of one area of the page and returns its path.",
			Details: "The area is measured from the viewport's corner, as get_box gives it, and may reach beyond the viewport.",
			Example: `screenshot_clip("header", 0, 0, 1280, 200)`,
		}, func(ctx context.Context, e *Env, a clipArgs) (any, error) {
			area := &page.Rect{X: a.X, Y: a.Y, Width: a.Width, Height: a.Height}
			return takePicture(ctx, e, screenshotArgs{Label: a.Label, Attach: true, Clip: area})
		}),
		inDaemon(Doc{Name: "take_picture", Hidden: true}, savePicture),
		inDaemon(Doc{
			Name: "pdf", Class: guard.Snapshot,
			Summary: "Prints the current page to a PDF file and returns its path.",
			Example: `pdf("invoice.pdf", paper="A4")`,
		}, printPDF),
	}
}

type screenshotArgs struct {
	Label    string     `json:"label" default:"None" help:"part of the file's name; one with / or an image's extension is the path"`
	Full     bool       `json:"full" alias:"full_page" default:"False" help:"the whole page rather than the viewport"`
	MaxDim   *int       `json:"max_dim" default:"None" help:"shrink it until its longer side has this many pixels"`
	Path     Path       `json:"path" default:"None" help:"the file to write: .png, .jpg or .webp"`
	Attach   bool       `json:"attach" default:"True" help:"False saves nothing and returns {data}, in base64"`
	Annotate bool       `json:"annotate" default:"False" help:"draw each control's ref on it, and list them in a notice"`
	Format   string     `json:"format,omitzero" default:"None" choices:"png,jpeg,webp" help:"by default the path's, or png"`
	Quality  *int64     `json:"quality" default:"None" help:"0 to 100, for jpeg and webp"`
	Clip     *page.Rect `json:"clip" default:"None" help:"{x, y, width, height}, as screenshot_clip takes them"`
}

type clipArgs struct {
	Label string `json:"label" help:"as capture_screenshot takes it"`
	pointArgs
	Width  float64 `json:"width" alias:"w" help:"in CSS pixels"`
	Height float64 `json:"height" alias:"h" help:"in CSS pixels"`
}

type pictureResult struct {
	Path string `json:"path,omitzero"`
	Data []byte `json:"data,omitzero"`
}

func imageFormat(path string) string {
	return map[string]string{".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}[strings.ToLower(filepath.Ext(path))]
}

// takePicture is the caller's part: only there can a label become a path.
func takePicture(ctx context.Context, e *Env, a screenshotArgs) (any, error) {
	if a.Path == "" && (imageFormat(a.Label) != "" || strings.ContainsAny(a.Label, "/"+string(filepath.Separator)) && !strings.Contains(a.Label, "://")) {
		if err := e.Permit(ctx, a.Label, guard.Files); err != nil {
			return nil, err
		}
		a.Path, a.Label = Path(a.Label), ""
	}
	var result pictureResult
	if err := e.Call(ctx, "take_picture", a, &result); err != nil || result.Path == "" {
		return result, err
	}
	return result.Path, nil
}

func savePicture(ctx context.Context, c *Call, a screenshotArgs) (pictureResult, error) {
	o := page.ShotOptions{Full: a.Full, Clip: a.Clip, Quality: a.Quality, Format: cmp.Or(a.Format, imageFormat(string(a.Path)), "png")}
	if o.MaxDim = *cmp.Or(a.MaxDim, &c.Settings.ScreenshotMaxDim); o.MaxDim < 0 {
		return pictureResult{}, fault.New(fault.Value, "max_dim must be a number of pixels, or 0 for the full size, not %d", o.MaxDim)
	}
	tab, err := c.Tab(ctx)
	if err != nil {
		return pictureResult{}, err
	}
	take := tab.Screenshot
	if a.Annotate {
		take = tab.AnnotatedScreenshot
	}
	shot, err := take(ctx, o)
	if err != nil {
		return pictureResult{}, err
	}
	if shot.Scale != 1 {
		notice.Add(ctx, "the picture is shrunk to scale %.4g: multiply a place in it by %.4g to click there", shot.Scale, 1/shot.Scale)
	}
	if !a.Attach {
		return pictureResult{Data: shot.Data}, nil
	}
	file := savedFile{kind: "screenshot", folder: artifacts.Screenshots, label: cmp.Or(a.Label, "screenshot"), ext: "." + o.Format}
	if c.pool != nil {
		file.folder = artifacts.Outputs // a batch's results name these files, so none may be trimmed
	}
	path, err := file.save(ctx, c, string(a.Path), shot.Data)
	return pictureResult{Path: path}, err
}

// savedFile says how a file is named when the script gives no path, or only a folder.
type savedFile struct{ kind, folder, label, ext string }

func (f savedFile) save(ctx context.Context, c *Call, path string, data []byte) (_ string, err error) {
	info, statErr := os.Stat(path)
	switch {
	case path == "":
		path, err = c.Session.Dir.Save(f.folder, f.label, f.ext, data)
	case strings.HasSuffix(path, "/") || statErr == nil && info.IsDir():
		path, err = artifacts.Open(path).Save("", f.label, f.ext, data)
	default:
		if filepath.Ext(path) == "" {
			path += f.ext
		}
		err = safefile.Write(path, data)
	}
	if err == nil {
		notice.Artifact(ctx, f.kind, path)
	}
	return path, err
}

type pdfArgs struct {
	Path       Path   `json:"path" default:"None" help:"the file to write; by default one in the session's outputs folder"`
	Paper      string `json:"paper" alias:"format" default:"Letter" help:"Letter, Legal, Tabloid, A3, A4 or A5, unless the page's CSS sets a size"`
	Landscape  bool   `json:"landscape" default:"False" help:"turn the paper"`
	Background bool   `json:"background" default:"True" help:"print background colours and pictures"`
}

func printPDF(ctx context.Context, c *Call, a pdfArgs) (string, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return "", err
	}
	data, err := tab.PDF(ctx, page.PDFOptions{Paper: a.Paper, Landscape: a.Landscape, Background: a.Background})
	if err != nil {
		return "", err
	}
	return savedFile{kind: "pdf", folder: artifacts.Outputs, label: "page", ext: ".pdf"}.save(ctx, c, string(a.Path), data)
}
