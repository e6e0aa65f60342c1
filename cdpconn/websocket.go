package cdpconn

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/coder/websocket"

	"bexec/internal/fault"
)

// HandshakeError is an endpoint's HTTP answer to a WebSocket handshake that it
// did not accept. Chrome answers 403 when its user denies the connection.
type HandshakeError struct {
	Status int
	cause  *fault.Error
}

func (e *HandshakeError) Error() string { return e.cause.Message }

func (e *HandshakeError) Unwrap() error { return e.cause }

// Dial connects to a browser's WebSocket endpoint, directly: proxy variables are
// ignored. ctx bounds the handshake only. Errors name the host, never the path
// or query, which often hold a key.
func Dial(ctx context.Context, wsURL string) (*Conn, error) {
	endpoint, err := url.Parse(wsURL)
	if err != nil || endpoint.Host == "" {
		return nil, fault.New(fault.Usage, "the browser's address is not a URL").
			WithHint("it looks like ws://127.0.0.1:9222/devtools/browser/ID")
	}
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	socket, response, err := websocket.Dial(ctx, wsURL, &websocket.DialOptions{HTTPClient: client})
	if err == nil {
		socket.SetReadLimit(-1) // Read has a bound that does not end the connection
		return newConn(&socketTransport{socket: socket}, nil), nil
	}
	if response != nil {
		return nil, &HandshakeError{response.StatusCode,
			fault.New(fault.Lost, "the browser at %s refused the connection: HTTP %s", endpoint.Host, response.Status)}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return nil, fault.New(fault.Lost, "cannot reach a browser at %s: %v", endpoint.Host, err).
		WithHint("check that it is running with remote debugging on")
}

type socketTransport struct {
	socket *websocket.Conn
	// moving counts the messages that are partly sent or received.
	moving atomic.Int32
}

func (s *socketTransport) Read() ([]byte, error) {
	_, message, err := s.socket.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	s.moving.Add(1)
	defer s.moving.Add(-1)
	data, err := io.ReadAll(io.LimitReader(message, maxReceive+1))
	if len(data) > maxReceive {
		_, err = io.Copy(io.Discard, message)
		return tooLarge(data), err
	}
	return data, err
}

func (s *socketTransport) Write(messages [][]byte) error {
	s.moving.Add(1)
	defer s.moving.Add(-1)
	for _, m := range messages {
		if err := s.socket.Write(context.Background(), websocket.MessageText, m); err != nil {
			return err
		}
	}
	return nil
}

func (s *socketTransport) Close() error { return s.socket.CloseNow() }
