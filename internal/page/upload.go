package page

import (
	"cmp"
	"context"
	"mime"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"

	"bexec/internal/fault"
)

// maxCarried is the most that is sent as bytes to a browser that may be on another machine.
const maxCarried = 64 << 20

type chooserEvent struct {
	FrameID string            `json:"frameId"`
	Mode    string            `json:"mode"`
	Node    cdp.BackendNodeID `json:"backendNodeId"`
}

type carriedFile struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Data []byte `json:"data"`
}

// Upload gives files to a file input, hidden or not, or to the chooser that a click on the target opens.
func (a Aim) Upload(ctx context.Context, paths []string) error {
	size, err := checkReadable(paths)
	if err != nil {
		return err
	}
	end, err := a.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	var found finding
	el, err := a.prepare(ctx, "readyFileInput", &found, len(paths), size < 0)
	if err != nil {
		return err
	}
	var input Handle
	if found.Number != 0 {
		input, err = el.Handle(ctx)
	} else {
		input, err = a.openChooser(ctx, el, len(paths))
	}
	if err != nil {
		return err
	}
	defer input.Release()
	w := input.World
	return w.Frame.act(ctx, func() error {
		if len(paths) == 0 || !w.Frame.Tab.Context.Browser.Owned && size >= 0 && size <= maxCarried {
			return input.carry(ctx, paths)
		}
		_, err := Do(ctx, w.Frame.Tab, w.Session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, ObjectID: input.ID})
		return err
	})
}

// checkReadable returns the files' total size, or -1 if one is a folder. The browser would take a missing file as an empty one.
func checkReadable(paths []string) (size int64, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return 0, fault.New(fault.Value, "cannot upload %s: it is not an ordinary file", path)
		}
		var file *os.File
		if err == nil {
			file, err = os.Open(path)
		}
		if err != nil {
			failure := fault.From(err, fault.OS)
			failure.Message = "cannot upload: " + failure.Message
			return 0, failure
		}
		file.Close()
		if size += info.Size(); info.IsDir() {
			return -1, nil
		}
	}
	return size, nil
}

func (h Handle) carry(ctx context.Context, paths []string) error {
	files := []carriedFile{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		kind, _, _ := mime.ParseMediaType(mime.TypeByExtension(filepath.Ext(path)))
		files = append(files, carriedFile{filepath.Base(path), kind, data})
	}
	h.World.Install(actionLibrary())
	return h.World.Call(ctx, "giveFiles", nil, h, files)
}

// openChooser clicks the element with the native picker turned off, and returns the input that asked for it.
func (a Aim) openChooser(ctx context.Context, el Element, count int) (Handle, error) {
	t := a.Frame.Tab
	var chooser *chooserEvent
	defer t.Observe(func(e Event) {
		if e.Method == "Page.fileChooserOpened" {
			t.update(func() { chooser = new(payload[chooserEvent](e.Event)) })
		}
	})()
	intercept := func(on bool) Setup {
		return func(p *Part) {
			if p.Kind != "worker" {
				p.Send(page.CommandSetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: on})
			}
		}
	}
	defer func() {
		for _, p := range t.Parts() {
			intercept(false)(p)
		}
	}()
	if err := applyTo(ctx, t.Parts(), intercept(true)); err != nil {
		return Handle{}, err
	}
	if err := a.click(ctx, leftClick); err != nil {
		return Handle{}, err
	}
	bounded, cancel := withLimit(ctx, max(a.left(), effectGrace))
	defer cancel()
	var opened chooserEvent
	err := t.until(bounded, func() bool { opened = *cmp.Or(chooser, &opened); return chooser != nil })
	switch {
	case err != nil && limitReached(bounded):
		return Handle{}, el.failure(ctx, "is not a file input, and clicking it opened no file chooser").WithHint("name the <input type=file>; it may be hidden")
	case err != nil:
		return Handle{}, err
	case opened.Node == 0:
		return Handle{}, el.failure(ctx, "opens a picker of the File System Access API, which cannot be filled")
	case count > 1 && opened.Mode == "selectSingle":
		return Handle{}, el.failure(ctx, "takes one file, not %d", count)
	}
	f, err := t.Frame(opened.FrameID)
	if err != nil {
		return Handle{}, err
	}
	w, err := f.World(ctx)
	if err != nil {
		return Handle{}, err
	}
	return w.Resolve(ctx, opened.Node)
}
