package dialect

import (
	"strings"

	"go.starlark.net/starlark"
)

const (
	// blockName names the functions that hold the clauses of try and with.
	blockName = "$block"
	// labelMark parts a file's name from the name under which a generated function
	// shows in tracebacks. The position of a function is all that a frame keeps of it.
	labelMark = "\x00"
)

// Frame is one call in a traceback.
type Frame struct {
	File, Function string
	Line           int
}

// Frames returns the calls of stack as the user wrote them, without generated or built-in ones.
func Frames(stack starlark.CallStack) []Frame {
	var frames []Frame
	for _, call := range stack {
		if call.Pos.Line == 0 {
			continue
		}
		file, label, labelled := strings.Cut(call.Pos.Filename(), labelMark)
		frame := Frame{file, call.Name, int(call.Pos.Line)}
		switch {
		case labelled:
			frame.Function = label
		case call.Name == blockName && len(frames) > 0:
			frames[len(frames)-1].Line = frame.Line
			continue
		case call.Name == "<toplevel>":
			frame.Function = "<module>"
		case call.Name == "lambda":
			frame.Function = "<lambda>"
		}
		frames = append(frames, frame)
	}
	return frames
}

// countsAsCall reports whether a frame counts towards the recursion limit.
func countsAsCall(callable starlark.Callable) bool {
	fn, ok := callable.(*starlark.Function)
	return ok && fn.Name() != blockName
}
