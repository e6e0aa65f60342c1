// Package wire defines what a script's process and the daemon say to each other.
//
// A connection carries one request at a time. The daemon greets each new
// connection before it reads from it, so a client that was never greeted knows
// that its request did not run. Closing the connection cancels the request.
package wire

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
	"time"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/notice"
)

// Greeting is the byte that the daemon sends first.
const Greeting = '+'

// DaemonArg is the one argument that makes the program the daemon. The daemon
// writes Greeting, or why it cannot start, to standard output and closes it.
const DaemonArg = "--serve-daemon"

// MaxPayload bounds one helper's arguments, and its result.
const MaxPayload = 256 << 20

// Request asks the daemon to run one helper. Its payload is the arguments.
type Request struct {
	Build    string           `json:"build"`
	Helper   string           `json:"helper"`
	Settings *config.Settings `json:"settings"`
	Rules    guard.Rules      `json:"rules,omitzero"`
	Cursor   Cursor           `json:"cursor,omitzero"`
	Pool     *Pool            `json:"pool,omitzero"`
	// Timeout is how long the caller will wait, in milliseconds.
	Timeout int64 `json:"timeout"`
}

// Cursor is where one thread of a script stands in its session.
type Cursor struct {
	// Tab is the current tab's id; empty means the session's last current tab.
	Tab string `json:"tab,omitzero"`
	// Frame is the frame that frame() chose; empty means the whole tab.
	Frame string `json:"frame,omitzero"`
	// Worker marks a worker thread, whose tabs never become the session's current one.
	Worker bool `json:"worker,omitzero"`
	// Borrowed marks a tab inherited from the parent thread: the worker may use
	// it, but opens its own rather than navigate it.
	Borrowed bool `json:"borrowed,omitzero"`
	// Scratch is the tab that was opened that way. It closes with the worker.
	Scratch string `json:"scratch,omitzero"`
	// Apart marks a thread that has closed its tab: the next is not one that another running script has.
	Apart bool `json:"apart,omitzero"`
}

// Reply is a note on the way, or else the answer, whose payload is the result.
type Reply struct {
	Note   *notice.Note `json:"note,omitzero"`
	Error  *fault.Error `json:"error,omitzero"`
	Cursor Cursor       `json:"cursor,omitzero"`
	Tab    TabNews      `json:"tab,omitzero"`
	// Origin is the site of the tab that the helper used, for content boundaries.
	Origin string `json:"origin,omitzero"`
	// Retired means that the daemon is another build and has left without
	// running the request.
	Retired bool `json:"retired,omitzero"`
}

// Deadline is how long the daemon may work on r. It falls just after the
// caller's, so that the caller decides how a timeout is reported.
func (r *Request) Deadline() time.Duration {
	return time.Duration(r.Timeout)*time.Millisecond + time.Second
}

// CheckSize refuses a payload that Write could not send.
func CheckSize(payload []byte) error {
	if len(payload) > MaxPayload {
		return fault.New(fault.Value, "%d MB is over the limit of %d MB for one helper call", len(payload)>>20, MaxPayload>>20).
			WithHint("move the data in several smaller calls")
	}
	return nil
}

// Write sends a Request or Reply and its payload, which travels unparsed.
func Write(w io.Writer, header any, payload []byte) error {
	head, err := lenient.Marshal(header)
	if err != nil {
		return err
	}
	sizes := binary.BigEndian.AppendUint64(nil, uint64(len(head))<<32|uint64(len(payload)))
	_, err = (&net.Buffers{sizes, head, payload}).WriteTo(w)
	return err
}

// Read receives what Write sent.
func Read(r *bufio.Reader, header any) (payload []byte, err error) {
	var sizes [8]byte
	if _, err := io.ReadFull(r, sizes[:]); err != nil {
		return nil, err
	}
	head, body := int64(binary.BigEndian.Uint32(sizes[:4])), int64(binary.BigEndian.Uint32(sizes[4:]))
	if head > MaxPayload || body > MaxPayload {
		return nil, fault.New(fault.Value, "a message on the daemon's socket is over the limit of %d MB", MaxPayload>>20)
	}
	data := make([]byte, head+body)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, err
	}
	return data[head:], lenient.Unmarshal(data[:head], header)
}
