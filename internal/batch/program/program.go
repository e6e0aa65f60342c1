// Package program is a batch's script, loaded once and called for each item by
// a pool of workers that each have a tab.
package program

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"bexec/builtins"
	"bexec/internal/batch/item"
	"bexec/internal/batch/polite"
	"bexec/internal/batch/runner"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/script"
	"bexec/internal/wire"
)

// Spec is what a job's items run under. It travels to workers on other
// machines, so it holds no guard, secret or browser setting.
type Spec struct {
	Name   string   `json:"name"`
	Source []byte   `json:"source"`
	Args   []string `json:"args,omitzero"`

	runner.Policy `json:",inline"`
	// Rate is the most requests a second to one host; 0 sets no limit.
	Rate         float64  `json:"rate,omitzero"`
	IgnoreRobots bool     `json:"ignoreRobots,omitzero"`
	Block        []string `json:"block,omitzero"`
}

// Script is the spec's script.
func (s *Spec) Script() script.Script {
	return script.Script{Name: s.Name, Source: s.Source, Args: s.Args}
}

// Machine is what the process that runs a Spec adds to it.
type Machine struct {
	Settings       *config.Settings
	Stdout, Stderr io.Writer
	// Reserve shares the rate limit with other machines, if it is set.
	Reserve polite.Reserve
}

// Program is safe for concurrent use.
type Program struct {
	spec    *Spec
	script  *script.Runner
	run     starlark.Value
	hosts   *polite.Hosts
	cancel  context.CancelFunc
	id      string
	holding atomic.Bool
	// prepared is set if the top level used the daemon, and orphaned once that daemon has gone.
	prepared bool
	orphaned atomic.Bool
	traces   traceBudget

	mu      sync.Mutex
	idle    []*worker
	workers int
}

// worker is a thread of the script, and its tabs.
type worker struct {
	ctx  context.Context
	tabs *builtins.PooledTabs
}

// Open runs the script's top level, once for all the items.
func Open(ctx context.Context, spec *Spec, m Machine) (_ *Program, err error) {
	settings := *m.Settings
	settings.Timeout = config.Seconds(spec.Timeout)
	p := &Program{spec: spec, id: rand.Text() + "/"}
	ctx, p.cancel = context.WithCancel(ctx)
	if p.script, err = script.Open(ctx, &settings, spec.Script(), script.Stream(m.Stdout, m.Stderr)); err != nil {
		p.cancel()
		return nil, err
	}
	options := polite.Options{Rate: spec.Rate, Reserve: m.Reserve}
	if !spec.IgnoreRobots {
		options.Robots = p.fetchRobots
	}
	p.hosts = polite.New(options)
	p.script.Env.Intercept = p.intercept
	if err = p.load(ctx); err != nil {
		p.Close()
		return nil, err
	}
	p.script.Env.QuietCalls = true
	return p, nil
}

// load takes --lock for the whole batch, and runs the top level.
func (p *Program) load(ctx context.Context) error {
	settings := p.script.Env.Settings
	waiting, cancel := context.WithTimeout(ctx, settings.Timeout.Duration())
	defer cancel()
	unlock, err := p.script.Lock(waiting)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, unlock)
	settings.Lock = false
	if err := p.script.Run(); err != nil {
		return err
	}
	p.prepared = p.script.Env.UsedDaemon()
	return p.findRun()
}

func (p *Program) findRun() error {
	p.run, _ = p.script.Interpreter().Global("run")
	if fn, ok := p.run.(*starlark.Function); ok && fn.NumParams() == 0 {
		return fault.New(fault.Usage, "run in %s takes no argument, but is called with one item at a time", p.spec.Name).WithHint("write `def run(item):`")
	}
	if _, ok := p.run.(starlark.Callable); !ok {
		return fault.New(fault.Usage, "%s has no function named run", p.spec.Name).
			WithHint("a batch script defines `def run(item):` and returns each item's result")
	}
	return nil
}

// Do takes one item to its outcome. An error means that the run must end.
func (p *Program) Do(ctx context.Context, it item.Item) (item.Outcome, error) {
	w := p.takeWorker()
	defer p.putWorker(w)
	own, cancel := context.WithCancel(w.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return p.spec.Do(own, func(ctx context.Context, a *runner.Attempt) (jsontext.Value, error) { return p.attempt(ctx, w, a) }, it)
}

func (p *Program) takeWorker() *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w
	}
	p.workers++
	ctx, tabs := builtins.ForkPooled(p.script.Context(), wire.Pool{Owner: fmt.Sprint(p.id, p.workers, "/"), Block: p.spec.Block})
	return &worker{ctx, tabs}
}

func (p *Program) putWorker(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// hold has the daemon close the tabs should this process be killed.
func (p *Program) hold() {
	if p.holding.CompareAndSwap(false, true) {
		go func() {
			defer p.holding.Store(false) // a new daemon is asked anew
			p.script.Env.HoldTabs(p.script.Context(), p.id)
			p.orphaned.Store(true)
		}()
	}
}

// Close closes the tabs and the script's files. No Do may be under way.
func (p *Program) Close() {
	if p.script.Env.UsedDaemon() {
		p.script.Env.TidyTabs(p.id, "")
	}
	p.cancel()
	p.script.Close()
}
