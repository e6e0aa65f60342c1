//go:build !linux && !windows

package gate

import (
	"net"
	"os"
)

// sameUser reports whether this user opened the loopback connection.
func sameUser(conn net.Conn) bool { return lsofSays(conn, os.Getuid()) }
