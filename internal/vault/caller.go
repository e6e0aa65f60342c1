package vault

import "bexec/internal/config"

// Caller is what a request brings to the vault.
type Caller struct {
	Access
	Providers
}

// AccessFor returns the vault that the settings name.
func AccessFor(s *config.Settings) Access {
	return Access{Dir: s.Home.VaultDir(), Key: s.Vault.Key, KeyFile: s.Vault.KeyFile}
}

// CallerFor adds the user's credential providers to AccessFor.
func CallerFor(s *config.Settings) (caller Caller, err error) {
	caller = Caller{AccessFor(s), Providers{Env: s.Vault.Env}}
	if caller.Env != nil {
		caller.Commands, err = s.Home.CredentialProviders()
	}
	return caller, err
}
