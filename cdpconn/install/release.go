package install

import (
	"bytes"
	"context"
	"runtime"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"bexec/internal/fault"
)

// Index is where Chrome for Testing publishes its JSON endpoints.
const Index = "https://googlechromelabs.github.io/chrome-for-testing"

const (
	indexWait = time.Minute
	maxIndex  = 64 << 20
)

// Release is one version, with each product's archives.
type Release struct {
	Version   string `json:"version"`
	Downloads map[string][]struct {
		Platform string `json:"platform"`
		URL      string `json:"url"`
	} `json:"downloads"`
}

// Look finds the release that want names in the index at base: a channel such
// as stable, a milestone such as 156, or a whole version.
func Look(ctx context.Context, base, want string) (*Release, error) {
	ctx, cancel := context.WithTimeout(ctx, indexWait)
	defer cancel()
	address := strings.TrimSuffix(base, "/") + "/" + endpointFor(want) + "-with-downloads.json"
	var body bytes.Buffer
	if err := fetch(ctx, address, &body, maxIndex); err != nil {
		return nil, err
	}
	var index struct {
		Channels   map[string]Release `json:"channels"`
		Milestones map[string]Release `json:"milestones"`
		Versions   []Release          `json:"versions"`
	}
	if err := json.Unmarshal(body.Bytes(), &index); err != nil {
		return nil, fault.New(fault.Runtime, "%s is not Chrome for Testing's index: %v", address, err)
	}
	release := index.Milestones[want]
	for name, r := range index.Channels {
		if strings.EqualFold(name, want) {
			release = r
		}
	}
	for _, r := range index.Versions {
		if r.Version == want {
			release = r
		}
	}
	if !isVersion(release.Version) { // it becomes a folder's name
		return nil, fault.New(fault.Usage, "Chrome for Testing has no version %q", want).
			WithHint("name stable, beta, dev, canary, a milestone, or a version listed at %s", base)
	}
	return &release, nil
}

func endpointFor(want string) string {
	switch {
	case !isVersion(want):
		return "last-known-good-versions"
	case strings.Contains(want, "."):
		return "known-good-versions"
	default:
		return "latest-versions-per-milestone"
	}
}

func isVersion(text string) bool { return text != "" && strings.Trim(text, "0123456789.") == "" }

// Platform is Chrome for Testing's name for this system.
func Platform() string {
	switch system := runtime.GOOS + "-" + runtime.GOARCH; system {
	case "linux-amd64":
		return "linux64"
	case "darwin-amd64":
		return "mac-x64"
	case "darwin-arm64":
		return "mac-arm64"
	case "windows-386":
		return "win32"
	case "windows-amd64", "windows-arm64":
		return "win64"
	default:
		return system
	}
}

func (r *Release) address(product string) (string, error) {
	for _, download := range r.Downloads[product] {
		if download.Platform == Platform() {
			return download.URL, nil
		}
	}
	return "", fault.New(fault.Runtime, "Chrome for Testing %s has no %s for %s", r.Version, product, Platform()).
		WithHint("try another version, or install Chromium with the system's package manager")
}
