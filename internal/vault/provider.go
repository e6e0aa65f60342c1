package vault

import (
	"bytes"
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bexec/internal/fault"
)

const providerWait = 2 * time.Minute // a provider may ask a person for a fingerprint

// Providers are the commands that give secrets kept in another password manager.
type Providers struct {
	// Commands maps a provider's name to its program and arguments. The item
	// takes the place of {item}, or else comes last. No shell reads them.
	Commands map[string][]string
	// Env is the caller's environment, which holds the manager's session.
	Env []string
}

// Check returns an error unless there is a provider called name.
func (p Providers) Check(name string) error {
	if len(p.Commands[name]) > 0 {
		return nil
	}
	return unknown("credential provider", name, slices.Sorted(maps.Keys(p.Commands)),
		`add it to the user config, like "credentialProviders": {"op": ["op", "read", "{item}"]}`)
}

// fetch returns the first line that s's provider prints, which is where `pass` puts the password.
func (p Providers) fetch(ctx context.Context, s Secret) (string, error) {
	if err := p.Check(s.Provider); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, providerWait)
	defer cancel()
	argv := withItem(p.Commands[s.Provider], s.Item)
	cmd := exec.CommandContext(ctx, p.program(argv[0]), argv[1:]...)
	var stdout, stderr headBuffer
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.Env, &stdout, &stderr, time.Second
	err := cmd.Run()
	if cmd.ProcessState == nil || !cmd.ProcessState.Success() { // an agent that it left running may hold the pipes
		return "", fault.New(fault.Runtime, "the credential provider %q gave no value for %q: %v: %.300s", s.Provider, s.Name, err, stderr.firstLine()).
			WithHint("check that this works in a terminal: %s", strings.Join(argv, " "))
	}
	return stdout.firstLine(), nil
}

// program looks name up in the caller's PATH, which may differ from the daemon's.
func (p Providers) program(name string) string {
	for _, variable := range p.Env {
		key, dirs, _ := strings.Cut(variable, "=")
		if !strings.EqualFold(key, "PATH") || filepath.Base(name) != name {
			continue
		}
		for _, dir := range filepath.SplitList(dirs) {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
				return path
			}
		}
	}
	return name
}

func withItem(command []string, item string) []string {
	argv := slices.Clone(command)
	for i := 1; i < len(argv); i++ {
		argv[i] = strings.ReplaceAll(argv[i], "{item}", item)
	}
	if slices.Equal(argv, command) && item != "" {
		return append(argv, item)
	}
	return argv
}

// headBuffer keeps a little more than the longest value and discards the rest.
type headBuffer []byte

func (b *headBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), MaxValue+2-len(*b))]...)
	return len(p), nil
}

func (b headBuffer) firstLine() string {
	line, _, _ := bytes.Cut(b, []byte("\n"))
	return strings.TrimSuffix(string(line), "\r")
}
