package cdpconn

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/weburl"
)

const resolveLimit = 30 * time.Second

// ParseEndpoint reads a port, HOST:PORT, or an http, https, ws or wss URL.
func ParseEndpoint(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if strings.Trim(address, "0123456789") == "" {
		address = "127.0.0.1:" + address
	}
	bare := !strings.Contains(address, "://")
	if bare {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || bare && u.Port() == "" || !strings.Contains(" http https ws wss ", " "+u.Scheme+" ") {
		return nil, fault.New(fault.Usage, "the browser's address is not a port or a URL").
			WithHint("it looks like 9222, http://HOST:9222 or ws://HOST:9222/devtools/browser/ID")
	}
	return u, nil
}

// IsThisMachine reports whether a host is loopback, or the 0.0.0.0 that a browser may give as its own.
func IsThisMachine(host string) bool {
	addr, _ := netip.ParseAddr(host)
	return weburl.IsLoopback(host) || addr.IsUnspecified()
}

// Resolve returns the WebSocket URL for anything that ParseEndpoint reads. It opens
// no WebSocket, so it raises no consent prompt, and it ignores proxy variables.
func Resolve(ctx context.Context, address string) (string, error) {
	u, err := ParseEndpoint(address)
	if err != nil {
		return "", err
	}
	asSocket := strings.HasPrefix(u.Scheme, "ws")
	if asSocket && (len(u.Path) > 1 || u.RawQuery != "" || u.Scheme == "wss") {
		return u.String(), nil
	}
	ctx, cancel := context.WithTimeout(ctx, resolveLimit)
	defer cancel()
	u.Scheme, u.Path = strings.Replace(u.Scheme, "ws", "http", 1), strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), "/json/version")
	status, socket, err := askForSocket(ctx, u)
	own := *u
	own.Scheme = strings.Replace(u.Scheme, "http", "ws", 1)
	switch {
	case err != nil:
		return "", fault.New(fault.Lost, "cannot reach a browser at %s: %v", u.Host, err).WithHint("check that it is running with remote debugging on")
	case socket != nil:
		if IsThisMachine(socket.Hostname()) { // It does not know of the tunnel or container between us.
			socket.Scheme, socket.Host, socket.User = own.Scheme, own.Host, own.User
		}
		if socket.RawQuery == "" && socket.Host == own.Host {
			socket.RawQuery = own.RawQuery
		}
		return socket.String(), nil
	case asSocket:
		return own.String(), nil
	case status == http.StatusNotFound: // A browser that asks for consent hides /json.
		return own.JoinPath("devtools", "browser").String(), nil
	}
	return "", fault.New(fault.Lost, "%s is not a browser's debugging port: /json/version answered %d and named no socket", u.Host, status).
		WithHint("check the port, or give the ws:// address")
}

// askForSocket reads /json/version. Chrome answers only to an address or to localhost,
// so when it refuses a name, u is changed to the address behind that name.
func askForSocket(ctx context.Context, u *url.URL) (status int, socket *url.URL, err error) {
	var peer string
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			peer = conn.RemoteAddr().String()
		}
		return conn, err
	}}}
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, u.JoinPath("json", "version").String(), nil)
	response, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return 0, nil, withURL.Err // The URL may hold a key.
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusInternalServerError && u.Scheme == "http" && u.Host != peer {
		u.Host = peer
		return askForSocket(ctx, u)
	}
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	data, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16))
	if lenient.Unmarshal(data, &version) == nil && version.Socket != "" {
		socket, _ = url.Parse(version.Socket)
	}
	return response.StatusCode, socket, nil
}
