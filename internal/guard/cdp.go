package guard

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
)

// While domains are limited, a raw command must be of a protocol domain that stays
// within its tab, or be one of these commands. What a later Chrome adds is refused.
const (
	tabDomains = " Accessibility Animation Audits CSS CacheStorage Console DOM DOMDebugger DOMSnapshot DOMStorage Debugger" +
		" DeviceOrientation Emulation EventBreakpoints Fetch HeapProfiler IO IndexedDB Input Inspector LayerTree Log Media Memory" +
		" Network Overlay Page Performance PerformanceTimeline Profiler Runtime Schema Security ServiceWorker Storage WebAudio WebAuthn "
	browserCommands = " Browser.getVersion Browser.getWindowBounds Browser.getWindowForTarget Browser.setWindowBounds" +
		" Browser.grantPermissions Browser.resetPermissions Browser.setPermission SystemInfo.getInfo" +
		" Storage.clearCookies Storage.getCookies Storage.setCookies" +
		" Target.activateTarget Target.attachToTarget Target.closeTarget Target.createTarget Target.detachFromTarget" +
		" Target.getBrowserContexts Target.getTargetInfo Target.getTargets "
)

// Command is a raw protocol command, with those of its parameters that guards read.
type Command struct {
	Method string `json:"-"`
	URL    string `json:"url"`
	// These name what the command acts on, if not the tab that it is sent to.
	Target  string `json:"targetId"`
	Session string `json:"sessionId"`
	// Data is what Input.dispatchDragEvent drags.
	Data any `json:"data"`
}

// ParseCommand reads a command's parameters as the browser will get them.
func ParseCommand(method string, params any) (Command, error) {
	c := Command{Method: method}
	data, err := json.Marshal(params, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = json.Unmarshal(data, &c, jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		return c, fault.New(fault.Value, "%s: the guards cannot read its parameters: %v", method, err)
	}
	return c, nil
}

// ForBrowser reports whether the command may be sent to the browser rather than to a tab.
func (c Command) ForBrowser() bool { return hasWord(browserCommands, c.Method) }

func (c Command) dragsFiles() bool {
	data, _ := c.Data.(map[string]any)
	files, _ := data["files"].([]any)
	return len(files) > 0
}

// CheckCommand returns a PolicyError if a raw command could get round the rules.
// That it acts on the session's own tabs and context is for the caller to check.
func (r Rules) CheckCommand(c Command) error {
	domain, _, _ := strings.Cut(c.Method, ".")
	readsFiles := c.Method == "DOM.setFileInputFiles" || c.dragsFiles()
	switch {
	case readsFiles && (r.Decide("upload_file", Upload) != Allow || r.decideOnPaths() != Allow):
		return fault.New(fault.Policy, "the policy limits uploads, so %s is blocked", c.Method).WithHint("use upload_file")
	case strings.HasSuffix(c.Method, ".setDownloadBehavior") && (r.Decide("download", Download) != Allow || r.decideOnPaths() != Allow):
		return fault.New(fault.Policy, "the policy limits downloads, so %s is blocked", c.Method).WithHint("use download")
	case r.LimitsDomains() && c.dragsFiles(): // A dropped file is opened as a page.
		return r.CheckURL("file:")
	case r.LimitsDomains() && !hasWord(tabDomains, domain) && !hasWord(browserCommands, c.Method):
		return fault.New(fault.Policy, "%s is blocked while the session's domains are limited: it could get round the list", c.Method).
			WithHint("use new_tab for a tab, and `with session(NAME):` for another context")
	case hasWord(" Page.navigate Target.createTarget Fetch.continueRequest Network.continueInterceptedRequest Network.loadNetworkResource ", c.Method):
		return r.CheckPage(cmp.Or(c.URL, "about:blank"))
	}
	return nil
}

// CheckPage is CheckURL for a page, which at a file: URL also reads the user's files.
func (r Rules) CheckPage(rawURL string) error {
	if len(r.Policies) == 0 {
		return r.CheckURL(rawURL)
	}
	scheme, rest := splitScheme(rawURL)
	if scheme == "view-source" {
		return r.CheckPage(rest)
	}
	if scheme == "file" && r.Decide("", Files) != Allow {
		return fault.New(fault.Policy, "the policy limits files, so file: URLs are blocked").WithHint("serve the page over HTTP")
	}
	return r.CheckURL(rawURL)
}

func hasWord(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }
