package runtime

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/runtime/dialect"
	"bexec/runtime/dialect/parse"
)

const (
	// maxShownLine is how many characters of a source line are quoted.
	maxShownLine = 160
	// maxShownFrames is how many calls a traceback shows at each of its ends.
	maxShownFrames = 12
	// maxChain is how many earlier exceptions are shown.
	maxChain = 5
)

func inputName(n int) string { return fmt.Sprintf("<input %d>", n) }

func (in *Interpreter) isMain(name string) bool { return name == in.opts.Name || isInput(name) }

func (in *Interpreter) line(name string, number int) string {
	for line := range strings.Lines(in.sources[name]) {
		if number--; number == 0 {
			return strings.TrimRight(line, "\n")
		}
	}
	return ""
}

// excerpt returns the line without its indent, cut to the part around a column, and that column's place in it.
func excerpt(line string, column int) (shown string, place int) {
	all := []rune(strings.ReplaceAll(line, "\t", " "))
	start := len(all) - len([]rune(strings.TrimLeft(string(all), " ")))
	before, after := "", ""
	if column-start > maxShownLine-20 {
		start, before = min(column-maxShownLine/2, len(all)), "…"
	}
	end := min(len(all), start+maxShownLine)
	if end < len(all) {
		after = "…"
	}
	return before + string(all[start:end]) + after, max(column-1-start, 0) + len([]rune(before))
}

func (in *Interpreter) syntaxError(name string, e *parse.Error) *fault.Error {
	shown, place := excerpt(in.line(name, int(e.Line)), int(e.Col))
	f := fault.New(fault.Syntax, "%s (line %d, column %d)", e.Message, e.Line, e.Col)
	f.Hint = e.Hint
	f.Traceback = fmt.Sprintf("  File \"%s\", line %d\n    %s\n    %*s\n", name, e.Line, shown, place+1, "^")
	if in.isMain(name) {
		f.Line = int(e.Line)
	} else {
		f.Message = fmt.Sprintf("%s (%s, line %d, column %d)", e.Message, name, e.Line, e.Col)
	}
	return f
}

// describe words the error that ended a thread.
func (in *Interpreter) describe(thread *starlark.Thread, err error) *fault.Error {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.fault
	}
	e := pyvalue.AsException(err)
	f := e.Fault()
	if stop := pyvalue.Stopped(thread); stop != nil {
		f = fault.From(stop, fault.Interrupted)
		f.Trace = e.Trace
	} else if f.ExitCode() == fault.ExitUsage && f.Kind == fault.Syntax {
		f.Exit = fault.ExitRaised // status 2 says that nothing ran
	}
	if f.Kind == fault.SystemExit {
		return f
	}
	f.Traceback = in.traceback(e)
	for _, frame := range dialect.Frames(e.Stack) {
		if in.isMain(frame.File) {
			f.Line = frame.Line
		}
	}
	return f
}

// traceback words the calls that led to e, after any exceptions that led to it. It stops before e's own "Class: message" line.
func (in *Interpreter) traceback(e *pyvalue.Exception) string {
	text := in.calls(e)
	for seen := []*pyvalue.Exception{e}; len(seen) <= maxChain; seen = append(seen, e) {
		link := "The above exception was the direct cause of the following exception:"
		if e.Cause != nil || e.HideContext {
			e = e.Cause
		} else {
			e, link = e.Context, "During handling of the above exception, another exception occurred:"
		}
		if e == nil || slices.Contains(seen, e) {
			break
		}
		text = in.calls(e) + strings.TrimSuffix(e.Type()+": "+e.Str(), ": ") + "\n\n" + link + "\n\n" + text
	}
	return text
}

func (in *Interpreter) calls(e *pyvalue.Exception) string {
	frames := dialect.Frames(e.Stack)
	if len(frames) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("Traceback (most recent call last):\n")
	hidden := len(frames) - 2*maxShownFrames
	for i, frame := range frames {
		switch {
		case i < maxShownFrames || i >= maxShownFrames+hidden:
			shown, _ := excerpt(in.line(frame.File, frame.Line), 1)
			fmt.Fprintf(&out, "  File \"%s\", line %d, in %s\n    %s\n", frame.File, frame.Line, frame.Function, shown)
		case i == maxShownFrames:
			fmt.Fprintf(&out, "  [%d more calls]\n", hidden)
		}
	}
	return out.String()
}
