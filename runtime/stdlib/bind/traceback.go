package bind

import (
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// Traceback words an exception as traceback.format_exc does. e may be nil.
func Traceback(thread *starlark.Thread, e *pyvalue.Exception) string {
	if e == nil {
		return "NoneType: None\n"
	}
	text := strings.TrimSuffix(e.Type()+": "+e.Str(), ": ") + "\n"
	if calls := pyvalue.RunOf(thread).Traceback; calls != nil {
		text = strings.TrimLeft(strings.TrimRight(calls(e), "\n")+"\n", "\n") + text
	}
	return text
}
