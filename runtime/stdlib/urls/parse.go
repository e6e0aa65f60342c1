// Package urls holds urllib's modules. Python splits URLs without checking or
// normalizing them, which net/url cannot do.
package urls

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Parse returns the urllib.parse module.
func Parse(*starlark.Thread) *pyvalue.Module {
	const options = "(url, scheme='', allow_fragments=True)"
	splitArg := func(c *bind.Call) parts { return split(c.Str("url"), c.Str("scheme"), c.Bool("allow_fragments")) }
	funcs := bind.Funcs{
		"urlsplit" + options: func(c *bind.Call) any {
			u := splitArg(c)
			return splitResult().New(u.scheme, u.netloc, u.path, u.query, u.fragment)
		},
		"urlparse" + options: func(c *bind.Call) any {
			u := splitArg(c)
			path, params := u.cutParams()
			return parseResult().New(u.scheme, u.netloc, path, params, u.query, u.fragment)
		},
		"urlunsplit(components)": func(c *bind.Call) any { return assemble(c.Items("components"), 5) },
		"urlunparse(components)": func(c *bind.Call) any { return assemble(c.Items("components"), 6) },
		"urljoin(base, url)":     func(c *bind.Call) any { return join(c.StrOr("base", ""), c.StrOr("url", "")) },
		"urldefrag(url)": func(c *bind.Call) any {
			url, fragment, _ := strings.Cut(c.Str("url"), "#")
			return bind.NewRecordType("urllib.parse.DefragResult", "url", "fragment").New(url, fragment)
		},
	}
	addQuoting(funcs)
	return bind.Module("urllib.parse", funcs, bind.Values{"ParseResult": parseResult().Class, "SplitResult": splitResult().Class})
}

type parts struct{ scheme, netloc, path, query, fragment string }

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func split(url, scheme string, fragments bool) parts {
	url = strings.TrimLeftFunc(url, func(r rune) bool { return r <= ' ' })
	if strings.ContainsAny(url, "\t\r\n") {
		url = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(url)
	}
	u := parts{scheme: scheme}
	if name, rest, found := strings.Cut(url, ":"); found && name != "" && name[0] >= 'A' && strings.Trim(name, alphanumerics+"+-.") == "" {
		u.scheme, url = strings.ToLower(name), rest
	}
	if rest, found := strings.CutPrefix(url, "//"); found {
		end := strings.IndexAny(rest+"/", "/?#")
		if u.netloc, url = rest[:end], rest[end:]; strings.Contains(u.netloc, "[") != strings.Contains(u.netloc, "]") {
			bind.Raise(pyvalue.ValueError, "Invalid IPv6 URL")
		}
	}
	if fragments {
		url, u.fragment, _ = strings.Cut(url, "#")
	}
	u.path, u.query, _ = strings.Cut(url, "?")
	return u
}

// hierarchical reports whether the scheme's URLs have a host and take relative references.
func (u parts) hierarchical() bool {
	return slices.Contains([]string{"", "http", "https", "ftp", "sftp", "file", "ws", "wss"}, u.scheme)
}

func (u parts) cutParams() (path, params string) {
	last := strings.LastIndexByte(u.path, '/') + 1
	if !slices.Contains([]string{"", "http", "https", "ftp", "sftp", "sip", "sips", "tel", "rtsp"}, u.scheme) {
		return u.path, ""
	}
	name, params, _ := strings.Cut(u.path[last:], ";")
	return u.path[:last] + name, params
}

func after(mark, text string) string {
	if text == "" {
		return ""
	}
	return mark + text
}

func (u parts) String() string {
	url := u.path
	if u.netloc != "" || u.scheme != "" && u.hierarchical() && !strings.HasPrefix(url, "//") {
		if !strings.HasPrefix(url, "/") {
			url = after("/", url)
		}
		url = "//" + u.netloc + url
	}
	if u.scheme != "" {
		url = u.scheme + ":" + url
	}
	return url + after("?", u.query) + after("#", u.fragment)
}

// assemble joins five components, or six with params.
func assemble(components []bind.Value, want int) string {
	if len(components) != want {
		bind.Raise(pyvalue.ValueError, "expected %d components, got %d", want, len(components))
	}
	s := make([]string, want)
	for i, v := range components {
		if v != starlark.None {
			s[i] = bind.Str(v)
		}
	}
	if want == 6 {
		s[2] += after(";", s[3])
	}
	return parts{s[0], s[1], s[2], s[want-2], s[want-1]}.String()
}

func join(baseURL, reference string) string {
	if baseURL == "" || reference == "" {
		return baseURL + reference
	}
	base := split(baseURL, "", true)
	u := split(reference, base.scheme, true)
	switch {
	case u.scheme != base.scheme || !u.hierarchical():
		return reference
	case u.netloc != "":
		return u.String()
	case u.path == "":
		u.path, u.query = base.path, cmp.Or(u.query, base.query)
	default:
		u.path = mergePaths(base.path, u.path)
	}
	u.netloc = base.netloc
	return u.String()
}

func mergePaths(base, path string) string {
	relative := path[0] != '/'
	if relative && base == "" {
		path = "/" + path
	} else if relative {
		path = base[:strings.LastIndexByte(base, '/')+1] + path
	}
	segments := strings.Split(path, "/")
	var kept []string
	for i, segment := range segments {
		switch last := i == len(segments)-1; {
		case segment == "" && relative && i > 0 && !last:
		case segment != "." && segment != "..":
			kept = append(kept, segment)
		default:
			if segment == ".." {
				kept = kept[:max(len(kept)-1, 0)]
			}
			if last {
				kept = append(kept, "")
			}
		}
	}
	return cmp.Or(strings.Join(kept, "/"), "/")
}

var (
	splitResult = sync.OnceValue(func() *bind.RecordType {
		return resultType("SplitResult", "scheme", "netloc", "path", "query", "fragment")
	})
	parseResult = sync.OnceValue(func() *bind.RecordType {
		return resultType("ParseResult", "scheme", "netloc", "path", "params", "query", "fragment")
	})
)

func resultType(name string, fields ...string) *bind.RecordType {
	t := bind.NewRecordType("urllib.parse."+name, fields...)
	t.Extra = func(r *bind.Record, name string) any {
		switch name {
		case "geturl":
			return bind.Func("geturl()", func(*bind.Call) any { return assemble(r.Items, len(r.Items)) })
		case "username", "password", "hostname", "port":
			return bind.ToValue(netlocPart(bind.Str(r.Items[1]), name))
		}
		return nil
	}
	return t
}

func netlocPart(netloc, name string) any {
	at := strings.LastIndexByte(netloc, '@')
	user, password, hasPassword := strings.Cut(netloc[:max(at, 0)], ":")
	host, port, _ := strings.Cut(netloc[at+1:], ":")
	if _, rest, bracketed := strings.Cut(netloc[at+1:], "["); bracketed {
		host, rest, _ = strings.Cut(rest, "]")
		_, port, _ = strings.Cut(rest, ":")
	}
	switch {
	case name == "username" && at >= 0:
		return user
	case name == "password" && hasPassword:
		return password
	case name == "hostname" && host != "":
		return strings.ToLower(host)
	case name == "port" && port != "":
		n, err := strconv.ParseUint(port, 10, 16)
		if err != nil {
			bind.Raise(pyvalue.ValueError, "Port could not be cast to an integer from 0 to 65535: '%s'", port)
		}
		return int(n)
	}
	return nil
}
