package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"bexec/internal/fault"
)

// DecryptAgentBrowserState opens one of agent-browser's .json.enc state files with its key's text.
func DecryptAgentBrowserState(data []byte, keyText, name string) ([]byte, error) {
	key := sha256.Sum256([]byte(keyText))
	return openGCM(key[:], data, name)
}

// ReadAgentBrowserLogin reads a file from agent-browser's auth folder. Its key is 64 hex digits.
func ReadAgentBrowserLogin(data []byte, keyText, name string) (l Login, password string, err error) {
	var file struct {
		Encrypted         bool
		IV, AuthTag, Data []byte

		Name, URL, Username, Password                      string
		UsernameSelector, PasswordSelector, SubmitSelector string
	}
	err = json.Unmarshal(data, &file, json.MatchCaseInsensitiveNames(true))
	if err == nil && file.Encrypted {
		key, _ := hex.DecodeString(strings.TrimSpace(keyText)) // a malformed key fails as a wrong one does
		if data, err = openGCM(key, slices.Concat(file.IV, file.Data, file.AuthTag), name); err != nil {
			return l, "", err
		}
		err = json.Unmarshal(data, &file, json.MatchCaseInsensitiveNames(true))
	}
	if err != nil || file.URL == "" {
		return l, "", fault.New(fault.Value, "%s is not a login saved by agent-browser", name).WithHint("those are in ~/.agent-browser/auth")
	}
	return Login{
		Name: file.Name, URL: file.URL, Username: file.Username,
		UsernameSelector: file.UsernameSelector, PasswordSelector: file.PasswordSelector, SubmitSelector: file.SubmitSelector,
	}, file.Password, nil
}

// openGCM decrypts a 12-byte nonce followed by AES-GCM's output.
func openGCM(key, data []byte, name string) ([]byte, error) {
	block, err := aes.NewCipher(key)
	if err == nil {
		gcm, _ := cipher.NewGCMWithRandomNonce(block) // fails only for a cipher other than AES
		data, err = gcm.Open(nil, nil, data, nil)
	}
	if err != nil {
		return nil, fault.New(fault.Permission, "cannot decrypt %s: the key is missing or wrong, or the file is damaged", name).
			WithHint("set AGENT_BROWSER_ENCRYPTION_KEY as it was when agent-browser saved it")
	}
	return data, nil
}
