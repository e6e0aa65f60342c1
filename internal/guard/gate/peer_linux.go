package gate

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
)

// sameUser reports whether this user opened the loopback connection. Chrome cannot
// sign in to a SOCKS proxy, so this is what keeps other users of the machine from
// borrowing the upstream proxy's password. It is true where the kernel does not say.
func sameUser(conn net.Conn) bool {
	const localColumn, remoteColumn, userColumn = 1, 2, 7
	from := fmt.Sprintf(":%04X", conn.RemoteAddr().(*net.TCPAddr).Port)
	to := fmt.Sprintf(":%04X", conn.LocalAddr().(*net.TCPAddr).Port)
	for _, file := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(file)
		for line := range strings.Lines(string(table)) {
			if !strings.Contains(line, from) {
				continue
			}
			row := strings.Fields(line)
			if len(row) > userColumn && strings.HasSuffix(row[localColumn], from) && strings.HasSuffix(row[remoteColumn], to) {
				return row[userColumn] == strconv.Itoa(os.Getuid())
			}
		}
	}
	return true
}
