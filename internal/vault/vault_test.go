package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base32"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"bexec/internal/fault"
)

func TestMain(m *testing.M) {
	keyring.MockInit()
	os.Exit(m.Run())
}

func withKeyFile(t *testing.T) Access {
	return Access{Dir: t.TempDir(), KeyFile: filepath.Join(t.TempDir(), "key")}
}

func store(t *testing.T, a Access, secrets ...Secret) (keySource string) {
	t.Helper()
	for _, s := range secrets {
		var err error
		if keySource, err = a.Update(func(c *Contents) error { return c.SetSecret(s) }); err != nil {
			t.Error(err)
		}
	}
	return keySource
}

func password() Secret { return Secret{Name: "pw", Domain: "shop.test", Value: "hunter2!"} }

func TestKeyLivesInTheKeyringOrElseAFile(t *testing.T) {
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "mock")
	defer keyring.MockInit()
	a := Access{Dir: t.TempDir()}
	if source := store(t, a, password()); source != "the OS keyring" || exists(a.keyPath()) {
		t.Errorf("the key is in %s", source)
	}
	key, _ := a.FindKey()
	exported, _ := key.Export()

	keyring.MockInitWithError(errors.New("locked"))
	if _, err := a.Update(func(*Contents) error { return nil }); !fault.Is(err, fault.Permission) {
		t.Errorf("a locked keyring: %v", err)
	}
	if c, err := (Access{Dir: a.Dir, Key: exported}).Read(); err != nil || len(c.Secrets) != 1 {
		t.Errorf("with the exported key: %v", err)
	}

	b := Access{Dir: t.TempDir()}
	if source := store(t, b, password()); source != b.keyPath() {
		t.Errorf("without a keyring the key is in %s", source)
	}
	_ = os.Chmod(b.keyPath(), 0o644)
	if _, err := b.Read(); !fault.Is(err, fault.Permission) {
		t.Errorf("a key that others can read: %v", err)
	}
}

func TestWrongOrMissingKeyLosesNothing(t *testing.T) {
	a := Access{Dir: t.TempDir(), Key: "correct horse battery"}
	store(t, a, password())
	before, _ := os.ReadFile(a.path())
	if !IsEncrypted(before) || bytes.Contains(before, []byte("hunter2")) {
		t.Error("the vault is not encrypted")
	}
	for _, key := range []string{"", "another passphrase", "short", "AGE-SECRET-KEY-1XYZ"} {
		if _, err := (Access{Dir: a.Dir, Key: key}).Update(func(*Contents) error { return nil }); err == nil {
			t.Errorf("the key %q opened it", key)
		}
	}
	if after, _ := os.ReadFile(a.path()); !bytes.Equal(before, after) || exists(a.keyPath()) {
		t.Error("a failed update changed the vault")
	}
}

func TestConcurrentUpdatesAllLand(t *testing.T) {
	a := withKeyFile(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() { store(t, a, Secret{Name: fmt.Sprint("n", i), Domain: "a.test", Value: "value"}) })
	}
	group.Wait()
	if c, err := a.Read(); err != nil || len(c.Secrets) != 8 {
		t.Errorf("%+v, %v", c, err)
	}
}

func TestSecretsGoOnlyToTheirOrigins(t *testing.T) {
	caller := Caller{Access: withKeyFile(t)}
	store(t, caller.Access,
		Secret{Name: "pw", Domain: "https://Shop.test/login", Allow: []string{"*.sso.test", "bücher.test"}, Value: "shop"},
		Secret{Name: "pw", Domain: "admin.shop.test", Value: "admin"},
		Secret{Name: "pw", Domain: "localhost:3000", Value: "local"},
		Secret{Name: "pw", Domain: "::1", Value: "six"})
	var k Keeper
	for origin, want := range map[string]string{
		"https://shop.test": "shop", "https://www.shop.test:8443": "shop", "https://sso.test": "shop", "https://xn--bcher-kva.test": "shop",
		"https://admin.shop.test": "admin", "http://localhost:3000": "local", "http://[::1]:80": "six",
		"http://shop.test": "", "https://myshop.test": "", "https://shop.test.other.test": "", "http://localhost:3001": "",
		"null": "", "": "", "file://": "", "https://shop.test@other.test": "",
	} {
		got, err := k.Expand(t.Context(), caller, "<secret>pw</secret>", origin)
		if got != want || want == "" && !fault.Is(err, fault.Policy) {
			t.Errorf("%s: %q, %v", origin, got, err)
		}
	}
	for text, want := range map[string]string{"pw": "pw", "a<secret>pw</secret>b<secret>pw</secret>": "ashopbshop", "<secret>px</secret>": "", "<secret>pw": ""} {
		if got, err := k.Expand(t.Context(), caller, text, "https://shop.test"); got != want || want == "" && err == nil {
			t.Errorf("%s: %q, %v", text, got, err)
		}
	}
	for _, domain := range []string{"", "*", "com", "co.uk", "github.io", "a b", "a.test,b.test"} {
		if got, err := cleanDomain(domain); err == nil {
			t.Errorf("%q was bound as %q", domain, got)
		}
	}
}

