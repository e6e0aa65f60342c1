package local

import (
	"cmp"
	"path/filepath"
)

// A brand is a browser, with its user-data folder below each system's base folder.
type brand struct {
	id, name            string
	linux, mac, windows string
	// sandboxed are its Flatpak and Snap folders, below the home folder.
	sandboxed []string
}

func brands() []brand {
	return []brand{
		{"chrome", "Google Chrome", "google-chrome", "Google/Chrome", "Google/Chrome", []string{".var/app/com.google.Chrome/config/google-chrome"}},
		{"chrome-beta", "Google Chrome Beta", "google-chrome-beta", "Google/Chrome Beta", "Google/Chrome Beta", nil},
		{"chrome-dev", "Google Chrome Dev", "google-chrome-unstable", "Google/Chrome Dev", "Google/Chrome Dev", nil},
		{"chrome-canary", "Google Chrome Canary", "google-chrome-canary", "Google/Chrome Canary", "Google/Chrome SxS", nil},
		{"chromium", "Chromium", "chromium", "Chromium", "Chromium", []string{".var/app/org.chromium.Chromium/config/chromium", "snap/chromium/common/chromium"}},
		{"chromium", "Chromium", "chromium-browser", "", "", nil},
		{"edge", "Microsoft Edge", "microsoft-edge", "Microsoft Edge", "Microsoft/Edge", []string{".var/app/com.microsoft.Edge/config/microsoft-edge"}},
		{"edge-beta", "Microsoft Edge Beta", "microsoft-edge-beta", "Microsoft Edge Beta", "Microsoft/Edge Beta", nil},
		{"edge-dev", "Microsoft Edge Dev", "microsoft-edge-dev", "Microsoft Edge Dev", "Microsoft/Edge Dev", nil},
		{"edge-canary", "Microsoft Edge Canary", "", "Microsoft Edge Canary", "Microsoft/Edge SxS", nil},
		{"brave", "Brave", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", []string{".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser"}},
		{"vivaldi", "Vivaldi", "vivaldi", "Vivaldi", "Vivaldi", nil},
		{"arc", "Arc", "", "Arc/User Data", "", nil},
		{"comet", "Comet", "", "Comet", "", nil},
	}
}

// dirs lists where a brand may keep its user data.
func (p Places) dirs(b brand) []string {
	switch {
	case p.OS == "darwin" && b.mac != "":
		return []string{filepath.Join(p.Home, "Library", "Application Support", b.mac)}
	case p.OS == "windows" && b.windows != "":
		return []string{filepath.Join(cmp.Or(p.LocalAppData, filepath.Join(p.Home, "AppData", "Local")), b.windows, "User Data")}
	case p.OS == "darwin" || p.OS == "windows" || b.linux == "":
		return nil
	}
	dirs := []string{filepath.Join(cmp.Or(p.ConfigHome, filepath.Join(p.Home, ".config")), b.linux)}
	for _, dir := range b.sandboxed {
		dirs = append(dirs, filepath.Join(p.Home, dir))
	}
	return dirs
}
