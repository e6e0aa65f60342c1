package pyvalue

import "go.starlark.net/starlark"

func dictMethods() methodTable {
	view := func(class *Class) methodFunc {
		return nullary(func(d *starlark.Dict) (Value, error) { return &dictView{dict: d, class: class}, nil })
	}
	return methodTable{
		"keys": view(keysClass), "values": view(valuesClass), "items": view(itemsClass),
		"get": method(dictGet), "pop": method(dictPop), "setdefault": method(dictSetDefault),
		"popitem": nullary(dictPopItem), "update": method(dictUpdate), "fromkeys": dictFromKeys,
		"clear": nullary(func(d *starlark.Dict) (Value, error) { return starlark.None, d.Clear() }),
		"copy":  nullary(func(d *starlark.Dict) (Value, error) { return d.Union(new(starlark.Dict)), nil }),
	}
}

// keyAndDefault reads the arguments of get and its kin; a default left out is nil.
func (c call) keyAndDefault() (key, fallback Value, err error) {
	switch {
	case len(c.kwargs) > 0:
		return nil, nil, Errorf(TypeError, "dict.%s() takes no keyword arguments", c.name)
	case len(c.args) == 1:
		return c.args[0], nil, nil
	case len(c.args) == 2:
		return c.args[0], c.args[1], nil
	}
	return nil, nil, Errorf(TypeError, "%s expected 1 or 2 arguments, got %d", c.name, len(c.args))
}

func orNone(v Value) Value {
	if v == nil {
		return starlark.None
	}
	return v
}

func dictGet(d *starlark.Dict, c call) (Value, error) {
	key, fallback, err := c.keyAndDefault()
	if err != nil {
		return nil, err
	}
	if v, err := DictGet(d, key); v != nil || err != nil {
		return v, err
	}
	return orNone(fallback), nil
}

func dictPop(d *starlark.Dict, c call) (Value, error) {
	key, fallback, err := c.keyAndDefault()
	if err != nil {
		return nil, err
	}
	if v, err := DictPop(d, key); v != nil || err != nil {
		return v, err
	} else if fallback == nil {
		return nil, NewException(KeyError, key)
	}
	return fallback, nil
}

func dictSetDefault(d *starlark.Dict, c call) (Value, error) {
	key, fallback, err := c.keyAndDefault()
	if err != nil {
		return nil, err
	}
	if v, err := DictGet(d, key); v != nil || err != nil {
		return v, err
	}
	return orNone(fallback), DictSet(d, key, orNone(fallback))
}

func dictPopItem(d *starlark.Dict) (Value, error) {
	var last Value
	for key := range d.Entries() { // the table is linked forwards only
		last = key
	}
	if last == nil {
		return nil, Errorf(KeyError, "popitem(): dictionary is empty")
	}
	v, _, err := d.Delete(last)
	return starlark.Tuple{last, v}, err
}

func dictUpdate(d *starlark.Dict, c call) (Value, error) {
	if len(c.args) > 1 {
		return nil, Errorf(TypeError, "%s expected at most 1 argument, got %d", c.name, len(c.args))
	}
	if len(c.args) == 1 {
		if err := DictUpdate(c.thread, d, c.args[0]); err != nil {
			return nil, err
		}
	}
	for _, pair := range c.kwargs {
		if err := d.SetKey(pair[0], pair[1]); err != nil {
			return nil, err
		}
	}
	return starlark.None, nil
}

func dictFromKeys(_ Value, c call) (Value, error) {
	keys, v, err := c.keyAndDefault()
	if err != nil {
		return nil, err
	}
	d := new(starlark.Dict)
	return d, Iterate(c.thread, keys, func(key Value) error { return DictSet(d, key, orNone(v)) })
}

var (
	keysClass   = &Class{ClassName: "dict_keys"}
	valuesClass = &Class{ClassName: "dict_values"}
	itemsClass  = &Class{ClassName: "dict_items"}
)

// dictView is a live view of a dict's keys, values or items.
type dictView struct {
	Object
	dict  *starlark.Dict
	class *Class
}

func (v *dictView) Class() *Class        { return v.class }
func (v *dictView) Type() string         { return v.class.ClassName }
func (v *dictView) Len() int             { return v.dict.Len() }
func (v *dictView) Truth() starlark.Bool { return v.dict.Truth() }

func (v *dictView) String() string {
	var p printer
	p.items(nil, v.Type()+"([", v.Iter(), "])")
	return string(p.out)
}

func (v *dictView) Iter() Next {
	next := tableIter(v.dict, "dictionary")
	if v.class == keysClass {
		return next
	}
	return func(thread *Thread) (Value, error) {
		key, err := next(thread)
		if key == nil {
			return nil, err
		}
		item, found, _ := v.dict.Get(key)
		switch {
		case !found:
			return nil, Errorf(RuntimeError, "dictionary keys changed during iteration")
		case v.class == itemsClass:
			return starlark.Tuple{key, item}, nil
		}
		return item, nil
	}
}

func (v *dictView) Has(item Value) (bool, error) {
	if v.class == keysClass {
		return Contains(nil, v.dict, item)
	}
	for next := v.Iter(); ; {
		candidate, err := next(nil)
		if candidate == nil {
			return false, err
		}
		if equal, err := sameOrEqual(candidate, item, 0); equal || err != nil {
			return equal, err
		}
	}
}

// GetItem keeps Starlark's d.keys()[0] working.
func (v *dictView) GetItem(thread *Thread, key Value) (Value, error) {
	items, err := Collect(thread, v)
	if err != nil {
		return nil, err
	}
	return GetItem(thread, starlark.NewList(items), key)
}

func (v *dictView) AttrNames() []string { return []string{"isdisjoint"} }

func (v *dictView) Attr(name string) (Value, error) {
	if set := setLike(v); set != nil && name == "isdisjoint" {
		return findAttr(set, name)
	}
	return nil, nil
}
