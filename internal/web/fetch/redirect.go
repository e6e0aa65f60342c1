package fetch

import (
	"net/http"
	"net/url"

	"bexec/internal/fault"
)

func (x *exchange) follows(status int, header http.Header) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return !x.NoRedirect && header.Get("Location") != ""
	}
	return false
}

// redirect turns x into the request that r's Location asks for.
func (x *exchange) redirect(r *Response) error {
	location := r.Header.Get("Location")
	next, err := Resolve(x.url, location)
	if err != nil || !isHTTP(next) {
		return fault.New(NetworkError, "%s redirects to %.200q, which is not an http or https URL", r.URL, location).
			WithHint("http_request(url, follow_redirects=False) returns the redirect itself")
	}
	if becomesGet(x.Method, r.Status) {
		x.Method, x.Body = http.MethodGet, nil
		for _, name := range []string{"Content-Type", "Content-Encoding", "Content-Language"} {
			x.Header.Del(name)
		}
	}
	if !KeepsCredentials(x.url, next) {
		for name := range x.Header {
			if !isPublicHeader(name) {
				delete(x.Header, name)
			}
		}
	}
	x.aim(next)
	return nil
}

func becomesGet(method string, status int) bool {
	if status == http.StatusSeeOther {
		return method != http.MethodHead
	}
	return method == http.MethodPost && status < http.StatusSeeOther
}

// KeepsCredentials holds within an origin, and from a host's plain address to its secure one.
func KeepsCredentials(from, to *url.URL) bool {
	upgrade := from.Scheme == "http" && to.Scheme == "https" && from.Host == to.Host && from.Port() == ""
	return upgrade || Origin(from) == Origin(to)
}

// isPublicHeader lists what may cross origins. Any other name may hold a key.
func isPublicHeader(name string) bool {
	switch name {
	case "Accept", "Accept-Encoding", "Accept-Language", "Cache-Control", "Content-Encoding", "Content-Language", "Content-Type", "Range", "User-Agent":
		return true
	}
	return false
}
