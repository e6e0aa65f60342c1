package markup

import (
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"bexec/internal/fault"
)

const (
	maxSelector = 4096
	// scopeMark stands in for :scope, which the selector engine lacks.
	scopeMark = "bexec-scope"
)

type selector struct {
	cascadia.SelectorGroup
	scoped bool
}

// Select returns the elements below scope that match, in document order.
func (d *Document) Select(scope *html.Node, css string) ([]*html.Node, error) {
	var found []*html.Node
	err := d.each(scope, css, func(n *html.Node) bool {
		found = append(found, n)
		return true
	})
	return found, err
}

// SelectOne returns the first element below scope that matches, or nil.
func (d *Document) SelectOne(scope *html.Node, css string) (found *html.Node, err error) {
	err = d.each(scope, css, func(n *html.Node) bool {
		found = n
		return false
	})
	return found, err
}

func (d *Document) each(scope *html.Node, css string, visit func(*html.Node) bool) error {
	s, err := d.compile(css)
	if err != nil {
		return err
	}
	if s.scoped {
		scope.Attr = append(scope.Attr, html.Attribute{Key: scopeMark})
		defer func() { scope.Attr = scope.Attr[:len(scope.Attr)-1] }()
	}
	for n := range Elements(scope) {
		if s.Match(n) && !visit(n) {
			break
		}
	}
	return nil
}

func (d *Document) compile(css string) (*selector, error) {
	if s := d.selectors[css]; s != nil {
		return s, nil
	}
	if len(css) > maxSelector {
		return nil, fault.New(fault.Value, "the selector is longer than %d bytes", maxSelector).WithHint("select in several steps")
	}
	classic := lower(css)
	group, err := cascadia.ParseGroup(classic)
	if err != nil {
		return nil, fault.New(fault.Value, "%q is not a CSS selector that fetched HTML supports: %v", css, err).
			WithHint(`write CSS such as "ul.items > li a[href]"; :contains("text") matches by text`)
	}
	if d.selectors == nil {
		d.selectors = map[string]*selector{}
	}
	d.selectors[css] = &selector{group, strings.Contains(classic, scopeMark)}
	return d.selectors[css], nil
}

// lower rewrites :scope, a leading ">", :is, :where and :has(> x) in the older
// CSS that the engine knows.
func lower(css string) string {
	if css = strings.TrimSpace(css); strings.HasPrefix(css, ">") {
		css = ":scope " + css
	}
	var b strings.Builder
	var closers []string
	open := func(with, closer string) { b.WriteString(with); closers = append(closers, closer) }
	for rest := css; rest != ""; {
		n := 1
		switch {
		case rest[0] == '\\' || rest[0] == '"' || rest[0] == '\'':
			n = literalLength(rest)
			b.WriteString(rest[:n])
		case strings.HasPrefix(rest, ":scope"):
			n = len(":scope")
			b.WriteString("[" + scopeMark + "]")
		case strings.HasPrefix(rest, ":is(") || strings.HasPrefix(rest, ":where("):
			n = strings.IndexByte(rest, '(') + 1
			open(":not(:not(", "))")
		case strings.HasPrefix(rest, ":has(") && isOneChild(rest[len(":has("):]):
			n = strings.IndexByte(rest, '>') + 1
			open(":haschild(", ")")
		case rest[0] == '(':
			open("(", ")")
		case rest[0] == ')' && len(closers) > 0:
			b.WriteString(closers[len(closers)-1])
			closers = closers[:len(closers)-1]
		default:
			b.WriteByte(rest[0])
		}
		rest = rest[n:]
	}
	return b.String()
}

// isOneChild recognises "> x)" where x has no combinator of its own.
func isOneChild(text string) bool {
	inner, _, _ := strings.Cut(text, ")")
	child, found := strings.CutPrefix(strings.TrimSpace(inner), ">")
	return found && !strings.ContainsAny(strings.TrimSpace(child), " >+~,(")
}

// literalLength measures the escape or quoted string that text starts with.
func literalLength(text string) int {
	if text[0] == '\\' {
		return min(2, len(text))
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return len(text)
}
