package gate

import (
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

// rowSize is that of a MIB_TCPROW_OWNER_PID: state, local address and port, remote address and port, process.
const rowSize = 6 * 4

// sameUser reports whether this user opened the loopback connection. It is true where the system does not say.
func sameUser(conn net.Conn) bool {
	rows := tcpRows()
	from, to := conn.RemoteAddr().String(), conn.LocalAddr().String()
	for row := range slices.Chunk(rows, rowSize) {
		if endpoint(row[4:]) == from && endpoint(row[12:]) == to {
			return isOurs(binary.LittleEndian.Uint32(row[20:]))
		}
	}
	return rows == nil
}

func endpoint(words []byte) string {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte(words)), binary.BigEndian.Uint16(words[4:])).String()
}

// tcpRows returns the rows of the table of IPv4 connections, or nil.
func tcpRows() []byte {
	const connectionsWithProcess = 4
	get := windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")
	size := uint32(64 << 10)
	for try := 0; try < 4 && get.Find() == nil; try++ {
		size *= 2 // the table may grow between two calls
		table := make([]byte, size)
		status, _, _ := get.Call(uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), 0, windows.AF_INET, connectionsWithProcess, 0)
		if status == 0 {
			return table[4 : 4+rowSize*binary.LittleEndian.Uint32(table)]
		}
	}
	return nil
}

func isOurs(pid uint32) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return false
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var token windows.Token
	if windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token) != nil {
		return false
	}
	defer token.Close()
	theirs, err := token.GetTokenUser()
	if err != nil {
		return false
	}
	ours, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err == nil && theirs.User.Sid.Equals(ours.User.Sid)
}
