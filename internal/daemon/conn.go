package daemon

import (
	"bufio"
	"context"
	"log"
	"net"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"bexec/builtins"
	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/wire"
)

// writeWait bounds the wait for a client that has stopped reading.
const writeWait = time.Minute

// client is one connection.
type client struct {
	conn net.Conn

	mu sync.Mutex
	// request is the one being answered. Notes that come later have nowhere to go.
	request *wire.Request
}

// serveConn keeps reading while a request runs, so that it sees the client go.
func (s *server) serveConn(conn net.Conn) {
	defer conn.Close()
	defer s.depart()
	if !s.arrive() {
		return
	}
	if _, err := conn.Write([]byte{wire.Greeting}); err != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	ctx = builtins.Connected(ctx)
	c, reader := &client{conn: conn}, bufio.NewReader(conn)
	for {
		request := new(wire.Request)
		args, err := wire.Read(reader, request)
		if err != nil || request.Settings == nil {
			return
		}
		c.mu.Lock()
		c.request = request
		c.mu.Unlock()
		if !s.begin(request.Settings) {
			c.send(request, &wire.Reply{Cursor: request.Cursor, Error: fault.New(fault.Lost, "the daemon was stopped").WithHint("run the script again")}, nil)
			return
		}
		go func() {
			defer s.requests.Done()
			reply, result := s.answer(ctx, c, request, args)
			c.send(request, reply, result)
		}()
	}
}

func (s *server) answer(ctx context.Context, c *client, request *wire.Request, args []byte) (reply *wire.Reply, result []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("panic in %s: %v\n%s", request.Helper, cause, debug.Stack())
			reply, result = &wire.Reply{Cursor: request.Cursor, Error: fault.New(fault.Runtime, "%s hit a bug in bexec", request.Helper).
				WithHint("please report it with the output of `bexec daemon logs`")}, nil
		}
	}()
	if request.Build != wire.Build() && !builtins.IsControl(request.Helper) {
		return s.otherBuild(), nil
	}
	ctx, cancel := context.WithTimeout(ctx, request.Deadline())
	defer cancel()
	ctx = notice.WithSink(ctx, func(n notice.Note) { c.send(request, &wire.Reply{Note: &n}, nil) })
	return builtins.Serve(ctx, s.sessions, request, args)
}

// otherBuild makes way for the caller's build if nothing would be lost.
func (s *server) otherBuild() *wire.Reply {
	live := s.sessions.Connected()
	if len(live) == 0 && s.leaveIfAtMost(1, "replaced by another build") {
		return &wire.Reply{Retired: true}
	}
	return &wire.Reply{Error: fault.New(fault.Lost, "the running daemon is another build of bexec, and is in use (sessions: %s)", strings.Join(live, ", ")).
		WithHint("run `bexec daemon stop`, which closes their tabs, then run this again")}
}

func (c *client) send(request *wire.Request, reply *wire.Reply, payload []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.request != request {
		return
	}
	if reply.Note == nil {
		c.request = nil
	}
	_ = c.conn.SetWriteDeadline(time.Now().Add(writeWait))
	if wire.Write(c.conn, reply, payload) != nil {
		_ = c.conn.Close()
	}
}
