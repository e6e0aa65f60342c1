package gate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strconv"
)

// The parts of RFC 1928 that Chrome uses.
const (
	socksVersion   = 5
	noAuth         = 0
	commandConnect = 1
	addressIPv4    = 1
	addressName    = 3
	addressIPv6    = 4
	replyConnected = 0
	replyRefused   = 2
)

var errNotSOCKS = errors.New("not a SOCKS5 CONNECT request")

// A target is where the browser asks to go.
type target struct {
	host string
	port int
}

func (t target) String() string { return net.JoinHostPort(t.host, strconv.Itoa(t.port)) }

// readRequest answers the greeting and reads the CONNECT request, and nothing after it.
func readRequest(conn io.ReadWriter) (target, error) {
	in := fieldReader{from: conn}
	if in.byte() != socksVersion || !bytes.Contains(in.counted(), []byte{noAuth}) || in.err != nil {
		return target{}, errNotSOCKS
	}
	if _, err := conn.Write([]byte{socksVersion, noAuth}); err != nil {
		return target{}, err
	}
	head := in.take(4)
	if head[0] != socksVersion || head[1] != commandConnect {
		return target{}, errNotSOCKS
	}
	var host string
	switch head[3] {
	case addressIPv4:
		host = net.IP(in.take(net.IPv4len)).String()
	case addressIPv6:
		host = net.IP(in.take(net.IPv6len)).String()
	case addressName:
		host = string(in.counted())
	}
	port := binary.BigEndian.Uint16(in.take(2))
	if host == "" || bytes.ContainsFunc([]byte(host), func(c rune) bool { return c <= ' ' }) {
		return target{}, errNotSOCKS
	}
	return target{host, int(port)}, in.err
}

func reply(conn io.Writer, code byte) {
	_, _ = conn.Write([]byte{socksVersion, code, 0, addressIPv4, 0, 0, 0, 0, 0, 0})
}

// A fieldReader yields zeros after its first error.
type fieldReader struct {
	from io.Reader
	err  error
}

func (r *fieldReader) take(n int) []byte {
	field := make([]byte, n)
	if r.err == nil {
		_, r.err = io.ReadFull(r.from, field)
	}
	return field
}

func (r *fieldReader) byte() byte      { return r.take(1)[0] }
func (r *fieldReader) counted() []byte { return r.take(int(r.byte())) }
