// Package local finds the user's own browsers and their profiles. It never opens a
// WebSocket: Chrome shows a consent prompt for each one.
package local

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"bexec/internal/fault"
)

// State says whether a browser can be attached to, or why not.
type State string

// The states. The last three arise only when choosing or attaching.
const (
	Ready             State = "ready"
	StalePort         State = "stale-port"
	Disabled          State = "cdp-disabled"
	NotRunning        State = "browser-not-running"
	Several           State = "several-browsers"
	PermissionBlocked State = "permission-blocked"
	WrongProfile      State = "wrong-profile"
)

// portsVariable names the ports to try besides the port files, or "none".
const portsVariable = "BEXEC_LOCAL_PORTS"

const probeTimeout = 3 * time.Second

// Places says where to look.
type Places struct {
	OS           string
	Home         string
	ConfigHome   string
	LocalAppData string
	// Ports are tried too, as a browser with a fixed debugging port writes no port file.
	Ports []int
}

// Browser is one of the user's browsers.
type Browser struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	State State  `json:"state"`
	// Dir is the user-data folder. It is unknown for a browser found by its port.
	Dir      string    `json:"user_data_dir,omitzero"`
	Endpoint string    `json:"endpoint,omitzero"`
	Profiles []Profile `json:"profiles,omitzero"`
}

// Variables lists the environment variables that PlacesOf reads.
func Variables() []string {
	return []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "LOCALAPPDATA", portsVariable}
}

// PlacesOf returns the places of the user who has this environment.
func PlacesOf(getenv func(string) string) (Places, error) {
	p := Places{runtime.GOOS, cmp.Or(getenv("HOME"), getenv("USERPROFILE")), getenv("XDG_CONFIG_HOME"), getenv("LOCALAPPDATA"), nil}
	list := cmp.Or(getenv(portsVariable), "9222 9223")
	for _, word := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		if port, err := strconv.ParseUint(word, 10, 16); err == nil {
			p.Ports = append(p.Ports, int(port))
		} else if word != "none" {
			return p, fault.New(fault.Usage, "%s: %q is not a port", portsVariable, word).WithHint("list ports, or write none")
		}
	}
	return p, nil
}

// Discover lists the installed browsers, and those that answer on the ports.
func Discover(ctx context.Context, places Places) []Browser {
	browsers := places.installed()
	installed := len(browsers)
	browsers = append(browsers, make([]Browser, len(places.Ports))...)
	var probes sync.WaitGroup
	for i := range browsers {
		probes.Go(func() {
			if i < installed {
				browsers[i].inspect(ctx)
			} else {
				browsers[i] = onPort(ctx, places.Ports[i-installed])
			}
		})
	}
	probes.Wait()
	found := slices.Clone(browsers[:installed])
	for _, b := range browsers[installed:] {
		if b.State == Ready && !slices.ContainsFunc(found, func(known Browser) bool { return known.Endpoint == b.Endpoint }) {
			found = append(found, b)
		}
	}
	return found
}

func (p Places) installed() []Browser {
	var browsers []Browser
	seen := map[string]int{}
	for _, b := range brands() {
		for _, dir := range p.dirs(b) {
			if !exists(dir, "Local State") && !exists(dir, "DevToolsActivePort") {
				continue
			}
			id := b.id
			if seen[b.id]++; seen[b.id] > 1 {
				id = fmt.Sprintf("%s-%d", id, seen[b.id])
			}
			browsers = append(browsers, Browser{ID: id, Name: b.name, Dir: dir})
		}
	}
	return browsers
}

func (b *Browser) inspect(ctx context.Context) {
	b.Profiles = readProfiles(b.Dir)
	port, path, hasPortFile := readPortFile(b.Dir)
	switch {
	case hasPortFile && answers(ctx, port, path):
		b.State, b.Endpoint = Ready, "ws://"+address(port)+path
	case hasPortFile:
		b.State = StalePort
	case exists(b.Dir, "SingletonLock") || exists(b.Dir, "lockfile"):
		b.State = Disabled
	default:
		b.State = NotRunning
	}
}

func readPortFile(dir string) (port int, path string, ok bool) {
	data, _ := os.ReadFile(filepath.Join(dir, "DevToolsActivePort"))
	return parsePortFile(string(data))
}

func parsePortFile(text string) (port int, path string, ok bool) {
	lines := strings.Fields(strings.TrimPrefix(text, "\ufeff"))
	if len(lines) < 2 || !strings.HasPrefix(lines[1], "/") {
		return 0, "", false
	}
	number, err := strconv.ParseUint(lines[0], 10, 16)
	return int(number), lines[1], err == nil && number > 0
}

// answers reports whether the browser that wrote a port file still has the port. One
// that asks for consent hides /json/version, so only another path there disproves it.
func answers(ctx context.Context, port int, path string) bool {
	v, listening := askVersion(ctx, port)
	return listening && (v.path() == "" || v.path() == path)
}

func onPort(ctx context.Context, port int) Browser {
	v, _ := askVersion(ctx, port)
	if v.path() == "" {
		return Browser{}
	}
	return Browser{ID: fmt.Sprintf("port-%d", port), Name: fmt.Sprintf("%s on port %d", v.Browser, port), State: Ready, Endpoint: "ws://" + address(port) + v.path()}
}

type version struct {
	Browser string `json:"Browser"`
	Socket  string `json:"webSocketDebuggerUrl"`
}

func (v version) path() string {
	if socket, err := url.Parse(v.Socket); err == nil {
		return socket.Path
	}
	return ""
}

func askVersion(ctx context.Context, port int) (v version, listening bool) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address(port))
	if err != nil {
		return v, false
	}
	defer conn.Close()
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address(port)+"/json/version", nil)
	if response, err := transport.RoundTrip(request); err == nil {
		defer response.Body.Close()
		_ = json.UnmarshalRead(io.LimitReader(response.Body, 1<<16), &v)
	}
	return v, true
}

func address(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
