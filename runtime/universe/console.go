package universe

import (
	"io"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib"
)

func repr(c call, x value) (value, error) { return pyvalue.Convert(x, c.name[0]) }

func format(c call) (value, error) {
	var x value
	var spec string
	if err := c.unpack("value", &x, "format_spec?", &spec); err != nil {
		return nil, err
	}
	s, err := pyvalue.Format(x, spec)
	return starlark.String(s), err
}

func joined(args starlark.Tuple, separator string) string {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = pyvalue.Str(arg)
	}
	return strings.Join(parts, separator)
}

// printLine writes with one call, so that the lines of several threads stay whole.
func printLine(c call) (value, error) {
	separator, end, flush := " ", "\n", false
	var file value
	if len(c.kwargs) > 0 {
		if err := pyvalue.Unpack(c.name, nil, c.kwargs, "sep??", &separator, "end??", &end, "file??", &file, "flush?", &flush); err != nil {
			return nil, err
		}
	}
	text := joined(c.args, separator) + end
	if file == nil {
		_, err := io.WriteString(pyvalue.RunOf(c.thread).Stdout, text)
		return starlark.None, err
	}
	_, err := callMethod(c.thread, file, "write", starlark.String(text))
	if err == nil && flush {
		_, err = callMethod(c.thread, file, "flush")
	}
	return starlark.None, err
}

func callMethod(thread *thread, x value, name string, args ...value) (value, error) {
	method, err := pyvalue.GetAttr(x, name)
	if err != nil {
		return nil, err
	}
	return pyvalue.Call(thread, method, args...)
}

func input(c call) (value, error) {
	var prompt value = starlark.String("")
	if err := c.unpack("prompt?", &prompt); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(pyvalue.RunOf(c.thread).Stdout, pyvalue.Str(prompt)); err != nil {
		return nil, err
	}
	sys, _ := stdlib.Load(c.thread, "sys")
	stdin, err := pyvalue.GetAttr(sys, "stdin")
	if err != nil {
		return nil, err
	}
	line, err := callMethod(c.thread, stdin, "readline")
	if err != nil {
		return nil, err
	} else if !line.Truth() {
		return nil, pyvalue.Errorf(pyvalue.EOFError, "EOF when reading a line").WithHint("to ask a person, call ask_user(…)")
	}
	return starlark.String(strings.TrimSuffix(pyvalue.Str(line), "\n")), nil
}

func exit(c call) (value, error) {
	var code value = starlark.None
	if err := c.unpack("code?", &code); err != nil {
		return nil, err
	}
	return nil, pyvalue.NewException(pyvalue.SystemExit, code)
}

// fail is Starlark's way to raise.
func fail(c call) (value, error) {
	separator := " "
	if err := pyvalue.Unpack(c.name, nil, c.kwargs, "sep?", &separator); err != nil {
		return nil, err
	}
	return nil, pyvalue.NewException(pyvalue.RuntimeError, starlark.String(joined(c.args, separator)))
}
