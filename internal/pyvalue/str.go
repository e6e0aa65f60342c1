package pyvalue

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func strMethods() methodTable {
	table := textMethods()
	for _, name := range []string{"isdecimal", "isnumeric", "isidentifier", "isprintable"} {
		table[name] = textual(textIs)
	}
	for _, name := range []string{"elem_ords", "codepoints", "codepoint_ords"} {
		table[name] = textual(textElems)
	}
	table["casefold"] = textual(textRecase)
	table["encode"] = textual(textTranscode)
	table["expandtabs"] = textual(strExpandTabs)
	table["format"] = method(strFormat)
	table["format_map"] = withOne(strFormatMap)
	table["translate"] = withOne(strTranslate)
	table["maketrans"] = strMakeTrans
	return table
}

// textElems is Starlark's way to iterate a string: by code point, or for bytes by number.
func textElems(t text, c call) (Value, error) {
	source := t.wrap(t.s)
	if c.name == "elem_ords" {
		source = starlark.Bytes(t.s)
	}
	items, err := Collect(c.thread, source)
	if c.name == "codepoint_ords" {
		for i, r := range []rune(t.s) {
			items[i] = starlark.MakeInt(int(r))
		}
	}
	return starlark.NewList(items), cmp.Or(err, c.unpack())
}

func isUpper(r rune) bool {
	return unicode.IsUpper(r) || r > 0xff && unicode.Is(unicode.Other_Uppercase, r)
}
func isLower(r rune) bool {
	return unicode.IsLower(r) || r > 0x7f && unicode.Is(unicode.Other_Lowercase, r)
}
func isCased(r rune) bool { return isLower(r) || isUpper(r) || unicode.IsTitle(r) }

func lower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

func upper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// capitalize puts the first character in title case and the rest in lower case.
func capitalize(s string) string {
	r, size := utf8.DecodeRuneInString(s)
	if s == "" {
		return ""
	}
	first := string(unicode.ToTitle(r))
	if r == 'ß' || r >= 'ﬀ' && r <= 'ﬆ' {
		first = cases.Title(language.Und).String(s[:size])
	}
	return first + lower(s)[len(lower(s[:size])):]
}

// mapRuns applies fn to each run of characters that pass test.
func mapRuns(s string, test func(rune) bool, fn func(string) string) string {
	var out strings.Builder
	for s != "" {
		run := strings.TrimLeftFunc(s, func(r rune) bool { return !test(r) })
		rest := strings.TrimLeftFunc(run, test)
		out.WriteString(s[:len(s)-len(run)])
		out.WriteString(fn(run[:len(run)-len(rest)]))
		s = rest
	}
	return out.String()
}

func swapCase(s string) string {
	var out strings.Builder
	for _, r := range s {
		if isUpper(r) {
			out.WriteString(lower(string(r)))
		} else {
			out.WriteString(upper(string(r)))
		}
	}
	return out.String()
}

func textRecase(t text, c call) (Value, error) {
	if err := c.unpack(); err != nil {
		return nil, err
	}
	var recase func(string) string
	switch c.name {
	case "lower":
		recase = lower
	case "upper":
		recase = upper
	case "casefold":
		recase = cases.Fold().String
	case "capitalize":
		recase = capitalize
	case "title":
		recase = func(s string) string { return mapRuns(s, isCased, capitalize) }
	default:
		recase = swapCase
	}
	if !t.binary {
		return starlark.String(recase(t.s)), nil
	}
	out := []byte(recase(maskHighBytes(t.s)))
	for i := range out {
		if t.s[i] >= utf8.RuneSelf {
			out[i] = t.s[i]
		}
	}
	return starlark.Bytes(out), nil
}

// maskHighBytes hides the bytes above ASCII, which have no case or class, behind NULs.
func maskHighBytes(s string) string {
	out := []byte(s)
	for i, b := range out {
		if b >= utf8.RuneSelf {
			out[i] = 0
		}
	}
	return string(out)
}

// isDigit is str.isdigit: the decimal digits, and those raised, lowered or circled.
func isDigit(r rune) bool {
	return unicode.IsDigit(r) || r > 0x7f && (strings.ContainsRune("²³¹⁰⓪⓿", r) || r >= '⁴' && r <= '⁹' || r >= '₀' && r <= '₉' ||
		r >= '①' && r <= '⑨' || r >= '⑴' && r <= '⑼' || r >= '⒈' && r <= '⒐' || r >= '❶' && r <= '❾' || r >= '➀' && r <= '➈')
}

func isNumeric(r rune) bool {
	return unicode.IsNumber(r) || r > 0x7f && strings.ContainsRune("零一二三四五六七八九十百千万萬億亿兆壹貳贰參叁肆伍陸陆柒捌玖拾佰仟廿卅", r)
}

