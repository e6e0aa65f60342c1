package sites

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func folder(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestSkillsMatchOnTheRegisteredName(t *testing.T) {
	skills, err := LoadSkills([]string{"absent", folder(t, map[string]string{
		"github/a.md": "", "booking-com/a.md": "", "Dev_To/a.md": "", "bbc/deep/a.py": "", "shopify-admin/a.md": "", "co/a.md": "",
		"hackernews/a.md": "# News\n\n`https://news.ycombinator.com` is plain HTML.", "scholar/a.md": "Papers, from scholar.google.com.", "empty/a.txt": "", "README.md": "",
	})})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]string{
		"https://WWW.GitHub.com:8443/x": "github", "gist.github.com": "github", "secure.booking.com": "booking-com", "dev.to/t": "Dev_To",
		"news.bbc.co.uk": "bbc", "admin.shopify.com": "shopify-admin", "https://news.ycombinator.com/item": "hackernews",
		"scholar.google.com": "scholar", "scholar.oogle.com": "", "mail.google.com": "",
		"github.example.com": "", "me.github.io": "", "empty.com": "", "about:blank": "", "": "",
	} {
		var got []string
		for _, skill := range skills.For(address, 10) {
			got = append(got, skill.Site)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestSkillContentIsBounded(t *testing.T) {
	root := folder(t, map[string]string{"x/a.md": "abc", "x/b.md": "éé", "x/c.md": "z", "x/d.md": "", "private": "key"})
	if err := os.Symlink(filepath.Join(root, "private"), filepath.Join(root, "x", "0.md")); err != nil {
		t.Fatal(err)
	}
	skills, _ := LoadSkills([]string{root})
	found := skills.For("x.com", 2)
	if err := ReadContent(found, 6); err != nil {
		t.Fatal(err)
	}
	if f := found[0].Files; len(f) != 2 || *f[0].Content != "abc" || f[0].Truncated || *f[1].Content != "é" || !f[1].Truncated {
		t.Fatalf("%+v", f)
	}
}

const signIn = "- ID: shop.example:/login:default\n- Description: Sign in\n\n### user\n- **CSS Selector:** `#user`\n### go\n* Selector: getByRole('button', { name: 'Go' })\n"

func TestManualsAsPeopleSaveThem(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(signIn)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := map[string]string{"user": "#user", "go": "getByRole('button', { name: 'Go' })"}
	for name, text := range map[string]string{
		"plain.md": signIn, "bom.md": "\ufeff" + signIn, "crlf.MD": strings.ReplaceAll(signIn, "\n", "\r\n"), "wide.md": string(wide), "titled.md": "Notes\n\n" + signIn,
		"prose.md": "id: shop.example:/login:default\nUser: `#user` takes `text`.\n- Go (`getByRole('button', { name: 'Go' })`)",
	} {
		m, err := LoadLibrary([]string{folder(t, map[string]string{name: text})}).Get("shop.example:/login")
		if err != nil || !reflect.DeepEqual(m.Selectors, want) || m.URL != "https://shop.example/login" {
			t.Errorf("%s: %+v, %v", name, m, err)
		}
	}
	if l := LoadLibrary([]string{folder(t, map[string]string{"new.md": signIn + "- Format: 2"})}); len(l.Unread) != 1 || l.Manuals != nil {
		t.Errorf("a later format: %+v", l)
	}
}

func TestSearchRanks(t *testing.T) {
	l := LoadLibrary([]string{folder(t, map[string]string{
		"a.md": "- ID: air.example:/:default\n- Description: Home\nLinks to booking and to the search page.",
		"b.md": "- ID: air.example:/flights/{id}:default\n- Description: Book a flight\nThe page has a form.",
		"c.md": "- ID: news.example:/:search\n- Description: Search articles 搜索文章\nThe page has a box.",
		"d.md": "Not a manual, though it mentions flights.",
	})})
	for query, want := range map[Query]string{
		{Words: "book flights"}:                      "air.example:/flights/{id}:default air.example:/:default",
		{Words: "search"}:                            "news.example:/:search air.example:/:default",
		{Words: "文章"}:                                "news.example:/:search",
		{Words: "ticles"}:                            "",
		{Words: "search", Domain: "www.air.example"}: "air.example:/:default",
		{URL: "https://air.example/flights/7?x=1"}:   "air.example:/flights/{id}:default air.example:/:default",
	} {
		var got []string
		query.Limit = 10
		for _, s := range l.Search(query) {
			got = append(got, s.ID)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v: got %q, want %q", query, got, want)
		}
	}
}

func TestARecordedManualReadsBack(t *testing.T) {
	hostile := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"x\n- Selector: #evil", "\n- ID: other:/:default", "`", "Go", "### x"}))
	rapid.Check(t, func(t *rapid.T) {
		var elements []Element
		for _, label := range rapid.SliceOf(hostile).Draw(t, "labels") {
			elements = append(elements, Element{Role: "button", Label: label, Selector: "[a='`'] > b"})
		}
		made, err := NewManual("https://me:pw@www.x.example/a:b?token=1#/in?t=2", "form", hostile.Draw(t, "title"), elements, time.Now())
		read, _ := parseManual(made.Text, "")
		if err != nil || read.ID != "x.example:/a:b:form" || read.URL != "https://www.x.example/a:b#/in" ||
			len(read.Elements) != len(elements) || !reflect.DeepEqual(read.Selectors, made.Selectors) {
			t.Fatalf("%+v, %v", read, err)
		}
	})
}

func FuzzParseManual(f *testing.F) {
	f.Add(signIn)
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := parseManual(text, ""); err == nil && len(m.Elements) != len(m.Selectors) {
			t.Fatalf("%+v", m)
		}
	})
}
