package dialect

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/runtime/dialect/parse"
)

type scopeKind uint8

const (
	moduleScope scopeKind = iota
	functionScope
	lambdaScope
	// listScope is a list, set or dict comprehension, which runs in its function's frame.
	listScope
	generatorScope
)

// scope collects the uses of names. Which variable each means, and whether that
// needs a cell, is known only at the scope's end; the uses are filled in then.
type scope struct {
	parent    *scope
	kind      scopeKind
	variables map[string]*variable
	order     []*variable
	declared  map[string]*parse.Declare
	// firstUse is where the scope's uses start in the lowerer's.
	firstUse int
	// yields and calls say what the function's own code does.
	yields, calls bool
}

type variable struct {
	name string
	// given is set for a parameter. A boxed variable lives in a cell; a captured one is used by an inner function.
	given, boxed, captured bool
}

type access uint8

const (
	reading access = iota
	writing
	// boxing asks for the variable's cell itself.
	boxing
)

type use struct {
	parse.Name
	node     *syntax.ParenExpr
	variable *variable
	access   access
	// remote marks a write from a function other than the variable's own; inner, any use from one.
	remote, inner bool
	// global skips the enclosing functions; nonlocal must end at one; expected may find nothing.
	global, nonlocal, expected bool
}

func (l *lowerer) openScope(kind scopeKind) *scope {
	l.scope = &scope{parent: l.scope, kind: kind, firstUse: len(l.uses)}
	return l.scope
}

func (s *scope) bind(name string) *variable {
	v := s.variables[name]
	if v == nil {
		if s.variables == nil {
			s.variables = map[string]*variable{}
		}
		v = &variable{name: name}
		s.variables[name], s.order = v, append(s.order, v)
	}
	return v
}

// function returns the nearest scope that is not a comprehension's.
func (s *scope) function() *scope {
	for s.kind == listScope || s.kind == generatorScope {
		s = s.parent
	}
	return s
}

// variable returns a use of name; any but a read binds it in the current scope.
func (l *lowerer) variable(name *parse.Name, access access) expr {
	if access != reading {
		l.scope.bind(name.ID)
	}
	return l.mention(name, access)
}

func (l *lowerer) mention(name *parse.Name, access access) expr {
	node := l.parens.new(syntax.ParenExpr{Lparen: l.pos()})
	l.uses = append(l.uses, use{
		Name: *name, node: node, access: access, expected: l.catching.name > 0,
		remote: access == writing && l.body.block != nil && l.scope.kind == functionScope,
	})
	return node
}

func (l *lowerer) declare(d *parse.Declare) {
	s := l.scope
	if s.kind == moduleScope && !d.Global {
		refuse(d.Pos, "", "nonlocal declaration not allowed at module level")
	}
	for _, name := range d.Names {
		if v := s.variables[name.ID]; v != nil && v.given {
			refuse(name.Pos, "", "name '%s' is a parameter, so it cannot be declared global or nonlocal", name.ID)
		}
		if s.declared == nil {
			s.declared = map[string]*parse.Declare{}
		}
		s.declared[name.ID] = d
	}
}

// closeScope fills in the uses of the scope's own variables and hands the others outwards.
func (l *lowerer) closeScope() {
	s := l.scope
	l.scope = s.parent
	for _, v := range s.order {
		l.program.Locals = append(l.program.Locals, v.name)
	}
	uses := l.uses[s.firstUse:]
	l.uses = l.uses[:s.firstUse]
	for i := range uses {
		u := &uses[i]
		if d := s.declared[u.ID]; d != nil && !u.global {
			u.global, u.nonlocal, u.remote = d.Global, !d.Global, u.access == writing
		} else if v := s.variables[u.ID]; v != nil && !u.global {
			v.captured = v.captured || u.inner
			v.boxed = v.boxed || u.remote || u.access == boxing || v.captured && s.kind == generatorScope
			u.variable = v
		}
	}
	for _, u := range uses {
		if l.at = u.Pos; u.variable == nil {
			u.inner = u.inner || s.kind != listScope
			l.uses = append(l.uses, u)
		} else if u.variable.boxed {
			l.fill(u, l.ident(boxName(u.ID)))
		} else {
			u.node.X = l.ident(u.ID)
		}
	}
}

// fill completes a use of the variable that lives in cell.
func (l *lowerer) fill(u use, cell expr) {
	switch u.access {
	case reading:
		u.node.X = &syntax.UnaryExpr{OpPos: l.pos(), Op: syntax.PLUS, X: cell}
	case writing:
		u.node.X = &syntax.DotExpr{X: cell, Dot: l.pos(), Name: l.ident("v")}
	case boxing:
		u.node.X = cell
	}
}

func boxName(name string) string { return "$" + name }

// boxes returns the cells that a closed scope makes as it starts.
func (l *lowerer) boxes(s *scope) (cells []binding) {
	for _, v := range s.order {
		if !v.boxed {
			continue
		}
		name, first := v.name, l.none()
		if v.given {
			first = l.tuple(l.ident(name))
		}
		cells = append(cells, binding{boxName(name), l.apply1("box "+name, first, func(first value) (value, error) {
			if given, ok := first.(starlark.Tuple); ok {
				return &cell{name: name, v: given[0]}, nil
			}
			return &cell{name: name}, nil
		})})
	}
	return cells
}

// closeModule fills in the uses that remain, which are all of globals.
func (l *lowerer) closeModule() {
	uses, defined := l.uses, l.program.Defined
	for _, u := range uses {
		if u.nonlocal {
			refuse(u.Pos, "for a variable at the top of the file, write global "+u.ID, "no binding for nonlocal '%s' found", u.ID)
		}
		if l.at = u.Pos; u.access != reading {
			defined[u.ID] = true
		}
		l.fill(u, l.sharedSlot("global", u.ID, func() value { return l.ns.cell(u.ID) }))
	}
	for _, u := range slices.DeleteFunc(uses, func(u use) bool { return defined[u.ID] || u.expected }) {
		l.program.Undefined = append(l.program.Undefined, u.Name)
		l.program.Open = l.program.Open || u.ID == "globals"
	}
}
