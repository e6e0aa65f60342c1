package config

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"bexec/internal/fault"
)

// Home is the folder that holds all of bexec's state: BEXEC_HOME, or ~/.bexec.
type Home string

// FindHome returns the state folder, which may not exist yet.
func FindHome() (Home, error) {
	dir := os.Getenv("BEXEC_HOME")
	if dir == "" {
		dir = "~/.bexec"
	}
	dir, err := AbsPath(dir)
	if err != nil {
		return "", fault.New(fault.Usage, "cannot tell where to keep state: %v", err).WithHint("set BEXEC_HOME to a folder")
	}
	return Home(dir), nil
}

// Path joins names onto the state folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// ConfigFile is the user's config file.
func (h Home) ConfigFile() string { return h.Path("config.json") }

// HelpersDir holds the user's own script modules.
func (h Home) HelpersDir() string { return h.Path("helpers") }

// BrowsersDir is where `bexec install` puts browsers.
func (h Home) BrowsersDir() string { return h.Path("browsers") }

// DaemonLog is the daemon's own log.
func (h Home) DaemonLog() string { return h.Path("daemon.log") }

// DaemonLock is held by the daemon for as long as it lives.
func (h Home) DaemonLock() string { return h.Path("run", "daemon.lock") }

// SessionsDir holds a folder for each session.
func (h Home) SessionsDir() string { return h.Path("sessions") }

// maxSocketPath is below the limit of every supported system.
const maxSocketPath = 100

// Socket is the daemon's address. Its folder must be private to the user.
func (h Home) Socket() string {
	if path := h.Path("run", "daemon.sock"); len(path) <= maxSocketPath {
		return path
	}
	// Not TMPDIR: it may be as long, and callers that differ in it must still meet.
	return filepath.Join(shortTempDir(), fmt.Sprintf("bexec-%d", os.Getuid()), digest(string(h))+".sock")
}

func shortTempDir() string {
	if filepath.Separator == '/' {
		return "/tmp"
	}
	return os.TempDir()
}

// SessionDir is the named session's folder. Names that differ get different
// folders, also where the file system ignores letter case.
func (h Home) SessionDir(name string) string { return filepath.Join(h.SessionsDir(), FileName(name)) }

// FileName turns any name into a safe and distinct file name.
func FileName(name string) string {
	const longest = 48
	plain := strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_') {
			return unicode.ToLower(r)
		}
		return '_'
	}, name)
	if plain == name && len(name) <= longest {
		return name
	}
	return plain[:min(len(plain), longest)] + "." + digest(name)
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16] }

// CheckSessionName refuses a name that could not be shown or typed again.
func CheckSessionName(name string) error {
	if strings.TrimSpace(name) == "" || len(name) > 1024 || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.New(fault.Usage, "%q is not a session name", name).WithHint("use 1 to 1024 bytes of printable text")
	}
	return nil
}

// Redact hides the password and query of an endpoint or proxy URL, for display.
func Redact(address string) string {
	if at := strings.LastIndex(address, "@"); at >= 0 {
		scheme, _, found := strings.Cut(address[:at], "://")
		if address = "***" + address[at:]; found {
			address = scheme + "://" + address
		}
	}
	if u, err := url.Parse(address); err == nil && u.RawQuery != "" {
		address = strings.Replace(address, "?"+u.RawQuery, "?***", 1)
	}
	return address
}
