package fetch

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/publicsuffix"

	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/pause"
)

// Defaults and limits of a request.
const (
	DefaultTimeout  = 20 * time.Second
	DefaultMaxBytes = 64 << 20
	UserAgent       = "Mozilla/5.0 (compatible; bexec)"
	maxRedirects    = 20
	maxRetries      = 3
)

// Request is what to send. Only URL is required.
type Request struct {
	Method string
	URL    string
	// Header goes to the URL's own origin. A redirect elsewhere carries only the
	// few headers that cannot hold a credential.
	Header http.Header
	Body   []byte
	// Timeout covers redirects, retries and the whole body.
	Timeout time.Duration
	// MaxBytes bounds the body after decompression. A longer one is an error,
	// or with Truncate is cut and marked.
	MaxBytes int64
	Truncate bool
	// NoRedirect returns a redirect in place of following it.
	NoRedirect bool
	// NoRetry returns a 429 or 503 without waiting out its Retry-After.
	NoRetry bool
	// Raw asks for no compression and undoes none.
	Raw bool
	// Jar supplies and receives cookies. Without one, cookies that a redirect
	// sets last until the request ends.
	Jar http.CookieJar
	// Zone, if set, keeps a public site from leading to a private address.
	Zone *Zone
}

// exchange is a request on its way through redirects and retries.
type exchange struct {
	Request
	client   *Client
	hook     Hook
	url      *url.URL
	timeout  time.Duration
	deadline time.Time
}

