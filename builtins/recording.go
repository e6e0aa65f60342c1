package builtins

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"bexec/artifacts"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/screencast"
)

func recordingHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "start_recording", Class: guard.Snapshot,
			Summary: "Starts a WebM video of the session's current tab.",
			Details: "It needs ffmpeg. It follows tab switches, and goes on between scripts for at most an hour.",
			Example: `start_recording("demo.webm")`,
		}, startRecording),
		inDaemon(Doc{Name: "start_video", Hidden: true}, startVideo),
		inDaemon(Doc{
			Name: "stop_recording", Class: guard.Snapshot,
			Summary: "Ends the video, and returns the path of the complete file.",
			Example: `print(stop_recording())`,
		}, stopRecording),
	}
}

// outputArgs name the file that a helper saves.
type outputArgs struct {
	Path Path `json:"path" default:"None" help:"where to save it; by default in the session's outputs folder"`
}

// with adds a suffix to a path that was given.
func (p Path) with(suffix string) Path {
	if p == "" {
		return ""
	}
	return p + Path(suffix)
}

// createOutput opens the owner-only file at path, or with no path a new one in the session's folder.
func (c *Call) createOutput(path Path, label, ext string) (*os.File, error) {
	if path == "" {
		return c.Session.Dir.Create(artifacts.Outputs, label, ext)
	}
	if err := os.MkdirAll(filepath.Dir(string(path)), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(string(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

type recordingArgs struct {
	outputArgs
	FPS int `json:"fps" default:"15" help:"frames a second, 1 to 60"`
}

type videoArgs struct {
	recordingArgs
	// FFmpeg is found on the caller's PATH, which the daemon's may not match.
	FFmpeg string `json:"ffmpeg"`
}

func startRecording(ctx context.Context, e *Env, a recordingArgs) (None, error) {
	if a.FPS < 1 || a.FPS > 60 || a.Path != "" && !strings.EqualFold(filepath.Ext(string(a.Path)), ".webm") {
		return None{}, fault.New(fault.Value, "start_recording() needs a path that ends in .webm, and 1 to 60 fps")
	}
	ffmpeg, err := exec.LookPath("ffmpeg")
	if err != nil {
		return None{}, fault.New(fault.Browser, "recording needs ffmpeg, which is not on PATH").
			WithHint("install it: apt install ffmpeg, brew install ffmpeg, or winget install ffmpeg")
	}
	return None{}, e.Call(ctx, "start_video", videoArgs{a, ffmpeg}, nil)
}

func startVideo(ctx context.Context, c *Call, a videoArgs) (None, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return None{}, err
	}
	follow := c.Session.LastTab
	if c.Cursor.Worker {
		follow = func() *page.Tab { return tab }
	}
	return None{}, screencast.StartVideo(ctx, tab, screencast.Recording{
		FFmpeg: a.FFmpeg, FPS: a.FPS, Follow: follow,
		Create: func() (*os.File, error) { return c.createOutput(a.Path, "recording", ".webm") },
	})
}

func stopRecording(ctx context.Context, c *Call, _ struct{}) (string, error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return "", err
	}
	path, err := screencast.StopVideo(ctx, pages)
	if err == nil {
		notice.Artifact(ctx, "recording", path)
	}
	return path, err
}