func TestKeeperFollowsTheFileAndTheCallersKey(t *testing.T) {
	a := withKeyFile(t)
	var k Keeper
	if k.Refresh(a); k.Masker() != nil {
		t.Error("an empty vault has a masker")
	}
	store(t, a, password())
	k.Refresh(a)
	store(t, a, Secret{Name: "pw", Domain: "shop.test", Value: "changed-9"})
	k.Refresh(a)
	if got := k.Masker().Text("hunter2! changed-9"); got != Tag("pw")+" "+Tag("pw") {
		t.Error(got)
	}
	keyless := Caller{Access: Access{Dir: a.Dir}}
	if _, err := k.Expand(t.Context(), keyless, Tag("pw"), "https://shop.test"); !fault.Is(err, fault.Permission) {
		t.Errorf("a caller without the key: %v", err)
	}
}

func TestProvider(t *testing.T) {
	caller := Caller{withKeyFile(t), Providers{
		Commands: map[string][]string{"pass": {"sh", "-c", `printf '%s\r\nuser: me\n' "$TOKEN$1"`, "sh"}, "broken": {"sh", "-c", "echo locked >&2; exit 1"}},
		Env:      []string{"TOKEN=from-", "PATH=" + os.Getenv("PATH")},
	}}
	store(t, caller.Access, Secret{Name: "pw", Domain: "a.test", Provider: "pass", Item: "$(item)"}, Secret{Name: "bad", Domain: "a.test", Provider: "broken"})
	var k Keeper
	if got, err := k.Expand(t.Context(), caller, Tag("pw"), "https://a.test"); got != "from-$(item)" || k.Masker().Text(got) != Tag("pw") {
		t.Errorf("%q, %v", got, err)
	}
	if _, err := k.Expand(t.Context(), caller, Tag("bad"), "https://a.test"); err == nil || !strings.Contains(err.Error(), "locked") {
		t.Error(err)
	}
}

func TestTOTPVectorsOfRFC6238(t *testing.T) {
	for i, algorithm := range []string{"SHA1", "sha256", "SHA512"} {
		key := base32.StdEncoding.EncodeToString([]byte(strings.Repeat("1234567890", 7)[:[]int{20, 32, 64}[i]]))
		s, err := parseSeed("otpauth://totp/A%20B:me?digits=8&algorithm=" + algorithm + "&secret=" + key)
		if err != nil {
			t.Fatal(err)
		}
		for at, want := range map[int64][3]string{
			59:          {"94287082", "46119246", "90693936"},
			1111111109:  {"07081804", "68084774", "25091201"},
			1111111111:  {"14050471", "67062674", "99943326"},
			1234567890:  {"89005924", "91819424", "93441116"},
			2000000000:  {"69279037", "90698825", "38618901"},
			20000000000: {"65353130", "77737706", "47863826"},
		} {
			if got, _ := s.code(time.Unix(at, 0)); got != want[i] {
				t.Errorf("%s at %d: %s, want %s", algorithm, at, got, want[i])
			}
		}
	}
}

func TestSeedsAsPasted(t *testing.T) {
	for _, text := range []string{"GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ", " gezd gnbv gy3t qojq\u00a0gezd-gnbv-gy3t-qojq==\n"} {
		s, err := parseSeed(text)
		if got, _ := s.code(time.Unix(59, 0)); err != nil || got != "287082" {
			t.Errorf("%q: %s, %v", text, got, err)
		}
	}
	const key = "secret=GEZDGNBVGY3TQOJQ"
	for _, text := range []string{"234567", "GEZDGNBVGY3TQOJ1", "otpauth://hotp/a?" + key, "otpauth://totp/a", "otpauth://totp/a?algorithm=MD4&" + key, "otpauth://totp/a?period=0&" + key} {
		if _, err := parseSeed(text); err == nil || strings.Contains(err.Error(), "GEZD") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAgentBrowserLogin(t *testing.T) {
	key, nonce := bytes.Repeat([]byte{0xab}, 32), make([]byte, 12)
	block, _ := aes.NewCipher(key)
	gcm, _ := cipher.NewGCM(block)
	sealed := gcm.Seal(nil, nonce, []byte(`{"name":"shop","url":"https://shop.test","username":"me","password":"pw1","submitSelector":"#go","usernameSelector":null}`), nil)
	text, end := base64.StdEncoding.EncodeToString, len(sealed)-16
	file := fmt.Appendf(nil, `{"version":1,"encrypted":true,"iv":%q,"authTag":%q,"data":%q}`, text(nonce), text(sealed[end:]), text(sealed[:end]))
	if l, password, err := ReadAgentBrowserLogin(file, strings.Repeat("ab", 32)+"\n", "f"); err != nil || password != "pw1" || l.SubmitSelector != "#go" {
		t.Errorf("%+v, %v", l, err)
	}
	if _, _, err := ReadAgentBrowserLogin(file, "", "f"); !fault.Is(err, fault.Permission) {
		t.Error(err)
	}
}
