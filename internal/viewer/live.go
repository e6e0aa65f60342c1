package viewer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"reflect"
	"strconv"
	"sync"
	"time"

	"bexec/artifacts"
	"bexec/builtins"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/pause"
)

const (
	logsEvery   = time.Second
	gestureWait = 30 * time.Second
	maxGesture  = 1 << 20
)

// mayShow and mayControl keep the view from being a way round a policy: whoever
// can run bexec can also open the view.
func mayShow(e *builtins.Env) bool { return allows(e, guard.Snapshot, guard.Read, guard.Network) }

func mayControl(e *builtins.Env) bool { return allows(e, guard.Click, guard.Fill, guard.Interact) }

func allows(e *builtins.Env, classes ...guard.Class) bool {
	for _, class := range classes {
		if e.Rules.Decide("view", class) != guard.Allow {
			return false
		}
	}
	return true
}

// Serve runs the live view on loopback until ctx ends. Its address, which it
// gives to announce, holds a token that nothing is served without.
func Serve(ctx context.Context, e *builtins.Env, port int, announce func(url string)) error {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	base, view, mux := "/"+rand.Text()+"/", live{e}, http.NewServeMux()
	mux.HandleFunc("GET "+base+"{$}", view.page)
	mux.HandleFunc("GET "+base+"stream", view.stream)
	mux.HandleFunc("POST "+base+"input", view.input)
	server := &http.Server{
		Handler: http.NewCrossOriginProtection().Handler(mux), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	announce("http://" + listener.Addr().String() + base)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

type live struct{ env *builtins.Env }

func (v live) page(w http.ResponseWriter, r *http.Request) {
	doc, err := load(r.Context(), v.env)
	var html []byte
	if err == nil {
		doc.Live, doc.MayControl = true, mayControl(v.env)
		html, err = doc.html()
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Frame-Options", "DENY")
	_, _ = w.Write(html)
}

// stream sends server-sent events: each new item after the first `seen`, the screen, and the logs.
func (v live) stream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	ctx, cancel := context.WithCancel(r.Context())
	var mu sync.Mutex
	send := func(name string, value any) {
		data, _ := lenient.Marshal(value)
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
		if http.NewResponseController(w).Flush() != nil {
			cancel()
		}
	}
	var senders sync.WaitGroup
	defer senders.Wait()
	defer cancel()
	if mayShow(v.env) {
		senders.Go(func() { v.sendScreens(ctx, send) })
		senders.Go(func() { v.sendLogs(ctx, send) })
	}
	seen, _ := strconv.Atoi(r.FormValue("seen"))
	_ = v.env.Dir.Follow(ctx, func(event artifacts.Event) error {
		if seen--; seen < 0 {
			it := item{Event: event}
			it.attach(maxPictureBytes)
			send("item", it)
		}
		return nil
	})
}

func (v live) sendScreens(ctx context.Context, send func(string, any)) {
	var screen builtins.Screen
	for ctx.Err() == nil {
		seen := screen
		seen.Frame.JPEG, screen = nil, builtins.Screen{}
		if !v.env.Daemon.Running() || v.env.Call(ctx, "view_screen", seen, &screen) != nil {
			_ = pause.For(ctx, logsEvery)
		}
		send("screen", screen)
	}
}

func (v live) sendLogs(ctx context.Context, send func(string, any)) {
	var sent builtins.TabLogs
	for ; ctx.Err() == nil; _ = pause.For(ctx, logsEvery) {
		if logs := openLogs(ctx, v.env); !reflect.DeepEqual(logs, sent) {
			sent = logs
			send("logs", logs)
		}
	}
}

func (v live) input(w http.ResponseWriter, r *http.Request) {
	if !mayControl(v.env) {
		http.Error(w, "the session's policy does not allow clicking and typing", http.StatusForbidden)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), gestureWait)
	defer cancel()
	var gesture builtins.Gesture
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxGesture))
	if err == nil {
		err = lenient.Unmarshal(body, &gesture)
	}
	if err == nil {
		err = v.env.Call(ctx, "view_input", gesture, nil)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}
