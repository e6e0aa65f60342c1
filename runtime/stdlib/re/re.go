// Package re is the re module, on package regex.
package re

import (
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/internal/regex"
	"bexec/runtime/stdlib/bind"
)

var patternError = &pyvalue.Class{ClassName: "error", Module: "re", Base: pyvalue.ExceptionClass}

// maxCached bounds the patterns that a run remembers.
const maxCached = 512

type source struct {
	text   string
	flags  regex.Flags
	binary bool
}

type cache map[source]*pattern

// Module returns the re module.
func Module(*starlark.Thread) *pyvalue.Module {
	known := cache{}
	find := func(mode regex.Mode) bind.Body {
		return func(c *bind.Call) any { return known.compile(c).scan(c, mode).first() }
	}
	return bind.Module("re", bind.Funcs{
		"compile(pattern, flags=0)":                     func(c *bind.Call) any { return known.compile(c) },
		"search(pattern, string, flags=0)":              find(regex.Anywhere),
		"match(pattern, string, flags=0)":               find(regex.AtStart),
		"fullmatch(pattern, string, flags=0)":           find(regex.Whole),
		"findall(pattern, string, flags=0)":             func(c *bind.Call) any { return known.compile(c).scan(c, regex.Anywhere).all() },
		"finditer(pattern, string, flags=0)":            func(c *bind.Call) any { return known.compile(c).scan(c, regex.Anywhere).iterator() },
		"split(pattern, string, maxsplit=0, flags=0)":   func(c *bind.Call) any { return known.compile(c).split(c) },
		"sub(pattern, repl, string, count=0, flags=0)":  func(c *bind.Call) any { return known.compile(c).substitute(c)[0] },
		"subn(pattern, repl, string, count=0, flags=0)": func(c *bind.Call) any { return known.compile(c).substitute(c) },
		"escape(pattern)":                               escape,
		"purge()":                                       func(*bind.Call) any { clear(known); return nil },
	}, bind.Values{
		"error": patternError, "Pattern": bind.ClassOf[*pattern](), "Match": bind.ClassOf[*match](), "NOFLAG": 0,
		"I": int(regex.IgnoreCase), "IGNORECASE": int(regex.IgnoreCase), "M": int(regex.Multiline), "MULTILINE": int(regex.Multiline),
		"S": int(regex.DotAll), "DOTALL": int(regex.DotAll), "U": int(regex.Unicode), "UNICODE": int(regex.Unicode),
		"X": int(regex.Verbose), "VERBOSE": int(regex.Verbose), "A": int(regex.ASCII), "ASCII": int(regex.ASCII),
	})
}

func (known cache) compile(c *bind.Call) *pattern {
	key := source{flags: regex.Flags(c.Int("flags"))}
	if p, ok := c.Arg("pattern").(*pattern); ok {
		if key.flags != 0 {
			bind.Raise(pyvalue.ValueError, "cannot process flags argument with a compiled pattern")
		}
		return p
	}
	key.text, key.binary = c.Text("pattern")
	if p := known[key]; p != nil {
		return p
	}
	program, err := regex.Compile(key.text, key.flags, key.binary)
	if err != nil {
		raise(err, c.Arg("pattern"))
	}
	if len(known) >= maxCached {
		clear(known)
	}
	known[key] = &pattern{source: key, program: program}
	return known[key]
}

func raise(err *regex.Error, pattern bind.Value) {
	bind.Check(pyvalue.Errorf(patternError, "%s", err).
		With("msg", starlark.String(err.Message)).With("pos", starlark.MakeInt(err.Position)).With("pattern", pattern))
}

func escape(c *bind.Call) any {
	text, binary := c.Text("pattern")
	var out []byte
	for i := range len(text) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", text[i]) >= 0 {
			out = append(out, '\\')
		}
		out = append(out, text[i])
	}
	return bind.TextValue(string(out), binary)
}
