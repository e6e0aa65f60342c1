package stdlib

import (
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

func typingModule(*starlark.Thread) *pyvalue.Module {
	values := bind.Values{"TYPE_CHECKING": false}
	for name := range strings.FieldsSeq(`Annotated Any AnyStr BinaryIO Callable Collection Counter DefaultDict Deque Dict Final
		FrozenSet Generator Hashable IO Iterable Iterator List Literal Mapping Match MutableMapping MutableSequence NoReturn
		Optional OrderedDict Pattern Sequence Set Text TextIO Tuple Type TypeAlias Union`) {
		values[name] = hint{text: "typing." + name}
	}
	return bind.Module("typing", bind.Funcs{
		"cast(typ, val)":                         func(c *bind.Call) any { return c.Arg("val") },
		"TypeVar(name, *constraints, **options)": func(c *bind.Call) any { return hint{text: "~" + c.Str("name")} },
	}, values)
}

// hint is a type annotation, which nothing checks.
type hint struct {
	pyvalue.Object
	text string
}

func (h hint) Type() string   { return "_GenericAlias" }
func (h hint) String() string { return h.text }

func (h hint) GetItem(*starlark.Thread, bind.Value) (bind.Value, error) { return h, nil }

func (h hint) Binary(op syntax.Token, _ bind.Value, _ starlark.Side) (bind.Value, error) {
	if op == syntax.PIPE {
		return hint{text: "typing.Union"}, nil
	}
	return nil, nil
}
