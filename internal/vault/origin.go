package vault

import (
	"net"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"bexec/internal/fault"
	"bexec/internal/weburl"
)

// cleanDomain turns what a person types for a site (a host, *.host, host:port
// or a URL) into a lower-case ASCII host, with its port if it names one.
func cleanDomain(text string) (string, error) {
	address := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text), "*"), ".")
	if ip, err := netip.ParseAddr(address); err == nil && ip.Is6() {
		address = "[" + address + "]"
	}
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	invalid := fault.New(fault.Usage, "%q is not a host name", text).WithHint("write it like example.com or localhost:3000")
	u, err := url.Parse(address)
	if err != nil {
		return "", invalid
	}
	host := hostOf(u)
	if _, err := netip.ParseAddr(host); err != nil {
		if host, err = idna.ToASCII(host); err != nil || host == "" || strings.ContainsAny(host, "*,;") {
			return "", invalid
		}
		if suffix, listed := publicsuffix.PublicSuffix(host); suffix == host && (listed || strings.Contains(host, ".")) {
			return "", fault.New(fault.Usage, "anyone can have a site under %s, so a secret cannot be bound to it", host).
				WithHint("name the site itself, like example.%s", host)
		}
	}
	if u.Port() != "" {
		return net.JoinHostPort(host, u.Port()), nil
	}
	return host, nil
}

func hostOf(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".") }

// covers reports whether origin is on domain or a subdomain of it, and on its port if it has one.
func covers(domain string, origin *url.URL) bool {
	if host, port, err := net.SplitHostPort(domain); err == nil {
		if port != weburl.Port(origin) {
			return false
		}
		domain = host
	}
	host := hostOf(origin)
	return host == domain || strings.HasSuffix(host, "."+domain)
}

// parseOrigin returns nil for what is not a web origin, such as a sandboxed frame's "null".
func parseOrigin(origin string) *url.URL {
	u, err := url.Parse(origin)
	if err != nil || !weburl.IsHTTP(u) {
		return nil
	}
	return u
}

// isPrivate reports whether what is sent to origin is hidden from the network.
func isPrivate(origin *url.URL) bool {
	host := hostOf(origin)
	return origin.Scheme == "https" || weburl.IsLoopback(host) || strings.HasSuffix(host, ".localhost")
}
