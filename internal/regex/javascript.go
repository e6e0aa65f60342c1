package regex

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// JavaScriptFlags go with the source that JavaScript returns.
const JavaScriptFlags = "v"

// lastCased is the last character that has another case.
const lastCased = 0x1e943

// JavaScript returns the source of a RegExp that is found in the same texts. It spells
// out classes, case and anchors, since their short forms mean other things there.
func (p *Program) JavaScript() (string, error) {
	var w jsWriter
	if w.node(p.tree); w.refused {
		return "", errors.New("a page cannot be searched with a backreference, a conditional, an atomic group or a possessive repeat")
	}
	return w.String(), nil
}

type jsWriter struct {
	strings.Builder
	refused bool
}

func (w *jsWriter) node(n *node) {
	switch n.kind {
	case kindChar:
		w.WriteString(jsChar(n.char))
	case kindClass:
		w.WriteString(jsClass(n.class))
	case kindSequence, kindGroup:
		w.group("(?:", "", n)
	case kindChoice:
		w.group("(?:", "|", n)
	case kindLook:
		w.group("(?"+when(n.behind, "<", "")+when(n.negate, "!", "="), "", n)
	case kindRepeat:
		w.refused = w.refused || n.greed == possessive
		w.group("(?:", "", n)
		fmt.Fprintf(w, "{%d,%s}%s", n.min, when(n.max == unbounded, "", strconv.Itoa(n.max)), when(n.greed == lazy, "?", ""))
	case kindAnchor:
		w.WriteString(jsAnchor(n))
	default:
		w.refused = true
	}
}

func (w *jsWriter) group(opening, between string, n *node) {
	w.WriteString(opening)
	for i, child := range n.children {
		w.WriteString(when(i > 0, between, ""))
		w.node(child)
	}
	w.WriteByte(')')
}

func when(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}

func jsChar(r rune) string { return when(isWord(r, true), string(r), fmt.Sprintf(`\u{%x}`, r)) }

func jsClass(c *class) string {
	var members strings.Builder
	for _, span := range c.ranges {
		members.WriteString(jsChar(span[0]) + when(span[1] > span[0], "-"+jsChar(span[1]), ""))
		for r := span[0]; c.fold && r <= min(span[1], lastCased); r++ {
			for other := otherCase(r, c.ascii); other != r; other = otherCase(other, c.ascii) {
				if !c.listed(other) {
					members.WriteString(jsChar(other))
				}
			}
		}
	}
	for _, category := range []byte(c.categories) {
		members.WriteString(jsCategory(category, c.ascii))
	}
	if members.Len() == 0 && c.negate {
		return `[\s\S]`
	}
	return when(c.negate, "[^", "[") + members.String() + "]"
}

func jsCategory(category byte, ascii bool) string {
	members := when(ascii, `\w`, `\p{L}\p{N}_`)
	switch category | 0x20 {
	case 'd':
		members = when(ascii, `\d`, `\p{Nd}`)
	case 's':
		members = when(ascii, `\t-\r\x20`, `\p{White_Space}\x1c-\x1f`)
	}
	return when(category < 'a', "[^", "[") + members + "]"
}

func jsAnchor(n *node) string {
	switch n.char {
	case 'A':
		return `^`
	case 'Z':
		return `$`
	case 'z':
		return `(?=\n?$)`
	case '^':
		return `(?:^|(?<=\n))`
	case '$':
		return `(?=\n|$)`
	}
	edge := when(n.char == 'b', `(?:(?<=W)(?!W)|(?<!W)(?=W))`, `(?:(?<=W)(?=W)|(?<!W)(?!W)(?!^$))`)
	return strings.ReplaceAll(edge, "W", jsCategory('w', n.flags&ASCII != 0))
}
