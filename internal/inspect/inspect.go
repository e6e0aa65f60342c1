// Package inspect lets DevTools attach to a tab of a browser that has no
// debugging port, through a loopback WebSocket behind a token.
package inspect

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/coder/websocket"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
	"bexec/internal/lenient"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/wire"
)

// backlog is how many messages DevTools may fall behind before it is cut off.
const backlog = 1 << 14

// Serve sends the address for DevTools as a notice, and serves until ctx ends
// or the tab closes. Everything sent to DevTools passes through mask.
func Serve(ctx context.Context, tab *page.Tab, mask func([]byte) []byte) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	token, mux := rand.Text(), http.NewServeMux()
	mux.HandleFunc("GET /"+token, func(w http.ResponseWriter, r *http.Request) {
		// The token admits DevTools, whose origin is its own.
		if socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
			defer socket.CloseNow() //nolint:errcheck // the other end may be gone
			relay(ctx, socket, tab, mask)
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	go func() { _ = server.Serve(listener) }()
	notice.Send(ctx, notice.Note{Kind: "devtools", Text: "devtools://devtools/bundled/devtools_app.html?ws=" + listener.Addr().String() + "/" + token})
	select {
	case <-ctx.Done():
	case <-tab.Session.Done():
	}
	return nil
}

// message is any message of the protocol.
type message struct {
	ID      int64          `json:"id,omitzero"`
	Session string         `json:"sessionId,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   *cdpconn.Error `json:"error,omitzero"`
}

// bridge is one DevTools window, on a protocol session of its own.
type bridge struct {
	conn *cdpconn.Conn
	root *cdpconn.Session
	out  chan message
	stop context.CancelFunc
}

func relay(ctx context.Context, socket *websocket.Conn, tab *page.Tab, mask func([]byte) []byte) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	b := &bridge{conn: tab.Context.Browser.Conn, out: make(chan message, backlog), stop: stop}
	// Under a browser session of its own, so that the page package does not take it for a new tab.
	gate, err := cdp.Call(ctx, b.conn, target.AttachToBrowserTarget, cdp.Empty{})
	if err != nil {
		return
	}
	defer b.conn.Send(target.CommandDetachFromTarget, target.DetachFromTargetParams(gate))
	parent := b.conn.Attached(string(gate.SessionID))
	if parent == nil {
		return
	}
	attached, err := cdp.Call(ctx, parent, target.AttachToTarget, target.AttachToTargetParams{TargetID: target.ID(tab.ID), Flatten: new(true)})
	if b.root = b.conn.Attached(string(attached.SessionID)); err != nil || b.root == nil {
		return
	}
	b.root.Listen(b.onEvent)
	socket.SetReadLimit(wire.MaxPayload)
	go b.read(ctx, socket)
	for {
		select {
		case m := <-b.out:
			if data, err := lenient.Marshal(m); err != nil || socket.Write(ctx, websocket.MessageText, mask(data)) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func (b *bridge) send(m message) {
	select {
	case b.out <- m:
	default:
		b.stop()
	}
}

func (b *bridge) onEvent(e cdpconn.Event) {
	m := message{Method: e.Method, Params: e.Params.Clone()}
	if e.Session != b.root {
		m.Session = e.Session.ID()
	}
	var child message
	if e.Method == "Target.attachedToTarget" && lenient.Unmarshal(e.Params, &child) == nil && b.conn.Attached(child.Session) != nil {
		b.conn.Attached(child.Session).Listen(b.onEvent)
	}
	b.send(m)
}

func (b *bridge) read(ctx context.Context, socket *websocket.Conn) {
	defer b.stop()
	for {
		var m message
		if _, data, err := socket.Read(ctx); err != nil || lenient.Unmarshal(data, &m) != nil {
			return
		}
		to, params := b.root, any(m.Params)
		if m.Session != "" {
			to = b.conn.Attached(m.Session)
		}
		if m.Params == nil {
			params = nil
		}
		if to == nil {
			b.send(message{ID: m.ID, Session: m.Session, Error: &cdpconn.Error{Code: -32001, Message: "Session with given id not found."}})
			continue
		}
		// A result keeps its place among the events; a refusal has none to keep.
		reply := to.SendThen(m.Method, params, func(result jsontext.Value) { b.send(message{ID: m.ID, Session: m.Session, Result: result.Clone()}) })
		go func() {
			if refusal, ok := errors.AsType[*cdpconn.Error](reply.Wait(ctx, nil)); ok {
				b.send(message{ID: m.ID, Session: m.Session, Error: refusal})
			}
		}()
	}
}
