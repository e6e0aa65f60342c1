// Package subject gives a benchmark the bexec that it measures, with a home of its own.
package subject

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// LoopbackOnly keeps a browser's own background lookups off the network.
const LoopbackOnly = "--host-resolver-rules=MAP * 127.0.0.1"

// Subject is a copy of bexec in a temporary folder, where it also runs.
type Subject struct {
	Program, Dir string
	Env          []string
}

// New installs the program. The caller must Close the result.
func New(program string) (s *Subject, err error) {
	s = &Subject{}
	if s.Dir, err = os.MkdirTemp("", "bench"); err != nil {
		return nil, err
	}
	s.Env = append(os.Environ(), "HOME="+s.Dir, "XDG_RUNTIME_DIR="+s.Dir, "BEXEC_HOME="+s.Dir, "BEXEC_BROWSER_ARG="+LoopbackOnly)
	if s.Program, err = s.Install(program); err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.Dir))
	}
	return s, nil
}

// Install copies a program, since how its file was written changes how fast it starts.
func (s *Subject) Install(program string) (string, error) {
	content, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	path := filepath.Join(s.Dir, filepath.Base(program))
	return path, os.WriteFile(path, content, 0o700)
}

// Write saves a file in the folder.
func (s *Subject) Write(name, content string) error {
	return os.WriteFile(filepath.Join(s.Dir, name), []byte(content), 0o600)
}

// Command prepares a run of bexec.
func (s *Subject) Command(args ...string) *exec.Cmd { return s.command(s.Program, args) }

func (s *Subject) command(program string, args []string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	return cmd
}

// Run runs bexec as an agent's shell would, and returns what it printed.
func (s *Subject) Run(stdin string, args ...string) (string, error) {
	return s.RunPeer(s.Program, stdin, args...)
}

// RunPeer is Run for any program.
func (s *Subject) RunPeer(program, stdin string, args ...string) (string, error) {
	cmd := s.command(program, args)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%w: %.500s %.500s", err, &stderr, &stdout)
	}
	return stdout.String(), nil
}

// Close stops the daemon, and removes the folder.
func (s *Subject) Close() error {
	_, err := s.Run("", "daemon", "stop")
	return errors.Join(err, os.RemoveAll(s.Dir))
}
