package guard

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"bexec/internal/fault"
)

func lists(t testing.TB, allowed, denied string) Rules {
	t.Helper()
	r, err := Load(strings.Fields(allowed), strings.Fields(denied), nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestCheckURL(t *testing.T) {
	r := lists(t, "A.test,*.b.test;https://bücher.test:8443/ 127.0.0.1 [::1] localhost", "ads.b.test")
	for _, address := range []string{
		"https://a.test/x", "HTTP://A.TEST.:81", "wss://x.y.b.test", "http://b.test", "http://xn--bcher-kva.test", "http://user:pw@a.test/",
		"http://[::1]:80/", "http://[::ffff:127.0.0.1]/", "a.test/path?u=http://c.test", "localhost:8080", "localhost:8080?q", "about:blank#x",
		"data:text/html,hi", "view-source:http://a.test", `http://a.test\@c.test`, "http://%61.test",
	} {
		if err := r.CheckURL(address); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, address := range []string{
		"http://c.test", "http://sub.a.test", "http://a.test.c.test", "http://notb.test", "http://a.test@c.test", `http://c.test\@a.test`,
		"http://c.test#@a.test", "http:c.test", "http:///c.test", " ht\ttp://c.test", "//c.test", "http://ads.b.test", "http://x.ADS.b.test.",
		"http://0x7f.1", "http://2130706433", "file:///etc/hosts", "FILE:/x", "view-source:file:///x", "chrome://settings", "about:version",
		"devtools://devtools/x", "ftp://a.test", "http://", "",
	} {
		if err := r.CheckURL(address); !fault.Is(err, fault.Policy) {
			t.Errorf("%q: got %v, want a PolicyError", address, err)
		}
	}
}

func TestDenylistAloneAllowsTheRest(t *testing.T) {
	r := lists(t, "", "a.test 127.0.0.2")
	for address, allowed := range map[string]bool{
		"http://b.test": true, "file:///tmp/x": true, "http://www.a.test": false, "http://127.2": false, "http://１２７.0.0.2": false,
	} {
		if got := r.CheckURL(address) == nil; got != allowed {
			t.Errorf("%s: allowed = %v", address, got)
		}
	}
}

func TestBadListsAreRefused(t *testing.T) {
	for _, list := range []string{",", "a.test/path", "a.*.test", "*a.test", "10.0.0.0/8", "a.test,\x1b"} {
		if _, err := Load([]string{list}, nil, nil); !fault.Is(err, fault.Usage) {
			t.Errorf("%q: got %v", list, err)
		}
	}
}

func TestAllowedIsWhatTheListsShare(t *testing.T) {
	got := lists(t, "*.a.test b.test", "").Tighten(lists(t, "x.a.test c.test", "")).Allowed()
	if !slices.Equal(got, []string{"x.a.test"}) {
		t.Error(got)
	}
}

func TestTightenAllowsOnlyWhatBothAllow(t *testing.T) {
	hosts := []string{"a.test", "x.a.test", "b.test", "y.x.a.test"}
	list := rapid.SliceOfN(rapid.SampledFrom(append([]string{"*.a.test", "*.x.a.test"}, hosts...)), 0, 3)
	names := rapid.SliceOfN(rapid.SampledFrom([]string{"click", "eval", "js"}), 0, 2)
	rules := rapid.Custom(func(rt *rapid.T) Rules {
		r, _ := Load(list.Draw(rt, "allow"), list.Draw(rt, "deny"), nil)
		r.Policies = []Policy{{Allow: names.Draw(rt, "a"), Deny: names.Draw(rt, "d"), Confirm: names.Draw(rt, "c")}}
		return r
	})
	rapid.Check(t, func(rt *rapid.T) {
		a, b := rules.Draw(rt, "a"), rules.Draw(rt, "b")
		var both Rules
		data, _ := json.Marshal(a.Tighten(b))
		if err := json.Unmarshal(data, &both); err != nil || !both.Equal(b.Tighten(a)) || !both.Tighten(a).Equal(both) {
			rt.Fatalf("not stable: %s, %v", data, err)
		}
		for _, host := range hosts {
			if (both.CheckHost(host) == nil) != (a.CheckHost(host) == nil && b.CheckHost(host) == nil) {
				rt.Fatalf("wrong for %s", host)
			}
		}
		if both.Decide("js", Eval) != max(a.Decide("js", Eval), b.Decide("js", Eval)) {
			rt.Fatal("wrong for js")
		}
	})
}

func policy(t *testing.T, text string) (Rules, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(nil, nil, []string{path})
}

func TestDecide(t *testing.T) {
	for text, want := range map[string]Decision{
		`{}`:                                       Allow,
		`{"default":"deny","allow":[]}`:            Deny,
		`{"allow":["click"]}`:                      Deny,
		`{"default":"allow","allow":["click"]}`:    Allow,
		`{"default":"deny","allow":["js"]}`:        Allow,
		`{"allow":["js"],"confirm":["eval"]}`:      Confirm,
		`{"confirm":["js"],"deny":["evaluate"]}`:   Deny,
		"\ufeff{\r\n\"Deny\": [\" EVAL \"]}\r\n":   Deny,
		`{"$schema":"x","deny":null,"confirm":[]}`: Allow,
	} {
		r, err := policy(t, text)
		if got := r.Decide("js", Eval); err != nil || got != want {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestUnreadablePolicyIsAnError(t *testing.T) {
	for _, text := range []string{"", "null", "[]", "{", `{"denied":["eval"]}`, `{"default":"maybe"}`, `{"deny":"eval"}`, `{"deny":["eval"],"DENY":[]}`} {
		if _, err := policy(t, text); !fault.Is(err, fault.Usage) {
			t.Errorf("%q: got %v", text, err)
		}
	}
	if _, err := Load(nil, nil, []string{t.TempDir()}); err == nil {
		t.Error("a folder passed as a policy")
	}
}

func TestAPolicysMistakeIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"remarks":"x"}`: `"remarks" is not one of`, `{"deny":[1]}`: `"deny" is of the wrong kind`, "{\n\"deny\": [],\n}": "line 2", "// note\n{}": "no comment",
	} {
		if _, err := policy(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestMisspeltNameIsRefused(t *testing.T) {
	r, _ := policy(t, `{"allow":["launch","js"],"deny":["evall"]}`)
	err := r.CheckNames([]string{"js"})
	if err == nil || !strings.Contains(fault.From(err, "").Hint, "did you mean eval?") {
		t.Errorf("got %v", err)
	}
}

// Whatever the check lets through must be an allowed host for Go's HTTP client too.
func FuzzCheckURL(f *testing.F) {
	r := lists(f, "a.test", "")
	for _, seed := range []string{"http://a.test", "http://a.test:1@b.test", `http://a.test\.b`, "https://[::1]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		_, _ = parsePolicy([]byte(address))
		u, err := url.Parse(address)
		if r.CheckURL(address) == nil && err == nil && u.Scheme == "http" && u.Host != "" && r.CheckHost(u.Hostname()) != nil {
			t.Errorf("%q passed, but names %q", address, u.Hostname())
		}
	})
}
