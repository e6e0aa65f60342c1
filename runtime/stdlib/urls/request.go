package urls

import (
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/internal/web/webvalue"
	"bexec/runtime/stdlib/bind"
	"bexec/runtime/stdlib/files"
)

// Error returns the urllib.error module.
func Error(*starlark.Thread) *pyvalue.Module {
	return bind.Module("urllib.error", nil, bind.Values{"URLError": pyvalue.URLError, "HTTPError": pyvalue.HTTPError})
}

// Request returns the urllib.request module, which sends through the http_request helper.
func Request(thread *starlark.Thread) *pyvalue.Module {
	parse := Parse(thread)
	return bind.Module("urllib.request", bind.Funcs{
		"urlopen(url, data=None, timeout=None)": func(c *bind.Call) any { return open(c, c.Arg("timeout")) },
		"urlretrieve(url, filename, *, data=None)": func(c *bind.Call) any {
			r := open(c, starlark.None)
			files.WriteBytes(c, c.Arg("filename"), string(r.answer.Fetched().Body))
			return bind.Tuple(c.Arg("filename"), r.answer.Headers())
		},
	}, bind.Values{
		"Request": bind.ClassOf[*request](), "URLError": pyvalue.URLError, "HTTPError": pyvalue.HTTPError,
		"quote": parse.Lookup("quote"), "unquote": parse.Lookup("unquote"), "urlparse": parse.Lookup("urlparse"), "urljoin": parse.Lookup("urljoin"),
	})
}

type request struct {
	bind.Object[*request]
	url, method string
	data        bind.Value
	headers     starlark.Dict
}

func newRequest(address string, data bind.Value) *request {
	if split(address, "", true).scheme == "" {
		bind.Raise(pyvalue.ValueError, "unknown url type: '%s'", address)
	}
	return &request{url: address, data: data}
}

func (r *request) Attr(name string) (bind.Value, error) { return bind.Attr(r, name) }

func (r *request) SetField(name string, v bind.Value) (err error) {
	defer bind.Catch(&err)
	switch name {
	case "data":
		r.data = v
	case "method":
		r.method = bind.Str(v)
	default:
		return starlark.NoSuchAttrError(name)
	}
	return nil
}

func (r *request) verb() string {
	switch {
	case r.method != "":
		return r.method
	case r.data != starlark.None:
		return "POST"
	}
	return "GET"
}

func (r *request) addHeader(c *bind.Call, name, value bind.Value) any {
	bind.Put(&r.headers, c.Method(name, "capitalize"), value)
	return nil
}

func (*request) Spec() bind.Spec[*request] {
	return bind.Spec[*request]{
		Name: "urllib.request.Request",
		New: bind.Def("Request(url, data=None, headers=None, *, method=None)", func(c *bind.Call) any {
			r := newRequest(c.Str("url"), c.Arg("data"))
			if r.method = c.StrOr("method", ""); c.Has("headers") {
				for _, name := range c.Items("headers") {
					r.addHeader(c, name, bind.Must(pyvalue.GetItem(c.Thread, c.Arg("headers"), name)))
				}
			}
			return r
		}),
		Methods: bind.Methods[*request]{
			"full_url":             func(r *request, _ *bind.Call) any { return r.url },
			"get_full_url()":       func(r *request, _ *bind.Call) any { return r.url },
			"host":                 func(r *request, _ *bind.Call) any { return split(r.url, "", true).netloc },
			"data":                 func(r *request, _ *bind.Call) any { return r.data },
			"headers":              func(r *request, _ *bind.Call) any { return &r.headers },
			"method":               func(r *request, _ *bind.Call) any { return r.verb() },
			"get_method()":         func(r *request, _ *bind.Call) any { return r.verb() },
			"add_header(key, val)": func(r *request, c *bind.Call) any { return r.addHeader(c, c.Arg("key"), c.Arg("val")) },
			"has_header(name)": func(r *request, c *bind.Call) any {
				return bind.Must(pyvalue.DictGet(&r.headers, c.Arg("name"))) != nil
			},
			"get_header(name, default=None)": func(r *request, c *bind.Call) any {
				return c.Method(&r.headers, "get", c.Arg("name"), c.Arg("default"))
			},
		},
	}
}

