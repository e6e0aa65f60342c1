package builtins

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/artifacts"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/notice"
	"bexec/internal/session"
	"bexec/internal/wire"
)

// Daemon runs requests in the daemon.
type Daemon interface {
	Do(ctx context.Context, request *wire.Request, args []byte) (*wire.Reply, []byte, error)
	// Running reports whether a daemon is up, without starting one.
	Running() bool
}

// Host is the program that runs the script.
type Host struct {
	Daemon Daemon
	// Notify gets each notice and saved file, and Emit each emit_output value.
	Notify func(notice.Note)
	Emit   func(Output) error
	// Saw, if set, is told the site that each result came from.
	Saw func(origin string)
	// Intercept, if set, wraps each call of a public helper that policy allowed.
	Intercept func(ctx context.Context, inv *Invocation, next func(context.Context) (any, error)) (any, error)
	// QuietCalls leaves calls that succeed out of the event log.
	QuietCalls bool
}

// Env is the caller's side of one script run in one session.
type Env struct {
	*Host
	// Settings and Rules include what earlier scripts left with the session.
	Settings *config.Settings
	Rules    guard.Rules
	Dir      *artifacts.Dir
	Log      *Log

	usedDaemon  atomic.Bool
	doubtedUnit atomic.Bool
	shared      sync.Map
}

// NewEnv joins the settings with those that the session keeps, and tightens
// its guards. Inherited rules apply as well.
func NewEnv(ctx context.Context, host *Host, settings *config.Settings, inherited guard.Rules) (*Env, error) {
	own := *settings
	e := &Env{Host: host, Settings: &own, Dir: artifacts.Open(own.Home.SessionDir(own.Session))}
	e.Log = newLog(e.Dir, host.Notify)
	asked, err := session.LoadRules(own.Guards)
	if err == nil && !asked.IsZero() {
		err = asked.CheckNames(Names())
	}
	if err == nil {
		err = e.tightenLive(ctx, inherited.Tighten(asked))
	}
	if err == nil {
		e.Rules, err = session.Join(ctx, &own, inherited.Tighten(asked))
	}
	return e, err
}

// UsedDaemon reports whether any helper of this run reached the daemon.
func (e *Env) UsedDaemon() bool { return e.usedDaemon.Load() }

// shared returns the run's one value of type T, such as its HTTP client,
// creating it on first use.
func shared[T any](e *Env, create func() (T, error)) (T, error) {
	get, _ := e.shared.LoadOrStore((*T)(nil), sync.OnceValues(create))
	return get.(func() (T, error))()
}

// Call runs any helper, hidden ones too. args is a struct or map that marshals
// to its arguments, and result, unless nil, is what to unmarshal its result into.
func (e *Env) Call(ctx context.Context, name string, args, result any) error {
	inv := &Invocation{Helper: find(name)}
	if inv.Helper == nil {
		return fault.New(fault.Runtime, "there is no helper %q", name)
	}
	raw, err := lenient.Marshal(args)
	if err == nil {
		err = lenient.Unmarshal(raw, &inv.Args)
	}
	if err != nil {
		return err
	}
	value, err := e.Invoke(ctx, inv)
	if err != nil || result == nil {
		return err
	}
	if raw, err = ResultJSON(value); err != nil {
		return err
	}
	return lenient.Unmarshal(raw, result)
}

// Invoke is the wrapper that every call goes through: policy, the helper, the log.
// Pass its result to ResultJSON or ResultValue.
func (e *Env) Invoke(ctx context.Context, inv *Invocation) (result any, err error) {
	if err := inv.resolvePaths(); err != nil {
		return nil, err
	}
	if inv.Helper.Hidden {
		return e.run(ctx, inv)
	}
	e.doubtUnit(ctx, inv)
	start := time.Now()
	if err = e.permit(ctx, inv); err == nil {
		if e.Intercept != nil {
			result, err = e.Intercept(ctx, inv, func(ctx context.Context) (any, error) { return e.run(ctx, inv) })
		} else {
			result, err = e.run(ctx, inv)
		}
	}
	if err != nil {
		e.Log.call(inv, start, fault.From(err, fault.Runtime))
		return nil, err
	}
	if !e.QuietCalls {
		e.Log.call(inv, start, nil)
	}
	return result, nil
}

// doubtUnit speaks up, once in a run, about a time that looks like milliseconds and outlasts the script.
func (e *Env) doubtUnit(ctx context.Context, inv *Invocation) {
	for _, name := range []string{"timeout", "seconds"} {
		var given config.Seconds
		if raw := inv.Args[name]; len(raw) < len("1000") || lenient.Unmarshal(raw, &given) != nil {
			continue
		}
		if given >= 1000 && given > e.Settings.Timeout && !e.doubtedUnit.Swap(true) {
			notice.Add(ctx, "%s() counts in seconds, and %s=%v is more than the script's --timeout; for milliseconds, write %v",
				inv.Helper.Name, name, float64(given), float64(given)/1000)
		}
	}
}

func (e *Env) run(ctx context.Context, inv *Invocation) (any, error) {
	if inv.Helper.InDaemon() {
		result, err := e.send(ctx, inv)
		if then := inv.Helper.then; then != nil && err == nil {
			result = then(ctx, e, result)
		}
		return result, err
	}
	args, err := inv.decode()
	if err != nil {
		return nil, err
	}
	if inv.Helper.PageText && inv.Args["url"] != nil {
		defer e.saw(guard.OriginOf(inv.Args.Text("url")))
	}
	return inv.Helper.caller(ctx, e, args)
}

func (e *Env) saw(origin string) {
	if e.Saw != nil && origin != "" {
		e.Saw(origin)
	}
}

func (e *Env) send(ctx context.Context, inv *Invocation) (jsontext.Value, error) {
	args, err := lenient.Marshal(inv.Args)
	if err != nil {
		return nil, err
	}
	wait := e.Settings.Timeout.Duration()
	if deadline, ok := ctx.Deadline(); ok {
		wait = time.Until(deadline)
	} else {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, wait)
		defer cancel()
	}
	t := threadOf(ctx)
	request := &wire.Request{Helper: inv.Helper.Name, Settings: e.Settings, Rules: e.Rules, Cursor: t.cursorIn(e), Pool: poolOf(ctx, e), Timeout: wait.Milliseconds()}
	e.usedDaemon.Store(true)
	reply, result, err := e.Daemon.Do(ctx, request, args)
	if err != nil {
		return nil, err
	}
	if reply.Cursor != request.Cursor {
		t.move(e, reply.Cursor)
	}
	tellTabNews(ctx, reply.Tab)
	if reply.Error != nil {
		return nil, reply.Error
	}
	e.saw(reply.Origin)
	return result, nil
}
