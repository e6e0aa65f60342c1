package page

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/suggest"
)

// The protocol's bits for modifier keys.
const (
	modAlt   = 1
	modCtrl  = 2
	modMeta  = 4
	modShift = 8
)

// key is a key of a US keyboard, as its events describe it.
type key struct {
	name, code string
	number     int // the legacy keyCode
	text       string
	modifier   int  // its bit, if it is a modifier
	shifted    bool // typing it takes Shift
}

var namedKeys = [...]key{
	{name: "Alt", code: "AltLeft", number: 18, modifier: modAlt},
	{name: "Control", code: "ControlLeft", number: 17, modifier: modCtrl},
	{name: "Meta", code: "MetaLeft", number: 91, modifier: modMeta},
	{name: "Shift", code: "ShiftLeft", number: 16, modifier: modShift},
	{name: "Enter", code: "Enter", number: 13, text: "\r"},
	{name: " ", code: "Space", number: 32, text: " "},
	{name: "Tab", code: "Tab", number: 9},
	{name: "Backspace", code: "Backspace", number: 8},
	{name: "Escape", code: "Escape", number: 27},
	{name: "Delete", code: "Delete", number: 46},
	{name: "Insert", code: "Insert", number: 45},
	{name: "ArrowLeft", code: "ArrowLeft", number: 37},
	{name: "ArrowUp", code: "ArrowUp", number: 38},
	{name: "ArrowRight", code: "ArrowRight", number: 39},
	{name: "ArrowDown", code: "ArrowDown", number: 40},
	{name: "PageUp", code: "PageUp", number: 33},
	{name: "PageDown", code: "PageDown", number: 34},
	{name: "End", code: "End", number: 35},
	{name: "Home", code: "Home", number: 36},
	{name: "CapsLock", code: "CapsLock", number: 20},
	{name: "ContextMenu", code: "ContextMenu", number: 93},
}

// The keys that type something other than a letter, without and with Shift.
const (
	plainSigns   = "0123456789;=,-./`[\\]'"
	shiftedSigns = ")!@#$%^&*(:+<_>?~{|}\""
)

var punctuationKeys = [...]key{
	{code: "Semicolon", number: 186}, {code: "Equal", number: 187}, {code: "Comma", number: 188}, {code: "Minus", number: 189},
	{code: "Period", number: 190}, {code: "Slash", number: 191}, {code: "Backquote", number: 192}, {code: "BracketLeft", number: 219},
	{code: "Backslash", number: 220}, {code: "BracketRight", number: 221}, {code: "Quote", number: 222},
}

// keyFor returns the key that types r. One that the keyboard lacks has no code.
func keyFor(r rune) key {
	switch r {
	case '\n', '\r':
		return namedKey("Enter")
	case '\t':
		return namedKey("Tab")
	case ' ':
		return namedKey("Space")
	}
	var k key
	sign := max(strings.IndexRune(plainSigns, r), strings.IndexRune(shiftedSigns, r))
	switch upper := unicode.ToUpper(r); {
	case r < utf8.RuneSelf && unicode.IsLetter(r):
		k = key{code: "Key" + string(upper), number: int(upper), shifted: r == upper}
	case sign >= 10:
		k = punctuationKeys[sign-10]
	case sign >= 0:
		k = key{code: fmt.Sprint("Digit", sign), number: '0' + sign}
	}
	k.name, k.text, k.shifted = string(r), string(r), k.shifted || strings.ContainsRune(shiftedSigns, r)
	return k
}

// namedKey returns the zero key for a name that it does not know.
func namedKey(name string) key {
	folded := strings.ToLower(strings.NewReplacer("_", "", " ", "").Replace(name))
	switch folded {
	case "ctrl":
		folded = "control"
	case "cmd", "command", "super", "win":
		folded = "meta"
	case "option":
		folded = "alt"
	case "return":
		folded = "enter"
	case "esc":
		folded = "escape"
	case "del":
		folded = "delete"
	case "left", "up", "right", "down":
		folded = "arrow" + folded
	}
	for _, k := range namedKeys {
		if strings.EqualFold(k.name, folded) || strings.EqualFold(k.code, folded) {
			return k
		}
	}
	for n := 1; n <= 24 && strings.HasPrefix(folded, "f"); n++ {
		if name := fmt.Sprint("F", n); strings.EqualFold(name, folded) {
			return key{name: name, code: name, number: 111 + n}
		}
	}
	return key{}
}

func parseKey(name string) (key, error) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && size > 0 {
		return keyFor(r), nil
	}
	if k := namedKey(name); k.name != "" {
		return k, nil
	}
	for _, r := range plainSigns + "abcdefghijklmnopqrstuvwxyz" {
		if k := keyFor(r); k.code == name {
			return k, nil
		}
	}
	var names []string
	for _, k := range namedKeys {
		names = append(names, strings.Replace(k.name, " ", "Space", 1))
	}
	hint := suggest.DidYouMean(name, names)
	if hint == "" {
		hint = "give one character, F1 to F24 or one of " + strings.Join(names, ", ") + "; type_text types text"
	}
	return key{}, fault.New(fault.Value, "there is no key %q", clip.Chars(name, 40)).WithHint("%s", hint)
}

// parseChord reads "Enter", "Control+Shift+K" or "Ctrl++", and adds the modifiers that are held anyway.
func parseChord(chord string, modifiers int) (k key, held int, err error) {
	if modifiers < 0 || modifiers > modAlt|modCtrl|modMeta|modShift {
		return k, 0, fault.New(fault.Value, "%d is not a set of modifiers", modifiers).WithHint("add up Alt 1, Ctrl 2, Meta 4 and Shift 8")
	}
	for len(chord) > 1 {
		name, rest, found := strings.Cut(chord, "+")
		if !found {
			break
		}
		modifier := namedKey(name).modifier
		if modifier == 0 {
			return k, 0, fault.New(fault.Value, "%q is not a modifier key", clip.Chars(name, 40)).WithHint("a chord looks like Control+Shift+K; the modifiers are Alt, Control, Meta and Shift")
		}
		chord, modifiers = rest, modifiers|modifier
	}
	if k, err = parseKey(chord); err != nil || utf8.RuneCountInString(k.name) > 1 {
		return k, modifiers, err
	}
	switch r, _ := utf8.DecodeRuneInString(k.name); {
	case modifiers&modShift != 0 && strings.ContainsRune(plainSigns, r):
		k = keyFor(rune(shiftedSigns[strings.IndexRune(plainSigns, r)]))
	case modifiers&modShift != 0:
		k = keyFor(unicode.ToUpper(r))
	case modifiers != 0: // in Control+A the capital only names the key
		k = keyFor(unicode.ToLower(r))
	}
	return k, modifiers, nil
}

// editingCommands are what a Meta shortcut does. macOS leaves them to the
// application's menu, which synthetic keys never reach.
func (k key) editingCommands(modifiers int) []string {
	shortcuts := []string{"a", "c", "x", "v", "z", "Z"}
	if i := slices.Index(shortcuts, k.name); i >= 0 && modifiers&^modShift == modMeta {
		return []string{"selectAll", "copy", "cut", "paste", "undo", "redo"}[i : i+1]
	}
	return nil
}
