// Package weburl answers questions about web addresses and their hosts.
package weburl

import (
	"net/netip"
	"net/url"

	"golang.org/x/net/publicsuffix"
)

// IsHTTP reports whether u is an absolute http or https address.
func IsHTTP(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }

// Port is the port that an http or https address names or implies.
func Port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	}
	return "80"
}

// IsLoopback reports whether host is localhost or a loopback address.
func IsLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || host == "localhost"
}

// Registrable is the part of a host that one owner registered, such as
// bbc.co.uk of news.bbc.co.uk, or the host itself where it has none.
func Registrable(host string) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if _, notIP := netip.ParseAddr(host); err != nil || notIP == nil {
		return host
	}
	return domain
}
