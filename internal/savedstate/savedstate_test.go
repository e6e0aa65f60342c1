package savedstate

import (
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const tricky = `{"a":"it's 50%25 ^ $HOME!\"}`

var exports = map[string]string{
	"header":      `sid=abc==; j=` + tricky + `;`,
	"headers":     "GET /x HTTP/1.1\nHost: shop.test\nCOOKIE: sid=abc==\ncookie: j=" + tricky + "\nAccept: */*",
	"console":     `'sid=abc==; j=` + tricky + `'`,
	"bash -b":     "curl 'https://shop.test/a?b=%&c' \\\n  -H 'referer: https://other.test/' \\\n  -b $'sid=abc==; j={\"a\":\"it\\'s 50%25 ^ $HOME\\u0021\\\\\"}' \\\n  --data-raw '-b'",
	"bash -H":     `curl -X GET -e https://other.test -H 'Cookie: sid=abc==; j={"a":"it'\''s 50%25 ^ $HOME!\"}' --url=https://shop.test`,
	"bash quotes": `$ curl "https://shop.test" --cookie "sid=abc==; j={\"a\":\"it's 50%25 ^ \$HOME!\\\"}"`,
	"cmd":         "curl ^\"https://shop.test/a?b^&c^\" ^\n  -H ^\"accept: */*^\" ^\n  -b ^\"sid=abc==; j=^{^\\^\"a^\\^\":^\\^\"it's 50^%^25 ^^ ^$HOME^!^\\^\\^\\^\"^}^\"",
	"older cmd":   "curl.exe \"https://shop.test/\" ^\n -H \"Cookie: sid=abc==; j={\"\"a\"\":\"\"it's 50\"%\"25 ^ $HOME!\\\\\"\"}\"",
	"netscape":    "# Netscape HTTP Cookie File\n\nshop.test\tFALSE\t/\tTRUE\t0\tsid\tabc==\nshop.test\tfalse\t/\ttrue\t\tj\t" + tricky,
	"json":        fmt.Sprintf(`[{"name":"sid","value":"abc=="},{"Name":"j","Value":%q,"url":"https://shop.test/x","sameSite":null}]`, tricky),
	"state":       fmt.Sprintf(`{"cookies":[{"name":"sid","value":"abc=="},{"name":"j","value":%q}],"origins":[]}`, tricky),
}

func placed(data []byte, address, name string) ([]Cookie, error) {
	cookies, err := ParseCookies(data, address, name)
	if err != nil {
		return nil, err
	}
	return cookies, Place(cookies, address, name)
}

func TestEveryExportGivesTheSameCookies(t *testing.T) {
	want := []Cookie{
		{Name: "sid", Value: "abc==", Domain: "shop.test", Path: "/", Expires: -1, Secure: true},
		{Name: "j", Value: tricky, Domain: "shop.test", Path: "/", Expires: -1, Secure: true},
	}
	for name, text := range exports {
		address := "shop.test"
		if strings.Contains(text, "curl") {
			address = ""
		}
		windows := strings.ReplaceAll("\n"+text+"\n\n", "\n", "\r\n")
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		for _, saved := range []string{text, "\ufeff" + windows, utf16} {
			if got, err := placed([]byte(saved), address, name); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %+v, %v", name, got, err)
			}
		}
	}
}

func TestAttributesSurvive(t *testing.T) {
	want := Cookie{Name: "a", Value: "", Domain: ".shop.test", Path: "/p", Expires: 4102444800, HTTPOnly: true}
	for _, text := range []string{
		"#HttpOnly_shop.test\tTRUE\t/p\tFALSE\t4102444800\ta\t",
		"#HttpOnly_.shop.test  TRUE  /p  FALSE  4102444800  a",
		`{"name":"a","value":"","domain":"shop.test","hostOnly":false,"path":"/p","expirationDate":4102444800,"httpOnly":true,"sameSite":"unspecified"}`,
		`[{"name":"a","value":"","domain":".Shop.test","path":"/p","expiry":4102444800000,"http_only":true}]`,
		`[{"name":"a","value":"","domain":".shop.test","path":"/p","expires":"2100-01-01T00:00:00Z","httpOnly":true}]`,
	} {
		if got, err := placed([]byte(text), "", "f"); err != nil || got[0] != want {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
}

func TestErrorsNameTheCauseAndNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "empty",
		"sid=TOPSECRET":                          "which site",
		"TOPSECRET":                              "cookie 1",
		"Set-Cookie: sid=TOPSECRET; Path=/":      "cookie 1",
		"curl https://a.test -b 'sid=TOPSECRET":  "inside quotes",
		"curl https://a.test -H 'x: TOPSECRET'":  "no cookies",
		"# title\na.test\tTOPSECRET":             "line 2",
		"[\n{\"name\":\"a\",\"value\":TOPSECRET": "line 2",
		`[{"name":"a","value":"b","secure":"TOPSECRET"}]`: "/0/secure",
		`[{"name":"TOPSECRET"}]`:                          "/0",
	} {
		_, err := placed([]byte(text), "", "f")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "TOPSECRET") {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestStateKeepsLoneSurrogates(t *testing.T) {
	const entry = `"\ud83d<\u0000"`
	s, err := Parse([]byte(`{"cookies":[{"name":"a","value":"b","domain":"a.test","expires":0,"size":2,"session":true}],
		"origins":[{"origin":"https://a.test/","localStorage":[{"name":"k","value":`+entry+`}],"sessionStorage":[]}]}`), "f")
	if err != nil {
		t.Fatal(err)
	}
	data, _ := s.Encode()
	if again, err := Parse(data, "f"); err != nil || string(again.Origins[0].LocalStorage[0].Value) != entry ||
		again.Origins[0].Origin != "https://a.test" || again.Cookies[0].Expires != -1 {
		t.Errorf("%s, %v", data, err)
	}
	for _, bad := range []string{`{}`, `[]`, `{"cookies":[],"bexecVersion":2}`, `{"origins":[{"origin":"https://a.test","localStorage":[{"name":"k"}]}]}`} {
		if _, err := Parse([]byte(bad), "f"); err == nil {
			t.Errorf("accepted %s", bad)
		}
	}
}

func TestReaches(t *testing.T) {
	c := Cookie{Domain: ".shop.test", Path: "/a", Secure: true}
	for address, want := range map[string]bool{
		"https://shop.test/a": true, "https://x.shop.test/a/b": true,
		"https://myshop.test/a": false, "https://shop.test/ab": false, "http://shop.test/a": false,
	} {
		if u, _ := url.Parse(address); c.Reaches(u) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestAPastedFilesMistakeIsNamed(t *testing.T) {
	for text, want := range map[string]string{"```json\n[]\n```": "Markdown fence", "// mine\n[]": "comment", `[{"value":"v"}]`: "/0 lacks a name"} {
		if _, err := ParseCookies([]byte(text), "", "file"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzParseCookies(f *testing.F) {
	for _, text := range exports {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		cookies, err := placed(data, "https://a.test", "f")
		if err == nil && (len(cookies) == 0 || cookies[0].Path == "") {
			t.Errorf("no error, yet %+v", cookies)
		}
	})
}