// Do sends the request and reads the whole answer. A 4xx or 5xx is an answer, not an error.
func (c *Client) Do(ctx context.Context, r Request) (*Response, error) {
	x, err := c.prepare(ctx, r)
	if err != nil {
		return nil, err
	}
	for redirects, retries := 0, 0; ; {
		response, err := x.send(ctx)
		if err != nil {
			return nil, err
		}
		wait, asked := response.RetryAfter()
		if err := x.hook.After(ctx, x.url, response.Status, wait); err != nil {
			return nil, err
		}
		switch {
		case x.follows(response.Status, response.Header):
			if redirects++; redirects > maxRedirects {
				return nil, fault.New(NetworkError, "%s was still redirecting after %d redirects", response.URL, maxRedirects).
					WithHint("the site may need a login or a real browser")
			}
			err = x.redirect(response)
		case asked && retries < maxRetries && x.mayRetry(response.Status, wait):
			retries++
			err = waitAsAsked(ctx, response, wait)
		case c.filter != nil:
			if err = c.filter(ctx, response); err == nil {
				return response, nil
			}
		default:
			return response, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (c *Client) prepare(ctx context.Context, r Request) (*exchange, error) {
	u, err := ParseURL(r.URL)
	if err != nil {
		return nil, err
	}
	r.Method = strings.ToUpper(cmp.Or(r.Method, http.MethodGet))
	if !httpguts.ValidHeaderFieldName(r.Method) {
		return nil, fault.New(fault.Value, "%q is not an HTTP method", r.Method).WithHint("use GET, POST, PUT, PATCH, DELETE, HEAD or OPTIONS")
	}
	if r.Header, err = completeHeader(r.Header, r.Raw); err != nil {
		return nil, err
	}
	r.MaxBytes = min(cmp.Or(r.MaxBytes, DefaultMaxBytes), math.MaxInt64-1)
	x := &exchange{Request: r, client: c, hook: HookOf(ctx), timeout: cmp.Or(r.Timeout, DefaultTimeout)}
	x.deadline = time.Now().Add(x.timeout)
	x.aim(u)
	return x, nil
}

// completeHeader checks the caller's headers and adds the usual ones, in a copy.
func completeHeader(given http.Header, raw bool) (http.Header, error) {
	header := make(http.Header, len(given)+4)
	header["User-Agent"], header["Accept"] = []string{UserAgent}, []string{"*/*"}
	for name, values := range given {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, fault.New(fault.Value, "the header %q has a line break or another character that HTTP forbids", name).
					WithHint("strip() values that come from files")
			}
		}
		header[http.CanonicalHeaderKey(name)] = values
	}
	if !raw && header.Get("Accept-Encoding") != "identity" {
		header.Set("Accept-Encoding", acceptEncoding)
		if header["Range"] != nil { // a slice of a compressed stream cannot be decoded
			header.Set("Accept-Encoding", "identity")
		}
	}
	return header, nil
}

// aim points x at u, and moves u's user and password into a header.
func (x *exchange) aim(u *url.URL) {
	if u.User != nil && x.Header["Authorization"] == nil {
		password, _ := u.User.Password()
		(&http.Request{Header: x.Header}).SetBasicAuth(u.User.Username(), password)
	}
	u.User = nil
	x.url = u
}

func (x *exchange) expired() bool { return !time.Now().Before(x.deadline) }

// send makes one round trip.
func (x *exchange) send(ctx context.Context) (*Response, error) {
	address := x.url.String()
	if check := x.client.checkURL; check != nil {
		if err := check(address); err != nil {
			return nil, err
		}
	}
	proxy := x.client.proxyFor(x.url)
	ctx, err := x.Zone.enter(ctx, x.url.Hostname(), proxy != nil)
	if err != nil {
		return nil, err
	}
	left := time.Until(x.deadline)
	if err := x.hook.Before(ctx, x.url); err != nil {
		return nil, err
	}
	x.deadline = time.Now().Add(left)
	timed, cancel := context.WithDeadline(ctx, x.deadline)
	defer cancel()

	raw, err := x.client.transport.RoundTrip(x.outgoing(timed))
	if err != nil {
		return nil, x.explain(ctx, err)
	}
	defer raw.Body.Close()
	if err := proxyRefusal(proxy, raw.StatusCode); err != nil {
		return nil, err
	}
	response := &Response{URL: address, Status: raw.StatusCode, Header: raw.Header}
	redirected := x.follows(raw.StatusCode, raw.Header)
	x.keepCookies(raw, redirected)
	if redirected {
		if raw.ContentLength > 0 && raw.ContentLength < 4<<10 {
			_, _ = io.Copy(io.Discard, raw.Body) // only so that the connection can be reused
		}
		return response, nil
	}
	if err := x.readBody(raw, response); err != nil {
		return nil, x.explain(ctx, err)
	}
	return response, nil
}

func (x *exchange) outgoing(ctx context.Context) *http.Request {
	r := (&http.Request{Method: x.Method, URL: x.url, Header: x.Header, Host: x.Header.Get("Host")}).WithContext(ctx)
	if body := x.Body; len(body) > 0 {
		r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		r.Body, _ = r.GetBody()
		r.ContentLength = int64(len(body))
	}
	if x.Jar != nil {
		r.Header = x.Header.Clone()
		if line := cookieLine(x.Header.Get("Cookie"), x.Jar.Cookies(x.url)); line != "" {
			r.Header.Set("Cookie", line)
		}
	}
	return r
}

// cookieLine adds cookies to a Cookie header, in place of any of the same name.
// Values pass byte for byte: net/http would drop the quotes of a JSON value.
func cookieLine(given string, cookies []*http.Cookie) string {
	var pairs []string
	replaced := map[string]bool{}
	for _, c := range cookies {
		replaced[c.Name] = true
		if c.Quoted {
			pairs = append(pairs, c.Name+`="`+c.Value+`"`)
		} else {
			pairs = append(pairs, c.Name+"="+c.Value)
		}
	}
	for pair := range strings.SplitSeq(given, ";") {
		pair = strings.TrimSpace(pair)
		if name, _, _ := strings.Cut(pair, "="); pair != "" && !replaced[name] {
			pairs = append(pairs, pair)
		}
	}
	return strings.Join(pairs, "; ")
}

func (x *exchange) keepCookies(raw *http.Response, redirected bool) {
	if raw.Header["Set-Cookie"] == nil {
		return
	}
	if x.Jar == nil && redirected {
		x.Jar = NewJar()
	}
	if x.Jar != nil {
		x.Jar.SetCookies(x.url, raw.Cookies())
	}
}

// NewJar returns an empty cookie jar that keeps sites apart.
func NewJar() http.CookieJar {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // never fails
	return jar
}

// mayRetry allows another try only of a request that changes nothing.
func (x *exchange) mayRetry(status int, wait time.Duration) bool {
	throttled := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	safe := x.Method == http.MethodGet || x.Method == http.MethodHead || x.Method == http.MethodOptions
	return throttled && safe && !x.NoRetry && wait < time.Until(x.deadline)
}

func waitAsAsked(ctx context.Context, r *Response, wait time.Duration) error {
	if wait > 0 {
		notice.Add(ctx, "%s answered %d; trying again in %.0f s, as it asks", r.URL, r.Status, wait.Seconds())
	}
	return pause.For(ctx, wait)
}

// RetryAfter is how long the server asked to be left alone, if it did.
func (r *Response) RetryAfter() (time.Duration, bool) {
	value := r.Header.Get("Retry-After")
	if value == "" {
		return 0, false
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second)), true
	}
	when, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	if now, err := http.ParseTime(r.Header.Get("Date")); err == nil { // the server's clock may differ from ours
		return max(0, when.Sub(now)), true
	}
	return max(0, time.Until(when)), true
}
