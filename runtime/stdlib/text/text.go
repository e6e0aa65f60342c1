// Package text holds the modules that reshape text and bytes: string, html,
// unicodedata, textwrap, pprint, csv, base64, hashlib, hmac and uuid.
package text

import (
	"strings"
	"unicode"

	"go.starlark.net/starlark"
	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// String returns the string module.
func String(*starlark.Thread) *pyvalue.Module {
	const (
		lower, upper       = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
		digits, whitespace = "0123456789", " \t\n\r\v\f"
		punctuation        = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	)
	return bind.Module("string", bind.Funcs{
		"capwords(s, sep=None)": func(c *bind.Call) any {
			var words []string
			c.Each(c.Method(c.Arg("s"), "split", c.Arg("sep")), func(word bind.Value) {
				words = append(words, bind.Str(c.Method(word, "capitalize")))
			})
			return strings.Join(words, c.StrOr("sep", " "))
		},
	}, bind.Values{
		"ascii_lowercase": lower, "ascii_uppercase": upper, "ascii_letters": lower + upper, "digits": digits,
		"hexdigits": digits + lower[:6] + upper[:6], "octdigits": digits[:8], "punctuation": punctuation,
		"whitespace": whitespace, "printable": digits + lower + upper + punctuation + whitespace,
	})
}

// HTML returns the html module.
func HTML(*starlark.Thread) *pyvalue.Module {
	escapes := []string{"&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#x27;"}
	replacers := map[bool]*strings.Replacer{false: strings.NewReplacer(escapes[:6]...), true: strings.NewReplacer(escapes...)}
	return bind.Module("html", bind.Funcs{
		"escape(s, quote=True)": func(c *bind.Call) any { return replacers[c.Bool("quote")].Replace(c.Str("s")) },
		"unescape(s)":           func(c *bind.Call) any { return html.UnescapeString(c.Str("s")) },
	}, nil)
}

// UnicodeData returns the unicodedata module.
func UnicodeData(*starlark.Thread) *pyvalue.Module {
	char := func(c *bind.Call) string {
		if pyvalue.RuneLen(c.Str("chr")) != 1 {
			bind.Raise(pyvalue.TypeError, "the argument must be one character")
		}
		return c.Str("chr")
	}
	return bind.Module("unicodedata", bind.Funcs{
		"normalize(form, unistr)": func(c *bind.Call) any {
			form, ok := map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}[c.Str("form")]
			if !ok {
				bind.Raise(pyvalue.ValueError, "invalid normalization form")
			}
			return form.String(c.Str("unistr"))
		},
		"combining(chr)": func(c *bind.Call) any { return int(norm.NFD.PropertiesString(char(c)).CCC()) },
		"category(chr)": func(c *bind.Call) any {
			r := []rune(char(c))[0]
			for name, table := range unicode.Categories {
				if len(name) == 2 && name != "LC" && unicode.Is(table, r) {
					return name
				}
			}
			return "Cn"
		},
	}, nil)
}
