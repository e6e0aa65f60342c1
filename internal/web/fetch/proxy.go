package fetch

import (
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"bexec/internal/config"
	"bexec/internal/fault"
)

// proxyChooser returns what picks an address's proxy: the named one for all,
// or else the one that the proxy variables give, which is never for loopback.
func proxyChooser(named string) (func(*url.URL) *url.URL, error) {
	if proxy, err := ParseProxy(named); err != nil || proxy != nil {
		return func(*url.URL) *url.URL { return proxy }, err
	}
	variables := httpproxy.FromEnvironment()
	if variables.HTTPProxy == "" && variables.HTTPSProxy == "" {
		return func(*url.URL) *url.URL { return nil }, nil
	}
	choose := variables.ProxyFunc()
	return func(u *url.URL) *url.URL {
		if isUnderLocalhost(u.Hostname()) {
			return nil
		}
		proxy, _ := choose(u) // it fails only under CGI, where a client could have set the variable
		return proxy
	}, nil
}

func isUnderLocalhost(host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(host, "."), ".localhost")
}

// ParseProxy reads the value of --proxy, and returns nil for "".
func ParseProxy(address string) (*url.URL, error) {
	if address == "" {
		return nil, nil
	}
	scheme, rest, found := strings.Cut(address, "://")
	if !found {
		scheme, rest = "http", address
	}
	// People paste passwords unescaped, so the last @ ends the credentials.
	at := strings.LastIndex(rest, "@")
	u, err := url.Parse(scheme + "://" + rest[at+1:])
	if err != nil || u.Host == "" || !strings.Contains(" http https socks5 socks5h ", " "+u.Scheme+" ") {
		return nil, fault.New(fault.Usage, "%s is not a proxy address", config.Redact(address)).
			WithHint("write http://[USER:PASSWORD@]HOST:PORT, https://… or socks5://…")
	}
	if at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		u.User = url.UserPassword(unescape(user), unescape(password))
	}
	return u, nil
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// proxyRefusal keeps a proxy's demand for a password from passing as the site's answer.
func proxyRefusal(proxy *url.URL, status int) error {
	if proxy == nil || status != http.StatusProxyAuthRequired {
		return nil
	}
	return fault.New(NetworkError, "the proxy %s refused the user name or password (407)", proxy.Host).
		WithHint("pass them as --proxy %s://USER:PASSWORD@%s", proxy.Scheme, proxy.Host)
}
