// Package parse reads Python source, which includes all of Starlark's, into a
// tree. It refuses the forms that bexec does not run, saying what to write instead.
package parse

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Pos is a place in the source. Both numbers start at 1; Col counts characters.
type Pos struct{ Line, Col int32 }

// At returns the place itself, so that a node has its position by embedding one.
func (p Pos) At() Pos { return p }

// Error is a refusal of the source.
type Error struct {
	Pos
	Message, Hint string
	// Incomplete says that the source ended too soon, so more lines could mend it.
	Incomplete bool
}

func (e *Error) Error() string { return e.Message }

// Expr is an expression.
type Expr interface{ At() Pos }

// Stmt is a statement.
type Stmt interface{ At() Pos }

// The expressions. An optional part that is left out is nil.
type (
	// Name is a variable.
	Name struct {
		Pos
		ID string
	}
	// Constant is a literal number, str or bytes, or None, True, False or "...".
	Constant struct {
		Pos
		Value starlark.Value
	}
	// FString joins Constant and Field parts.
	FString struct {
		Pos
		Parts []Expr
	}
	// Field is {Value!Conversion:Spec} in an f-string.
	Field struct {
		Pos
		Value      Expr
		Conversion byte
		Spec       Expr
	}
	// Display is a list, tuple or set written out. Its items may be Starred.
	Display struct {
		Pos
		Kind  Kind
		Items []Expr
	}
	// Dict is a dict written out. A nil key stands for **value.
	Dict struct {
		Pos
		Keys, Values []Expr
	}
	// Comprehension makes a list, set, dict or generator. A dict's Item is a (key, value) tuple.
	Comprehension struct {
		Pos
		Kind    Kind
		Item    Expr
		Clauses []Clause
	}
	// Starred is *Value.
	Starred struct {
		Pos
		Value Expr
	}
	// Unary is -X, +X, ~X or not X.
	Unary struct {
		Pos
		Op syntax.Token
		X  Expr
	}
	// Binary is arithmetic, "and" or "or".
	Binary struct {
		Pos
		Op   syntax.Token
		X, Y Expr
	}
	// Compare is a chain of comparisons: it has one more operand than operators.
	Compare struct {
		Pos
		Ops      []syntax.Token
		Operands []Expr
	}
	// Conditional is Then if Test else Else.
	Conditional struct {
		Pos
		Test, Then, Else Expr
	}
	// Walrus is Target := Value.
	Walrus struct {
		Pos
		Target *Name
		Value  Expr
	}
	// Lambda is an unnamed function.
	Lambda struct {
		Pos
		Params []Param
		Body   Expr
	}
	// Call is Func(Args…, Keywords…). Args may be Starred.
	Call struct {
		Pos
		Func     Expr
		Args     []Expr
		Keywords []Keyword
	}
	// Attribute is X.Name.
	Attribute struct {
		Pos
		X    Expr
		Name string
	}
	// Subscript is X[Key].
	Subscript struct {
		Pos
		X, Key Expr
	}
	// Slice is Start:Stop:Step in a subscript.
	Slice struct {
		Pos
		Start, Stop, Step Expr
	}
	// Yield is yield Value, or yield from Value.
	Yield struct {
		Pos
		Value Expr
		From  bool
	}
)

// Kind is what a Display or a Comprehension makes.
type Kind uint8

// The kinds of collection.
const (
	ListKind Kind = iota
	TupleKind
	SetKind
	DictKind
	GeneratorKind
)

// The comparisons that Starlark has no token for.
const (
	Is syntax.Token = -1 - iota
	IsNot
)

// Clause is for Target in Iter, with the ifs that follow it.
type Clause struct {
	Target, Iter Expr
	Ifs          []Expr
}

// Keyword is Name=Value in a call, or **Value if Name is "".
type Keyword struct {
	Name  string
	Value Expr
}

// Param is a parameter with 0, 1 or 2 stars. A bare star has no name.
type Param struct {
	Pos
	Name    string
	Stars   int
	Default Expr
}

// The statements. An optional part that is left out is nil.
type (
	// ExprStmt is an expression on its own.
	ExprStmt struct {
		Pos
		X Expr
	}
	// Assign gives Value to each of Targets. A bare annotation has no Value.
	Assign struct {
		Pos
		Targets []Expr
		Value   Expr
	}
	// Update is Target Op= Value.
	Update struct {
		Pos
		Op            syntax.Token
		Target, Value Expr
	}
	// Branch is pass, break or continue.
	Branch struct {
		Pos
		Op syntax.Token
	}
	// Return leaves a function.
	Return struct {
		Pos
		Value Expr
	}
	// Raise is raise Value from Cause.
	Raise struct {
		Pos
		Value, Cause Expr
	}
	// Assert is assert Test, Message.
	Assert struct {
		Pos
		Test, Message Expr
	}
	// Delete is del Target.
	Delete struct {
		Pos
		Target Expr
	}
	// Declare is global or nonlocal.
	Declare struct {
		Pos
		Global bool
		Names  []*Name
	}
	// Import is import Names…, or from From import Names…, where a name may be "*".
	Import struct {
		Pos
		From  string
		Names []Alias
	}
	// If holds an elif as an If in Else.
	If struct {
		Pos
		Test       Expr
		Body, Else []Stmt
	}
	// Loop is for Target in Head, or while Head if Target is nil.
	Loop struct {
		Pos
		Target, Head Expr
		Body, Else   []Stmt
	}
	// Try is a try statement with all its clauses.
	Try struct {
		Pos
		Body, Else, Finally []Stmt
		Handlers            []Handler
	}
	// With holds any further managers as a With in Body.
	With struct {
		Pos
		Manager, Target Expr
		Body            []Stmt
	}
	// Def defines a function.
	Def struct {
		Pos
		Name       *Name
		Decorators []Expr
		Params     []Param
		Body       []Stmt
	}
	// ExceptionClass is the one kind of class that runs: an exception with an empty body.
	ExceptionClass struct {
		Pos
		Name  *Name
		Bases []Expr
	}
)

// Alias is Name as As in an import; As may be "".
type Alias struct {
	Pos
	Name, As string
}

// Handler is except Class as Name.
type Handler struct {
	Pos
	Class Expr
	Name  *Name
	Body  []Stmt
}
