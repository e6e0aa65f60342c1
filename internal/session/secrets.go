package session

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/config"
	"bexec/internal/vault"
)

type settingsKey struct{}

// Vault returns the daemon's view of the vault.
func (s *Session) Vault() *vault.Keeper { return &s.manager.vault }

// Unlock prepares one request: masking catches up with the vault, and secrets
// typed under the returned context are opened with this caller's key.
func (s *Session) Unlock(ctx context.Context, settings *config.Settings) context.Context {
	settings.Home = s.Home()
	s.Vault().Refresh(vault.AccessFor(settings))
	return context.WithValue(ctx, settingsKey{}, settings)
}

// expand is the page's hook for secret tags.
func (s *Session) expand(ctx context.Context, text, frameOrigin string) (string, error) {
	settings, ok := ctx.Value(settingsKey{}).(*config.Settings)
	if !ok {
		settings = &config.Settings{Home: s.Home()}
	}
	caller, err := vault.CallerFor(settings)
	if err != nil {
		return "", err
	}
	return s.Vault().Expand(ctx, caller, text, frameOrigin)
}

// Mask hides the vault's secrets in text that leaves the daemon. JSON stays valid.
func (s *Session) Mask(text []byte) []byte {
	masker := s.Vault().Masker()
	switch {
	case masker == nil:
		return text
	case jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)):
		return masker.JSON(text)
	}
	return []byte(masker.Text(string(text)))
}

// MaskText is Mask for plain text.
func (s *Session) MaskText(text string) string { return s.Vault().Masker().Text(text) }