// arguments returns http_request's, for what urlopen would send.
func (r *request) arguments() []starlark.Tuple {
	headers := new(starlark.Dict)
	kwargs := []starlark.Tuple{
		bind.Tuple("method", r.verb()), bind.Tuple("headers", headers), bind.Tuple("binary", true), bind.Tuple("decompress", false),
	}
	if r.data != starlark.None {
		body, binary, _ := bind.Text(r.data)
		if !binary {
			bind.Raise(pyvalue.TypeError, "POST data should be bytes. It cannot be of type %s.", pyvalue.TypeName(r.data))
		}
		bind.Put(headers, "Content-type", "application/x-www-form-urlencoded")
		kwargs = append(kwargs, bind.Tuple("body", starlark.Bytes(body)))
	}
	for name, value := range r.headers.Entries() {
		text, _, ok := bind.Text(value)
		if !ok {
			text = starlark.MakeInt(bind.Int(value)).String()
		}
		if strings.EqualFold(bind.Str(name), "Content-type") {
			name = starlark.String("Content-type")
		}
		bind.Put(headers, name, text)
	}
	return kwargs
}

func open(c *bind.Call, timeout bind.Value) *response {
	r, ok := c.Arg("url").(*request)
	if !ok {
		r = newRequest(c.Str("url"), starlark.None)
	}
	if c.Has("data") {
		r.data = c.Arg("data")
	}
	kwargs := r.arguments()
	if timeout != starlark.None {
		kwargs = append(kwargs, bind.Tuple("timeout", timeout))
	}
	send, ok := pyvalue.Helper(c.Thread, "http_request")
	if !ok {
		bind.Raise(pyvalue.RuntimeError, "urlopen needs the http_request helper, which this run lacks")
	}
	answer := bind.Must(starlark.Call(c.Thread, send, bind.Tuple(r.url), kwargs)).(*webvalue.Response)
	bind.Check(answer.Err())
	return &response{answer: answer, body: files.NewBytesIO(string(answer.Fetched().Body))}
}

// response is what urlopen returns: an answer, read like a file.
type response struct {
	bind.Object[*response]
	answer *webvalue.Response
	body   *files.File
}

func (r *response) Enter(*starlark.Thread) (bind.Value, error)              { return r, nil }
func (r *response) Exit(*starlark.Thread, *pyvalue.Exception) (bool, error) { return false, nil }
func (r *response) Next(thread *starlark.Thread) (bind.Value, error)        { return r.body.Next(thread) }

func (r *response) Attr(name string) (bind.Value, error) {
	if strings.HasPrefix(name, "read") || strings.HasPrefix(name, "close") {
		return r.body.Attr(name)
	}
	return bind.Attr(r, name)
}

func (*response) Spec() bind.Spec[*response] {
	status := func(r *response, _ *bind.Call) any { return r.answer.Fetched().Status }
	address := func(r *response, _ *bind.Call) any { return r.answer.Fetched().URL }
	reason := func(r *response, _ *bind.Call) any { return r.answer.Fetched().Reason() }
	headers := func(r *response, _ *bind.Call) any { return r.answer.Headers() }
	return bind.Spec[*response]{Name: "http.client.HTTPResponse", Methods: bind.Methods[*response]{
		"status": status, "code": status, "getcode()": status, "url": address, "geturl()": address,
		"reason": reason, "msg": reason, "headers": headers, "info()": headers,
		"getheaders()": func(r *response, c *bind.Call) any { return c.Collect(c.Method(r.answer.Headers(), "items")) },
		"getheader(name, default=None)": func(r *response, c *bind.Call) any {
			return c.Method(r.answer.Headers(), "get", c.Arg("name"), c.Arg("default"))
		},
	}}
}
