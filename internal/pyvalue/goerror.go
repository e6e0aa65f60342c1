package pyvalue

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
)

// AsException returns the exception that a script sees for err: the one in its
// chain, or else one of the class that its fault.Kind names, or a RuntimeError.
func AsException(err error) *Exception {
	e, ok := errors.AsType[*Exception](err)
	if !ok {
		e = fromGoError(err)
	}
	if e.Stack == nil {
		for inner := err; inner != nil; inner = errors.Unwrap(inner) {
			if eval, ok := inner.(*starlark.EvalError); ok {
				e.Stack = eval.CallStack
			}
		}
		if e.inCaller && len(e.Stack) > 1 {
			e.Stack = e.Stack[:len(e.Stack)-1]
		}
	}
	return e
}

// Raised reports whether err is, for a script, an exception of class.
func Raised(err error, class *Class) bool {
	return err != nil && AsException(err).class.Extends(class)
}

func fromGoError(err error) *Exception {
	if _, ok := errors.AsType[*fault.Error](err); !ok {
		if e := fromPathError(err); e != nil {
			return e
		}
		if e := fromInterpreter(err); e != nil {
			return e
		}
	}
	f := fault.From(err, fault.Runtime)
	class := ExceptionNamed(string(f.Kind))
	switch class {
	case nil:
		class = &Class{ClassName: string(f.Kind), Base: RuntimeError}
	case SystemExit:
		if f.Message == "" {
			return NewException(class, starlark.MakeInt(f.Exit))
		}
	}
	e := NewException(class, starlark.String(f.Message))
	e.Message, e.Hint, e.Trace, e.UserPrompt, e.exit = f.Message, f.Hint, f.Trace, f.UserPrompt, f.Exit
	return e
}

// fromPathError words a failed file operation as Python does, or returns nil.
func fromPathError(err error) *Exception {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	errno, hasErrno := errors.AsType[syscall.Errno](err)
	if !ok || !hasErrno {
		return nil
	}
	reason := errno.Error()
	reason = strings.ToUpper(reason[:1]) + reason[1:]
	e := NewException(errnoClass(errno), starlark.MakeInt(int(errno)), starlark.String(reason))
	e.Message = e.Str() + ": " + Repr(starlark.String(pathErr.Path))
	e.Hint = fault.From(errno, fault.OS).Hint
	return e.With("filename", starlark.String(pathErr.Path))
}

func errnoClass(errno syscall.Errno) *Class {
	switch errno {
	case syscall.EISDIR:
		return IsADirectoryError
	case syscall.ENOTDIR:
		return NotADirectoryError
	case syscall.ENOTEMPTY:
		return OSError
	case syscall.EPIPE:
		return BrokenPipeError
	}
	return ExceptionNamed(string(fault.From(errno, fault.OS).Kind))
}

// fromInterpreter classifies go.starlark.net's own errors, which are bare text.
func fromInterpreter(err error) *Exception {
	text := err.Error()
	switch {
	case strings.HasPrefix(text, "local variable ") && strings.HasSuffix(text, " referenced before assignment"):
		return Unbound(strings.Fields(text)[2])
	case strings.HasPrefix(text, "invalid call of non-function ("):
		name := strings.TrimSuffix(strings.TrimPrefix(text, "invalid call of non-function ("), ")")
		if name == "string" {
			name = "str"
		}
		return Errorf(TypeError, "'%s' object is not callable", name)
	case text == "Starlark stack overflow":
		return Errorf(RecursionError, "maximum recursion depth exceeded")
	case strings.HasPrefix(text, "unhashable"):
		_, name, _ := strings.Cut(text, ": ")
		return Errorf(TypeError, "unhashable type: '%s'", name)
	case strings.HasPrefix(text, "function ") && (strings.Contains(text, " argument") || strings.Contains(text, " parameter")):
		name, rest, _ := strings.Cut(strings.TrimPrefix(text, "function "), " ")
		e := Errorf(TypeError, "%s() %s", name, rest)
		e.inCaller = true
		return e
	case strings.Contains(text, ": for parameter "), strings.Contains(text, ": missing argument for "),
		strings.Contains(text, ": unexpected keyword argument"), strings.Contains(text, " arguments, want "):
		return Errorf(TypeError, "%s", text)
	}
	return nil
}

// Unbound is the error for reading a local variable that has no value.
func Unbound(name string) *Exception {
	return Errorf(UnboundLocalError, "cannot access local variable '%s' where it is not associated with a value", name)
}
