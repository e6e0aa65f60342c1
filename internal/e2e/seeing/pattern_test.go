package seeing

import (
	"fmt"
	"testing"

	"bexec/internal/testkit"
)

// comparePatterns asks the page and the re module which buttons each pattern is found in.
const comparePatterns = `
import re
names = ["Sign in", "SIGN IN now", "café", "cafés", "CAFÉ", "٤٢", "42", "a/b-c]", "x_y", "1+1", "😀!", "ſ", "a&&b"]
js("(names) => names.forEach((n) => document.body.append(Object.assign(document.createElement('button'), {textContent: n})))", names)
refs = dict(zip(find_all(role="button"), names))
sources = [r"sign in", r"^sign\sin\Z", r"\bcafé\b", r"caf\B", r"^\d+$", r"^\w+$", r"^\W", r"[^\W\d]_", r"[/\]-]{1}c", r"(?P<n>1)\+1", r"^.!$",
           r"(?<!ca)f|x(?=_)", r"(?x) s i g n  # spaced", r"(?i:C)af", r"^[r-t]$", r"[&&]b", r"^[^a-z]*?$", r"(?s)^.{,2}$", r"(?m)^4|n$", r"\S\D\s"]
for source in sources:
    for flags in (0, re.I, re.A, re.A | re.I):
        p = re.compile(source, flags)
        want = [n for n in names if p.search(n)]
        for got in (find_all(role="button", name=p), find_all(text=p)):
            assert [refs[r] for r in got] == want, (p, [refs[r] for r in got], want)
print(get_text(find(label=re.compile("^Zi.$"))) == "", len(find_all(testid=re.compile(r"row-\d"))), len(find_all(placeholder=re.compile("code$"))))
for refused in (r"(a)\1", "nothing+"):
    try:
        find(text=re.compile(refused), timeout=0)
    except (ValueError, ElementError) as e:
        print(e)
`

func TestFindTakesACompiledPatternWithPythonsMeaning(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": `<style>button{display:block}</style><input aria-label=Zip data-testid=row-1 placeholder="post code">`})
	testkit.New(t).Run(fmt.Sprintf("goto_url(%q)", site.URL)+comparePatterns).Exit(0).Out("True 1 1\n", "backreference", "text='/nothing+/'")
}
