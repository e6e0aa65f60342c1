package markdown

import (
	"strings"
	"testing"

	"bexec/internal/web/markup"
)

func convert(t testing.TB, source string) string {
	doc, err := markup.Parse(source, "http://site.test/docs/page")
	if err != nil {
		t.Skip(err) // too deep to parse
	}
	text, err := Convert(doc, MainContent(doc))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestConvert(t *testing.T) {
	for source, want := range map[string]string{
		`<a href="../x?k=a/b+c&amp;s=%7e">go</a> <a href="javascript:x()">no</a>`:                                                                "[go](http://site.test/x?k=a/b+c&s=%7e) no",
		`<h2>Use<a href="#use">¶</a></h2><img src="data:," data-src=i.png alt=cat>`:                                                              "## Use\n\n![cat](http://site.test/docs/i.png)",
		"<div class=highlight-go><pre><button>Copy</button>if a &lt; b {\n\n\n\tx_y()\n}\n</pre></div>":                                          "```go\nif a < b {\n\n\n\tx_y()\n}\n```",
		`<p>1 &lt; 2 &gt; 0, List&lt;T&gt;, 10<sup>6</sup>, <del>old</del>`:                                                                      `1 < 2 > 0, List\<T>, 10^6, ~~old~~`,
		`<table><caption>Plans</caption><tr><th>A<th>B<tr><td rowspan=2><code>x|y</code><td><ul><li>p<li>q</ul><tr><td><a href=/z>z</a></table>`: "Plans\n\n| A | B |\n| --- | --- |\n| `x\\|y` | - p<br>- q |\n| `x\\|y` | [z](http://site.test/z) |",
		`<table><tr><td><h1>Title</h1><td>Words</table>`:                                                                                         "# Title\n\nWords",
		`<ul><li><input type=checkbox checked>done</ul><dl><dt>term<dd>meaning</dl>`:                                                             "- ☑ done\n\nterm\n\nmeaning",
		`<p>shown<span hidden>not</span><div role=tabpanel hidden>second tab</div><svg>x`:                                                        "shown\n\nsecond tab",
	} {
		if got := convert(t, source); got != want {
			t.Errorf("%s\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestMainContent(t *testing.T) {
	prose := "<p>" + strings.Repeat("KEEP these words, which make up the story. ", 12) + "</p>"
	links := strings.Repeat(`<a href=/x>DROP link</a> `, 6)
	for name, source := range map[string]string{
		"landmarks": `<header><h1><a href=/>DROP site</a></h1></header><nav>` + links + `</nav><main><article><header><h1>KEEP title</h1></header>` + prose +
			`<aside>KEEP this note on safety</aside><div class="share-bar">` + links + `</div></article></main><aside>DROP promo</aside><footer>DROP ©</footer>`,
		"no landmarks":   `<div>` + links + `</div><div class="has-sidebar"><div><h1>KEEP title</h1>` + prose + `</div><div id=sidebar>DROP</div></div><div class="cookieBanner">DROP cookies</div>`,
		"short note":     `<nav>` + links + `</nav><p>KEEP hi</p><footer>DROP</footer>`,
		"long footer":    `<main><p>KEEP a short answer</p></main><footer>` + strings.Repeat("DROP legal words. ", 30) + `</footer>`,
		"listing":        `<nav>` + links + `</nav><h1>KEEP index</h1><div>` + strings.Repeat(`<a href=/p>KEEP post</a> `, 40) + `</div>`,
		"misleading ids": `<main><h1>KEEP</h1>` + prose + `<section id="cookie-banner"><h2>KEEP banner</h2></section><div class=menu>KEEP soup 4</div><p>A <a class=popup href=/w>KEEP word</a></main>`,
		"wrapped in one": `<form><div class="sidebar-layout">` + prose + `</div></form>`,
		"title outside":  `<div><h1>KEEP title</h1></div><main>` + prose + `</main>`,
	} {
		got := convert(t, source)
		if strings.Count(got, "KEEP") != strings.Count(source, "KEEP") || strings.Contains(got, "DROP") {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

const manual = "---\ntitle: x\n---\n# Tool\n\nIntro on tools.\n\nAbout keys.\n\nInstall\n---\n\nRun it.\n\n```sh\n# not a heading\n\nmake\n```\n\n### On [Linux](http://x.test/keys)\n\nUse apt.\n\n## Auth\n\nSet a **secret** token.\n\nThen log in.\n"

func TestOutline(t *testing.T) {
	if got := Outline(convert(t, "<ul><li><h2>Mug</h2>red</ul><ol><li><h3>Cup</h3></ol>")); got != "## Mug\n### Cup" {
		t.Errorf("headings in lists gave %q", got)
	}
	if got := Outline(manual); got != "# Tool\n## Install\n### On Linux\n## Auth" {
		t.Errorf("got %q", got)
	}
}

func TestFilter(t *testing.T) {
	for phrase, want := range map[string]string{
		"INSTALL":      "# Tool\n\n## Install\n\nRun it.\n\n```sh\n# not a heading\n\nmake\n```\n\n### On [Linux](http://x.test/keys)\n\nUse apt.",
		"secret token": "# Tool\n\n## Auth\n\nSet a **secret** token.\n\nThen log in.",
		"keys":         "# Tool\n\nAbout keys.",
		"absent":       "",
	} {
		if got := Filter(manual, phrase); got != want {
			t.Errorf("%s: got %q", phrase, got)
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add("<main><h1>a</h1><table><tr><td colspan=2><pre><input>x</pre></table><li><input type=checkbox>")
	f.Add(manual)
	f.Fuzz(func(t *testing.T, source string) {
		for _, text := range []string{source, convert(t, source)} {
			if kept := Filter(text, "a"); len(Outline(kept)) > len(Outline(text)) {
				t.Errorf("filtering %q added headings", text)
			}
		}
	})
}
