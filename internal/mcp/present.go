package mcp

import (
	"bytes"
	"fmt"
	"image"
	"net/http"
	"os"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/script"
)

// How many of a call's screenshots are sent, and how large. Others are named by their path.
const (
	maxImages     = 5
	maxImageBytes = 3 << 20
	// maxImageSide is in pixels. A model's API may refuse the whole conversation over a longer one.
	maxImageSide = 8000
	// maxImagesBytes and maxAsideBytes keep a result under 16 MB, at which a client may hang up.
	maxImagesBytes = 6 << 20
	maxAsideBytes  = 64 << 10
)

func failed(err error) *sdk.CallToolResult {
	return present(&script.Result{Error: fault.From(err, fault.Runtime)}, "")
}

// present gives what the script printed, then what standard error would show, then its screenshots.
func present(result *script.Result, stderr string) *sdk.CallToolResult {
	images, left := screenshots(result.Artifacts)
	aside := slices.Concat(result.Notices, left)
	if stderr != "" {
		aside = append(aside, strings.TrimRight(stderr, "\n"))
	}
	if result.Error != nil {
		aside = append(aside, script.Describe(result.Error))
	}
	for i, text := range aside {
		aside[i] = clip.Bytes(text, maxAsideBytes)
	}
	out := &sdk.CallToolResult{IsError: !result.OK}
	for _, text := range []string{result.Text, strings.Join(aside, "\n")} {
		if text != "" {
			out.Content = append(out.Content, &sdk.TextContent{Text: text})
		}
	}
	if out.Content = append(out.Content, images...); len(out.Content) == 0 {
		text := "Done; nothing was printed."
		if out.IsError {
			text = "The script exited with a status other than 0."
		}
		out.Content = []sdk.Content{&sdk.TextContent{Text: text}}
	}
	return out
}

// screenshots returns the last few as images, and a line for each reason to leave one out.
func screenshots(files []script.Artifact) (images []sdk.Content, left []string) {
	files = slices.DeleteFunc(files, func(file script.Artifact) bool { return file.Kind != "screenshot" })
	if extra := len(files) - maxImages; extra > 0 {
		files, left = files[extra:], []string{fmt.Sprintf("Only the last %d screenshots are attached.", maxImages)}
	}
	room := maxImagesBytes
	for _, file := range slices.Backward(files) {
		if info, err := os.Stat(file.Path); err == nil && info.Size() > maxImageBytes {
			left = append(left, file.Path+" is too large to attach; take it with max_dim=1600.")
		} else if data, err := os.ReadFile(file.Path); err != nil {
			left = append(left, "Cannot attach a screenshot: "+err.Error())
		} else if size, _, _ := image.DecodeConfig(bytes.NewReader(data)); max(size.Width, size.Height) > maxImageSide {
			left = append(left, file.Path+" is too long to attach; take it with max_dim=8000, or in parts with screenshot_clip.")
		} else if len(data) > room {
			left = append(left, file.Path+" does not fit beside the later screenshots.")
		} else {
			room -= len(data)
			images = append(images, &sdk.ImageContent{Data: data, MIMEType: http.DetectContentType(data)})
		}
	}
	slices.Reverse(images)
	return images, left
}
