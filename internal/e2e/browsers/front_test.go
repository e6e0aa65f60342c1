package browsers

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"bexec/internal/testkit"
)

// A front stands before a real browser's socket. It can hold or refuse handshakes
// as a consent prompt does, rewrite messages, and drop the connection.
type front struct {
	socket  string
	browser *testkit.Running
	// admit decides on each handshake, and may take its time.
	admit   func(*http.Request) bool
	rewrite *strings.Replacer

	mu         sync.Mutex
	handshakes int
	methods    []string
	drop       context.CancelFunc
}

func newFront(t *testing.T, browser *testkit.Running, configure func(*front)) *front {
	f := &front{browser: browser, admit: func(*http.Request) bool { return true }, rewrite: strings.NewReplacer()}
	if configure != nil {
		configure(f)
	}
	server := httptest.NewServer(f)
	t.Cleanup(func() { _ = server.Config.Close() })
	f.socket = "ws://" + server.Listener.Addr().String() + "/devtools/browser/front"
	return f
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Upgrade") == "" {
		http.NotFound(w, r)
		return
	}
	ctx, drop := context.WithCancel(r.Context())
	defer drop()
	f.mu.Lock()
	f.handshakes, f.drop = f.handshakes+1, drop
	f.mu.Unlock()
	if !f.admit(r) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	browser, _, err := websocket.Dial(ctx, f.browser.Socket, nil)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer func() { _ = browser.CloseNow() }()
	client, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = client.CloseNow() }()
	go func() {
		defer drop()
		pump(ctx, client, browser, f.record)
	}()
	pump(ctx, browser, client, func(message []byte) []byte { return []byte(f.rewrite.Replace(string(message))) })
}

func pump(ctx context.Context, from, to *websocket.Conn, change func([]byte) []byte) {
	from.SetReadLimit(-1)
	for {
		kind, message, err := from.Read(ctx)
		if err != nil || to.Write(ctx, kind, change(message)) != nil {
			return
		}
	}
}

// record notes a command's method, and marks a tab that would open in front, or
// in a window of its own, which the first click would raise.
func (f *front) record(message []byte) []byte {
	var command struct{ Method string }
	_ = json.Unmarshal(message, &command)
	behind := bytes.Contains(message, []byte(`"background":true`)) && !bytes.Contains(message, []byte(`"newWindow":true`))
	if command.Method == "Target.createTarget" && !behind {
		command.Method = "foreground tab"
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.methods = append(f.methods, command.Method)
	return message
}

func (f *front) sent(method string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Contains(f.methods, method)
}

func (f *front) attempts() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.handshakes
}

func (f *front) dropConnection() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.drop()
}

// reply is what the commands of this package print under --json.
type reply struct {
	Status, State, Reason, URL string
	Stopped                    bool
	BrowserID                  string `json:"browser_id"`
	LiveURL                    string `json:"live_url"`
	NextStep                   string `json:"next_step"`
	UserPrompt                 string `json:"user_prompt"`
	Browser                    struct{ Mode, Connection, Browser, Profile string }
	Candidates                 []struct{ ID string }
	Choices                    []struct {
		ID string `json:"profile_id"`
	} `json:"profile_choices"`
}

func ask(b *testkit.User, exit int, args ...string) (r reply) {
	b.Cmd(append(args, "--json")...).Exit(exit).JSON(&r)
	return r
}
