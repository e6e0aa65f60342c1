package vault

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/zalando/go-keyring"

	"bexec/internal/fault"
	"bexec/internal/safefile"
	"bexec/internal/textfile"
)

const (
	keyringService = "bexec"
	keyringWait    = time.Minute // long enough for a person to unlock it
	minPassphrase  = 12
	// scryptWork is the log2 cost of a passphrase: 64 MiB, paid at every save of a restored session.
	scryptWork = 16
	ageHeader  = "age-encryption.org/v1\n"
)

// Access says where a vault is and how one caller unlocks it. The daemon
// outlives the shell that started it, so it uses each request's Access and
// never its own environment.
type Access struct {
	// Dir holds the vault's files.
	Dir string
	// Key is an age identity or a passphrase. It takes the place of the keyring and the key file.
	Key string
	// KeyFile takes the place of the keyring.
	KeyFile string
}

// Key encrypts and decrypts age files.
type Key struct {
	// Source says where the key is kept, in words.
	Source    string
	identity  age.Identity
	recipient age.Recipient
}

// IsEncrypted reports whether data is an age file.
func IsEncrypted(data []byte) bool { return bytes.HasPrefix(data, []byte(ageHeader)) }

// Encrypt returns data as an age file.
func (k *Key) Encrypt(data []byte) ([]byte, error) {
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, k.recipient)
	if err != nil {
		return nil, err
	}
	if _, err := w.Write(data); err != nil {
		return nil, err
	}
	err = w.Close()
	return sealed.Bytes(), err
}

// Decrypt returns what the age file data holds. Errors call the file name.
func (k *Key) Decrypt(data []byte, name string) ([]byte, error) {
	r, err := age.Decrypt(bytes.NewReader(data), k.identity)
	if _, ok := errors.AsType[*age.NoIdentityMatchError](err); ok {
		return nil, fault.New(fault.Permission, "the key in %s does not open %s", k.Source, name).
			WithHint("set BEXEC_VAULT_KEY or BEXEC_VAULT_KEY_FILE as it was when the file was saved")
	}
	if err == nil {
		data, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, fault.New(fault.Value, "%s is damaged: %v", name, err).WithHint("put back a copy of it, or remove it to start afresh")
	}
	return data, nil
}

// FindKey returns the key that already exists.
func (a Access) FindKey() (*Key, error) {
	key, err := a.lookUpKey()
	if key == nil && err == nil {
		return nil, fault.New(fault.Permission, "the vault's key is missing: BEXEC_VAULT_KEY is not set and there is no %s", a.keyPath()).
			WithHint("set BEXEC_VAULT_KEY or BEXEC_VAULT_KEY_FILE as it was when the vault was made")
	}
	return key, err
}

// EnsureKey is FindKey, but makes a key on first use.
func (a Access) EnsureKey() (*Key, error) {
	unlock, err := a.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	return a.ensureKeyLocked()
}

func (a Access) ensureKeyLocked() (*Key, error) {
	if a.Exists() {
		return a.FindKey() // a new key would not open it
	}
	if key, err := a.lookUpKey(); key != nil || err != nil {
		return key, err
	}
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, err
	}
	if a.KeyFile == "" && hasDesktop() {
		_, err := askKeyring(func() (string, error) { return "", keyring.Set(keyringService, a.Dir, identity.String()) })
		if err == nil {
			key := &Key{"the OS keyring", identity, identity.Recipient()}
			return key, safefile.Write(a.keyringMark(), []byte(identity.Recipient().String()+"\n"))
		}
	}
	return &Key{a.keyPath(), identity, identity.Recipient()}, safefile.Write(a.keyPath(), []byte(identity.String()+"\n"))
}

// lookUpKey returns nil and no error when no key has been made yet.
func (a Access) lookUpKey() (*Key, error) {
	switch {
	case a.Key != "":
		return parseKey(a.Key, "BEXEC_VAULT_KEY")
	case a.KeyFile == "" && exists(a.keyringMark()):
		text, err := askKeyring(func() (string, error) { return keyring.Get(keyringService, a.Dir) })
		if err != nil {
			return nil, fault.New(fault.Permission, "the vault's key is in the OS keyring, which did not give it: %v", err).
				WithHint("unlock the keyring; for cron or a container, set BEXEC_VAULT_KEY to what `bexec secrets key` prints on the desktop")
		}
		return parseKey(text, "the OS keyring")
	default:
		return readKeyFile(a.keyPath())
	}
}

// Export returns the key as BEXEC_VAULT_KEY takes it.
func (k *Key) Export() (string, error) {
	identity, ok := k.identity.(*age.X25519Identity)
	if !ok {
		return "", fault.New(fault.Usage, "the key is the passphrase in %s", k.Source)
	}
	return identity.String(), nil
}

func readKeyFile(path string) (*Key, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, fault.New(fault.Permission, "other users can read the vault's key file %s", path).WithHint("run: chmod 600 %s", path)
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parseKey(string(text), path)
}

// parseKey reads an identity as age-keygen writes it, or else a passphrase.
func parseKey(text, source string) (*Key, error) {
	text = strings.TrimSpace(text)
	if start := strings.Index(text, "AGE-SECRET-KEY-"); start >= 0 {
		identity, err := age.ParseX25519Identity(strings.Fields(text[start:])[0])
		if err != nil {
			return nil, fault.New(fault.Value, "the age key in %s is cut short or mistyped", source)
		}
		return &Key{source, identity, identity.Recipient()}, nil
	}
	if len(text) < minPassphrase {
		return nil, fault.New(fault.Value, "the passphrase in %s is shorter than %d characters", source, minPassphrase).
			WithHint("use a longer one, or a key from age-keygen")
	}
	// Both fail only on an empty passphrase.
	identity, _ := age.NewScryptIdentity(text)
	recipient, _ := age.NewScryptRecipient(text)
	recipient.SetWorkFactor(scryptWork)
	return &Key{source, identity, recipient}, nil
}

// hasDesktop keeps the keyring library from starting a session bus of its own on a server.
func hasDesktop() bool {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != ""
}

// askKeyring bounds a keyring call, which otherwise waits for ever on an unlock prompt.
func askKeyring(ask func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = ask()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-time.After(keyringWait):
		return "", errors.New("no answer within a minute")
	}
}

func (a Access) keyPath() string {
	if a.KeyFile != "" {
		return a.KeyFile
	}
	return filepath.Join(a.Dir, "key")
}

// keyringMark exists when the key is in the keyring, so that a locked keyring is never taken for a missing key.
func (a Access) keyringMark() string { return filepath.Join(a.Dir, "key-in-keyring") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
