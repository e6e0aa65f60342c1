package pyvalue

// The exception classes that every script sees.
var (
	BaseException          = &Class{ClassName: "BaseException"}
	SystemExit             = &Class{ClassName: "SystemExit", Base: BaseException}
	KeyboardInterrupt      = &Class{ClassName: "KeyboardInterrupt", Base: BaseException}
	GeneratorExit          = &Class{ClassName: "GeneratorExit", Base: BaseException}
	ExceptionClass         = &Class{ClassName: "Exception", Base: BaseException}
	ArithmeticError        = &Class{ClassName: "ArithmeticError", Base: ExceptionClass}
	OverflowError          = &Class{ClassName: "OverflowError", Base: ArithmeticError}
	ZeroDivisionError      = &Class{ClassName: "ZeroDivisionError", Base: ArithmeticError}
	FloatingPointError     = &Class{ClassName: "FloatingPointError", Base: ArithmeticError}
	AssertionError         = &Class{ClassName: "AssertionError", Base: ExceptionClass}
	AttributeError         = &Class{ClassName: "AttributeError", Base: ExceptionClass}
	EOFError               = &Class{ClassName: "EOFError", Base: ExceptionClass}
	ImportError            = &Class{ClassName: "ImportError", Base: ExceptionClass}
	ModuleNotFoundError    = &Class{ClassName: "ModuleNotFoundError", Base: ImportError}
	LookupError            = &Class{ClassName: "LookupError", Base: ExceptionClass}
	IndexError             = &Class{ClassName: "IndexError", Base: LookupError}
	KeyError               = &Class{ClassName: "KeyError", Base: LookupError}
	MemoryError            = &Class{ClassName: "MemoryError", Base: ExceptionClass}
	NameError              = &Class{ClassName: "NameError", Base: ExceptionClass}
	UnboundLocalError      = &Class{ClassName: "UnboundLocalError", Base: NameError}
	OSError                = &Class{ClassName: "OSError", Base: ExceptionClass}
	BlockingIOError        = &Class{ClassName: "BlockingIOError", Base: OSError}
	ConnectionError        = &Class{ClassName: "ConnectionError", Base: OSError}
	BrokenPipeError        = &Class{ClassName: "BrokenPipeError", Base: ConnectionError}
	ConnectionAbortedError = &Class{ClassName: "ConnectionAbortedError", Base: ConnectionError}
	ConnectionRefusedError = &Class{ClassName: "ConnectionRefusedError", Base: ConnectionError}
	ConnectionResetError   = &Class{ClassName: "ConnectionResetError", Base: ConnectionError}
	FileExistsError        = &Class{ClassName: "FileExistsError", Base: OSError}
	FileNotFoundError      = &Class{ClassName: "FileNotFoundError", Base: OSError}
	InterruptedError       = &Class{ClassName: "InterruptedError", Base: OSError}
	IsADirectoryError      = &Class{ClassName: "IsADirectoryError", Base: OSError}
	NotADirectoryError     = &Class{ClassName: "NotADirectoryError", Base: OSError}
	PermissionError        = &Class{ClassName: "PermissionError", Base: OSError}
	TimeoutError           = &Class{ClassName: "TimeoutError", Base: OSError}
	RuntimeError           = &Class{ClassName: "RuntimeError", Base: ExceptionClass}
	NotImplementedError    = &Class{ClassName: "NotImplementedError", Base: RuntimeError}
	RecursionError         = &Class{ClassName: "RecursionError", Base: RuntimeError}
	StopIteration          = &Class{ClassName: "StopIteration", Base: ExceptionClass}
	SyntaxError            = &Class{ClassName: "SyntaxError", Base: ExceptionClass}
	SystemError            = &Class{ClassName: "SystemError", Base: ExceptionClass}
	TypeError              = &Class{ClassName: "TypeError", Base: ExceptionClass}
	ValueError             = &Class{ClassName: "ValueError", Base: ExceptionClass}
	UnicodeError           = &Class{ClassName: "UnicodeError", Base: ValueError}
	UnicodeDecodeError     = &Class{ClassName: "UnicodeDecodeError", Base: UnicodeError}
	UnicodeEncodeError     = &Class{ClassName: "UnicodeEncodeError", Base: UnicodeError}
	Warning                = &Class{ClassName: "Warning", Base: ExceptionClass}
	UserWarning            = &Class{ClassName: "UserWarning", Base: Warning}
	DeprecationWarning     = &Class{ClassName: "DeprecationWarning", Base: Warning}
	RuntimeWarning         = &Class{ClassName: "RuntimeWarning", Base: Warning}
	BrowserError           = &Class{ClassName: "BrowserError", Base: RuntimeError}
	NavigationError        = &Class{ClassName: "NavigationError", Base: BrowserError}
	ElementError           = &Class{ClassName: "ElementError", Base: BrowserError}
	JSError                = &Class{ClassName: "JSError", Base: BrowserError}
	PolicyError            = &Class{ClassName: "PolicyError", Base: BrowserError}
	BrowserLostError       = &Class{ClassName: "BrowserLostError", Base: BrowserError}
	NeedsUserAction        = &Class{ClassName: "NeedsUserAction", Base: BrowserError}
	UsageError             = &Class{ClassName: "UsageError", Base: ValueError}
)

// The exception classes that modules share with the helpers.
var (
	URLError        = &Class{ClassName: "URLError", Module: "urllib.error", Base: OSError, Fields: []string{"reason"}}
	HTTPError       = &Class{ClassName: "HTTPError", Module: "urllib.error", Base: URLError, Fields: []string{"url", "code", "msg", "hdrs", "fp"}}
	JSONDecodeError = &Class{ClassName: "JSONDecodeError", Module: "json.decoder", Base: ValueError, Fields: []string{"msg", "doc", "pos"}}
)

// ExceptionClasses lists the classes that every script sees.
func ExceptionClasses() []*Class { return exceptionClasses }

var exceptionClasses = []*Class{
	BaseException, SystemExit, KeyboardInterrupt, GeneratorExit, ExceptionClass, ArithmeticError,
	OverflowError, ZeroDivisionError, FloatingPointError, AssertionError, AttributeError, EOFError,
	ImportError, ModuleNotFoundError, LookupError, IndexError, KeyError, MemoryError,
	NameError, UnboundLocalError, OSError, BlockingIOError, ConnectionError, BrokenPipeError,
	ConnectionAbortedError, ConnectionRefusedError, ConnectionResetError, FileExistsError, FileNotFoundError, InterruptedError,
	IsADirectoryError, NotADirectoryError, PermissionError, TimeoutError, RuntimeError, NotImplementedError,
	RecursionError, StopIteration, SyntaxError, SystemError, TypeError, ValueError,
	UnicodeError, UnicodeDecodeError, UnicodeEncodeError, Warning, UserWarning, DeprecationWarning,
	RuntimeWarning, BrowserError, NavigationError, ElementError, JSError, PolicyError,
	BrowserLostError, NeedsUserAction, UsageError,
}

// ExceptionNamed returns the class with this bare name, or nil.
func ExceptionNamed(name string) *Class {
	switch name {
	case "IOError", "EnvironmentError":
		return OSError
	case "URLError":
		return URLError
	case "HTTPError":
		return HTTPError
	case "JSONDecodeError":
		return JSONDecodeError
	}
	for _, class := range exceptionClasses {
		if class.ClassName == name {
			return class
		}
	}
	return nil
}
