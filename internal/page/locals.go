package page

import (
	"reflect"
	"sync"
)

// Locals holds what other code keeps for the life of a Context, Tab or World,
// one value for each type.
type Locals struct{ values sync.Map }

// Local returns the value of type T in l. It starts as T's zero value.
func Local[T any](l *Locals) *T {
	key := reflect.TypeFor[T]()
	value, ok := l.values.Load(key)
	if !ok {
		value, _ = l.values.LoadOrStore(key, new(T))
	}
	return value.(*T)
}
