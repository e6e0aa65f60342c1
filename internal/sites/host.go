// Package sites holds what is known about particular web sites: folders of
// notes (domain skills), and manuals that list a page's selectors.
package sites

import (
	"net/url"
	"strings"
)

// Host is the host of a URL or a bare domain, in lower case and without "www.". It is "" if there is none.
func Host(address string) string {
	if u := parseLoosely(address); u != nil {
		return strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), "www.")
	}
	return ""
}

// parseLoosely reads an address that may lack its scheme. It is nil if it cannot.
func parseLoosely(address string) *url.URL {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, _ := url.Parse(address)
	return u
}
