package pyvalue

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// text is a str or a bytes, for the methods that the two share.
type text struct {
	s      string
	binary bool
}

func asText(v Value) (text, bool) {
	switch v := v.(type) {
	case starlark.String:
		return text{s: string(v)}, true
	case starlark.Bytes:
		return text{s: string(v), binary: true}, true
	case Wrapper:
		return asText(v.Unwrap())
	}
	return text{}, false
}

// wrap returns s as a value of t's type.
func (t text) wrap(s string) Value {
	if t.binary {
		return starlark.Bytes(s)
	}
	return starlark.String(s)
}

func (t text) list(parts []string) Value { return starlark.NewList(Values(parts, t.wrap)) }

func (t text) length() int {
	if t.binary {
		return len(t.s)
	}
	return RuneLen(t.s)
}

// argument returns the content of v, which must be of t's type.
func (t text) argument(v Value) (string, error) {
	other, ok := asText(v)
	switch {
	case ok && other.binary == t.binary:
		return other.s, nil
	case t.binary:
		return "", Errorf(TypeError, "a bytes-like object is required, not '%s'", TypeName(v))
	}
	return "", Errorf(TypeError, "must be str, not %s", TypeName(v))
}

// needle is argument, except that a bytes is also searched for by a byte's number.
func (t text) needle(v Value) (string, error) {
	if n, ok := AsInt(v); ok && t.binary {
		if n < 0 || n > 255 {
			return "", Errorf(ValueError, "byte must be in range(0, 256)")
		}
		return string([]byte{byte(n)}), nil
	}
	return t.argument(v)
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func (t text) isSpace(r rune) bool {
	if t.binary {
		return r == ' ' || r >= '\t' && r <= '\r'
	}
	return isSpace(r)
}

func textual(fn func(t text, c call) (Value, error)) methodFunc {
	return func(self Value, c call) (Value, error) {
		t, _ := asText(self)
		return fn(t, c)
	}
}

func textMethods() methodTable {
	table := methodTable{}
	add := func(fn func(t text, c call) (Value, error), names ...string) {
		for _, name := range names {
			table[name] = textual(fn)
		}
	}
	add(textFind, "find", "rfind", "index", "rindex", "count")
	add(textHasAffix, "startswith", "endswith")
	add(textRemoveAffix, "removeprefix", "removesuffix")
	add(textStrip, "strip", "lstrip", "rstrip")
	add(textSplit, "split", "rsplit")
	add(textPartition, "partition", "rpartition")
	add(textJustify, "center", "ljust", "rjust")
	add(textSplitLines, "splitlines")
	add(textReplace, "replace")
	add(textJoin, "join")
	add(textZeroFill, "zfill")
	add(textRecase, "lower", "upper", "title", "capitalize", "swapcase")
	add(textIs, "isalnum", "isalpha", "isascii", "isdigit", "islower", "isspace", "istitle", "isupper")
	add(textElems, "elems")
	return table
}

// search reads (sub, start, end) and returns sub and the byte offsets of the
// window. from is above to if not even an empty string is found there.
func (t text) search(c call) (sub Value, from, to int, err error) {
	var start, end Value = starlark.None, starlark.None
	if len(c.args) == 1 && len(c.kwargs) == 0 {
		return c.args[0], 0, len(t.s), nil
	}
	var wanted Value
	if err := c.unpack("sub", &wanted, "start?", &start, "end?", &end); err != nil {
		return nil, 0, 0, err
	}
	if t.binary {
		var tail int
		if from, _, _, err = (&Slice{Start: start, Stop: starlark.None, Step: starlark.None}).Indices(len(t.s)); err == nil {
			_, _, tail, err = (&Slice{Start: starlark.None, Stop: end, Step: starlark.None}).Indices(len(t.s))
		}
		to = tail
	} else {
		from, to, err = textWindow(t.s, start, end)
	}
	if first, _ := AsInt(start); from == len(t.s) && first > t.length() {
		from++
	}
	return wanted, from, to, err
}

func textFind(t text, c call) (Value, error) {
	arg, from, to, err := t.search(c)
	if err != nil {
		return nil, err
	}
	sub, err := t.needle(arg)
	if err != nil {
		return nil, err
	}
	at := -1
	switch {
	case from > to && c.name == "count":
		return starlark.MakeInt(0), nil
	case from > to:
	case c.name == "count" && sub == "" && t.binary:
		return starlark.MakeInt(to - from + 1), nil
	case c.name == "count":
		return starlark.MakeInt(strings.Count(t.s[from:to], sub)), nil
	case c.name[0] == 'r':
		at = strings.LastIndex(t.s[from:to], sub)
	default:
		at = strings.Index(t.s[from:to], sub)
	}
	switch {
	case at < 0 && strings.HasSuffix(c.name, "index"):
		return nil, Errorf(ValueError, "substring not found")
	case at < 0:
		return starlark.MakeInt(-1), nil
	case t.binary:
		return starlark.MakeInt(from + at), nil
	}
	return starlark.MakeInt(RuneOffset(t.s, from+at)), nil
}

func textHasAffix(t text, c call) (Value, error) {
	arg, from, to, err := t.search(c)
	if err != nil {
		return nil, err
	}
	choices, ok := arg.(starlark.Tuple)
	if !ok {
		choices = starlark.Tuple{arg}
	}
	has := strings.HasPrefix
	if c.name == "endswith" {
		has = strings.HasSuffix
	}
	for _, choice := range choices {
		affix, err := t.argument(choice)
		if err != nil {
			return nil, Errorf(TypeError, "%s first arg must be %s or a tuple of %[2]s, not %s", c.name, TypeName(t.wrap("")), TypeName(choice))
		}
		if from <= to && has(t.s[from:to], affix) {
			return starlark.True, nil
		}
	}
	return starlark.False, nil
}

// onlyArgument returns the content of the method's one argument.
func (t text) onlyArgument(c call) (string, error) {
	arg, err := c.one()
	if err != nil {
		return "", err
	}
	return t.argument(arg)
}

func textRemoveAffix(t text, c call) (Value, error) {
	affix, err := t.onlyArgument(c)
	if c.name == "removeprefix" {
		return t.wrap(strings.TrimPrefix(t.s, affix)), err
	}
	return t.wrap(strings.TrimSuffix(t.s, affix)), err
}

func textStrip(t text, c call) (Value, error) {
	strips := t.isSpace
	if len(c.args)+len(c.kwargs) > 0 && (len(c.args) != 1 || c.args[0] != starlark.None) {
		chars, err := t.onlyArgument(c)
		if err != nil {
			return nil, err
		}
		strips = func(r rune) bool {
			return t.binary && containsByte(chars, byte(r)) || !t.binary && strings.ContainsRune(chars, r)
		}
	}
	s := t.s
	if !t.binary {
		if c.name != "rstrip" {
			s = strings.TrimLeftFunc(s, strips)
		}
		if c.name != "lstrip" {
			s = strings.TrimRightFunc(s, strips)
		}
		return starlark.String(s), nil
	}
	for c.name != "rstrip" && s != "" && strips(rune(s[0])) {
		s = s[1:]
	}
	for c.name != "lstrip" && s != "" && strips(rune(s[len(s)-1])) {
		s = s[:len(s)-1]
	}
	return starlark.Bytes(s), nil
}

func textSplit(t text, c call) (Value, error) {
	var separator Value
	limit := -1
	if err := c.unpack("sep??", &separator, "maxsplit?", &limit); err != nil {
		return nil, err
	}
	if limit < 0 || limit > len(t.s) {
		limit = len(t.s)
	}
	if separator == nil {
		return t.list(t.words(limit, c.name == "rsplit")), nil
	}
	sep, err := t.argument(separator)
	switch {
	case err != nil:
		return nil, err
	case sep == "":
		return nil, Errorf(ValueError, "empty separator")
	case c.name == "split":
		count := min(limit, strings.Count(t.s, sep)) + 1
		if err := checkItems(count); err != nil {
			return nil, err
		}
		return t.list(strings.SplitN(t.s, sep, count)), nil
	}
	var parts []string
	rest := t.s
	for at := strings.LastIndex(rest, sep); at >= 0 && len(parts) < limit; at = strings.LastIndex(rest, sep) {
		parts, rest = append(parts, rest[at+len(sep):]), rest[:at]
	}
	parts = append(parts, rest)
	slices.Reverse(parts)
	return t.list(parts), nil
}

// words splits at white space, at most limit times.
func (t text) words(limit int, fromRight bool) []string {
	if limit == len(t.s) {
		return strings.FieldsFunc(t.s, t.isSpace)
	}
	var parts []string
	if !fromRight {
		for rest := strings.TrimLeftFunc(t.s, t.isSpace); rest != ""; {
			end := strings.IndexFunc(rest, t.isSpace)
			if end < 0 || len(parts) == limit {
				end = len(rest)
			}
			parts, rest = append(parts, rest[:end]), strings.TrimLeftFunc(rest[end:], t.isSpace)
		}
		return parts
	}
	for rest := strings.TrimRightFunc(t.s, t.isSpace); rest != ""; {
		start := len(strings.TrimRightFunc(rest, func(r rune) bool { return !t.isSpace(r) }))
		if len(parts) == limit {
			start = 0
		}
		parts, rest = append(parts, rest[start:]), strings.TrimRightFunc(rest[:start], t.isSpace)
	}
	slices.Reverse(parts)
	return parts
}

func textSplitLines(t text, c call) (Value, error) {
	var keepEnds bool
	if err := c.unpack("keepends?", &keepEnds); err != nil {
		return nil, err
	}
	breaks := func(r rune) bool {
		return r == '\n' || r == '\r' || !t.binary && (r == '\v' || r == '\f' || r >= 0x1c && r <= 0x1e || r == 0x85 || r == 0x2028 || r == 0x2029)
	}
	var lines []string
	for rest := t.s; rest != ""; {
		end, next := strings.IndexFunc(rest, breaks), len(rest)
		if end >= 0 {
			_, size := utf8.DecodeRuneInString(rest[end:])
			if next = end + size; strings.HasPrefix(rest[end:], "\r\n") {
				next++
			}
		}
		if keepEnds || end < 0 {
			end = next
		}
		lines, rest = append(lines, rest[:end]), rest[next:]
	}
	return t.list(lines), nil
}

func textPartition(t text, c call) (Value, error) {
	sep, err := t.onlyArgument(c)
	if err != nil {
		return nil, err
	} else if sep == "" {
		return nil, Errorf(ValueError, "empty separator")
	}
	at, missing := strings.Index(t.s, sep), len(t.s)
	if c.name == "rpartition" {
		at, missing = strings.LastIndex(t.s, sep), 0
	}
	if at < 0 {
		at, sep = missing, ""
	}
	return starlark.Tuple{t.wrap(t.s[:at]), t.wrap(sep), t.wrap(t.s[at+len(sep):])}, nil
}

func textReplace(t text, c call) (Value, error) {
	var oldValue, newValue Value
	limit := -1
	if err := c.unpack("old", &oldValue, "new", &newValue, "count?", &limit); err != nil {
		return nil, err
	}
	old, oldErr := t.argument(oldValue)
	replacement, newErr := t.argument(newValue)
	switch {
	case oldErr != nil && !t.binary:
		return nil, Errorf(TypeError, "replace() argument 1 must be str, not %s", TypeName(oldValue))
	case newErr != nil && !t.binary:
		return nil, Errorf(TypeError, "replace() argument 2 must be str, not %s", TypeName(newValue))
	case oldErr != nil || newErr != nil:
		return nil, cmp.Or(oldErr, newErr)
	}
	if growth := len(replacement) - len(old); growth > 0 && product(growth, len(t.s)) > MaxBytes {
		count := strings.Count(t.s, old)
		if limit >= 0 {
			count = min(count, limit)
		}
		if err := checkBytes(len(t.s) + product(growth, count)); err != nil {
			return nil, err
		}
	}
	return t.wrap(strings.Replace(t.s, old, replacement, limit)), nil
}

func textJoin(t text, c call) (Value, error) {
	source, err := c.one()
	if err != nil {
		return nil, err
	}
	if _, err := Iter(source); err != nil {
		return nil, Errorf(TypeError, "can only join an iterable")
	}
	items, err := Collect(c.thread, source)
	if err != nil {
		return nil, err
	}
	parts, size := make([]string, len(items)), 0
	for i, item := range items {
		if parts[i], err = t.argument(item); err != nil {
			return nil, Errorf(TypeError, "sequence item %d: expected %s instance, %s found", i, TypeName(t.wrap("")), TypeName(item))
		}
		size += len(parts[i]) + len(t.s)
	}
	if err := Reserve(size); err != nil {
		return nil, err
	}
	return t.wrap(strings.Join(parts, t.s)), nil
}

func textJustify(t text, c call) (Value, error) {
	width, filler := 0, t.wrap(" ")
	if err := c.unpack("width", &width, "fillchar?", &filler); err != nil {
		return nil, err
	}
	fill, err := t.argument(filler)
	if err != nil || (text{fill, t.binary}).length() != 1 {
		return nil, Errorf(TypeError, "The fill character must be exactly one character long")
	}
	missing := max(width, t.length()) - t.length()
	padding, err := repeatText(fill, missing)
	if err != nil {
		return nil, err
	}
	left := 0
	switch c.name {
	case "rjust":
		left = missing
	case "center":
		left = missing/2 + missing&width&1
	}
	return t.wrap(padding[:left*len(fill)] + t.s + padding[left*len(fill):]), nil
}

func textZeroFill(t text, c call) (Value, error) {
	var width int
	if err := c.unpack("width", &width); err != nil {
		return nil, err
	}
	zeros, err := repeatText("0", max(width, 0)-t.length())
	if t.s != "" && containsByte("+-", t.s[0]) {
		return t.wrap(t.s[:1] + zeros + t.s[1:]), err
	}
	return t.wrap(zeros + t.s), err
}
