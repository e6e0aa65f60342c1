package cdpconn

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/lenient"
)

// subscriptionSize is how many events a Subscribe channel holds.
const subscriptionSize = 4096

// ErrDetached fails the calls of a session whose target has gone.
var ErrDetached = errors.New("the target was closed")

// Session addresses one target of a browser. It implements cdp.Session.
type Session struct {
	conn      *Conn
	id        string
	parent    *Session
	done      chan struct{}
	err       error // guarded by conn.mu
	listeners Listeners[Event]
}

// Event is a protocol event with its payload still encoded.
type Event struct {
	Session *Session
	Method  string
	Params  jsontext.Value
}

// Reply is the answer to a command that has been sent.
type Reply struct {
	session *Session
	id      int64
	method  string
	then    func(jsontext.Value)
	done    chan struct{}
	result  jsontext.Value
	err     error
}

func newSession(c *Conn, id string, parent *Session) *Session {
	return &Session{conn: c, id: id, parent: parent, done: make(chan struct{})}
}

// ID is the protocol's session id; the browser's own is empty.
func (s *Session) ID() string { return s.id }

// Done is closed when the session has ended.
func (s *Session) Done() <-chan struct{} { return s.done }

// Err says why the session ended, or is nil while it lasts.
func (s *Session) Err() error {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	return s.err
}

func (s *Session) within(ancestor *Session) bool {
	return s != nil && (s == ancestor || s.parent.within(ancestor))
}

// Call sends a command and decodes its result, which may be nil.
func (s *Session) Call(ctx context.Context, method string, params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.Send(method, params).Wait(ctx, result)
}

// Send queues a command and returns at once. Commands leave in the order of
// their Send calls, so several can be in flight together.
func (s *Session) Send(method string, params any) *Reply {
	return s.SendThen(method, params, nil)
}

// SendThen is Send with a function that gets a successful result in order with
// the events around it. It runs as a listener does, and must not block.
func (s *Session) SendThen(method string, params any, then func(result jsontext.Value)) *Reply {
	reply := &Reply{session: s, method: method, then: then, done: make(chan struct{})}
	encoded, err := encodeParams(method, params)
	if err == nil {
		err = s.conn.enqueue(reply, encoded)
	}
	if err != nil {
		reply.finish(nil, err)
	}
	return reply
}

func encodeParams(method string, params any) (jsontext.Value, error) {
	if params == nil {
		return jsontext.Value("{}"), nil
	}
	encoded, err := json.Marshal(params, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, fault.New(fault.Value, "%s: the parameters are not JSON: %v", method, err)
	}
	if len(encoded) > maxSend-1024 {
		return nil, fault.New(fault.Value, "%s: %d MB is more than the %d MB that a browser accepts in one message",
			method, len(encoded)>>20, maxSend>>20).WithHint("send it in parts")
	}
	return encoded, nil
}

// Listen calls fn with each of the session's events, in order, and before any
// later reply is delivered. It runs on the connection's reader: it may Send,
// but must not wait for anything.
func (s *Session) Listen(fn func(Event)) (cancel func()) { return s.listeners.Add(fn) }

func (s *Session) deliver(e Event) { s.listeners.Notify(e) }

// Subscribe buffers the events of one method. The channel is closed when the
// session ends, or when its reader falls subscriptionSize events behind.
func (s *Session) Subscribe(method string) (<-chan jsontext.Value, func()) {
	events, stopped := make(chan jsontext.Value, subscriptionSize), make(chan struct{})
	var mu sync.Mutex
	open := true
	stop := func() {
		if open {
			open = false
			close(events)
			close(stopped)
		}
	}
	unlisten := s.Listen(func(e Event) {
		mu.Lock()
		defer mu.Unlock()
		if open && e.Method == method {
			select {
			case events <- e.Params:
			default:
				stop()
			}
		}
	})
	cancel := func() {
		unlisten()
		mu.Lock()
		defer mu.Unlock()
		stop()
	}
	go func() {
		select {
		case <-s.done:
		case <-stopped:
		}
		cancel()
	}()
	return events, cancel
}

func (r *Reply) finish(result jsontext.Value, err error) {
	r.result, r.err = result, err
	if err == nil && r.then != nil {
		r.then(result)
	}
	close(r.done)
}

// Session is the session that the command was sent on.
func (r *Reply) Session() *Session { return r.session }

// Done is closed when the reply has come, or can no longer come.
func (r *Reply) Done() <-chan struct{} { return r.done }

// Wait decodes the reply into result, which may be nil. If ctx ends first, the
// reply is abandoned.
func (r *Reply) Wait(ctx context.Context, result any) error {
	select {
	case <-r.done:
	case <-ctx.Done():
		r.Abandon(ctx.Err())
		<-r.done
	}
	if r.err != nil || result == nil || len(r.result) == 0 {
		return r.err
	}
	if err := lenient.Unmarshal(r.result, result); err != nil {
		return fmt.Errorf("%s: unreadable result: %w", r.method, err)
	}
	return nil
}

// Abandon fails the reply with cause unless it has come. The command is not recalled.
func (r *Reply) Abandon(cause error) {
	if r.session.conn.take(r.id) != nil {
		r.finish(nil, cause)
	}
}
