package runtime

import (
	"context"
	"math"
	goruntime "runtime"
	"runtime/debug"
	"sync"

	"bexec/internal/pyvalue"
)

// memoryWatch stops the threads whose limit the live heap passes. It looks after
// each collection, and only while some thread runs.
var memoryWatch struct {
	sync.Mutex
	watched map[*watched]struct{}
	armed   bool
}

type watched struct {
	limit uint64
	stop  context.CancelCauseFunc
}

// watchMemory returns a context that ends when more than limit bytes are in use.
// unwatch leaves it running, for the threads that a REPL step has started.
func watchMemory(ctx context.Context, limit uint64) (limited context.Context, unwatch func()) {
	w := &watched{limit: limit}
	limited, w.stop = context.WithCancelCause(ctx)
	memoryWatch.Lock()
	defer memoryWatch.Unlock()
	if memoryWatch.watched == nil {
		memoryWatch.watched = map[*watched]struct{}{}
	}
	if memoryWatch.watched[w] = struct{}{}; !memoryWatch.armed {
		armMemoryWatch()
	}
	return limited, func() {
		memoryWatch.Lock()
		defer memoryWatch.Unlock()
		delete(memoryWatch.watched, w)
	}
}

// armMemoryWatch drops an object whose clean-up marks the next collection.
func armMemoryWatch() {
	memoryWatch.armed = true
	goruntime.SetFinalizer(new(*int), func(**int) { afterCollection() })
}

func afterCollection() {
	size := pyvalue.HeapSize()
	memoryWatch.Lock()
	defer memoryWatch.Unlock()
	for w := range memoryWatch.watched {
		if size > w.limit && pyvalue.Exceeds(w.limit) {
			w.stop(pyvalue.OutOfMemory(w.limit))
		}
	}
	// Left alone, the heap would double before the next look.
	if size > pyvalue.MaxMemory/4 && debug.SetMemoryLimit(-1) == math.MaxInt64 {
		debug.SetMemoryLimit(pyvalue.MaxMemory * 5 / 4)
	}
	if memoryWatch.armed = false; len(memoryWatch.watched) > 0 {
		armMemoryWatch()
	}
}