// IsIdentifierRune reports whether r may stand in a name, at its start or further on.
func IsIdentifierRune(r rune, first bool) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.Is(unicode.Nl, r) || !first && unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)
}

func textIs(t text, c call) (Value, error) {
	s := t.s
	if t.binary {
		s = maskHighBytes(s)
	}
	all := func(test func(rune) bool) bool { return s != "" && strings.TrimLeftFunc(s, test) == "" }
	var result bool
	switch c.name {
	case "isalnum":
		result = all(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
	case "isalpha":
		result = all(unicode.IsLetter)
	case "isascii":
		result = isASCII(t.s)
	case "isdecimal":
		result = all(unicode.IsDigit)
	case "isdigit":
		result = all(isDigit)
	case "isnumeric":
		result = all(isNumeric)
	case "isspace":
		result = all(t.isSpace)
	case "isprintable":
		result = s == "" || all(unicode.IsPrint)
	case "isidentifier":
		first, _ := utf8.DecodeRuneInString(s)
		result = IsIdentifierRune(first, true) && all(func(r rune) bool { return IsIdentifierRune(r, false) })
	case "islower":
		result = strings.ContainsFunc(s, isLower) && all(func(r rune) bool { return isLower(r) || !isCased(r) })
	case "isupper":
		result = strings.ContainsFunc(s, isUpper) && all(func(r rune) bool { return isUpper(r) || !isCased(r) })
	case "istitle":
		result = isTitle(s)
	}
	return starlark.Bool(result), c.unpack()
}

func isTitle(s string) bool {
	inWord := false
	for _, r := range s {
		if isCased(r) && isLower(r) != inWord {
			return false
		}
		inWord = isCased(r)
	}
	return strings.ContainsFunc(s, isCased)
}

func strExpandTabs(t text, c call) (Value, error) {
	size := 8
	if err := c.unpack("tabsize?", &size); err != nil {
		return nil, err
	}
	if err := checkBytes(product(strings.Count(t.s, "\t"), size)); err != nil {
		return nil, err
	}
	var out strings.Builder
	column := 0
	for _, r := range t.s {
		if r != '\t' {
			out.WriteRune(r)
			if column++; r == '\n' || r == '\r' {
				column = 0
			}
		} else if size > 0 {
			out.WriteString(strings.Repeat(" ", size-column%size))
			column = 0
		}
	}
	return starlark.String(out.String()), nil
}

func strTranslate(thread *Thread, s starlark.String, table Value) (Value, error) {
	var out strings.Builder
	dict, plain := table.(*starlark.Dict)
	for _, r := range string(s) {
		var v Value
		var err error
		if plain {
			v, err = DictGet(dict, starlark.MakeInt(int(r)))
		} else if v, err = GetItem(thread, table, starlark.MakeInt(int(r))); Raised(err, LookupError) {
			v, err = nil, nil
		}
		switch v := v.(type) {
		case nil:
			out.WriteRune(r)
		case starlark.String:
			out.WriteString(string(v))
		case starlark.Int:
			code, _ := AsInt(v)
			out.WriteRune(rune(code))
		case starlark.NoneType:
		default:
			err = Errorf(TypeError, "character mapping must return integer, None or str")
		}
		if err := cmp.Or(err, checkBytes(out.Len())); err != nil {
			return nil, err
		}
	}
	return starlark.String(out.String()), nil
}

func strMakeTrans(_ Value, c call) (Value, error) {
	table := new(starlark.Dict)
	put := func(r rune, v Value) { _ = table.SetKey(starlark.MakeInt(int(r)), v) } // an int is hashable
	if len(c.args) == 1 {
		var mapping *starlark.Dict
		if err := c.unpack("x", &mapping); err != nil {
			return nil, err
		}
		for key, v := range mapping.Entries() {
			if code, ok := AsInt(key); ok {
				put(rune(code), v)
			} else if s, _ := AsString(key); RuneLen(s) == 1 {
				put([]rune(s)[0], v)
			} else {
				return nil, Errorf(ValueError, "string keys in translate table must be of length 1")
			}
		}
		return table, nil
	}
	var from, to, dropped string
	if err := c.unpack("x", &from, "y", &to, "z?", &dropped); err != nil {
		return nil, err
	}
	targets := []rune(to)
	if RuneLen(from) != len(targets) {
		return nil, Errorf(ValueError, "the first two maketrans arguments must have equal length")
	}
	for i, r := range []rune(from) {
		put(r, starlark.MakeInt(int(targets[i])))
	}
	for _, r := range dropped {
		put(r, starlark.None)
	}
	return table, nil
}
