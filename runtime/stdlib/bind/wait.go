package bind

import (
	"math"
	"time"

	"bexec/internal/pyvalue"
)

// Forever is a timeout that never passes.
const Forever = time.Duration(math.MaxInt64)

// Seconds converts a script's number of seconds.
func Seconds(seconds float64) time.Duration {
	if math.IsNaN(seconds) {
		Raise(pyvalue.ValueError, "Invalid value NaN (not a number)")
	}
	if seconds >= Forever.Seconds()/2 {
		return Forever
	}
	return time.Duration(max(seconds, 0) * float64(time.Second))
}

// Timeout returns an argument in seconds, where None is Forever.
func (c *Call) Timeout(name string) time.Duration {
	if !c.Has(name) {
		return Forever
	}
	return Seconds(c.Float(name))
}

// Wait lets other threads run until it receives from ready (true) or timeout
// passes (false). If the script must stop first, it ends the call.
func (c *Call) Wait(ready <-chan struct{}, timeout time.Duration) (received bool) {
	select {
	case <-ready:
		return true
	default:
	}
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	stop := pyvalue.Context(c.Thread).Done()
	pyvalue.Blocking(c.Thread, func() {
		select {
		case <-ready:
			received = true
		case <-timer.C:
		case <-stop:
		}
	})
	if !received {
		c.Tick()
	}
	return received
}

// Await runs a system call that may never return. It is abandoned if the script must stop.
func Await[T any](c *Call, fn func() (T, error)) (T, error) {
	var v T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		v, err = fn()
	}()
	c.Wait(done, Forever)
	return v, err
}
