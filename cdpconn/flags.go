package cdpconn

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// arguments returns the browser's command line, less the pipe's own switches.
func (o LaunchOptions) arguments(program, profileDir string) []string {
	args := []string{
		"--remote-debugging-pipe", "--user-data-dir=" + profileDir,
		"--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen",
		"--password-store=basic", "--use-mock-keychain", "--force-color-profile=srgb",
		// The browser makes no requests of its own.
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
		"--disable-component-extensions-with-background-pages", "--disable-client-side-phishing-detection",
		"--disable-domain-reliability", "--disable-breakpad", "--disable-field-trial-config", "--metrics-recording-only",
		// Every tab runs as if it were in front, and obeys at once.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-hang-monitor", "--disable-ipc-flooding-protection", "--disable-popup-blocking", "--disable-prompt-on-repost",
		"--disable-back-forward-cache", "--allow-pre-commit-input", "--disable-smooth-scrolling",
		// The headless shell would otherwise put different sites in one process.
		"--site-per-process",
	}
	enabled := []string{"CDPScreenshotNewSurface"}
	disabled := []string{
		"BackForwardCache", "RenderDocument", "PaintHolding", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
		"Translate", "MediaRouter", "DialMediaRouteProvider", "OptimizationHints", "AutofillServerCommunication",
		"NetworkTimeServiceQuerying", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "Prerender2",
		// It would hold a page's timers back after each input event until the next frame.
		"DeferRendererTasksAfterInput",
		// It would pass each of a page's responses through one more thread.
		"BackgroundResourceFetch",
		// A process kept in reserve serves one context, and slows the start of the first.
		"SpareRendererForSitePerProcess",
	}
	if !IsHeadlessShell(program) {
		args = append(args, "--no-startup-window")
	} else if runtime.GOOS == "linux" {
		// One process fewer to start; on Linux it has no sandbox of its own to lose.
		enabled = append(enabled, "NetworkServiceInProcess2")
	}
	if !o.Headed {
		args = append(args, "--headless", "--window-size=1280,720", "--hide-scrollbars", "--mute-audio",
			// Pages see a mouse, as they do on a desktop.
			"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	}
	if runtime.GOOS == "linux" && os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	if sharedMemoryIsSmall() {
		args = append(args, "--disable-dev-shm-usage")
	}
	if o.ProxyServer != "" {
		args = append(args, "--proxy-server="+o.ProxyServer)
	}
	if o.ProxyBypass != "" {
		args = append(args, "--proxy-bypass-list="+o.ProxyBypass)
	}
	// Chrome reads only the last of a repeated switch, so feature lists are merged.
	for _, arg := range o.Args {
		if names, ok := strings.CutPrefix(arg, "--enable-features="); ok {
			enabled, disabled = moveFeatures(names, enabled, disabled)
		} else if names, ok := strings.CutPrefix(arg, "--disable-features="); ok {
			disabled, enabled = moveFeatures(names, disabled, enabled)
		} else {
			args = append(args, arg)
		}
	}
	return append(args, "--enable-features="+strings.Join(enabled, ","), "--disable-features="+strings.Join(disabled, ","))
}

func moveFeatures(names string, to, from []string) (newTo, newFrom []string) {
	moved := strings.Split(names, ",")
	return append(to, moved...), slices.DeleteFunc(from, func(name string) bool { return slices.Contains(moved, name) })
}

// needsFullBrowser reports whether the headless shell lacks something that o asks for.
func (o LaunchOptions) needsFullBrowser() bool {
	return o.Headed || o.ProfileDir != "" ||
		slices.ContainsFunc(o.Args, func(arg string) bool { return strings.HasPrefix(arg, "--load-extension") })
}
