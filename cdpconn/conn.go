// Package cdpconn reaches a browser over the Chrome DevTools Protocol: it finds
// and launches one, or dials one that runs, and routes commands, replies and
// events between flattened sessions.
package cdpconn

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/lenient"
)

const (
	// maxSend is the largest message that Chrome's own reader accepts.
	maxSend = 100 << 20
	// maxReceive bounds one message from the browser.
	maxReceive = 512 << 20
	// maxBacklog bounds the commands that a stalled browser has yet to read.
	maxBacklog = 256 << 20
)

// transport carries whole messages. Read and Write each have one caller.
type transport interface {
	Read() ([]byte, error)
	Write(messages [][]byte) error
	Close() error
}

// Conn is a connection to a browser. As a Session it addresses the browser itself.
type Conn struct {
	*Session
	transport transport
	process   *process // nil unless Launch started the browser
	wake      chan struct{}
	heard     atomic.Bool // a message has come since the last beat

	mu       sync.Mutex
	lastID   int64
	pending  map[int64]*Reply
	sessions map[string]*Session
	outbox   [][]byte
	backlog  int
}

// message is the envelope of a reply or an event.
type message struct {
	ID        int64          `json:"id"`
	SessionID string         `json:"sessionId"`
	Method    string         `json:"method"`
	Params    jsontext.Value `json:"params"`
	Result    jsontext.Value `json:"result"`
	Error     *Error         `json:"error"`
}

// Error is the browser's refusal of a command.
type Error struct {
	Method  string `json:"-"`
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    string `json:"data"`
}

func (e *Error) Error() string {
	if e.Data != "" {
		return fmt.Sprintf("%s: %s (%s)", e.Method, e.Message, e.Data)
	}
	return e.Method + ": " + e.Message
}

func newConn(t transport, p *process) *Conn {
	c := &Conn{transport: t, process: p, wake: make(chan struct{}, 1), pending: map[int64]*Reply{}}
	c.Session = newSession(c, "", nil)
	c.sessions = map[string]*Session{"": c.Session}
	go c.read()
	go c.write()
	go c.heartbeat()
	return c
}

// PID is the process id of a launched browser, or 0.
func (c *Conn) PID() int {
	if c.process == nil {
		return 0
	}
	return c.process.cmd.Process.Pid
}

// IsShell reports whether the browser is a headless shell that Launch started.
func (c *Conn) IsShell() bool { return c.process != nil && IsHeadlessShell(c.process.cmd.Path) }

// Close ends the connection. A launched browser ends with it, and its temporary
// profile is gone when Close returns; a dialled one keeps running.
func (c *Conn) Close() error {
	if c.process != nil && c.process.profile.kept {
		c.Send("Browser.close", nil) // lets it write its cookies out
		c.process.awaitExit(shutdownGrace)
	}
	c.fail(fault.New(fault.Lost, "the connection to the browser was closed"))
	if c.process != nil {
		c.process.stop()
	}
	return nil
}

// Attached returns the session with this id, or nil if it has ended. A session
// exists from the moment its Target.attachedToTarget event is delivered.
func (c *Conn) Attached(id string) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sessions[id]
}

func (c *Conn) fail(cause error) {
	c.end(c.Session, cause)
	c.transport.Close()
}

func (c *Conn) lost(err error) {
	c.fail(fault.New(fault.Lost, "the browser went away (%v)", err).
		WithHint("its tabs are gone; run the script again to start afresh"))
}

// end fails the calls of a session and of the sessions attached through it.
func (c *Conn) end(s *Session, cause error) {
	var failed []*Reply
	c.mu.Lock()
	for id, other := range c.sessions {
		if other.within(s) {
			delete(c.sessions, id)
			other.err = cause
			close(other.done)
		}
	}
	for id, reply := range c.pending {
		if reply.session.err != nil {
			delete(c.pending, id)
			failed = append(failed, reply)
		}
	}
	c.mu.Unlock()
	for _, reply := range failed {
		reply.finish(nil, cause)
	}
}

// enqueue never blocks, so that listeners may send.
func (c *Conn) enqueue(reply *Reply, params jsontext.Value) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if reply.session.err != nil {
		return reply.session.err
	}
	if c.backlog+len(params) > maxBacklog {
		return fault.New(fault.Browser, "%s: the browser has stopped reading commands", reply.method)
	}
	c.lastID++
	reply.id = c.lastID
	data := fmt.Appendf(make([]byte, 0, len(params)+128), `{"id":%d,"method":`, reply.id)
	data, _ = jsontext.AppendQuote(data, reply.method) // invalid UTF-8 is replaced, and the browser refuses the name
	if id := reply.session.id; id != "" {
		data, _ = jsontext.AppendQuote(append(data, `,"sessionId":`...), id)
	}
	data = append(append(append(data, `,"params":`...), params...), '}')
	c.pending[reply.id] = reply
	c.outbox = append(c.outbox, data)
	c.backlog += len(data)
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return nil
}

// take removes a call from those that await a reply.
func (c *Conn) take(id int64) *Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := c.pending[id]
	delete(c.pending, id)
	return reply
}

func (c *Conn) write() {
	for {
		select {
		case <-c.done:
			return
		case <-c.wake:
		}
		c.mu.Lock()
		batch := c.outbox
		c.outbox, c.backlog = nil, 0
		c.mu.Unlock()
		if err := c.transport.Write(batch); err != nil {
			c.lost(err)
			return
		}
	}
}

func (c *Conn) read() {
	for {
		data, err := c.transport.Read()
		if err != nil {
			c.lost(err)
			return
		}
		c.heard.Store(true)
		var m message
		err = lenient.Unmarshal(data, &m)
		switch {
		case m.ID != 0:
			c.answer(&m, err)
		case err == nil && m.Method != "":
			c.publish(&m)
		}
	}
}

// tooLarge stands in for a message over maxReceive that began with start. Only
// the call that it answers fails, not every session in the browser; an event is dropped.
func tooLarge(start []byte) []byte {
	var id int64
	_, _ = fmt.Sscanf(string(start[:min(len(start), 32)]), `{"id":%d`, &id)
	return fmt.Appendf(nil, `{"id":%d,"error":{"message":"the answer is over the limit of %d MB; ask for it in parts"}}`, id, maxReceive>>20)
}

func (c *Conn) answer(m *message, malformed error) {
	reply := c.take(m.ID)
	switch {
	case reply == nil:
	case malformed != nil:
		reply.finish(nil, fmt.Errorf("%s: unreadable reply: %w", reply.method, malformed))
	case m.Error != nil:
		m.Error.Method = reply.method
		reply.finish(nil, m.Error)
	default:
		reply.finish(m.Result, nil)
	}
}

func (c *Conn) publish(m *message) {
	s := c.Attached(m.SessionID)
	if s == nil {
		return
	}
	var child struct {
		ID string `json:"sessionId"`
	}
	if m.Method == "Target.attachedToTarget" && lenient.Unmarshal(m.Params, &child) == nil {
		c.mu.Lock()
		if s.err == nil && c.sessions[child.ID] == nil {
			c.sessions[child.ID] = newSession(c, child.ID, s)
		}
		c.mu.Unlock()
	}
	s.deliver(Event{Session: s, Method: m.Method, Params: m.Params})
	if m.Method == "Target.detachedFromTarget" && lenient.Unmarshal(m.Params, &child) == nil && child.ID != "" {
		if gone := c.Attached(child.ID); gone != nil {
			c.end(gone, ErrDetached)
		}
	}
}
