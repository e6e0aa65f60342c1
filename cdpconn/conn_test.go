package cdpconn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/coder/websocket"
	"pgregory.net/rapid"

	"bexec/internal/fault"
	"bexec/internal/lenient"
)

var _ cdp.Session = (*Conn)(nil)

// fakeBrowser is the far end of a Conn's pipes.
type fakeBrowser struct{ *pipeTransport }

func connectFake() (*Conn, fakeBrowser) {
	browserIn, commands := io.Pipe()
	replies, browserOut := io.Pipe()
	return newConn(newPipeTransport(replies, commands), nil), fakeBrowser{newPipeTransport(browserIn, browserOut)}
}

func (b fakeBrowser) next() (m message) {
	data, _ := b.Read()
	_ = lenient.Unmarshal(data, &m)
	return m
}

func (b fakeBrowser) say(format string, args ...any) {
	_ = b.Write([][]byte{fmt.Appendf(nil, format, args...)})
}

// sync returns when the Conn has handled all that was said before.
func (b fakeBrowser) sync(c *Conn) error {
	reply := c.Send("Test.sync", nil)
	for {
		if m := b.next(); m.Method == "Test.sync" {
			b.say(`{"id":%d,"result":{}}`, m.ID)
			return reply.Wait(context.Background(), nil)
		}
	}
}

func TestOversizedMessageFailsOnlyItsCall(t *testing.T) {
	browserIn, commands := io.Pipe()
	replies, browserOut := io.Pipe()
	pipes, browser := newPipeTransport(replies, commands), fakeBrowser{newPipeTransport(browserIn, browserOut)}
	pipes.limit = 100 << 10
	conn, large := newConn(pipes, nil), strings.Repeat("x", 1<<20)
	defer conn.Close()
	reply := conn.Send("Test.large", nil)
	browser.say(`{"method":"Test.event","params":{"text":%q}}`, large)
	browser.say(`{"id":%d,"result":{"text":%q}}`, browser.next().ID, large)
	if err := reply.Wait(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
	if err := browser.sync(conn); err != nil {
		t.Error(err)
	}
}

func TestRepliesInAnyOrderReachTheirCallers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conn, browser := connectFake()
		defer conn.Close()
		texts := rapid.SliceOfN(rapid.String(), 1, 20).Draw(t, "texts")
		var replies []*Reply
		var commands []message
		for _, text := range texts {
			replies = append(replies, conn.Send("Test.echo", map[string]string{"text": text}))
			commands = append(commands, browser.next())
		}
		for _, m := range rapid.Permutation(commands).Draw(t, "order") {
			browser.say(`{"id":%d,"result":%s}`, m.ID, m.Params)
		}
		for i, reply := range replies {
			var got map[string]string
			if err := reply.Wait(context.Background(), &got); err != nil || got["text"] != texts[i] {
				t.Fatalf("call %d got %q, %v", i, got, err)
			}
		}
	})
}

func TestCancelledCallLeavesNothingBehind(t *testing.T) {
	conn, browser := connectFake()
	defer conn.Close()
	ctx, cancel := context.WithCancel(t.Context())
	reply := conn.Send("Test.slow", nil)
	cancel()
	if err := reply.Wait(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	browser.say(`{"id":%d,"result":{}}`, browser.next().ID)
	browser.say(`not JSON`)
	if err := browser.sync(conn); err != nil || len(conn.pending) != 0 {
		t.Fatal(err, conn.pending)
	}
}

func TestDetachFailsOnlyThatSessionAndItsChildren(t *testing.T) {
	conn, browser := connectFake()
	defer conn.Close()
	browser.say(`{"method":"Target.attachedToTarget","params":{"sessionId":"tab"}}`)
	browser.say(`{"method":"Target.attachedToTarget","params":{"sessionId":"other"}}`)
	browser.say(`{"sessionId":"tab","method":"Target.attachedToTarget","params":{"sessionId":"frame"}}`)
	_ = browser.sync(conn)
	inFrame, elsewhere := conn.Attached("frame").Send("Test.wait", nil), conn.Attached("other").Send("Test.wait", nil)
	browser.say(`{"method":"Target.detachedFromTarget","params":{"sessionId":"tab"}}`)
	if err := inFrame.Wait(t.Context(), nil); !errors.Is(err, ErrDetached) || conn.Attached("other").Err() != nil {
		t.Fatal(err)
	}
	browser.Close()
	if err := elsewhere.Wait(t.Context(), nil); !fault.Is(err, fault.Lost) {
		t.Fatal(err)
	}
	if err := conn.Call(t.Context(), "Test.late", nil, nil); !fault.Is(err, fault.Lost) {
		t.Fatal(err)
	}
}

func TestStalledSubscriberIsCutOffAndHoldsNothingUp(t *testing.T) {
	conn, browser := connectFake()
	defer conn.Close()
	events, cancel := conn.Subscribe("Test.tick")
	defer cancel()
	for range subscriptionSize + 10 {
		browser.say(`{"method":"Test.tick","params":{}}`)
	}
	_ = browser.sync(conn)
	var got int
	for range events {
		got++
	}
	if got != subscriptionSize {
		t.Fatal(got)
	}
}

func TestUnknownEnumValuesStillArrive(t *testing.T) {
	conn, browser := connectFake()
	defer conn.Close()
	events := cdp.Events(t.Context(), conn, page.JavascriptDialogOpening)
	browser.say(`{"method":"Page.javascriptDialogOpening","params":{"type":"hologram","new":1}}`)
	for event, err := range events {
		if err != nil || event.Type != "hologram" {
			t.Fatal(event, err)
		}
		break
	}
}

func TestDial(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/denied" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		socket, _ := websocket.Accept(w, r, nil)
		socket.SetReadLimit(-1)
		_, data, _ := socket.Read(context.Background())
		_ = socket.Write(context.Background(), websocket.MessageText, []byte(strings.Replace(string(data), `"params"`, `"result"`, 1)))
	}))
	address := "ws" + strings.TrimPrefix(server.URL, "http")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	conn, err := Dial(ctx, address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	sent, got := map[string]string{"text": strings.Repeat("x", 20<<20)}, map[string]string{}
	if err := conn.Call(ctx, "Test.echo", sent, &got); err != nil || got["text"] != sent["text"] {
		t.Fatal(len(got["text"]), err)
	}
	_, err = Dial(ctx, address+"/denied?apiKey=hush")
	if denied, ok := errors.AsType[*HandshakeError](err); !ok || denied.Status != http.StatusForbidden || strings.Contains(err.Error(), "hush") {
		t.Fatal(err)
	}
	server.Close()
	if _, err = Dial(ctx, address+"/?apiKey=hush"); !fault.Is(err, fault.Lost) || strings.Contains(err.Error(), "hush") {
		t.Fatal(err)
	}
}
