package savedstate

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
)

// Cookie is a cookie as Playwright writes it. A Domain with a leading dot includes its subdomains.
type Cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in Unix seconds, or -1 for a session cookie.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	// SameSite is Strict, Lax or None, or empty where the site did not say.
	SameSite string `json:"sameSite,omitzero"`
	// PartitionKey is the top-level site of a partitioned cookie.
	PartitionKey string `json:"partitionKey,omitzero"`
	CrossSite    bool   `json:"_crHasCrossSiteAncestor,omitzero"`
	// URL stands in for Domain, Path and Secure until Place has filled them in.
	URL string `json:"url,omitzero"`
}

// Expired reports whether a browser would drop c at once.
func (c Cookie) Expired() bool { return c.Expires > 0 && c.Expires <= float64(time.Now().Unix()) }

var errIncomplete = errors.New("a cookie needs a name and a value")

// UnmarshalJSONFrom also reads the spellings of DevTools, Selenium and the cookie-editor extensions.
func (c *Cookie) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var in struct {
		Domain, Path, URL, SameSite     string
		Name, Value                     *string
		Expires, ExpirationDate, Expiry expiry
		HTTPOnly, Secure, Session       bool
		HostOnly                        *bool
		PartitionKey                    partition
		CrossSite                       bool `json:"_crHasCrossSiteAncestor"`
	}
	if err := json.UnmarshalDecode(decoder, &in, json.MatchCaseInsensitiveNames(true)); err != nil {
		return err
	}
	if in.Name == nil || in.Value == nil {
		return errIncomplete
	}
	*c = Cookie{
		Name: *in.Name, Value: *in.Value, Domain: in.Domain, Path: in.Path, URL: in.URL, HTTPOnly: in.HTTPOnly, Secure: in.Secure,
		Expires: float64(cmp.Or(in.Expires, in.ExpirationDate, in.Expiry)), SameSite: sameSite(in.SameSite),
		PartitionKey: in.PartitionKey.TopLevelSite, CrossSite: in.CrossSite || in.PartitionKey.HasCrossSiteAncestor,
	}
	if in.Session || c.Expires <= 0 {
		c.Expires = -1
	}
	if in.HostOnly != nil {
		c.Domain = scoped(c.Domain, !*in.HostOnly)
	}
	return nil
}

func sameSite(text string) string {
	return map[string]string{"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}[strings.ToLower(text)]
}

func scoped(domain string, subdomains bool) string {
	if domain = strings.TrimPrefix(domain, "."); subdomains && domain != "" {
		return "." + domain
	}
	return domain
}

// expiry is Unix seconds, read from seconds, milliseconds or an ISO date.
type expiry float64

func (e *expiry) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "null" || text == "" || strings.EqualFold(text, "session") {
		return nil
	}
	if date, err := time.Parse(time.RFC3339, text); err == nil {
		*e = expiry(date.Unix())
		return nil
	}
	seconds, err := strconv.ParseFloat(text, 64)
	const year10000 = 253402300800
	if err != nil || strings.ContainsAny(text, "nN") { // NaN and Inf
		return errors.New("not a time")
	}
	if seconds > year10000 {
		seconds = min(seconds/1000, year10000-1)
	}
	*e = expiry(seconds)
	return nil
}

// partition is Playwright's string or Chrome's object.
type partition struct {
	TopLevelSite         string `json:"topLevelSite"`
	HasCrossSiteAncestor bool   `json:"hasCrossSiteAncestor"`
}

func (p *partition) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() != '{' {
		return json.Unmarshal(data, &p.TopLevelSite)
	}
	type plain partition
	return json.Unmarshal(data, (*plain)(p))
}

// Place gives each cookie a domain and a path, from its own URL or else from
// address where it has none. Errors call the cookies' source name.
func Place(cookies []Cookie, address, name string) error {
	for i := range cookies {
		c := &cookies[i]
		for _, field := range []*string{&c.Name, &c.Value, &c.Domain, &c.Path} {
			*field = strings.Trim(*field, " \t") // as a browser does
		}
		if c.Domain == "" {
			site, err := ParseSite(cmp.Or(c.URL, address))
			if err != nil {
				return fault.New(fault.Value, "%s: cookie %d does not say which site it is for", name, i+1).
					WithHint(`pass url="https://example.com", or give the cookie a domain`)
			}
			c.Domain, c.Secure = site.Hostname(), c.Secure || site.Scheme == "https"
		}
		lower := strings.ToLower(c.Name)
		c.Secure = c.Secure || strings.HasPrefix(lower, "__secure-") || strings.HasPrefix(lower, "__host-")
		c.Domain, c.Path, c.URL = strings.ToLower(c.Domain), cmp.Or(c.Path, "/"), ""
	}
	return nil
}

// ParseSite reads a web address; a bare host is taken as https.
func ParseSite(address string) (*url.URL, error) {
	full := address
	if !strings.Contains(full, "://") {
		full = "https://" + full
	}
	if OriginOf(full) == "" {
		return nil, fault.New(fault.Value, "%q is not an http or https address", address)
	}
	return url.Parse(full)
}

// IsFor reports whether host is c's, or one of the subdomains that c includes.
func (c Cookie) IsFor(host string) bool {
	host = strings.ToLower(host)
	return host == strings.Trim(c.Domain, ".[]") || strings.HasPrefix(c.Domain, ".") && strings.HasSuffix(host, c.Domain)
}

// Reaches reports whether a browser would send c with a request for u.
func (c Cookie) Reaches(u *url.URL) bool {
	host, path := strings.ToLower(u.Hostname()), cmp.Or(u.Path, "/")
	onPath := path == c.Path || strings.HasPrefix(path, strings.TrimSuffix(c.Path, "/")+"/")
	local := host == "localhost" || strings.HasSuffix(host, ".localhost") || host == "127.0.0.1" || host == "::1"
	return c.IsFor(host) && onPath && (!c.Secure || u.Scheme == "https" || local)
}
