package vault

import (
	"context"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"bexec/internal/fault"
)

// Keeper is the daemon's view of the vault. It follows changes to the file,
// and goes on masking every value that it has seen, even once that is removed
// or the caller has no key. The zero value is ready to use.
type Keeper struct {
	masker atomic.Pointer[Masker]

	opening sync.Mutex
	file    fs.FileInfo
	opened  map[Access]opened

	learning sync.Mutex
	names    map[string]string // by value
}

// opened is the outcome of reading the current file with one Access.
type opened struct {
	contents *Contents
	err      error
}

// Masker returns the masker for all values seen so far; nil when there are none.
func (k *Keeper) Masker() *Masker { return k.masker.Load() }

// Refresh brings the masker up to date, for the price of one stat when nothing changed.
// A vault that cannot be opened is not an error until a secret is needed.
func (k *Keeper) Refresh(a Access) { _, _ = k.open(a, false) }

// Open returns the vault's current contents, which the caller must not change.
func (k *Keeper) Open(a Access) (*Contents, error) { return k.open(a, true) }

func (k *Keeper) open(a Access, retry bool) (*Contents, error) {
	file, err := os.Stat(a.path())
	if err != nil {
		if retry {
			return a.Read()
		}
		return nil, err
	}
	k.opening.Lock()
	defer k.opening.Unlock()
	if k.file == nil || !os.SameFile(file, k.file) || !file.ModTime().Equal(k.file.ModTime()) || file.Size() != k.file.Size() {
		k.file, k.opened = file, map[Access]opened{}
	}
	o, ok := k.opened[a]
	if !ok || o.err != nil && retry {
		if o.contents, o.err = a.Read(); o.err == nil {
			k.learn(o.contents.everySecret()...)
		}
		k.opened[a] = o
	}
	return o.contents, o.err
}

// Masker reads the vault, and returns a masker for its values and its key; nil when there are none.
func (a Access) Masker() (*Masker, error) {
	contents, err := a.Read()
	if err != nil {
		return nil, err
	}
	var k Keeper
	k.learn(append(contents.everySecret(), Secret{Name: "vault-key", Value: a.Key})...)
	return k.Masker(), nil
}

func (c *Contents) everySecret() []Secret {
	if c.Mail == nil {
		return c.Secrets
	}
	return append([]Secret{{Name: "email", Value: c.Mail.Password}}, c.Secrets...)
}

func (k *Keeper) learn(secrets ...Secret) {
	k.learning.Lock()
	defer k.learning.Unlock()
	if k.names == nil {
		k.names = map[string]string{}
	}
	changed := false
	for _, s := range secrets {
		values := []string{s.Value}
		if seed, err := parseSeed(s.Value); s.TOTP && err == nil {
			values = append(values, seed.key)
		}
		for _, value := range values {
			if value != "" && k.names[value] != s.Name {
				k.names[value], changed = s.Name, true
			}
		}
	}
	if changed {
		k.masker.Store(NewMasker(k.names))
	}
}

// Expand replaces each tag in text with its secret, for typing into a frame of the given origin.
func (k *Keeper) Expand(ctx context.Context, caller Caller, text, frameOrigin string) (string, error) {
	if !strings.Contains(text, tagOpen) {
		return text, nil
	}
	contents, err := k.Open(caller.Access)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, tagOpen)
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		name, after, closed := strings.Cut(rest, tagClose)
		if !closed {
			return "", fault.New(fault.Value, "a %s tag is not closed", tagOpen).WithHint(`write secret("name"), which gives %s`, Tag("name"))
		}
		s, err := contents.bound(strings.TrimSpace(name), frameOrigin)
		if err != nil {
			return "", err
		}
		value, err := k.reveal(ctx, caller.Providers, s)
		if err != nil {
			return "", err
		}
		out.WriteString(value)
		text = after
	}
}

// Code returns the current code of the TOTP secret called name. On a site's
// page the secret must be bound to that site; elsewhere its name must be unique.
func (k *Keeper) Code(ctx context.Context, caller Caller, name, pageURL string) (string, error) {
	contents, err := k.Open(caller.Access)
	if err != nil {
		return "", err
	}
	if l, err := contents.Login(name); err == nil && contents.Has(name) != nil {
		name = l.totpName()
	}
	found, err := contents.named(name)
	if err != nil {
		return "", err
	}
	s := found[0]
	if len(found) > 1 || parseOrigin(pageURL) != nil {
		if s, err = contents.bound(name, pageURL); err != nil {
			return "", err
		}
	}
	if !s.TOTP {
		return "", fault.New(fault.Value, "the secret %q is not a TOTP seed", name).WithHint("store a seed with: bexec secrets set --totp")
	}
	return k.reveal(ctx, caller.Providers, s)
}

// reveal returns what is typed for s.
func (k *Keeper) reveal(ctx context.Context, providers Providers, s Secret) (value string, err error) {
	if s.Provider != "" {
		if s.Value, err = providers.fetch(ctx, s); err != nil {
			return "", err
		}
		if s.TOTP && len(s.Value) >= 6 && len(s.Value) <= 10 && strings.Trim(s.Value, "0123456789") == "" {
			return s.Value, nil // the manager worked the code out itself
		}
		if err := s.checkValue(); err != nil {
			return "", err
		}
		k.learn(s)
	}
	if !s.TOTP {
		return s.Value, nil
	}
	seed, err := parseSeed(s.Value)
	if err != nil {
		return "", err
	}
	return seed.freshCode(ctx)
}
