package screencast

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"bexec/internal/fault"
	"bexec/internal/page"
)

const (
	maxLength      = time.Hour
	firstFrameWait = 10 * time.Second
	// finishWait is how long ffmpeg gets to encode what it has been given.
	finishWait = time.Minute
)

// video is a running recording.
type video struct {
	path string
	stop context.CancelFunc
	done chan struct{}
	err  error
}

// recording is a context's one video, or nil.
type recording struct{ atomic.Pointer[video] }

// Recording says how to record.
type Recording struct {
	FFmpeg string
	FPS    int
	// Create makes the owner-only file to write.
	Create func() (*os.File, error)
	// Follow names the tab to show at each moment. While it returns nil the last picture stays.
	Follow func() *page.Tab
}

// StartVideo records WebM until StopVideo, or until the context's tabs are all gone.
func StartVideo(ctx context.Context, tab *page.Tab, r Recording) error {
	slot := page.Local[recording](&tab.Context.Locals)
	running, stop := context.WithTimeout(context.Background(), maxLength)
	v := &video{stop: stop, done: make(chan struct{})}
	if !slot.CompareAndSwap(nil, v) {
		stop()
		return fault.New(fault.Browser, "this session is already recording").WithHint("call stop_recording() first")
	}
	err := v.start(ctx, running, tab, r)
	if v.err = err; err != nil {
		stop()
		close(v.done)
		slot.Store(nil)
	}
	return err
}

func (v *video) start(ctx, running context.Context, tab *page.Tab, r Recording) error {
	ctx, cancel := context.WithTimeout(ctx, firstFrameWait)
	defer cancel()
	first := Next(ctx, tab, 0)
	if first.JPEG == nil {
		return fault.New(fault.Timeout, "tab %s shows nothing to record", tab.Alias).WithHint("a minimised window does not paint; try activate_tab()")
	}
	file, err := r.Create()
	if err != nil {
		return err
	}
	v.path = file.Name()
	_ = file.Close()
	// Later pictures of another size are fitted into the first one's.
	fit := fmt.Sprintf("scale=%d:%d:force_original_aspect_ratio=decrease,pad=%[1]d:%[2]d:-1:-1", int(first.Width)&^1, int(first.Height)&^1)
	cmd := exec.Command(r.FFmpeg, "-loglevel", "fatal", "-y", "-f", "image2pipe", "-c:v", "mjpeg", "-framerate", fmt.Sprint(r.FPS), "-i", "pipe:0",
		"-vf", fit, "-c:v", "libvpx", "-pix_fmt", "yuv420p", "-deadline", "realtime", "-cpu-used", "8", "-b:v", "2M", "-f", "webm", "file:"+v.path)
	var said strings.Builder
	cmd.Stderr = &said
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	context.AfterFunc(running, func() { time.AfterFunc(finishWait, func() { _ = cmd.Process.Kill() }) })
	go func() {
		defer close(v.done)
		defer v.stop()
		if err := errors.Join(feed(running, input, tab.Context, first, r), input.Close(), cmd.Wait()); err != nil {
			v.err = fault.New(fault.OS, "ffmpeg could not write %s: %s (%v)", v.path, strings.TrimSpace(said.String()), err).
				WithHint("check the disk space, and that ffmpeg has the libvpx encoder")
		}
		if errors.Is(running.Err(), context.DeadlineExceeded) {
			v.err = fault.New(fault.Browser, "the recording ended at the limit of one hour; that much is in %s", v.path)
		}
	}()
	return nil
}

// feed keeps the video as long as the time that has passed, repeating a picture that has not changed.
func feed(running context.Context, to io.Writer, pages *page.Context, frame Frame, r Recording) error {
	interval := time.Second / time.Duration(r.FPS)
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	atOnce, cancel := context.WithCancel(running)
	cancel()
	for start, written := time.Now(), 0; ; <-ticker.C {
		ended := running.Err() != nil || len(pages.Tabs()) == 0 || pages.Browser.Conn.Err() != nil
		if tab := r.Follow(); tab != nil {
			if latest := Next(atOnce, tab, 0); latest.JPEG != nil {
				frame = latest
			}
		}
		for due := int(time.Since(start) / interval); written <= due; written++ {
			if _, err := to.Write(frame.JPEG); err != nil {
				return err
			}
		}
		if ended {
			return nil
		}
	}
}

// StopVideo ends the context's recording, and returns the path of the complete file.
func StopVideo(ctx context.Context, pages *page.Context) (string, error) {
	v := page.Local[recording](&pages.Locals).Swap(nil)
	if v == nil {
		return "", fault.New(fault.Browser, "this session is not recording").WithHint("call start_recording() first")
	}
	v.stop()
	select {
	case <-v.done:
		return v.path, v.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
