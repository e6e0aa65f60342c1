// Package client is a script's end of the daemon's socket: it dials, and starts
// the daemon when there is none.
package client

import (
	"bufio"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/wire"
)

// greetingWait bounds the wait for a daemon that accepts but is frozen.
const greetingWait = 20 * time.Second

// errNotDelivered means that the daemon certainly did not run the request.
var errNotDelivered = errors.New("the daemon left before it read the request")

// ErrNotRunning is the answer of an Existing client that finds no daemon.
var ErrNotRunning = errors.New("no daemon is running")

// Client sends requests to one user's daemon, each on a connection of its own.
type Client struct {
	home        config.Home
	neverStarts bool

	mu   sync.Mutex
	idle []*conn
}

type conn struct {
	net.Conn
	reader  *bufio.Reader
	greeted bool
}

// New returns a client that has not dialled yet.
func New(home config.Home) *Client { return &Client{home: home} }

// Existing returns a client that never starts a daemon. Asking Running first would
// not do: a daemon that is dying still takes connections.
func Existing(home config.Home) *Client { return &Client{home: home, neverStarts: true} }

// Running reports whether a daemon is listening, without starting one.
func (c *Client) Running() bool {
	link, err := c.dial()
	if err != nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.idle) > 0 { // a long run asks again and again
		_ = link.Close()
	} else {
		c.idle = append(c.idle, link)
	}
	return true
}

// Do runs one request and returns its reply and result. Notes go to ctx's sink.
// A request that may have reached the daemon is never sent again.
func (c *Client) Do(ctx context.Context, request *wire.Request, args []byte) (*wire.Reply, []byte, error) {
	if err := wire.CheckSize(args); err != nil {
		return nil, nil, err
	}
	request.Build = wire.Build()
	for range 4 {
		link, err := c.get(ctx)
		if err != nil {
			return nil, nil, err
		}
		stop := context.AfterFunc(ctx, func() { _ = link.Close() })
		reply, result, err := link.exchange(ctx, request, args)
		if stop() && err == nil && !reply.Retired {
			c.put(link)
			return reply, result, nil
		}
		_ = link.Close()
		c.Close() // the other connections lead to the same daemon
		switch {
		case ctx.Err() != nil:
			return nil, nil, context.Cause(ctx)
		case err == nil:
			notice.Add(ctx, "The daemon was another build of bexec and had no browser open; it has been replaced.")
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, nil, fault.New(fault.Lost, "the daemon has not answered for %v, so %s was not run", greetingWait, request.Helper).
				WithHint("if it stays frozen, kill it: `bexec daemon logs` gives its process id")
		case !errors.Is(err, errNotDelivered):
			return nil, nil, fault.New(fault.Lost, "lost the daemon during %s, which may or may not have happened: %v", request.Helper, err).
				WithHint("the next command starts a new daemon; `bexec daemon logs` may say why this one ended")
		}
	}
	return nil, nil, fault.New(fault.Lost, "the daemon keeps leaving before it answers").WithHint("see `bexec daemon logs`")
}

func (l *conn) exchange(ctx context.Context, request *wire.Request, args []byte) (*wire.Reply, []byte, error) {
	if !l.greeted {
		_ = l.SetDeadline(time.Now().Add(greetingWait))
	}
	// A message that was not written whole cannot have been run.
	err := wire.Write(l.Conn, request, args)
	if err == nil && !l.greeted {
		_, err = l.reader.ReadByte()
		l.greeted = true
		_ = l.SetDeadline(time.Time{})
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, nil, err
	} else if err != nil {
		return nil, nil, errNotDelivered
	}
	for {
		var reply wire.Reply
		result, err := wire.Read(l.reader, &reply)
		if err != nil || reply.Note == nil {
			return &reply, result, err
		}
		notice.Send(ctx, *reply.Note)
	}
}

func (c *Client) get(ctx context.Context) (*conn, error) {
	c.mu.Lock()
	if last := len(c.idle) - 1; last >= 0 {
		link := c.idle[last]
		c.idle = c.idle[:last]
		c.mu.Unlock()
		return link, nil
	}
	c.mu.Unlock()
	switch link, err := c.dial(); {
	case err != nil && c.neverStarts:
		return nil, ErrNotRunning
	case err == nil || fault.Is(err, fault.Lost):
		return link, err
	}
	return c.start(ctx)
}

func (c *Client) put(link *conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, link)
}

func (c *Client) dial() (*conn, error) {
	path := c.home.Socket()
	if err := wire.CheckPrivate(filepath.Dir(path)); err != nil {
		return nil, err
	}
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, err
	}
	return &conn{Conn: socket, reader: bufio.NewReader(socket)}, nil
}

// Close drops the connections that are not in use. The client stays usable.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, link := range c.idle {
		_ = link.Close()
	}
	c.idle = nil
}
