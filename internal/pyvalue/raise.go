package pyvalue

import "slices"

// Handling returns the exception that an except clause of thread is handling, or nil.
func Handling(thread *Thread) *Exception { return taskOf(thread).handling }

// Handle runs fn with e as the exception being handled, and returns fn's error.
func Handle(thread *Thread, e *Exception, fn func() error) error {
	outer := Handling(thread)
	taskOf(thread).handling = e
	err := fn()
	taskOf(thread).handling = outer // a generator may have moved to another task meanwhile
	if err == nil {
		return nil
	}
	raised := AsException(err)
	if raised != e && raised.Context == nil {
		raised.Context = e
	}
	return raised
}

// Instantiate returns the exception that raise v raises: v, or a new one of class v.
func Instantiate(thread *Thread, v Value) (*Exception, error) {
	if class, ok := v.(*Class); ok && class.Extends(BaseException) {
		var err error
		if v, err = Call(thread, class); err != nil {
			return nil, err
		}
	}
	e, ok := v.(*Exception)
	if !ok {
		return nil, Errorf(TypeError, "exceptions must derive from BaseException").WithHint(`write raise RuntimeError("what went wrong")`)
	}
	return e, nil
}

// Rethrow returns err, which another thread raised, with the calls of thread at the top of its traceback.
func Rethrow(thread *Thread, err error) error {
	e := AsException(err)
	if len(e.Stack) < 10*MaxDepth {
		e.Stack = slices.Concat(thread.CallStack(), e.Stack)
	}
	return e
}
