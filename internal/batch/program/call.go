package program

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"bexec/internal/batch/item"
	"bexec/internal/pyvalue"
)

// call gives run its own copy of the item, and returns the result as JSON. That
// is encoded under the interpreter's lock, for other workers may share the value.
func (p *Program) call(ctx context.Context, it item.Item) (encoded jsontext.Value, err error) {
	argument, err := pyvalue.FromJSON(it.JSON)
	if err != nil {
		return nil, err
	}
	_, err = p.script.Interpreter().Call(ctx, pyvalue.NewFunc("batch", func(thread *starlark.Thread, _ starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		value, err := pyvalue.Call(thread, p.run, argument)
		if err != nil {
			return nil, err
		}
		if _, yields := value.(pyvalue.Nexter); yields {
			rows, err := pyvalue.Collect(thread, value)
			if err != nil {
				return nil, err
			}
			value = starlark.NewList(rows)
		}
		if encoded, err = pyvalue.ToJSON(value); err != nil {
			return nil, pyvalue.AsException(err).WithHint("run must return a JSON value: dicts, lists, strings, numbers, booleans and None")
		}
		return starlark.None, nil
	}))
	return encoded, err
}
