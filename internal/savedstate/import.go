package savedstate

import (
	"cmp"
	"strings"

	"bexec/internal/fault"
)

const importHint = "import_cookies reads JSON, a Netscape cookies.txt, a Cookie header, or a request from DevTools' Copy as cURL"

// ParseCookies reads cookies in any of the formats that people export, to be
// given to Place. An address takes the place of a cURL command's. Errors call the file name.
func ParseCookies(data []byte, address, name string) ([]Cookie, error) {
	data, err := decode(data, name)
	if err != nil {
		return nil, err
	}
	var cookies []Cookie
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	switch start := strings.TrimSpace(text); {
	case strings.HasPrefix(start, "```") || strings.HasPrefix(start, "//") || strings.HasPrefix(start, "/*"):
		err = fault.New(fault.Value, "%s starts with a comment or a Markdown fence", name).WithHint("remove those lines, and leave only the cookies")
	case start[0] == '[' || start[0] == '{':
		cookies, err = CookiesFromJSON([]byte(text), name)
	case isCurl(start):
		cookies, err = curlCookies(start, address, name)
	case start[0] == '#' || strings.Count(text, "\t") >= 5 || isNetscapeRow(start):
		cookies, err = netscapeCookies(text, name)
	default:
		cookies, err = headerCookies(cookieHeader(start), name)
	}
	if err != nil {
		return nil, err
	}
	if len(cookies) == 0 {
		return nil, fault.New(fault.Value, "%s holds no cookies", name).WithHint(importHint)
	}
	return cookies, nil
}

// CookiesFromJSON reads a list of cookies, an object that has one under "cookies", or a single cookie.
func CookiesFromJSON(data []byte, name string) ([]Cookie, error) {
	const hint = `each cookie is like {"name": "sid", "value": "…", "domain": "example.com"}`
	var file struct {
		Cookies []Cookie `json:"cookies"`
	}
	var target any = &file.Cookies
	if strings.TrimSpace(string(data))[0] == '{' {
		var one Cookie
		if unmarshal(data, &one, name) == nil {
			return []Cookie{one}, nil
		}
		target = &file
	}
	if err := unmarshal(data, target, name); err != nil {
		return nil, err.WithHint(hint)
	}
	if file.Cookies == nil {
		return nil, fault.New(fault.Value, "%s: this is neither a cookie nor a list of them", name).WithHint(hint)
	}
	return file.Cookies, nil
}

func netscapeCookies(text, name string) ([]Cookie, error) {
	var cookies []Cookie
	for i, line := range strings.Split(text, "\n") {
		line, httpOnly := strings.CutPrefix(strings.TrimLeft(line, " \t"), "#HttpOnly_")
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		c, ok := netscapeRow(line)
		if !ok {
			return nil, fault.New(fault.Value, "%s, line %d: not a row of a Netscape cookie file", name, i+1).
				WithHint("a row has domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, with tabs between them")
		}
		c.HTTPOnly = httpOnly
		cookies = append(cookies, c)
	}
	return cookies, nil
}

func isNetscapeRow(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	_, ok := netscapeRow(line)
	return ok
}

func netscapeRow(line string) (c Cookie, ok bool) {
	fields := strings.Split(strings.TrimRight(line, " \t"), "\t")
	if len(fields) == 1 {
		fields = strings.Fields(line) // an editor or a chat turned the tabs into spaces
	}
	if len(fields) == 6 {
		fields = append(fields, "")
	}
	if len(fields) != 7 {
		return c, false
	}
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	flags := map[string]bool{"TRUE": true, "FALSE": false}
	subdomains, ok1 := flags[strings.ToUpper(fields[1])]
	secure, ok2 := flags[strings.ToUpper(fields[3])]
	var expires expiry
	if !ok1 || !ok2 || expires.UnmarshalJSON([]byte(fields[4])) != nil {
		return c, false
	}
	return Cookie{
		Domain: scoped(fields[0], subdomains), Path: fields[2], Secure: secure,
		Expires: float64(cmp.Or(expires, -1)), Name: fields[5], Value: fields[6],
	}, true
}

// cookieHeader picks the Cookie lines from copied request headers; other text is the header's value itself.
func cookieHeader(text string) string {
	var values []string
	for line := range strings.Lines(text) {
		if value, ok := cutCookieHeader(line); ok {
			values = append(values, value)
		}
	}
	if values != nil {
		return strings.Join(values, ";")
	}
	if quote := text[0]; len(text) > 1 && (quote == '"' || quote == '\'') && text[len(text)-1] == quote {
		return text[1 : len(text)-1] // document.cookie as the console prints it
	}
	return text
}

func cutCookieHeader(line string) (value string, ok bool) {
	name, value, ok := strings.Cut(line, ":")
	return value, ok && strings.EqualFold(strings.TrimSpace(name), "cookie")
}

// headerCookies keeps each value as the browser sent it; net/http would strip
// its quotes and refuse the JSON that sites put in cookies.
func headerCookies(header, name string) ([]Cookie, error) {
	var cookies []Cookie
	for pair := range strings.FieldsFuncSeq(header, func(r rune) bool { return r == ';' || r == '\n' }) {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, value, ok := strings.Cut(pair, "=")
		if key = strings.TrimSpace(key); !ok || key == "" || strings.ContainsAny(key, " \t\"") {
			return nil, fault.New(fault.Value, "%s: cookie %d is not written as name=value", name, len(cookies)+1).WithHint(importHint)
		}
		cookies = append(cookies, Cookie{Name: key, Value: strings.TrimSpace(value), Expires: -1})
	}
	return cookies, nil
}
