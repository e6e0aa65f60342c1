//go:build unix

package cdpconn

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
)

// watchdog outlives a killed parent to do its cleaning. Its input ends when the
// parent does. The browser, whose pipe has closed too, gets $3 tenths of a
// second to save its profile; then its process group $1 and the folder $2 go.
const watchdog = `read -r _
n=0
while [ "$n" -lt "$3" ] && kill -0 "$1"; do sleep 0.1; n=$((n+1)); done
kill -s KILL -- "-$1"
rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }`

// startTree starts the browser in a process group of its own, since a wrapper
// script may stand between it and us, with the pipes as descriptors 3 and 4.
func startTree(cmd *exec.Cmd, in, out *os.File, p *profile) (kill func(), err error) {
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	dismiss := startWatchdog(cmd.Process.Pid, p)
	return func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails only if all have ended
		dismiss()
	}, nil
}

// startWatchdog does nothing where there is no shell: the closed pipe still
// ends the browser, and Sweep removes its folder.
func startWatchdog(group int, p *profile) (dismiss func()) {
	patience := "0"
	if p.kept {
		patience = "50"
	}
	cmd := exec.Command("/bin/sh", "-c", watchdog, "bexec-watchdog", strconv.Itoa(group), p.scratch, patience)
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

func isRunning(pid int) bool { return syscall.Kill(pid, 0) != syscall.ESRCH }

// sharedMemoryIsSmall is true in containers, whose 64 MB of /dev/shm crash large pages.
func sharedMemoryIsSmall() bool {
	var fs syscall.Statfs_t
	return runtime.GOOS == "linux" && (syscall.Statfs("/dev/shm", &fs) != nil || fs.Bavail*uint64(fs.Bsize) < 1<<30)
}
