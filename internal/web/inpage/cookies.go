package inpage

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/savedstate"
	"bexec/internal/web/fetch"
)

// WithCookies lends the browser's cookies for u's origin to one request, and
// hands back those that the origin sets: a site may replace its session cookie
// on any answer, and the browser would be logged out without the new one.
func WithCookies(ctx context.Context, pages *page.Context, u *url.URL, send func(http.CookieJar) (*fetch.Response, error)) (*fetch.Response, error) {
	cookies, err := pages.AllCookies(ctx)
	if err != nil {
		return nil, err
	}
	jar := &originJar{origin: u, cookies: cookies}
	response, err := send(jar)
	if len(jar.received) > 0 {
		if err := pages.SetCookies(ctx, jar.received); err != nil {
			notice.Add(ctx, "The browser did not take the cookies that %s set: %v", u.Host, err)
		}
	}
	return response, err
}

// originJar serves one origin, to one request at a time.
type originJar struct {
	origin            *url.URL
	cookies, received []savedstate.Cookie
}

func (j *originJar) Cookies(u *url.URL) (sent []*http.Cookie) {
	if !fetch.KeepsCredentials(j.origin, u) {
		return nil
	}
	slices.SortStableFunc(j.cookies, func(a, b savedstate.Cookie) int { return len(b.Path) - len(a.Path) })
	for _, c := range j.cookies {
		if c.Reaches(u) && !c.Expired() && !c.CrossSite {
			sent = append(sent, &http.Cookie{Name: c.Name, Value: c.Value})
		}
	}
	return sent
}

func (j *originJar) SetCookies(u *url.URL, cookies []*http.Cookie) {
	for _, set := range cookies {
		if c := asSaved(u, set); fetch.KeepsCredentials(j.origin, u) && strings.HasSuffix("."+u.Hostname(), c.Domain) {
			same := func(old savedstate.Cookie) bool {
				return old.Name == c.Name && old.Domain == c.Domain && old.Path == c.Path
			}
			j.cookies = append(slices.DeleteFunc(j.cookies, same), c)
			j.received = append(slices.DeleteFunc(j.received, same), c)
		}
	}
}

func asSaved(u *url.URL, set *http.Cookie) savedstate.Cookie {
	c := savedstate.Cookie{Name: set.Name, Value: set.Value, Domain: u.Hostname(), Path: set.Path, Expires: -1, HTTPOnly: set.HttpOnly, Secure: set.Secure}
	c.SameSite = map[http.SameSite]string{http.SameSiteLaxMode: "Lax", http.SameSiteStrictMode: "Strict", http.SameSiteNoneMode: "None"}[set.SameSite]
	if set.Quoted {
		c.Value = `"` + c.Value + `"`
	}
	if set.Domain != "" {
		c.Domain = "." + strings.ToLower(strings.TrimPrefix(set.Domain, "."))
	}
	if !strings.HasPrefix(c.Path, "/") {
		c.Path = path.Dir(u.Path)
	}
	switch {
	case set.MaxAge != 0:
		c.Expires = float64(time.Now().Unix() + int64(set.MaxAge))
	case !set.Expires.IsZero():
		c.Expires = float64(max(1, set.Expires.Unix()))
	}
	return c
}
