//go:build soak && linux

package soak

import (
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"bexec/internal/testkit"
)

// rig is what the rounds of faults share.
type rig struct {
	t      *testing.T
	random *rand.Rand
	site   *shop
	// users holds a user of one daemon for each kind of browser.
	users map[string]*testkit.User
	// keeper has a vault outside the small disk.
	keeper *testkit.User
	relay  *relay
	// disk is a small file system with all of bexec's files, or "" where mounting is refused.
	disk string
	// tally counts what was seen, for the report.
	tally map[string]int

	// secrets names those reported as stored, which must be found again, by state folder.
	secrets map[string][]string
}

// smallDisk mounts a file system over dir that the soak can fill, and reports whether it may.
func smallDisk(t *testing.T, dir string) bool {
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=192m,mode=700"); err != nil {
		t.Logf("the full-disk faults are left out, since mounting a tmpfs needs root: %v", err)
		return false
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return true
}

func (r *rig) ballast() string { return filepath.Join(r.disk, "ballast") }

// fillDisk takes all the space that is free.
func (r *rig) fillDisk() {
	file, err := os.OpenFile(r.ballast(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		r.t.Fatal(err)
	}
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		r.t.Fatal(err)
	}
}

// relay stands between bexec and a running browser, so that their connection can be cut.
type relay struct {
	address string

	mu   sync.Mutex
	open []net.Conn
}

func startRelay(t *testing.T, to string) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &relay{address: listener.Addr().String()}
	t.Cleanup(func() { _ = listener.Close(); r.cut() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", to)
			if err != nil {
				_ = near.Close()
				continue
			}
			r.mu.Lock()
			r.open = append(r.open, near, far)
			r.mu.Unlock()
			go func() { _, _ = io.Copy(near, far); _ = near.Close() }()
			go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
		}
	}()
	return r
}

func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.open {
		_ = conn.Close()
	}
	r.open = nil
}

// running is a command in the background, whose output can be read meanwhile.
type running struct {
	cmd            *exec.Cmd
	stdout, stderr testkit.Output
	ended          chan struct{}
}

func start(t *testing.T, u *testkit.User, stdin string, args ...string) *running {
	p := &running{cmd: u.Command(args...), ended: make(chan struct{})}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = strings.NewReader(stdin), &p.stdout, &p.stderr
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = p.cmd.Wait(); close(p.ended) }()
	return p
}

// until waits for progress, or for the command to end without it.
func (p *running) until(t *testing.T, progress func() bool) {
	testkit.Eventually(t, "the job is under way", func() bool {
		select {
		case <-p.ended:
			return true
		default:
			return progress()
		}
	})
}

func (p *running) result() testkit.Result {
	<-p.ended
	return testkit.Result{Stdout: p.stdout.String(), Stderr: p.stderr.String(), Code: p.cmd.ProcessState.ExitCode()}
}
