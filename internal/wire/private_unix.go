//go:build unix

package wire

import (
	"os"
	"syscall"

	"bexec/internal/fault"
)

// CheckPrivate refuses a socket folder that another user could have made or
// could write to: whoever listens there sees every request.
func CheckPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if owner := info.Sys().(*syscall.Stat_t).Uid; !info.IsDir() || int(owner) != os.Getuid() || info.Mode().Perm()&0o077 != 0 {
		return fault.New(fault.Lost, "the daemon's socket folder %s is not private to you", dir).
			WithHint("remove it, or set BEXEC_HOME to a short path of your own")
	}
	return nil
}
