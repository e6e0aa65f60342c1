//go:build !linux

package gate

import "net"

// sameUser cannot tell who opened a loopback connection on this system.
func sameUser(net.Conn) bool { return true }
