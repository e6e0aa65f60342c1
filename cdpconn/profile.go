package cdpconn

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"bexec/internal/fault"
)

const (
	scratchPrefix = "bexec-browser-"
	lockName      = "bexec.lock"
	holderName    = "bexec.holder"
	singletonName = "SingletonLock"
)

// profile is the disk space of one launched browser.
type profile struct {
	dir     string // the user data directory
	kept    bool   // dir is the user's, and outlives the browser
	scratch string // temporary files, and dir itself unless it is kept
	locks   []*flock.Flock
	// holderFile names us to others. One that is found without the lock is a killed holder's.
	holderFile string
}

func openProfile(o LaunchOptions) (*profile, error) {
	p := &profile{dir: o.ProfileDir, kept: o.ProfileDir != ""}
	if p.kept {
		if err := p.claim(cmp.Or(o.Holder, "bexec")); err != nil {
			p.release()
			return nil, err
		}
	}
	if err := p.makeScratch(cmp.Or(o.TempRoot, os.TempDir())); err != nil {
		p.release()
		return nil, fault.New(fault.Lost, "cannot make a temporary folder for the browser: %v", err)
	}
	return p, nil
}

// makeScratch adds the profile folder only once the lock is held: Sweep relies on that order.
func (p *profile) makeScratch(root string) (err error) {
	if err = os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	if p.scratch, err = os.MkdirTemp(root, scratchPrefix); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(p.scratch, lockName))
	if err = lock.Lock(); err != nil {
		return err
	}
	p.locks = append(p.locks, lock)
	temporary := filepath.Join(p.scratch, "profile")
	p.dir = cmp.Or(p.dir, temporary)
	return os.Mkdir(temporary, 0o700)
}

// claim takes a kept profile, or says who has it.
func (p *profile) claim(holder string) error {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return fault.New(fault.OS, "cannot use the profile %s: %v", p.dir, err)
	}
	lock, holderFile := flock.New(filepath.Join(p.dir, lockName)), filepath.Join(p.dir, holderName)
	locked, err := lock.TryLock()
	if err != nil {
		return fault.New(fault.OS, "cannot use the profile %s: %v", p.dir, err)
	}
	if !locked {
		other, _ := os.ReadFile(holderFile)
		return p.inUse(cmp.Or(string(other), "another bexec session"))
	}
	p.locks = append(p.locks, lock)
	if _, err := os.Stat(holderFile); err == nil {
		p.outliveOrphan()
	}
	if pid, _ := singletonHolder(p.dir); pid != 0 {
		return p.inUse(fmt.Sprintf("a browser with process id %d", pid))
	}
	p.holderFile = holderFile
	return os.WriteFile(holderFile, fmt.Appendf(nil, "%s (process %d)", holder, os.Getpid()), 0o600)
}

// outliveOrphan follows a holder that was killed. Its browser may still be saving the
// profile; or it went with its container, and Chrome would honour that host's lock for ever.
func (p *profile) outliveOrphan() {
	for deadline := time.Now().Add(2 * shutdownGrace); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		pid, elsewhere := singletonHolder(p.dir)
		if elsewhere {
			_ = os.Remove(filepath.Join(p.dir, singletonName))
		}
		if pid == 0 {
			return
		}
	}
}

func (p *profile) inUse(holder string) error {
	return fault.New(fault.Browser, "the profile %s is in use by %s", p.dir, holder).
		WithHint("close that one first, or give this session another --profile")
}

// singletonHolder is the live browser that Chrome's own lock, a link to HOST-PID,
// names on this host, or 0. It also reports whether the lock is another host's.
func singletonHolder(dir string) (pid int, elsewhere bool) {
	link, _ := os.Readlink(filepath.Join(dir, singletonName))
	host, _ := os.Hostname()
	number, here := strings.CutPrefix(link, host+"-")
	if pid, _ := strconv.Atoi(number); here && pid > 0 && isRunning(pid) && mayBeBrowser(pid) {
		return pid, false
	}
	return 0, link != "" && !here
}

// mayBeBrowser is false where the system shows a process to be a zombie, or another
// program that was given a dead browser's id, as happens after a restart.
func mayBeBrowser(pid int) bool {
	command, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	program, _, _ := strings.Cut(strings.ToLower(string(command)), "\x00")
	return err != nil || strings.Contains(string(command), "--user-data-dir") ||
		slices.ContainsFunc([]string{"chrom", "edge", "brave", "vivaldi", "opera"}, func(name string) bool { return strings.Contains(program, name) })
}

func (p *profile) release() {
	if p.holderFile != "" {
		_ = os.Remove(p.holderFile)
	}
	for _, lock := range p.locks {
		lock.Close()
	}
	// A killed process can still finish one write, and Windows frees its files late.
	for attempt := 0; p.scratch != "" && os.RemoveAll(p.scratch) != nil && attempt < 20; attempt++ {
		time.Sleep(25 * time.Millisecond)
	}
}

// Sweep removes the temporary profiles under tempRoot whose owner has ended,
// and returns how many there were. Launch calls it too.
func Sweep(tempRoot string) (removed int) {
	root := cmp.Or(tempRoot, os.TempDir())
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		dir := filepath.Join(root, entry.Name())
		if _, err := os.Stat(filepath.Join(dir, "profile")); err != nil {
			continue
		}
		lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
		if free, err := lock.TryLock(); free || os.IsNotExist(err) {
			lock.Close()
			if os.RemoveAll(dir) == nil {
				removed++
			}
		}
	}
	return removed
}
