package pyvalue

import (
	"fmt"
	"maps"
	"slices"
	"syscall"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
)

// Exception is both a script's exception value and the Go error that raises it.
type Exception struct {
	class *Class
	// Args are the constructor's arguments.
	Args starlark.Tuple
	// Message, when set, is what str gives in place of a wording of Args.
	Message string
	// Hint, Trace and UserPrompt are those of fault.Error.
	Hint, Trace, UserPrompt string
	// Cause is set by raise … from; Context is the exception that was being handled.
	Cause, Context *Exception
	// HideContext is set by raise … from.
	HideContext bool
	// Stack is where the exception was first raised, outermost call first.
	Stack starlark.CallStack

	attrs map[string]Value
	exit  int
	// inCaller marks arguments that do not fit a function: the fault lies with the call.
	inCaller bool
}

// NewException returns class(args…).
func NewException(class *Class, args ...Value) *Exception {
	return &Exception{class: class, Args: args}
}

// Errorf returns an exception of class with a formatted message.
func Errorf(class *Class, format string, args ...any) *Exception {
	return NewException(class, starlark.String(fmt.Sprintf(format, args...)))
}

// With sets an attribute, which may be a method such as an HTTPError's read, and returns e.
func (e *Exception) With(name string, v Value) *Exception {
	if e.attrs == nil {
		e.attrs = map[string]Value{}
	}
	e.attrs[name] = v
	return e
}

// WithHint sets what the user should do next, and returns e.
func (e *Exception) WithHint(format string, args ...any) *Exception {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func constructException(class *Class, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error) {
	if class == OSError && len(args) > 1 {
		code, _ := AsInt(args[0])
		class = errnoClass(syscall.Errno(code))
	}
	e := NewException(class, slices.Clone(args)...)
	for _, pair := range kwargs {
		name := string(pair[0].(starlark.String))
		if !slices.Contains(e.fields(), name) {
			return nil, Errorf(TypeError, "%s() takes no keyword arguments", class.ClassName)
		}
		e = e.With(name, pair[1])
	}
	return e, nil
}

func (e *Exception) Class() *Class         { return e.class }
func (e *Exception) Type() string          { return e.class.ClassName }
func (e *Exception) Freeze()               {}
func (e *Exception) Truth() starlark.Bool  { return true }
func (e *Exception) Hash() (uint32, error) { return e.class.Hash() }
func (e *Exception) Error() string         { return e.Str() }

func (e *Exception) String() string {
	return Repr(e)
}

func (e *Exception) Str() string {
	if e.Message != "" {
		return e.Message
	}
	for c := e.class; c != nil; c = c.Base {
		if c.Describe != nil {
			return c.Describe(e)
		}
	}
	switch {
	case e.class.Extends(HTTPError) && e.field("msg") != nil && e.field("code") != nil:
		return "HTTP Error " + Str(e.field("code")) + ": " + Str(e.field("msg"))
	case len(e.Args) == 0:
		return ""
	case e.class == URLError:
		return "<urlopen error " + Str(e.Args[0]) + ">"
	case len(e.Args) == 1 && e.class.Extends(KeyError):
		return Repr(e.Args[0])
	case len(e.Args) == 1:
		return Str(e.Args[0])
	case e.class.Extends(OSError) && len(e.Args) == 2:
		return "[Errno " + Str(e.Args[0]) + "] " + Str(e.Args[1])
	case e.class.Extends(OSError) && len(e.Args) == 3:
		return "[Errno " + Str(e.Args[0]) + "] " + Str(e.Args[1]) + ": " + Repr(e.Args[2])
	}
	return Repr(e.Args)
}

func (e *Exception) fields() []string {
	for c := e.class; c != nil; c = c.Base {
		switch {
		case c.Fields != nil:
			return c.Fields
		case c == SystemExit:
			return []string{"code"}
		case c == StopIteration:
			return []string{"value"}
		case c == OSError && len(e.Args) > 1:
			return []string{"errno", "strerror", "filename"}
		}
	}
	return nil
}

// field returns an attribute that was set or passed to the constructor, or nil.
func (e *Exception) field(name string) Value {
	if v, ok := e.attrs[name]; ok {
		return v
	}
	i := slices.Index(e.fields(), name)
	switch {
	case i < 0:
		return nil
	case i < len(e.Args):
		return e.Args[i]
	}
	return starlark.None
}

func (e *Exception) Attr(name string) (Value, error) {
	if v := e.field(name); v != nil {
		return v, nil
	}
	switch name {
	case "args":
		return e.Args, nil
	case "__cause__":
		return exceptionOrNone(e.Cause), nil
	case "__context__":
		return exceptionOrNone(e.Context), nil
	case "__traceback__":
		return starlark.None, nil
	case "hint":
		return starlark.String(e.Hint), nil
	case "user_prompt":
		if e.class.Extends(NeedsUserAction) {
			return starlark.String(e.UserPrompt), nil
		}
	case "errno", "strerror", "filename":
		if e.class.Extends(OSError) {
			return starlark.None, nil
		}
	}
	if e.class.Extends(HTTPError) {
		switch name {
		case "status":
			return e.field("code"), nil
		case "reason":
			return e.field("msg"), nil
		case "headers":
			return e.field("hdrs"), nil
		}
	}
	return nil, nil
}

func (e *Exception) AttrNames() []string {
	return slices.Concat([]string{"args", "hint"}, e.fields(), slices.Sorted(maps.Keys(e.attrs)))
}

func (e *Exception) SetField(name string, v Value) error {
	if args, ok := v.(starlark.Tuple); ok && name == "args" {
		if len(args) > 0 && IsInstance(args[0], BaseException) { // it could be e, whose str would never end
			args = slices.Concat(starlark.Tuple{starlark.String(Str(args[0]))}, args[1:])
		}
		e.Args, e.Message = args, ""
		return nil
	}
	if text, ok := v.(starlark.String); ok && name == "hint" {
		e.Hint = string(text)
	} else if ok && name == "user_prompt" {
		e.UserPrompt = string(text)
	}
	_ = e.With(name, v)
	return nil
}

func exceptionOrNone(e *Exception) Value {
	if e == nil {
		return starlark.None
	}
	return e
}

// Fault describes e for the layers outside the script.
func (e *Exception) Fault() *fault.Error {
	f := &fault.Error{
		Kind: fault.Kind(e.class.ClassName), Message: e.Str(),
		Hint: e.Hint, Trace: e.Trace, UserPrompt: e.UserPrompt, Exit: e.exit,
	}
	if e.class.Extends(SystemExit) {
		f.Kind = fault.SystemExit
		switch code := e.field("code").(type) {
		case starlark.NoneType:
			f.Message = ""
		case starlark.Int, starlark.Bool:
			f.Exit, _ = AsInt(code)
			f.Message = ""
		default:
			f.Exit = fault.ExitRaised
		}
	}
	return f
}

// As lets errors.As, and so fault.From, find the *fault.Error of an exception.
func (e *Exception) As(target any) bool {
	p, ok := target.(**fault.Error)
	if ok {
		*p = e.Fault()
	}
	return ok
}
