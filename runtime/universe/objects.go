package universe

import (
	"math"
	"reflect"
	"unicode/utf16"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

func callable(_ call, x value) (value, error) {
	_, ok := x.(starlark.Callable)
	return starlark.Bool(ok), nil
}

func dir(_ call, x value) (value, error) {
	var names []value
	for _, name := range pyvalue.AttrNames(x) {
		names = append(names, starlark.String(name))
	}
	return starlark.NewList(names), nil
}

// vars copies the attributes of a struct or a module.
func vars(_ call, x value) (value, error) {
	if kind := x.Type(); kind != "struct" && kind != "module" && kind != "SimpleNamespace" && kind != "Namespace" {
		return nil, pyvalue.Errorf(pyvalue.TypeError, "vars() argument must have __dict__ attribute")
	}
	dict := new(starlark.Dict)
	for _, name := range pyvalue.AttrNames(x) {
		attr, err := pyvalue.GetAttr(x, name)
		if err != nil {
			return nil, err
		}
		_ = dict.SetKey(starlark.String(name), attr) // a str is hashable
	}
	return dict, nil
}

// hash gives Python's result for a whole number, and Starlark's, which is the same in every run, for a str.
func hash(_ call, x value) (value, error) {
	if s, ok := pyvalue.AsString(x); ok {
		var h int32
		for _, unit := range utf16.Encode([]rune(s)) {
			h = 31*h + int32(unit)
		}
		return starlark.MakeInt(int(h)), nil
	}
	if f, ok := pyvalue.AsFloat(x); ok && f == float64(int(f)) && math.Abs(f) < 1<<53 {
		if f == -1 {
			f = -2
		}
		return starlark.MakeInt(int(f)), nil
	}
	h, err := x.Hash()
	return starlark.MakeUint(uint(h)), err
}

func id(c call, x value) (value, error) {
	switch v := reflect.ValueOf(x); v.Kind() {
	case reflect.Pointer, reflect.Slice:
		return starlark.MakeUint64(uint64(v.Pointer())), nil
	default:
		return hash(c, starlark.String(pyvalue.Repr(x)))
	}
}

func getattr(c call) (value, error) {
	var x, fallback value
	var name string
	if err := c.unpack("object", &x, "name", &name, "default?", &fallback); err != nil {
		return nil, err
	}
	attr, err := pyvalue.GetAttr(x, name)
	if fallback != nil && pyvalue.Raised(err, pyvalue.AttributeError) {
		return fallback, nil
	}
	return attr, err
}

func hasattr(c call) (value, error) {
	var x value
	var name string
	if err := c.unpack("object", &x, "name", &name); err != nil {
		return nil, err
	}
	_, err := pyvalue.GetAttr(x, name)
	if pyvalue.Raised(err, pyvalue.AttributeError) {
		return starlark.False, nil
	}
	return starlark.True, err
}

func setattr(c call) (value, error) {
	var x, attr value
	var name string
	if err := c.unpack("object", &x, "name", &name, "value", &attr); err != nil {
		return nil, err
	}
	return starlark.None, pyvalue.SetAttr(x, name, attr)
}

// belongs is isinstance and issubclass.
func belongs(c call) (value, error) {
	var x, classes value
	if err := c.unpack("object", &x, "classinfo", &classes); err != nil {
		return nil, err
	}
	test := func(class *pyvalue.Class) bool { return pyvalue.IsInstance(x, class) }
	if c.name == "issubclass" {
		class, ok := x.(*pyvalue.Class)
		if !ok {
			return nil, pyvalue.Errorf(pyvalue.TypeError, "issubclass() arg 1 must be a class")
		}
		test = class.Extends
	}
	return anyClass(c, classes, test)
}

func anyClass(c call, classes value, test func(*pyvalue.Class) bool) (value, error) {
	switch classes := classes.(type) {
	case *pyvalue.Class:
		return starlark.Bool(test(classes)), nil
	case starlark.Tuple:
		for _, class := range classes {
			if class == starlark.None { // from a union such as str | None
				class = pyvalue.NoneClass
			}
			if found, err := anyClass(c, class, test); err != nil || found == starlark.True {
				return found, err
			}
		}
		return starlark.False, nil
	}
	return nil, pyvalue.Errorf(pyvalue.TypeError, "%s() arg 2 must be a type, a tuple of types, or a union", c.name)
}
