// Package daemon is the background process that keeps sessions and their
// browsers, and runs the helpers that need them.
package daemon

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"bexec/internal/config"
	"bexec/internal/safefile"
	"bexec/internal/session"
	"bexec/internal/wire"
)

const (
	defaultIdle = time.Hour
	// restAfter is the quiet time after which memory goes back to the system.
	restAfter = 2 * time.Second
	closeWait = 30 * time.Second
)

type server struct {
	sessions *session.Manager
	listener net.Listener
	// requests counts those being answered, so that stop can say goodbye.
	requests sync.WaitGroup

	mu        sync.Mutex
	clients   int
	leaving   bool
	idleAfter time.Duration
	idle      *time.Timer
	rest      *time.Timer
}

// Main runs the daemon until it is stopped or idle, and returns its exit code.
func Main() int {
	wire.Build() // before an upgrade can replace the file
	s, unlock, err := listen()
	if err != nil {
		log.Print(err)
		fmt.Print(err)
		return 1
	}
	defer unlock()
	fmt.Print(string(wire.Greeting))
	_ = os.Stdout.Close()
	// Take the freed descriptor, so that no socket becomes standard output.
	os.Stdout, _ = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	log.Printf("daemon %d started, build %s", os.Getpid(), wire.Build())
	s.serve()
	return 0
}

// listen takes the lock that makes this process the only daemon, and so the
// only one that may replace the socket.
func listen() (s *server, unlock func(), err error) {
	home, err := config.FindHome()
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeWait+5*time.Second)
	defer cancel()
	if unlock, err = safefile.Lock(ctx, home.DaemonLock()); err != nil {
		return nil, nil, err
	}
	socket := home.Socket()
	_ = os.MkdirAll(filepath.Dir(socket), 0o700)
	if err := wire.CheckPrivate(filepath.Dir(socket)); err != nil {
		return nil, nil, err
	}
	_ = os.Remove(socket)
	s = &server{idleAfter: defaultIdle}
	if s.listener, err = net.Listen("unix", socket); err != nil {
		return nil, nil, err
	}
	s.sessions = session.NewManager(home, func() { s.leave("asked to stop") })
	return s, unlock, os.Chmod(socket, 0o600)
}

func (s *server) serve() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() { s.leave((<-signals).String()) }()
	s.mu.Lock()
	s.idle = time.AfterFunc(s.idleAfter, s.leaveIfIdle)
	s.rest = time.AfterFunc(restAfter, debug.FreeOSMemory)
	s.mu.Unlock()

	for !s.isLeaving() {
		if conn, err := s.listener.Accept(); err == nil {
			go s.serveConn(conn)
		} else if !s.isLeaving() {
			log.Print(err) // out of descriptors, most likely: callers ending will free some
			time.Sleep(100 * time.Millisecond)
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	s.sessions.Shutdown(ctx)
	answered := make(chan struct{})
	go func() { s.requests.Wait(); close(answered) }()
	select {
	case <-answered:
	case <-time.After(time.Second):
	}
}

// arrive admits a client, unless the daemon is leaving.
func (s *server) arrive() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients++
	s.idle.Stop()
	return !s.leaving
}

func (s *server) depart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients--; s.clients == 0 {
		s.idle.Reset(s.idleAfter)
		s.rest.Reset(restAfter)
	}
}

// begin counts a request, unless the daemon is leaving, and takes up its idle timeout.
func (s *server) begin(settings *config.Settings) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leaving {
		return false
	}
	if settings.IdleTimeout > 0 {
		s.idleAfter = settings.IdleTimeout.Duration()
	}
	s.rest.Stop()
	s.requests.Add(1)
	return true
}

func (s *server) isLeaving() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.leaving
}

func (s *server) leaveIfIdle() { s.leaveIfAtMost(0, "idle") }

func (s *server) leave(reason string) { s.leaveIfAtMost(1<<30, reason) }

func (s *server) leaveIfAtMost(clients int, reason string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.leaving && s.clients <= clients {
		log.Printf("daemon %d leaving: %s", os.Getpid(), reason)
		s.leaving = true
		_ = s.listener.Close()
	}
	return s.leaving
}
