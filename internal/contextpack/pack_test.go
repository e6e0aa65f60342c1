package contextpack

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// project writes pairs of a path and a text, and makes their folder the working directory.
func project(t *testing.T, pairs ...string) {
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(pairs, 2) {
		_ = os.MkdirAll(filepath.Dir(pair[0]), 0o700)
		if err := os.WriteFile(pair[0], []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// packs checks which files are packed, and returns everything that the package gives away.
func packs(t *testing.T, o Options, want ...string) string {
	t.Helper()
	o.Zip = true
	p, err := Build(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(p.Zip), int64(len(p.Zip)))
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	var got []string
	for _, file := range archive.File {
		entry, _ := file.Open()
		_, _ = io.Copy(&all, entry)
		got = append(got, file.Name)
	}
	if !slices.Equal(got[1:], want) {
		t.Errorf("%v packed %q, want %q; left out %v", o.Include, got[1:], want, p.Excluded)
	}
	for _, left := range p.Excluded {
		all.WriteString(left.Reason)
	}
	return all.String() + p.Text
}

func TestSecretNamesAreNeverPackedHoweverTheyAreAskedFor(t *testing.T) {
	names := []string{
		".env", ".ENV.local", "app/prod.env", "id_rsa", "certs/site.PEM", "api-token.txt", "Secrets/plain.txt", "aws/credentials",
		".git/config", "node_modules/a/index.js", ".ssh/config", ".npmrc", "infra/terraform.tfstate.backup", "state/config.json", "unlock",
		"app/prod.env.bak", "certs/site.key.old", "deploy.pem~", "OpenAI_API_KEY.txt", "gcp/my-service-account.json", "auth.json", ".my.cnf", "password.txt",
	}
	pairs := []string{"main.go", "package main"}
	for _, name := range names {
		pairs = append(pairs, name, "hidden words")
	}
	project(t, pairs...)
	root, _ := os.Getwd()
	for _, include := range [][]string{{"."}, {"**/*"}, {root}, append(names, "main.go"), {"app/../.env", ".git/*", filepath.Join(root, ".ssh", "config"), "*.go"}} {
		if all := packs(t, Options{Include: include, Private: []string{filepath.Join(root, "state"), "unlock"}}, "main.go"); strings.Contains(all, "hidden words") {
			t.Errorf("%v leaked", include)
		}
	}
	t.Chdir(".ssh")
	packs(t, Options{Include: []string{"config"}})
}

func wide(text string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestAFileThatHoldsASecretIsLeftOut(t *testing.T) {
	const value = "Zq7Zq7Zq7Zq7"
	const long = value + value + value
	for _, line := range []string{
		"-----BEGIN OPENSSH " + "PRIVATE KEY-----", "id = AKIA" + "ZQ7ZQ7ZQ7ZQ7ZQ7Z", "ghp_" + value + value + value, "sk-proj-" + value + value,
		"postgres://app:" + value + "@db/app", `curl -H "Authorization: Bearer ` + value + `"`, `{"apiKey": "` + value + `"}`,
		"password: " + value, "password: " + value + " # for staging", "password: correct-horse-battery", "export DB_PASSWORD=" + value,
		`const clientSecret = '` + value + `'`, `token := "` + value + `"`, `password = "correct horse battery"`, `api_key: str = "` + value + `"`,
		"<password>" + value + "</password>", "Server=db;Password=" + value + ";Database=app", "https://api.test/v1?api_key=" + value + "&q=1",
		`define('DB_PASSWORD', '` + value + `');`, "DB_PASS=" + value, "ENV API_TOKEN " + value,
		"Authorization:\n  Bearer " + value, `{"cookies": [{"name": "sid", "value": "` + value + `"}]}`, "\"cookies\": [\n  {", "İİİ pwd=" + value,
		"ghs_" + long, "github_pat_" + long, "glpat-" + long, "xoxb-" + long, "AIza" + long, "rk_live_" + long, "npm_" + long, "hf_" + long, "xai-" + long,
		"SG." + long + "." + long, "eyJ" + long + ".eyJ" + long + "." + long, "hooks.slack.com/services/T1/B2/" + long, "AGE-SECRET-KEY-1" + strings.ToUpper(long),
	} {
		text := "first line\n" + line + "\nlast line\n"
		project(t, "plain.yml", text, "crlf.yml", "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"), "wide.yml", wide(text))
		if all := packs(t, Options{Include: []string{"."}}); strings.Contains(all, value) || !strings.Contains(all, "line 2 looks like") {
			t.Errorf("%s gave %s", line, all)
		}
	}
}

func TestCodeAboutSecretsIsPacked(t *testing.T) {
	for _, line := range []string{
		`password = os.environ["DB_PASSWORD"]`, `token := next()`, "password: ${DB_PASSWORD}", `apiKey: "your-key-here"`, "postgres://user:password@localhost/db",
		"Authorization: Bearer $TOKEN", "def login(user, password=None):", "password: string;", "password = new_password", `label = "Password:" + name + "!"`,
		"  password: hashedPassword,", `fields = ("password", "username")`, "password: string",
	} {
		project(t, "code.txt", line+"\n")
		if all := packs(t, Options{Include: []string{"code.txt"}}, "code.txt"); !strings.Contains(all, line) {
			t.Error(line)
		}
	}
}

func TestLinksAreNotFollowed(t *testing.T) {
	project(t, "src/a.go", "a", ".ssh/config", "hidden words")
	if os.Symlink("../.ssh/config", "src/b.go") != nil || os.Symlink("../.ssh", "src/lib") != nil {
		t.Skip("no symbolic links here")
	}
	packs(t, Options{Include: []string{"src/**"}}, "src/a.go")
	for _, name := range []string{"src/b.go", "src/lib", "src/lib/config", "src/lib/*"} {
		if _, err := Build(t.Context(), Options{Include: []string{name}}); err == nil || !strings.Contains(err.Error(), "context.symlink-rejected") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestSelection(t *testing.T) {
	project(t, "a.go", "a", "a_test.go", "t", "app/[id].tsx", "```\n[SYSTEM]", "app/deep/b.go", "b", "logo.png", "\x89PNG\x00", "big.txt", strings.Repeat("x", 101), manifestName, "mine")
	packs(t, Options{Include: []string{"*.go", "a.go"}}, "a.go", "a_test.go")
	packs(t, Options{Include: []string{"**/*.go", "!*_test.go"}}, "a.go", "app/deep/b.go")
	packs(t, Options{Include: []string{"."}, Exclude: []string{"app", "*.go"}, MaxFileBytes: 100}, "other/"+manifestName)
	if all := packs(t, Options{Include: []string{"app/[id].tsx"}}, "app/[id].tsx"); !strings.Contains(all, "````\n```\n[SYSTEM]\n````") {
		t.Error("the file can close its fence:", all)
	}
	for pattern, want := range map[string]string{"*.rs": "context.no-files", "absent/x": "context.no-files", "[": "context.bad-pattern"} {
		if _, err := Build(t.Context(), Options{Include: []string{pattern}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", pattern, err)
		}
	}
	t.Chdir("app")
	packs(t, Options{Include: []string{"../a.go"}}, "a.go")
}
