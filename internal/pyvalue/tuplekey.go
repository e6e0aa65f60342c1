package pyvalue

import (
	"slices"
	"sync"

	"go.starlark.net/starlark"
)

// tupleForm is one way in which a key differs from the plain tuple that equals
// it. Starlark's tables tell (True, "a") and a named tuple from (1, "a").
type tupleForm struct {
	size int
	// bools has a bit for each place that holds a bool; class is a named tuple's, or nil.
	bools uint64
	class *Class
}

// maxTupleForms bounds how many forms a missing key is tried in.
const maxTupleForms = 32

// tupleForms holds the forms of the latest keys that were not plain.
var tupleForms struct {
	sync.Mutex
	seen []tupleForm
}

// tupleKey returns the form of key, whose items are given, that a table has; or else key.
func tupleKey(key Value, items starlark.Tuple, has func(Value) bool) Value {
	own := tupleForm{size: len(items)}
	if _, plain := key.(starlark.Tuple); !plain {
		own.class = ClassOf(key)
	}
	for i, item := range items {
		if _, ok := item.(starlark.Bool); ok {
			own.bools |= 1 << i
		}
	}
	forms := otherForms(own)
	if len(forms) == 0 || has(key) {
		return key
	}
	for _, form := range forms {
		if other := form.apply(items); other != nil && has(other) {
			return other
		}
	}
	return key
}

// otherForms notes own, and returns the other forms that an equal key may have.
func otherForms(own tupleForm) (forms []tupleForm) {
	tupleForms.Lock()
	defer tupleForms.Unlock()
	if plain := (tupleForm{size: own.size}); own != plain {
		if forms = append(forms, plain); !slices.Contains(tupleForms.seen, own) {
			tupleForms.seen = append(tupleForms.seen[max(len(tupleForms.seen)+1-maxTupleForms, 0):], own)
		}
	}
	for _, form := range tupleForms.seen {
		if form.size == own.size && form != own {
			forms = append(forms, form)
		}
	}
	return forms
}

// apply returns the key of this form that equals items, or nil if there is none.
func (f tupleForm) apply(items starlark.Tuple) Value {
	items = slices.Clone(items)
	for i, item := range items {
		if _, isBool := item.(starlark.Bool); isBool != (f.bools>>i&1 == 1) {
			if items[i] = twin(item); items[i] == nil {
				return nil
			}
		}
	}
	if f.class == nil {
		return items
	}
	named, err := f.class.CallInternal(new(Thread), items, nil)
	if err != nil {
		return nil
	}
	return named
}
