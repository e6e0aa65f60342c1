package pyvalue

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"runtime"
	"slices"

	"go.starlark.net/starlark"
)

const coroutineKey = "coroutine"

// Generator is what a function that yields returns, or a generator expression.
type Generator struct {
	Object
	name string
	// Exactly one of these is set.
	next Next
	body *coroutine
	// running is set while next runs.
	running bool
}

// coroutine runs a generator's body on a stack of its own. It does not refer to
// its Generator, so the collector can tell when a script has abandoned that.
type coroutine struct {
	fn   Value
	args starlark.Tuple

	thread  *Thread
	resume  func() (Value, bool)
	yield   func(Value) bool
	running bool
	done    bool

	// sent and thrown are what the paused yield gives back; result and err, how the body ended.
	sent, result Value
	thrown, err  error
	handling     *Exception
}

// NewGenerator returns a generator whose body is fn(args…), which calls Yield.
func NewGenerator(name string, fn Value, args starlark.Tuple) *Generator {
	return &Generator{name: name, body: &coroutine{fn: fn, args: args}}
}

// NewGeneratorExpression returns a generator whose items come from next.
func NewGeneratorExpression(next Next) *Generator { return &Generator{name: "<genexpr>", next: next} }

func (g *Generator) Type() string          { return "generator" }
func (g *Generator) String() string        { return "<generator object " + g.name + ">" }
func (g *Generator) Hash() (uint32, error) { return 0, nil }
func (g *Generator) AttrNames() []string   { return []string{"close", "send", "throw"} }

// Next runs the generator up to its next item.
func (g *Generator) Next(thread *Thread) (Value, error) { return g.step(thread, starlark.None, nil) }

// step resumes the generator with a value, or with an error to raise where it paused.
func (g *Generator) step(thread *Thread, sent Value, thrown error) (Value, error) {
	if g.body == nil {
		return g.stepExpression(thread, thrown)
	}
	c := g.body
	switch {
	case c.running:
		return nil, alreadyRunning()
	case c.done || c.resume == nil && thrown != nil:
		c.done, c.result = true, nil
		return nil, thrown
	case c.resume == nil && sent != starlark.None:
		return nil, Errorf(TypeError, "can't send non-None value to a just-started generator")
	case c.resume == nil:
		c.start(thread)
		runtime.AddCleanup(g, RunOf(thread).abandon, c)
	}
	return c.step(thread, sent, thrown)
}

func (g *Generator) stepExpression(thread *Thread, thrown error) (Value, error) {
	if g.running {
		return nil, alreadyRunning()
	} else if g.next == nil || thrown != nil {
		g.next = nil
		return nil, thrown
	}
	g.running = true
	item, err := g.next(thread)
	if g.running = false; item == nil {
		g.next = nil
	}
	return item, stopIterationLeak(err)
}

func alreadyRunning() error { return Errorf(ValueError, "generator already executing") }

func stopIterationLeak(err error) error {
	if !Raised(err, StopIteration) {
		return err
	}
	e := Errorf(RuntimeError, "generator raised StopIteration")
	e.Cause = AsException(err)
	return e
}

func (c *coroutine) start(thread *Thread) {
	t := taskOf(thread)
	t.run.closeAbandoned(thread)
	if t.run.paused == nil {
		t.run.paused = map[*coroutine]struct{}{}
	}
	t.run.paused[c] = struct{}{}
	c.thread = t.newThread()
	c.thread.SetLocal(coroutineKey, c)
	c.resume, _ = iter.Pull(func(yield func(Value) bool) { // it always runs to its end: see close
		c.yield = yield
		c.result, c.err = starlark.Call(c.thread, c.fn, c.args, nil)
	})
}

func (c *coroutine) step(thread *Thread, sent Value, thrown error) (Value, error) {
	t := taskOf(thread)
	if t.generators >= t.run.recursionLimit() {
		return nil, tooDeep("in generators")
	}
	c.thread.SetLocal(taskKey, t)
	c.sent, c.thrown, c.running = sent, thrown, true
	outer := t.handling
	t.generators++
	t.run.current, t.handling = c.thread, c.handling
	item, paused := c.resume()
	t.generators--
	c.running, c.handling = false, t.handling
	t.run.current, t.handling = thread, outer
	if paused {
		return item, nil
	}
	c.done = true
	delete(t.run.paused, c)
	if c.err != nil {
		return nil, stopIterationLeak(Rethrow(thread, c.err))
	}
	return nil, nil
}

