package cdpconn

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"bexec/internal/fault"
)

// Find returns the browser to launch. A path (or a command name) that is given
// is the only candidate; so is CHROME_PATH. Otherwise it looks on PATH, in the
// platform's usual places, in installDir and in Playwright's cache, and prefers
// the faster headless shell unless full is set, as it must be for a window or
// for extensions.
func Find(path string, full bool, installDir string) (string, error) {
	if path == "" {
		path = os.Getenv("CHROME_PATH")
	}
	if path != "" {
		found, err := exec.LookPath(path)
		if err != nil {
			return "", fault.New(fault.Lost, "cannot run the browser %s: %v", path, unwrapExec(err)).
				WithHint("give --browser the path of a Chrome or Chromium program, or leave it out")
		}
		return found, nil
	}
	candidates := fullBrowsers(installDir)
	if !full {
		candidates = append(headlessShells(installDir), candidates...)
	}
	for _, candidate := range candidates {
		if found, err := exec.LookPath(candidate); err == nil {
			return found, nil
		}
	}
	return "", fault.New(fault.Lost, "no Chrome or Chromium was found").
		WithHint("run `bexec install`, or %s, or name one with --browser PATH", installCommand())
}

// IsHeadlessShell reports whether path names the build that has no window and no extensions.
func IsHeadlessShell(path string) bool {
	name := strings.ReplaceAll(strings.ToLower(filepath.Base(path)), "_", "-")
	return strings.Contains(name, "headless-shell")
}

func unwrapExec(err error) error {
	if lookup, ok := err.(*exec.Error); ok {
		return lookup.Err
	}
	return err
}

func installCommand() string {
	switch runtime.GOOS {
	case "darwin":
		return "`brew install --cask google-chrome`"
	case "windows":
		return "`winget install Google.Chrome`"
	default:
		return "on Debian `sudo apt-get install chromium chromium-headless-shell`"
	}
}

func headlessShells(installDir string) []string {
	return append([]string{"chromium-headless-shell", "chrome-headless-shell"},
		downloaded(installDir, "chrome-headless-shell", "headless_shell")...)
}

func fullBrowsers(installDir string) []string {
	found := []string{"chromium", "google-chrome-stable", "google-chrome", "chromium-browser", "chrome", "microsoft-edge", "brave-browser"}
	switch runtime.GOOS {
	case "darwin":
		home, _ := os.UserHomeDir()
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"} {
			program := filepath.Join("/Applications", app+".app", "Contents", "MacOS", app)
			found = append(found, program, filepath.Join(home, program))
		}
	case "windows":
		for _, program := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`, `BraveSoftware\Brave-Browser\Application\brave.exe`} {
			for _, root := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				found = append(found, filepath.Join(os.Getenv(root), program))
			}
		}
	}
	return append(found, downloaded(installDir, "chrome", "*.app/Contents/MacOS/*")...)
}

// downloaded lists the programs with these names up to two folders below
// installDir and Playwright's cache, the last in name order first.
func downloaded(installDir string, names ...string) []string {
	var roots, found []string
	if installDir != "" {
		roots = append(roots, installDir)
	}
	if cache, err := os.UserCacheDir(); err == nil {
		roots = append(roots, filepath.Join(cache, "ms-playwright"))
	}
	for _, root := range roots {
		for _, name := range names {
			if runtime.GOOS == "windows" {
				name += ".exe"
			}
			for _, depth := range []string{"", "*", "*/*"} {
				matches, _ := filepath.Glob(filepath.Join(root, depth, name))
				slices.Reverse(matches)
				found = append(found, matches...)
			}
		}
	}
	return found
}
