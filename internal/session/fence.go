package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"bexec/cdpconn"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/guard/gate"
	"bexec/internal/web/fetch"
)

const (
	// proxyEverything ends Chrome's habit of reaching loopback without the proxy.
	proxyEverything = "<-loopback>"
	// nowhere is a host that the gate refuses without a word.
	nowhere = "nowhere.invalid"
	// deadProxy serves whatever in a guarded browser belongs to no session.
	deadProxy = "socks5://" + nowhere + ":1080"
	// These keep WebRTC from sending UDP past the proxy: one for the headless shell, one for Chrome.
	shellWebRTCArg  = "--force-webrtc-ip-handling-policy=disable_non_proxied_udp"
	chromeWebRTCArg = "--webrtc-ip-handling-policy=disable_non_proxied_udp"
	// maxHostsKept bounds the blocked and the failed hosts that are remembered between two calls.
	maxHostsKept = 30
	// failureLasts is how long a failed connection explains a page that did not load.
	failureLasts = 5 * time.Second
)

// guardedArgs close the ways round a proxy: UDP, name lookups and extensions.
func guardedArgs() []string {
	return []string{
		shellWebRTCArg, chromeWebRTCArg, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-extensions",
		// Chrome's own requests for a profile would otherwise be reported as a page's.
		"--gaia-url=https://" + nowhere, "--component-updater=url-source=https://" + nowhere,
	}
}

// fence is a session's gate, and what it has turned away. A nil fence holds nothing.
type fence struct {
	gate *gate.Gate
	// lists says that the browser was set up for domain lists, and not only for a proxy's password.
	lists bool

	mu       sync.Mutex
	blocked  map[string]error
	more     int
	failures map[string]failedDial
}

type failedDial struct {
	err error
	at  time.Time
}

func raiseFence(launch config.Launch, rules guard.Rules) (*fence, error) {
	upstream, err := fetch.ParseProxy(launch.Proxy)
	if err != nil || !rules.LimitsDomains() && (upstream == nil || upstream.User == nil) {
		return nil, err
	}
	f := &fence{lists: rules.LimitsDomains(), blocked: map[string]error{}, failures: map[string]failedDial{}}
	options := gate.Options{Rules: rules.Tighten(guard.Rules{Deny: []string{nowhere}}), Upstream: upstream, Failed: f.record}
	for _, arg := range launch.BrowserArgs {
		switch name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "="); {
		case name == "host-resolver-rules":
			options.HostRules = value
		case strings.HasPrefix(name, "proxy-") || name == "no-proxy-server" || f.lists && name == "load-extension":
			return nil, fault.New(fault.Usage, "--browser-arg=--%s cannot be combined with a domain list or a proxy's password", name).
				WithHint("leave it out; name a proxy with --proxy")
		}
	}
	f.gate, err = gate.Open(options)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// proxy returns the proxy server and bypass list for l's pages.
func (l *link) proxy() (server, bypass string) {
	if l.fence != nil {
		return l.fence.gate.URL(), proxyEverything
	}
	if upstream, _ := fetch.ParseProxy(l.launch.Proxy); upstream != nil {
		return strings.TrimSuffix(upstream.Scheme, "h") + "://" + upstream.Host, proxyEverything
	}
	return "", ""
}

func (f *fence) guarded() bool { return f != nil && f.lists }

func (f *fence) close() {
	if f != nil {
		f.gate.Close()
	}
}

// canHold refuses an attached browser whose traffic could pass the fence by.
func (f *fence) canHold(ctx context.Context, l *link) error {
	if f == nil {
		return nil
	}
	if !l.onThisMachine() {
		return fault.New(fault.Usage, "a browser on another machine cannot be held to a domain list or given a proxy's password").
			WithHint("leave --cdp out, and bexec launches one that can")
	}
	if !f.lists {
		return nil
	}
	var info struct {
		CommandLine string `json:"commandLine"`
	}
	_ = l.browser.conn.Call(ctx, "SystemInfo.getInfo", nil, &info) // Without an answer, it is refused.
	if args := strings.Fields(info.CommandLine); !slices.Contains(args, shellWebRTCArg) || !slices.Contains(args, chromeWebRTCArg) {
		return fault.New(fault.Usage, "the attached browser cannot be held to a domain list: its pages could get round it with WebRTC").
			WithHint("leave --cdp out, or start that browser with %s %s", shellWebRTCArg, chromeWebRTCArg)
	}
	return nil
}

func (f *fence) record(host string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case host == nowhere:
	case !fault.Is(err, fault.Policy):
		if len(f.failures) >= maxHostsKept {
			clear(f.failures)
		}
		f.failures[host] = failedDial{err, time.Now()}
	case len(f.blocked) < maxHostsKept:
		f.blocked[host] = err
	case f.blocked[host] == nil:
		f.more++
	}
}

// whyNotLoaded returns what the gate knows of a page's failure, of which Chrome sees only "the proxy failed".
func (f *fence) whyNotLoaded(address string) error {
	u, err := cdpconn.ParseEndpoint(address)
	if f == nil || err != nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	last := f.failures[u.Hostname()]
	delete(f.failures, u.Hostname())
	if time.Since(last.at) > failureLasts {
		return nil
	}
	return last.err
}

// TakeBlocked returns a line for each host that pages have been kept from since it was last asked.
func (s *Session) TakeBlocked() (lines []string) {
	l := s.currentLink()
	if l == nil || !l.fence.guarded() {
		return nil
	}
	f := l.fence
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, host := range slices.Sorted(maps.Keys(f.blocked)) {
		lines = append(lines, "A request was stopped: "+f.blocked[host].Error())
	}
	if f.more > 0 {
		lines = append(lines, fmt.Sprintf("%d requests to other hosts were blocked too", f.more))
	}
	clear(f.blocked)
	f.more = 0
	return lines
}
