package urls

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

func addQuoting(funcs bind.Funcs) {
	const (
		codec = "encoding=None, errors=None"
		query = "(qs, keep_blank_values=False, strict_parsing=False, " + codec + ", *, separator='&')"
	)
	funcs["quote(string, safe='/', "+codec+")"] = func(c *bind.Call) any { return quote(c, c.Arg("string"), false) }
	funcs["quote_plus(string, safe='', "+codec+")"] = func(c *bind.Call) any { return quote(c, c.Arg("string"), true) }
	funcs["unquote(string, "+codec+")"] = func(c *bind.Call) any { s, _ := c.Text("string"); return unquote(c, s) }
	funcs["unquote_plus(string, "+codec+")"] = func(c *bind.Call) any { return unquotePlus(c, c.Str("string")) }
	funcs["unquote_to_bytes(string)"] = func(c *bind.Call) any { s, _ := c.Text("string"); return unescape(s) }
	funcs["urlencode(query, doseq=False, safe='', "+codec+", quote_via=None)"] = urlEncode
	funcs["parse_qsl"+query] = func(c *bind.Call) any { return parseQuery(c) }
	funcs["parse_qs"+query] = func(c *bind.Call) any {
		dict := new(starlark.Dict)
		for _, item := range parseQuery(c) {
			pair := item.(starlark.Tuple)
			c.Method(c.Method(dict, "setdefault", pair[0], new(starlark.List)), "append", pair[1])
		}
		return dict
	}
}

func quote(c *bind.Call, v bind.Value, plus bool) string {
	data, binary, ok := bind.Text(v)
	if !ok {
		bind.Raise(pyvalue.TypeError, "quote() expected str or bytes, not %s", pyvalue.TypeName(v))
	}
	if !binary {
		data = c.Codec("strict").Encode(data)
	}
	safe, _ := c.Text("safe")
	safe = alphanumerics + "_.-~" + safe
	var out []byte
	for _, b := range []byte(data) {
		switch {
		case b == ' ' && plus:
			out = append(out, '+')
		case b < utf8.RuneSelf && strings.IndexByte(safe, b) >= 0:
			out = append(out, b)
		default:
			out = fmt.Appendf(out, "%%%02X", b)
		}
	}
	return string(out)
}

// unescape leaves a % without two hexadecimal digits as it is.
func unescape(s string) []byte {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		b := s[i]
		if b == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				b, i = byte(n), i+2
			}
		}
		out = append(out, b)
	}
	return out
}

// unquote decodes each run of ASCII, and keeps other characters.
func unquote(c *bind.Call, s string) string {
	var out strings.Builder
	for codec := c.Codec("replace"); s != ""; {
		rest := strings.TrimLeftFunc(s, func(r rune) bool { return r < utf8.RuneSelf })
		out.WriteString(codec.Decode(string(unescape(s[:len(s)-len(rest)]))))
		s = strings.TrimLeftFunc(rest, func(r rune) bool { return r >= utf8.RuneSelf })
		out.WriteString(rest[:len(rest)-len(s)])
	}
	return out.String()
}

func unquotePlus(c *bind.Call, s string) string { return unquote(c, strings.ReplaceAll(s, "+", " ")) }

func parseQuery(c *bind.Call) (pairs []bind.Value) {
	query := c.StrOr("qs", "")
	for field := range strings.SplitSeq(query, c.Str("separator")) {
		name, value, found := strings.Cut(field, "=")
		if !found && query != "" && c.Bool("strict_parsing") {
			bind.Raise(pyvalue.ValueError, "bad query field: '%s'", field)
		}
		if value != "" || field != "" && c.Bool("keep_blank_values") {
			pairs = append(pairs, bind.Tuple(unquotePlus(c, name), unquotePlus(c, value)))
		}
	}
	return pairs
}

func urlEncode(c *bind.Call) any {
	encode := func(v bind.Value) string {
		if _, _, ok := bind.Text(v); !ok {
			v = starlark.String(pyvalue.Str(v))
		}
		if c.Has("quote_via") {
			return bind.Str(c.Invoke(c.Arg("quote_via"), v, c.Arg("safe"), c.Arg("encoding"), c.Arg("errors")))
		}
		return quote(c, v, true)
	}
	query := c.Arg("query")
	if _, ok := pyvalue.Unwrap(query).(*starlark.Dict); ok {
		query = c.Method(query, "items")
	}
	var fields []string
	c.Each(query, func(item bind.Value) {
		pair, ok := pyvalue.Unwrap(item).(starlark.Tuple)
		if !ok || len(pair) != 2 {
			bind.Raise(pyvalue.TypeError, "not a valid non-string sequence or mapping object")
		}
		values := []bind.Value{pair[1]}
		_, _, isText := bind.Text(pair[1])
		if _, sized := pyvalue.Unwrap(pair[1]).(pyvalue.Sized); sized && !isText && c.Bool("doseq") {
			values = c.Collect(pair[1])
		}
		for _, v := range values {
			fields = append(fields, encode(pair[0])+"="+encode(v))
		}
	})
	return strings.Join(fields, "&")
}
