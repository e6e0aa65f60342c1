package runtime_test

import (
	"context"
	"testing"
	"time"
	"unicode/utf8"

	"bexec/runtime"
)

// fuzzScript gives a script two texts, a and b. A call through attempt may raise
// the classes that it names; any other exception, a failed assert or a hang is a failure.
func fuzzScript(f *testing.F, script string, seeds ...[2]string) {
	const prelude = `import sys
a, b = sys.argv[1:]
def attempt(refusals, fn, *args, **options):
    try:
        return fn(*args, **options)
    except refusals:
        return None
`
	for _, seed := range seeds {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		if len(a)+len(b) > 500 || !utf8.ValidString(a) || !utf8.ValidString(b) {
			t.Skip()
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, failure := runUnder(ctx, t, prelude+script, runtime.Options{Args: []string{a, b}}); failure != nil {
			t.Fatalf("%s%s: %s", failure.Traceback, failure.Kind, failure.Message)
		}
	})
}

func FuzzCSV(f *testing.F) {
	fuzzScript(f, `import csv, io
for options in ({}, {"strict": True}, {"escapechar": "\\", "doublequote": False}, {"delimiter": b[:1], "quotechar": b[1:2]}):
    attempt((csv.Error, TypeError, ValueError), lambda: list(csv.DictReader(io.StringIO(a, newline=""), **options)))
for options in ({}, {"quoting": csv.QUOTE_ALL}, {"quoting": csv.QUOTE_NONE, "escapechar": "\\"}):
    out = io.StringIO(newline="")
    csv.writer(out, **options).writerows([[a, b], [b, a]])
    assert list(csv.reader(io.StringIO(out.getvalue(), newline=""), **options)) == [[a, b], [b, a]], options
`, [2]string{"x,y\r\n\"1\"\"\n\",\\,\n", ";'"}, [2]string{"", "\r"})
}

func FuzzXPath(f *testing.F) {
	fuzzScript(f, `import xml.etree.ElementTree as ET
root = attempt(ET.ParseError, ET.fromstring, a)
if root is not None:
    ET.tostring(root)
    for namespaces in (None, {"p": "urn:p", "": "urn:d"}):
        for found in attempt(SyntaxError, root.findall, b, namespaces) or []:
            assert found in list(root.iter())
`, [2]string{`<r xmlns:p="urn:p"><a k="v">t<p:b/><![CDATA[<]]></a><a/></r>`, ".//a[@k='v']/p:b[last()-1]/.."}, [2]string{"<r><a>t</a></r>", "{*}a[.!='u'][1]"})
}

func FuzzStrptime(f *testing.F) {
	fuzzScript(f, `from datetime import date, datetime, time
attempt(ValueError, datetime(2024, 2, 29, 13, 5).strftime, b)
for when in (attempt(ValueError, datetime.strptime, a, b), attempt(ValueError, datetime.fromisoformat, a)):
    assert when is None or datetime.fromisoformat(when.isoformat()) == when
attempt(ValueError, date.fromisoformat, a), attempt(ValueError, time.fromisoformat, a)
`, [2]string{"2024-02-29T13:05:59.5+01:00", "%Y-%m-%dT%H:%M:%S.%f%z"}, [2]string{"9999 366 Mon 1 PM", "%Y %j %a %I %p"}, [2]string{"2020-W53-7", "%G-W%V-%u"})
}

func FuzzFormatSpec(f *testing.F) {
	fuzzScript(f, `refusals = (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError)
if not re.search(r"\d{5}", a + b):
    for value in (0, -1234567, 10 ** 30, 1234.5, -0.0, float("nan"), "aé", True, None):
        direct = attempt(refusals, format, value, a)
        if "{" not in a and "}" not in a:
            assert direct == attempt(refusals, ("{:" + a + "}").format, value)
        attempt(refusals, b.format, value, [value], k=value)
        attempt(refusals, lambda: (b % value, b % (3, value), b % {"k": value}))
`, [2]string{"*^+#012,.3f", "{0!r:>{k}} {1[0]} {{"}, [2]string{"_x", "%-*d"}, [2]string{"z.0%", "%(k)+08.2e%%"})
}

func FuzzURL(f *testing.F) {
	fuzzScript(f, `from urllib import parse
parts = attempt(ValueError, parse.urlparse, a)
if parts is not None:
    parts.hostname, parts.username, parts.geturl(), attempt(ValueError, lambda: parts.port)
attempt(ValueError, parse.urljoin, a, b), parse.parse_qs(a), parse.unquote(a)
assert parse.unquote(parse.quote(a)) == a
assert parse.parse_qsl(parse.urlencode([(a, b)]), keep_blank_values=True) == [(a, b)]
`, [2]string{"https://u:p@[::1]:80/a/b;c?d=%C3&e#f", "../g?h"})
}

func FuzzText(f *testing.F) {
	fuzzScript(f, `import base64, binascii, html, textwrap, uuid
for parse in (int, float, uuid.UUID, base64.b64decode, base64.b32decode, binascii.unhexlify, lambda text: int(text, 0)):
    attempt(ValueError, parse, a)
attempt((re.error, IndexError), re.sub, "(?P<n>a)(b)?", b, a)
html.unescape(a), textwrap.dedent(a)
assert html.unescape(html.escape(a)) == a
assert all(len(line) <= 7 for line in textwrap.wrap(a, 7))
for encoding in ("utf-8", "utf-16", "cp1252", "shift_jis"):
    a.encode().decode(encoding, "replace")
`, [2]string{"-0x1_f", `\g<n>\2\n`}, [2]string{"well-known &amp &#x80; QUJD==", `\0`})
}
