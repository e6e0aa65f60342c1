package cdpconn

import (
	"slices"
	"sync"
)

// Listeners is an ordered list of functions that may change while it is being
// notified. The zero value is empty.
type Listeners[T any] struct {
	mu   sync.Mutex
	list []*func(T) // replaced, never changed in place
}

// Add appends fn, and returns the function that removes it.
func (l *Listeners[T]) Add(fn func(T)) (remove func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.list = append(slices.Clip(l.list), &fn)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.list = slices.DeleteFunc(slices.Clone(l.list), func(other *func(T)) bool { return other == &fn })
	}
}

// Notify calls each function with value, oldest first.
func (l *Listeners[T]) Notify(value T) {
	l.mu.Lock()
	list := l.list
	l.mu.Unlock()
	for _, fn := range list {
		(*fn)(value)
	}
}
