package fetch

import (
	"fmt"
	"net"
	"net/url"
	"strings"

	"bexec/internal/fault"
	"bexec/internal/weburl"
)

// Resolve reads a link as a browser does, against base if there is one: spaces,
// other scripts and stray percent signs are accepted and escaped.
func Resolve(base *url.URL, link string) (*url.URL, error) {
	link = escapeLoose(strings.TrimFunc(link, func(r rune) bool { return r <= ' ' }))
	u, err := url.Parse(link)
	if err != nil && base != nil && !strings.Contains(link, "//") {
		u, err = url.Parse("./" + link) // a colon in a relative path's first part
	}
	if err != nil {
		return nil, err
	}
	if base != nil {
		inherited := u.Fragment == "" && base.Fragment != ""
		if u = base.ResolveReference(u); inherited {
			u.Fragment, u.RawFragment = "", ""
		}
	}
	if u.Host = strings.ToLower(u.Host); u.Path == "" && isHTTP(u) {
		u.Path = "/"
	}
	return u, nil
}

// ParseURL reads an absolute http or https address.
func ParseURL(address string) (*url.URL, error) {
	u, err := Resolve(nil, address)
	if err == nil && isHTTP(u) {
		return u, nil
	}
	if at := strings.LastIndex(address, "@"); at >= 0 {
		address = "***" + address[at:]
	}
	return nil, fault.New(fault.Value, "%.200q is not an http or https URL", address).
		WithHint("give the whole address, such as https://example.com/page")
}

// Origin is u's scheme, host and port, in a form that can be compared.
func Origin(u *url.URL) string {
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), weburl.Port(u))
}

// Show is u without its credentials, for results and messages.
func Show(u *url.URL) string {
	shown := *u
	shown.User = nil
	return shown.String()
}

func isHTTP(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// escapeLoose drops line breaks and escapes what may not stand in a URL.
func escapeLoose(link string) string {
	var b strings.Builder
	b.Grow(len(link))
	inQuery := false
	for i := range len(link) {
		c := link[i]
		inQuery = inQuery || c == '?' || c == '#'
		switch {
		case c == '\n' || c == '\r' || c == '\t':
		case c == '\\' && !inQuery:
			b.WriteByte('/')
		case c <= ' ' || c >= 0x7f || c == '"' || c == '<' || c == '>' || c == '%' && !startsWithHexPair(link[i+1:]):
			fmt.Fprintf(&b, "%%%02X", c)
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

func startsWithHexPair(text string) bool {
	return len(text) >= 2 && strings.Trim(text[:2], "0123456789abcdefABCDEF") == ""
}
