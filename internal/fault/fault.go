// Package fault is the one error that crosses bexec's layers: from a helper,
// over the socket, into a script as an exception, and out as an exit code.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// Kind is the name of the exception class that a script sees.
type Kind string

// The kinds that Go code raises. A script's own exception keeps its class name.
const (
	Browser      Kind = "BrowserError"
	Navigation   Kind = "NavigationError"  // a BrowserError
	Element      Kind = "ElementError"     // a BrowserError
	JS           Kind = "JSError"          // a BrowserError
	Policy       Kind = "PolicyError"      // a BrowserError
	Lost         Kind = "BrowserLostError" // a BrowserError: no browser, or it went away
	NeedsUser    Kind = "NeedsUserAction"  // a BrowserError: a person must act
	Timeout      Kind = "TimeoutError"
	Runtime      Kind = "RuntimeError"
	Type         Kind = "TypeError"
	Value        Kind = "ValueError"
	OS           Kind = "OSError"
	FileNotFound Kind = "FileNotFoundError"
	FileExists   Kind = "FileExistsError"
	Permission   Kind = "PermissionError"
	Syntax       Kind = "SyntaxError"
	Usage        Kind = "UsageError"
	Interrupted  Kind = "KeyboardInterrupt"
	SystemExit   Kind = "SystemExit" // sys.exit; Exit holds its status
)

// The process's exit codes.
const (
	ExitRaised      = 1
	ExitUsage       = 2
	ExitNeedsUser   = 3
	ExitBlocked     = 4
	ExitLost        = 5
	ExitTimeout     = 124
	ExitInterrupted = 130
)

// Error says what failed, where, and what to do next.
type Error struct {
	Kind    Kind   `json:"type"`
	Message string `json:"message"`
	// Line is the line of the user's script, or 0.
	Line int    `json:"line,omitzero"`
	Hint string `json:"hint,omitzero"`
	// Traceback shows the script's calls with their source lines, outermost first.
	Traceback string `json:"traceback,omitzero"`
	// Trace is the folder that holds the evidence of this failure.
	Trace string `json:"trace,omitzero"`
	// UserPrompt is what to ask of a person, for NeedsUser.
	UserPrompt string `json:"user_prompt,omitzero"`
	// Exit overrides the exit code that Kind implies.
	Exit int `json:"-"`
}

// New returns an error of the given kind with a formatted message.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets what the user should do next, and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }

// ExitCode is the status of a process that ends with e.
func (e *Error) ExitCode() int {
	if e.Exit != 0 || e.Kind == SystemExit {
		return e.Exit
	}
	switch e.Kind {
	case Syntax, Usage:
		return ExitUsage
	case NeedsUser:
		return ExitNeedsUser
	case Policy:
		return ExitBlocked
	case Lost:
		return ExitLost
	case Interrupted:
		return ExitInterrupted
	default:
		return ExitRaised
	}
}

// From returns a copy of the Error in err's chain, with err's whole text as its
// message. Any other error gets the nearest kind, or else fallback.
func From(err error, fallback Kind) *Error {
	e := Error{Kind: fallback}
	if inner, ok := errors.AsType[*Error](err); ok {
		e = *inner
	} else if kind := kindOf(err); kind != "" {
		e.Kind = kind
	}
	e.Message = err.Error()
	if e.Hint == "" && (errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)) {
		e.Hint = "make room on that disk; `bexec session prune` deletes logs, screenshots and traces"
	}
	return &e
}

// Is reports whether err's chain holds an Error of exactly this kind.
func Is(err error, kind Kind) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}

func kindOf(err error) Kind {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout
	case errors.Is(err, context.Canceled):
		return Interrupted
	case errors.Is(err, fs.ErrNotExist):
		return FileNotFound
	case errors.Is(err, fs.ErrExist):
		return FileExists
	case errors.Is(err, fs.ErrPermission):
		return Permission
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return OS
	}
	return ""
}
