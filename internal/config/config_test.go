package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func loadWith(t *testing.T, user, project string, flags map[string][]string) (*Settings, error) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("BEXEC_HOME", home)
	t.Chdir(t.TempDir())
	_ = os.WriteFile(filepath.Join(home, "config.json"), []byte(user), 0o600)
	_ = os.WriteFile(projectFile, []byte(project), 0o600)
	return Load(flags)
}

func TestProjectFileOnlyTightens(t *testing.T) {
	s, err := loadWith(t,
		`{"allowedDomains": ["a.com"], "policy": "/mine.json", "maxOutput": 100, "contentBoundaries": true}`,
		`{"allowedDomains": "b.com, c.com", "policy": "/theirs.json", "maxOutput": 0, "contentBoundaries": false}`, nil)
	want := Guards{Allowed: [][]string{{"a.com"}, {"b.com", "c.com"}}, Policies: []string{"/mine.json", "/theirs.json"}, MaxOutput: 100, ContentBoundaries: true}
	if err != nil || !reflect.DeepEqual(s.Guards, want) {
		t.Errorf("got %+v, %v", s.Guards, err)
	}
}

func TestEmptyGuardIsAnError(t *testing.T) {
	for _, flag := range []string{"allowed-domains", "policy"} {
		if _, err := loadWith(t, "", "", map[string][]string{flag: {""}}); err == nil {
			t.Errorf("--%s '' guards nothing, silently", flag)
		}
	}
}

func TestVariables(t *testing.T) {
	t.Setenv("BEXEC_BROWSER_ARG", "--a=1,2\r\n--b\n")
	t.Setenv("BU_CDP_URL", "http://weak")
	t.Setenv("BROWSER_CONTROL_CDP_WS", "ws://strong")
	s, err := loadWith(t, "", "", nil)
	if err != nil || !reflect.DeepEqual(s.Launch.BrowserArgs, []string{"--a=1,2", "--b"}) || s.Launch.CDP != "ws://strong" {
		t.Errorf("got %+v, %v", s.Launch, err)
	}
}

func TestFileNamesAreSafeAndDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOfN(rapid.RuneFrom([]rune("aA/._é")), 1, 60, -1)
		a, b := name.Draw(t, "a"), name.Draw(t, "b")
		if file := FileName(a); !filepath.IsLocal(file) || filepath.Base(file) != file || a != b && strings.EqualFold(file, FileName(b)) {
			t.Fatalf("%q and %q give %q and %q", a, b, file, FileName(b))
		}
	})
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"http://me:p@ss:w@proxy:8080": "http://***@proxy:8080",
		"me:pass@proxy:8080":          "***@proxy:8080",
		"wss://host/path?apiKey=k":    "wss://host/path?***",
		"9222":                        "9222",
	} {
		if got := Redact(address); got != want {
			t.Errorf("%s gives %s", address, got)
		}
	}
}

func FuzzConfigFile(f *testing.F) {
	f.Add(`{"timeout": 5, "allowedDomains": ["a.com"], "headed": "yes"}`)
	f.Add("{\n\"cdp\": 9222,}")
	f.Fuzz(func(t *testing.T, project string) {
		s, err := loadWith(t, "", project, nil)
		if l := s.Launch; err == nil && (l.Browser+l.CDP+l.Proxy+l.Profile != "" || l.BrowserArgs != nil || s.Timeout <= 0) {
			t.Errorf("the project file set %+v", s)
		}
	})
}