// Yield pauses the generator that thread runs, and returns what is sent to it.
func Yield(thread *Thread, item Value) (Value, error) {
	c := thread.Local(coroutineKey).(*coroutine)
	c.yield(item)
	return c.sent, c.thrown
}

// YieldFrom is yield from source.
func YieldFrom(thread *Thread, source Value) (Value, error) {
	inner, ok := source.(*Generator)
	if !ok {
		return starlark.None, Iterate(thread, source, func(item Value) error {
			_, err := Yield(thread, item)
			return err
		})
	}
	var thrown error
	for sent := Value(starlark.None); ; {
		item, err := inner.step(thread, sent, thrown)
		if item == nil {
			return inner.returned(), err
		}
		sent, thrown = Yield(thread, item)
	}
}

func (g *Generator) returned() Value {
	if g.body == nil {
		return starlark.None
	}
	return orNone(g.body.result)
}

// Close raises GeneratorExit where the generator paused, so its finally blocks run.
func (g *Generator) Close(thread *Thread) error {
	item, err := g.step(thread, starlark.None, NewException(GeneratorExit))
	switch {
	case item != nil:
		return Errorf(RuntimeError, "generator ignored GeneratorExit")
	case Raised(err, GeneratorExit):
		return nil
	}
	return err
}

// orStop turns the end of the generator into StopIteration.
func (g *Generator) orStop(item Value, err error) (Value, error) {
	switch {
	case item != nil || err != nil:
		return item, err
	case g.returned() == starlark.None:
		return nil, NewException(StopIteration)
	}
	return nil, NewException(StopIteration, g.returned())
}

func (g *Generator) Attr(name string) (Value, error) {
	var fn methodFunc
	switch name {
	case "close":
		fn = func(_ Value, c call) (Value, error) { return starlark.None, cmp.Or(c.unpack(), g.Close(c.thread)) }
	case "send":
		fn = withOne(func(thread *Thread, _, sent Value) (Value, error) { return g.orStop(g.step(thread, sent, nil)) })
	case "throw":
		fn = withOne(func(thread *Thread, _, thrown Value) (Value, error) {
			e, err := Instantiate(thread, thrown)
			if err != nil {
				return nil, err
			}
			return g.orStop(g.step(thread, starlark.None, e))
		})
	default:
		return nil, nil
	}
	return &boundMethod{self: g, name: name, fn: fn}, nil
}

// abandon is called by the collector, without the run's lock.
func (r *Run) abandon(c *coroutine) {
	r.abandonedLock.Lock()
	defer r.abandonedLock.Unlock()
	r.abandoned = append(r.abandoned, c)
}

func (r *Run) closeAbandoned(thread *Thread) {
	r.abandonedLock.Lock()
	abandoned := r.abandoned
	r.abandoned = nil
	r.abandonedLock.Unlock()
	for _, c := range abandoned {
		c.close(thread)
	}
}

// CloseGenerators ends the generators that are still paused, running their finally blocks.
func CloseGenerators(thread *Thread) {
	t := taskOf(thread)
	if len(t.run.paused) == 0 {
		return
	}
	outer := t.ctx
	ctx, cancel := context.WithTimeout(outer, graceTime)
	defer cancel()
	t.ctx = ctx
	for _, c := range slices.Collect(maps.Keys(t.run.paused)) {
		c.close(thread)
	}
	t.ctx = outer
}

// close ends a coroutine that nobody will resume. As in Python, its errors go nowhere.
func (c *coroutine) close(thread *Thread) {
	for tries := 0; !c.done && !c.running && tries < MaxDepth; tries++ {
		if tries > 0 {
			c.thread.Cancel("generator ignored GeneratorExit")
		}
		_, _ = c.step(thread, starlark.None, NewException(GeneratorExit))
	}
}

// IterValue is Python's iter(v).
func IterValue(v Value) (Value, error) {
	if _, ok := v.(Nexter); ok {
		return v, nil
	}
	next, err := Iter(v)
	if err != nil {
		return nil, err
	}
	return NewIterator(TypeName(v)+"_iterator", next), nil
}

// Advance is Python's next(iterator): the end is a StopIteration.
func Advance(thread *Thread, iterator Value) (Value, error) {
	if g, ok := iterator.(*Generator); ok {
		return g.orStop(g.Next(thread))
	}
	nexter, ok := iterator.(Nexter)
	if !ok {
		return nil, Errorf(TypeError, "'%s' object is not an iterator", TypeName(iterator))
	}
	item, err := nexter.Next(thread)
	if item == nil && err == nil {
		err = NewException(StopIteration)
	}
	return item, err
}
