package page

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/savedstate"
)

// AllCookies returns every cookie of the context, in a stable order.
func (c *Context) AllCookies(ctx context.Context) ([]savedstate.Cookie, error) {
	var reply struct {
		Cookies []savedstate.Cookie `json:"cookies"`
	}
	err := c.Browser.Conn.Call(ctx, storage.CommandGetCookies, storage.GetCookiesParams{BrowserContextID: cdp.BrowserContextID(c.ID)}, &reply)
	for i := range reply.Cookies {
		reply.Cookies[i].SameSite = cmp.Or(reply.Cookies[i].SameSite, "Lax") // the browser's default, which Playwright writes too
	}
	slices.SortFunc(reply.Cookies, func(a, b savedstate.Cookie) int { return strings.Compare(cookieKey(a), cookieKey(b)) })
	return reply.Cookies, err
}

// Cookies is AllCookies, except that in a person's own browser it keeps to the sites that this context has used.
func (c *Context) Cookies(ctx context.Context) ([]savedstate.Cookie, error) {
	cookies, err := c.AllCookies(ctx)
	if !c.shared() {
		return cookies, err
	}
	sites := c.storage().sites()
	return slices.DeleteFunc(cookies, func(one savedstate.Cookie) bool { return !sites[siteOfHost(one.Domain)] }), err
}

func cookieKey(c savedstate.Cookie) string {
	return strings.Join([]string{c.Domain, c.Path, c.Name, c.PartitionKey}, "\n")
}

// SetCookies stores placed cookies and reads them back: the browser drops some
// without a word. It sets all that it can, and a ValueError names the rest.
func (c *Context) SetCookies(ctx context.Context, cookies []savedstate.Cookie) error {
	if err := c.sendCookies(ctx, cookies); err != nil {
		return err
	}
	stored, err := c.AllCookies(ctx)
	if err != nil {
		return err
	}
	held, wanted := map[string]string{}, map[string]savedstate.Cookie{}
	for _, one := range stored {
		held[looseCookieKey(one)+one.Value] = one.Name
	}
	for _, one := range cookies {
		wanted[cookieKey(one)] = one // the last of a name wins
		c.storage().useSite(one.Domain)
	}
	var refused []string
	for _, one := range wanted {
		if _, ok := held[looseCookieKey(one)+one.Value]; !ok && !one.Expired() {
			refused = append(refused, fmt.Sprintf("%q for %s", clip.Chars(one.Name, 40), clip.Chars(one.Domain, 60)))
		}
	}
	if refused == nil {
		return nil
	}
	slices.Sort(refused)
	return fault.New(fault.Value, "the browser refused %d of %d cookies: %s", len(refused), len(wanted), clip.Chars(strings.Join(refused, ", "), maxQuoted)).
		WithHint("a cookie holds up to 4096 bytes and no semicolon or control character, and a __Host- cookie has the path / and no leading dot")
}

// looseCookieKey leaves out what the browser respells.
func looseCookieKey(c savedstate.Cookie) string {
	return strings.Trim(c.Domain, ".[]") + "\n" + c.Name + "\n"
}

// DeleteCookies removes cookies that AllCookies returned.
func (c *Context) DeleteCookies(ctx context.Context, cookies []savedstate.Cookie) error {
	expired := slices.Clone(cookies)
	for i := range expired {
		expired[i].Expires = 1
	}
	return c.sendCookies(ctx, expired)
}

// sendCookies sends each by itself, since one bad cookie fails a whole command.
func (c *Context) sendCookies(ctx context.Context, cookies []savedstate.Cookie) error {
	var replies []*cdpconn.Reply
	for _, one := range cookies {
		param := network.CookieParam{Name: one.Name, Value: one.Value, Domain: one.Domain, Path: one.Path, Secure: one.Secure, HTTPOnly: one.HTTPOnly}
		if one.Expires > 0 {
			param.Expires = cdp.TimeSinceEpoch(one.Expires)
		}
		if one.SameSite != "None" || one.Secure { // Firefox and Safari export None for "not set"
			param.SameSite = network.CookieSameSite(one.SameSite)
		}
		if one.PartitionKey != "" {
			param.PartitionKey = &network.CookiePartitionKey{TopLevelSite: one.PartitionKey, HasCrossSiteAncestor: one.CrossSite}
		}
		replies = append(replies, c.Browser.Conn.Send(storage.CommandSetCookies,
			storage.SetCookiesParams{Cookies: []*network.CookieParam{&param}, BrowserContextID: cdp.BrowserContextID(c.ID)}))
	}
	for _, reply := range replies {
		if err := reply.Wait(ctx, nil); err != nil && !isRefusal(err) {
			return err
		}
	}
	return nil
}
