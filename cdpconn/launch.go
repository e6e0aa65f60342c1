package cdpconn

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"bexec/internal/fault"
)

const (
	startupLimit  = 60 * time.Second
	shutdownGrace = 5 * time.Second
	// maxTempPath leaves room in a socket's address for what Chrome appends to TMPDIR.
	maxTempPath = 55
)

// LaunchOptions says which browser to start, and how.
type LaunchOptions struct {
	// Path and InstallDir are as Find takes them.
	Path, InstallDir string
	Headed           bool
	// ProfileDir is a profile to use and keep. Empty means a temporary one.
	ProfileDir string
	// Holder is how others are told who has ProfileDir, such as `session "work"`.
	Holder string
	// TempRoot is the folder for temporary profiles. Empty means the system's.
	TempRoot                 string
	ProxyServer, ProxyBypass string
	// Args are further switches for the browser.
	Args []string
	// Env holds NAME=value pairs that override this process's environment, such as DISPLAY.
	Env []string
}

// process is a launched browser with all that must go when it does.
type process struct {
	cmd     *exec.Cmd
	profile *profile
	stderr  tail
	exited  chan struct{}
	stop    func() // ends the process tree and releases the profile
}

// Launch starts a browser on a private pipe and waits until it answers. The
// browser and its temporary profile go when the Conn is closed or this process
// ends, however it ends. ctx bounds the start only.
func Launch(ctx context.Context, o LaunchOptions) (*Conn, error) {
	program, err := o.program()
	if err != nil {
		return nil, err
	}
	profile, err := openProfile(o)
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(program, o.arguments(program, profile.dir)...), profile: profile, exited: make(chan struct{})}
	p.cmd.Env = append(os.Environ(), o.Env...)
	if len(profile.scratch) <= maxTempPath {
		p.cmd.Env = append(p.cmd.Env, "TMPDIR="+profile.scratch)
	}
	pipes, err := p.start()
	if err != nil {
		profile.release()
		return nil, fault.New(fault.Lost, "cannot start the browser %s: %v", program, err)
	}
	conn := newConn(pipes, p)
	go p.supervise(conn)
	go Sweep(o.TempRoot)

	ctx, cancel := context.WithTimeout(ctx, startupLimit)
	defer cancel()
	if err := conn.Call(ctx, "Browser.getVersion", nil, nil); err != nil {
		conn.fail(err)
		p.stop()
		return nil, p.startupError(err)
	}
	return conn, nil
}

func (o LaunchOptions) program() (string, error) {
	program, err := Find(o.Path, o.needsFullBrowser(), o.InstallDir)
	if err != nil && !o.Headed && o.ProfileDir != "" {
		program, err = Find(o.Path, false, o.InstallDir) // the shell can keep a profile too
	}
	if err == nil && o.Headed && IsHeadlessShell(program) {
		return "", fault.New(fault.Usage, "%s cannot show a window", program).
			WithHint("give --browser a full Chrome or Chromium, or leave out --headed")
	}
	return program, err
}

func (p *process) start() (transport, error) {
	browserIn, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer browserIn.Close()
	replies, browserOut, err := os.Pipe()
	if err != nil {
		commands.Close()
		return nil, err
	}
	defer browserOut.Close()
	pipes := newPipeTransport(replies, commands)
	p.cmd.Stderr, p.cmd.WaitDelay = &p.stderr, 200*time.Millisecond
	killTree, err := startTree(p.cmd, browserIn, browserOut, p.profile)
	if err != nil {
		pipes.Close()
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // the status is read from ProcessState
		close(p.exited)
	}()
	p.stop = sync.OnceFunc(func() {
		killTree()
		<-p.exited
		p.profile.release()
	})
	return pipes, nil
}

// supervise cleans up after a browser that ends by itself.
func (p *process) supervise(conn *Conn) {
	<-conn.Done()
	if p.profile.kept {
		p.awaitExit(shutdownGrace)
	}
	p.stop()
}

func (p *process) awaitExit(limit time.Duration) {
	select {
	case <-p.exited:
	case <-time.After(limit):
	}
}

func (p *process) startupError(cause error) error {
	if errors.Is(cause, context.Canceled) {
		return cause
	}
	what := "ended as it started"
	if errors.Is(cause, context.DeadlineExceeded) {
		what = "did not answer in time"
	}
	said := p.stderr.lastLines(8)
	err := fault.New(fault.Lost, "the browser %s %s", p.cmd.Path, what)
	if said != "" {
		err.Message += "; it said:\n" + said
	}
	switch {
	case strings.Contains(said, "$DISPLAY") || strings.Contains(said, "X server"):
		return fault.New(fault.Lost, "the browser %s found no display", p.cmd.Path).WithHint("a window needs a display: leave out --headed, or run under xvfb-run")
	case strings.Contains(said, "sandbox") && runtime.GOOS == "linux":
		return err.WithHint("allow unprivileged user namespaces, or install chromium-sandbox; --browser-arg=--no-sandbox runs without one")
	case strings.Contains(said, "No space left"):
		return err.WithHint("free some space in %s", p.profile.scratch)
	}
	return err.WithHint("it must be a Chrome or Chromium that passes --remote-debugging-pipe on, which some wrappers and snaps do not; name another with --browser PATH")
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const keep = 4 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(data), nil
}

func (t *tail) lastLines(n int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(t.text), "")), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
