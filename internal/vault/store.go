// Package vault keeps secrets, logins and the mail account in one file
// encrypted with age, decides which origins a secret may be typed into, and
// masks secrets in whatever leaves the daemon.
package vault

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"

	"bexec/internal/fault"
	"bexec/internal/mail"
	"bexec/internal/safefile"
)

const (
	formatVersion = 1
	lockWait      = keyringWait + 10*time.Second
)

// Contents is what the vault's file holds.
type Contents struct {
	Version int           `json:"version"`
	Secrets []Secret      `json:"secrets"`
	Logins  []Login       `json:"logins"`
	Mail    *mail.Account `json:"mail,omitzero"`
}

// Read decrypts the vault. One that does not exist yet is empty and needs no key.
func (a Access) Read() (*Contents, error) { return a.read(a.FindKey) }

func (a Access) read(findKey func() (*Key, error)) (*Contents, error) {
	data, err := os.ReadFile(a.path())
	if errors.Is(err, fs.ErrNotExist) {
		return &Contents{Version: formatVersion}, nil
	}
	if err != nil {
		return nil, err
	}
	key, err := findKey()
	if err != nil {
		return nil, err
	}
	if data, err = key.Decrypt(data, a.path()); err != nil {
		return nil, err
	}
	var c Contents
	if err := json.Unmarshal(data, &c); err != nil || c.Version != formatVersion {
		return nil, fault.New(fault.Value, "%s is not a vault of format %d", a.path(), formatVersion).
			WithHint("if a newer bexec wrote it, use that one")
	}
	return &c, nil
}

// Update lets change edit the vault and saves the result, unless change fails.
// Concurrent updates take turns. It returns where the key is kept.
func (a Access) Update(change func(*Contents) error) (keySource string, err error) {
	unlock, err := a.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	c, err := a.Read()
	if err != nil {
		return "", err
	}
	if err := change(c); err != nil {
		return "", err
	}
	key, err := a.ensureKeyLocked()
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	if data, err = key.Encrypt(data); err != nil {
		return "", err
	}
	return key.Source, safefile.Write(a.path(), data)
}

// Exists reports whether anything has ever been stored.
func (a Access) Exists() bool { return exists(a.path()) }

func (a Access) path() string { return filepath.Join(a.Dir, "vault.age") }

func (a Access) lock() (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	return safefile.Lock(ctx, filepath.Join(a.Dir, "lock"))
}
