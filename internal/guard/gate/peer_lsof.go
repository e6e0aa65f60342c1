//go:build unix

package gate

import (
	"context"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
)

// lsofListing is the latest answer of lsof. Connections that come together share one.
var lsofListing struct {
	sync.Mutex
	began time.Time
	text  string
}

// lsofSays reports whether a process of the user holds the other end of a loopback connection.
// It is true where lsof does not say, which shows in its not listing this end either.
func lsofSays(conn net.Conn, uid int) bool {
	asked, l := time.Now(), &lsofListing
	l.Lock()
	defer l.Unlock()
	if !l.began.After(asked) {
		ctx, cancel := context.WithTimeout(context.Background(), handshakeTimeout)
		defer cancel()
		l.began = time.Now()
		program, err := exec.LookPath("lsof")
		if err != nil {
			program = "/usr/sbin/lsof" // where macOS has it
		}
		out, _ := exec.CommandContext(ctx, program, "-w", "-n", "-P", "-iTCP@127.0.0.1", "-Fun").Output()
		l.text = string(out)
	}
	here, there := conn.LocalAddr().String(), conn.RemoteAddr().String()
	owner, listed := "", false
	for _, field := range strings.Fields(l.text) {
		switch {
		case field[0] == 'u':
			owner = field[1:]
		case field == "n"+there+"->"+here:
			return owner == strconv.Itoa(uid)
		case field == "n"+here+"->"+there:
			listed = true
		}
	}
	return !listed // only root is shown other users' sockets
}
