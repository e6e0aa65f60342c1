package client

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/safefile"
	"bexec/internal/wire"
)

const (
	// startWait covers a predecessor that is still closing its browsers.
	startWait = 45 * time.Second
	// maxLogBytes is the size at which the daemon's log starts afresh.
	maxLogBytes = 4 << 20
)

// start connects to a daemon, starting one unless another caller does so first.
func (c *Client) start(ctx context.Context) (*conn, error) {
	bounded, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	link, err := c.startLocked(bounded)
	if err != nil && ctx.Err() == nil && !fault.Is(err, fault.Lost) {
		err = fault.New(fault.Lost, "cannot start the daemon: %v", err).
			WithHint("check that %s is writable and has space; `bexec daemon logs` has the details", c.home)
	}
	return link, err
}

func (c *Client) startLocked(ctx context.Context) (*conn, error) {
	unlock, err := safefile.Lock(ctx, c.home.Path("run", "start.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	if link, err := c.dial(); err == nil {
		return link, nil
	}
	if err := c.spawn(ctx); err != nil {
		return nil, err
	}
	return c.dial()
}

// spawn starts a detached daemon, which holds none of the caller's pipes, and
// waits for it to say on a pipe of its own that it listens.
func (c *Client) spawn(ctx context.Context) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if info, err := os.Stat(c.home.DaemonLog()); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(c.home.DaemonLog(), c.home.DaemonLog()+".1")
	}
	log, err := os.OpenFile(c.home.DaemonLog(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(program, wire.DaemonArg)
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = string(c.home), log, detached()
	// Each request brings the vault's key: the daemon and its browsers do not inherit it.
	cmd.Env = append(os.Environ(), "BEXEC_HOME="+string(c.home), config.KeyVariable+"=")
	ready, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	keepDescriptors()
	if err := cmd.Start(); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = ready.Close() })
	defer stop()
	said, err := io.ReadAll(io.LimitReader(ready, 4096))
	go func() { _ = cmd.Wait() }() // a long-lived caller must not collect zombies
	if err != nil {
		return errors.Join(ctx.Err(), err)
	}
	if string(said) != string(wire.Greeting) {
		return errors.New("it exited: " + strings.TrimSpace(string(said)))
	}
	return nil
}
