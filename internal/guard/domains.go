package guard

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"bexec/internal/fault"
)

// CheckURL returns a PolicyError unless the domain lists allow the URL.
func (r Rules) CheckURL(rawURL string) error {
	if !r.LimitsDomains() {
		return nil
	}
	scheme, rest := splitScheme(rawURL)
	switch scheme {
	case "http", "https", "ws", "wss":
		return r.CheckHost(hostAfterScheme(rest))
	case "view-source":
		return r.CheckURL(rest)
	case "data", "blob", "javascript":
		return nil
	case "about":
		if page, _, _ := strings.Cut(strings.ReplaceAll(rest, "#", "?"), "?"); page == "blank" || page == "srcdoc" {
			return nil
		}
	case "file":
		if len(r.Allow) == 0 {
			return nil
		}
	case "":
		return r.CheckHost(hostAfterScheme(rest))
	}
	return fault.New(fault.Policy, "%s: URLs are blocked while the session's domains are limited", scheme).
		WithHint("use an http or https URL, or a session without domain lists")
}

// CheckHost returns a PolicyError unless the domain lists allow the host, which has no port.
func (r Rules) CheckHost(host string) error {
	if !r.LimitsDomains() {
		return nil
	}
	name, ok := canonicalHost(host)
	if !ok {
		return blocked("%q is blocked: it is not a host name that the domain lists can judge", host)
	}
	for _, pattern := range r.Deny {
		if within(name, strings.TrimPrefix(pattern, "*.")) {
			return blocked("%s is blocked: it is on the denied domains (%s)", name, pattern)
		}
	}
	for _, list := range r.Allow {
		if !slices.ContainsFunc(list, func(pattern string) bool { return allows(pattern, name) }) {
			return blocked("%s is blocked: it is not on the allowed domains (%s)", name, strings.Join(list, ", "))
		}
	}
	return nil
}

// Allowed returns the patterns that all of the allowlists have in common.
func (r Rules) Allowed() []string {
	var common []string
	for _, pattern := range slices.Concat(r.Allow...) {
		lacks := func(list []string) bool {
			return !slices.ContainsFunc(list, func(wider string) bool { return allows(wider, pattern) })
		}
		if !slices.ContainsFunc(r.Allow, lacks) && !slices.Contains(common, pattern) {
			common = append(common, pattern)
		}
	}
	return common
}

func blocked(format string, args ...any) error {
	return fault.New(fault.Policy, format, args...).
		WithHint("a session's guards only tighten; other domains need another --session, or `bexec session close`")
}

// allows reports whether an allowlist's pattern covers host: "a.com" is that
// host alone, and "*.a.com" is a.com and every subdomain.
func allows(pattern, host string) bool {
	if domain, wild := strings.CutPrefix(pattern, "*."); wild {
		return within(host, domain)
	}
	return pattern == host || pattern == "*"
}

func within(host, domain string) bool {
	sub, ok := strings.CutSuffix(host, domain)
	return domain == "*" || ok && (sub == "" || strings.HasSuffix(sub, "."))
}

// splitScheme splits a URL as a browser does, which ignores tabs and line breaks
// anywhere in it. Text such as "a.com/x" or "localhost:8080" has no scheme.
func splitScheme(rawURL string) (scheme, rest string) {
	text := strings.Map(func(c rune) rune {
		if c == '\t' || c == '\n' || c == '\r' {
			return -1
		}
		return c
	}, strings.TrimFunc(rawURL, func(c rune) bool { return c <= ' ' }))
	scheme, rest, found := strings.Cut(text, ":")
	port := rest[:strings.IndexAny(rest+"/", "/?#")]
	isPort := port != "" && strings.Trim(port, "0123456789") == ""
	scheme = strings.ToLower(scheme)
	if !found || strings.ContainsAny(scheme, `/\?#@[`) || isPort && !slices.Contains([]string{"http", "https", "ws", "wss", "file"}, scheme) {
		return "", text
	}
	return scheme, rest
}

// hostAfterScheme finds the host as a browser does: a backslash counts as a
// slash, and any number of them may follow the scheme.
func hostAfterScheme(rest string) string {
	authority := strings.TrimLeft(rest, `/\`)
	if end := strings.IndexAny(authority, `/\?#`); end >= 0 {
		authority = authority[:end]
	}
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if bare, _, err := net.SplitHostPort(host); err == nil {
		host = bare
	}
	if decoded, err := url.PathUnescape(host); err == nil {
		return decoded
	}
	return host
}

// canonicalHost gives each host one spelling: lower-case ASCII with no final
// dot, or an IP address. Odd spellings of an address, such as 0x7f.1, are not hosts.
func canonicalHost(host string) (string, bool) {
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return addr.Unmap().WithZone("").String(), true
	}
	name, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(host)
	name = strings.TrimSuffix(name, ".")
	if _, notIP := netip.ParseAddr(name); err == nil && notIP == nil {
		return name, true
	}
	last := name[strings.LastIndexByte(name, '.')+1:]
	numeric := strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
	plain := strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
	return name, err == nil && utf8.ValidString(host) && plain && !numeric && name[0] != '.'
}

// parsePatterns reads a domain list into sorted, canonical patterns. Schemes and
// ports are dropped. A list of separators alone is an error, not an open door.
func parsePatterns(entries []string, which string) ([]string, error) {
	text := strings.Join(entries, ",")
	var patterns []string
	for _, entry := range strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ';' || unicode.IsSpace(c) }) {
		pattern, ok := parsePattern(entry)
		if !ok {
			return nil, fault.New(fault.Usage, "%q in the %s domains is not a host", entry, which).
				WithHint("write hosts without a path, such as example.com or *.example.com")
		}
		patterns = append(patterns, pattern)
	}
	if len(entries) > 0 && len(patterns) == 0 && which == "allowed" {
		return nil, fault.New(fault.Usage, "the list of allowed domains is empty").
			WithHint("name at least one host, or leave the option out")
	}
	slices.Sort(patterns)
	return slices.Compact(patterns), nil
}

func parsePattern(entry string) (string, bool) {
	if _, rest, ok := strings.Cut(entry, "://"); ok {
		entry = rest
	}
	entry = strings.TrimSuffix(entry, "/")
	if host, _, err := net.SplitHostPort(entry); err == nil {
		entry = host
	}
	if entry == "*" {
		return entry, true
	}
	for _, wildcard := range []string{"*.", "."} {
		if domain, ok := strings.CutPrefix(entry, wildcard); ok {
			name, ok := canonicalHost(domain)
			return "*." + name, ok
		}
	}
	return canonicalHost(entry)
}
