//go:build unix

package gate

import (
	"net"
	"os"
	"os/exec"
	"testing"
)

func TestWhoOpenedAConnection(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := net.Dial("tcp4", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if !sameUser(conn) {
		t.Error("our own connection was refused")
	}
	if _, err := exec.LookPath("lsof"); err != nil {
		t.Skip("there is no lsof")
	}
	if !lsofSays(conn, os.Getuid()) || lsofSays(conn, os.Getuid()+1) {
		t.Error("lsof names the wrong user")
	}
	client.Close() // no process shows now, as for another user's
	if lsofSays(conn, os.Getuid()) {
		t.Error("a connection of nobody's counts as ours")
	}
}
