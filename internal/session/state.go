package session

import (
	"context"
	"os"
	"slices"
	"strings"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/safefile"
	"bexec/internal/savedstate"
	"bexec/internal/vault"
)

// SaveState writes the cookies and storage of pages to a file. Unless encrypt
// says, the file is encrypted if it was already, or if its name ends in .age.
func SaveState(ctx context.Context, settings *config.Settings, pages *page.Context, path string, encrypt *bool) error {
	state, gaps, err := pages.ReadState(ctx)
	if err != nil {
		return err
	}
	addSessionStorage(ctx, state, pages)
	data, err := state.Encode()
	if err != nil {
		return err
	}
	if encrypt == nil {
		old, _ := savedstate.ReadFile(path)
		encrypt = new(vault.IsEncrypted(old) || strings.HasSuffix(path, ".age"))
	}
	if *encrypt {
		key, err := vault.AccessFor(settings).EnsureKey()
		if err != nil {
			return err
		}
		if data, err = key.Encrypt(data); err != nil {
			return err
		}
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fault.New(fault.Value, "%s is not a regular file", path).WithHint("give the name of a file, such as state.json")
	}
	for _, line := range describeGaps(gaps) {
		notice.Add(ctx, "%s", line)
	}
	return safefile.Write(path, data)
}

// addSessionStorage gives each origin the sessionStorage of the latest tab that shows it.
func addSessionStorage(ctx context.Context, state *savedstate.State, pages *page.Context) {
	for _, tab := range pages.Tabs() {
		origin, items, err := tab.SessionStorage(ctx)
		if err != nil && origin != "" {
			notice.Add(ctx, "The sessionStorage of tab %s is not saved: %v", tab.Alias, err)
		}
		if len(items) == 0 {
			continue
		}
		i := slices.IndexFunc(state.Origins, func(o savedstate.Origin) bool { return o.Origin == origin })
		if i < 0 {
			i, state.Origins = len(state.Origins), append(state.Origins, savedstate.Origin{Origin: origin})
		}
		state.Origins[i].SessionStorage = items
	}
}

func describeGaps(gaps page.Gaps) (lines []string) {
	if origins := gaps.IndexedDB; len(origins) > 0 {
		lines = append(lines, "IndexedDB is not saved, and is in use at "+strings.Join(origins[:min(len(origins), 5)], ", ")+
			". A login kept there needs --profile.")
	}
	if gaps.TooManyOrigins {
		lines = append(lines, "The session has visited more origins than it remembers: the storage of the later ones is not saved.")
	}
	return lines
}

// ReadStateFile reads a state file, whether it is plain, ours and encrypted, or agent-browser's .enc.
func ReadStateFile(settings *config.Settings, path string) (*savedstate.State, error) {
	data, err := savedstate.ReadFile(path)
	switch {
	case err != nil:
	case vault.IsEncrypted(data):
		var key *vault.Key
		if key, err = vault.AccessFor(settings).FindKey(); err == nil {
			data, err = key.Decrypt(data, path)
		}
	case strings.HasSuffix(path, ".enc"):
		if plain, err := savedstate.Parse(data, path); err == nil {
			return plain, nil
		}
		data, err = vault.DecryptAgentBrowserState(data, settings.Vault.AgentBrowserKey, path)
	}
	if err != nil {
		return nil, err
	}
	return savedstate.Parse(data, path)
}

// LoadState adds a state's storage and cookies to pages. Cookies come last, so
// that the error for one that the browser refuses leaves all the rest loaded.
func LoadState(ctx context.Context, pages *page.Context, state *savedstate.State) error {
	if err := pages.WriteLocalStorage(ctx, state.Origins); err != nil {
		return err
	}
	for _, o := range state.Origins {
		if err := pages.WriteSessionStorage(ctx, nil, o.Origin, o.SessionStorage); err != nil {
			return err
		}
	}
	_, err := SetCookies(ctx, pages, state.Cookies)
	return err
}

// SetCookies sets the cookies that have not expired, and returns how many those are.
func SetCookies(ctx context.Context, pages *page.Context, cookies []savedstate.Cookie) (int, error) {
	live := slices.DeleteFunc(slices.Clone(cookies), savedstate.Cookie.Expired)
	if len(live) < len(cookies) {
		notice.Add(ctx, "%d of %d cookies had expired, and were left out.", len(cookies)-len(live), len(cookies))
	}
	return len(live), pages.SetCookies(ctx, live)
}
