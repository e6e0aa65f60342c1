package config

import "os"

// KeyVariable holds the vault's key where there is no OS keyring.
const KeyVariable = "BEXEC_VAULT_KEY"

// Vault is what the caller's environment has for unlocking secrets. It travels
// with each request, because the daemon outlives the shell that started it.
type Vault struct {
	Key     string `json:"key,omitzero"`
	KeyFile string `json:"keyFile,omitzero"`
	// AgentBrowserKey opens agent-browser's encrypted files.
	AgentBrowserKey string `json:"agentBrowserKey,omitzero"`
	// Env is the whole environment, set only when there are credential providers to run in it.
	Env []string `json:"env,omitzero"`
}

// VaultDir holds the vault and the state of restored sessions.
func (h Home) VaultDir() string { return h.Path("vault") }

func (s *Settings) loadVault() (err error) {
	s.Vault.Key, s.Vault.AgentBrowserKey = os.Getenv(KeyVariable), os.Getenv("AGENT_BROWSER_ENCRYPTION_KEY")
	if s.Vault.KeyFile, err = (origin{}).path(os.Getenv(KeyVariable + "_FILE")); err != nil {
		return err
	}
	providers, err := s.Home.CredentialProviders()
	if len(providers) > 0 {
		s.Vault.Env = os.Environ()
	}
	return err
}

// CredentialProviders maps each provider in the user's config to its program and arguments.
func (h Home) CredentialProviders() (commands map[string][]string, err error) {
	err = h.Section("credentialProviders", &commands)
	return commands, err
}
