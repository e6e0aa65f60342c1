package clock

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

const microsPerDay = 86400e6

// delta is a timedelta.
type delta struct {
	bind.Object[delta]
	micros int64
}

func seconds(n int) delta { return delta{micros: int64(n) * 1e6} }

// rounded returns the delta nearest to micros; a tie goes to the even one.
func rounded(micros *big.Rat) delta {
	whole, rest := new(big.Int).DivMod(micros.Num(), micros.Denom(), new(big.Int))
	if order := rest.Lsh(rest, 1).Cmp(micros.Denom()); order > 0 || order == 0 && whole.Bit(0) == 1 {
		whole.Add(whole, big.NewInt(1))
	}
	if whole.BitLen() > 62 {
		bind.Raise(pyvalue.OverflowError, "a timedelta may span about 146,000 years")
	}
	return delta{micros: whole.Int64()}
}

func newDelta(c *bind.Call) any {
	total := new(big.Rat)
	for name, micros := range map[string]int64{
		"weeks": 7 * microsPerDay, "days": microsPerDay, "hours": 3600e6, "minutes": 60e6, "seconds": 1e6, "milliseconds": 1e3, "microseconds": 1,
	} {
		n := bind.Exact(c.Arg(name))
		if n == nil {
			bind.Raise(pyvalue.TypeError, "unsupported type for timedelta %s component: %s", name, pyvalue.TypeName(c.Arg(name)))
		}
		total.Add(total, n.Mul(n, big.NewRat(micros, 1)))
	}
	return rounded(total)
}

func floorDiv(a, b int64) int64 {
	if b == 0 {
		bind.Raise(pyvalue.ZeroDivisionError, "integer division or modulo by zero")
	}
	if a%b != 0 && (a < 0) != (b < 0) {
		return a/b - 1
	}
	return a / b
}

// parts returns the days, seconds and microseconds; only days may be negative.
func (d delta) parts() [3]int64 {
	days := floorDiv(d.micros, microsPerDay)
	rest := d.micros - days*microsPerDay
	return [3]int64{days, rest / 1e6, rest % 1e6}
}

func (delta) Spec() bind.Spec[delta] {
	return bind.Spec[delta]{
		Name: "datetime.timedelta",
		New:  bind.Def("timedelta(days=0, seconds=0, microseconds=0, milliseconds=0, minutes=0, hours=0, weeks=0)", newDelta),
		Methods: bind.Methods[delta]{
			"days":            func(d delta, _ *bind.Call) any { return d.parts()[0] },
			"seconds":         func(d delta, _ *bind.Call) any { return d.parts()[1] },
			"microseconds":    func(d delta, _ *bind.Call) any { return d.parts()[2] },
			"total_seconds()": func(d delta, _ *bind.Call) any { return float64(d.micros) / 1e6 },
		},
	}
}

func (d delta) Attr(name string) (bind.Value, error) { return bind.Attr(d, name) }
func (d delta) Abs() (bind.Value, error)             { return delta{micros: max(d.micros, -d.micros)}, nil }
func (d delta) Truth() starlark.Bool                 { return d.micros != 0 }
func (d delta) Hash() (uint32, error)                { return uint32(d.micros ^ d.micros>>32), nil }

func (d delta) Cmp(other bind.Value, _ int) (int, error) {
	return cmp.Compare(d.micros, other.(delta).micros), nil
}

func (d delta) String() string {
	var parts []string
	for i, name := range []string{"days", "seconds", "microseconds"} {
		if n := d.parts()[i]; n != 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", name, n))
		}
	}
	return "datetime.timedelta(" + cmp.Or(strings.Join(parts, ", "), "0") + ")"
}

func (d delta) Str() string {
	p := d.parts()
	text := fmt.Sprintf("%d:%02d:%02d", p[1]/3600, p[1]/60%60, p[1]%60)
	if p[2] != 0 {
		text += fmt.Sprintf(".%06d", p[2])
	}
	switch p[0] {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", p[0], text)
	}
	return fmt.Sprintf("%d days, %s", p[0], text)
}

func (d delta) Unary(op syntax.Token) (bind.Value, error) {
	return map[syntax.Token]bind.Value{syntax.PLUS: d, syntax.MINUS: delta{micros: -d.micros}}[op], nil
}

func (d delta) Binary(op syntax.Token, y bind.Value, side starlark.Side) (v bind.Value, err error) {
	defer bind.Catch(&err)
	if other, ok := y.(delta); ok {
		return d.withDelta(op, other), nil
	}
	own, n := big.NewRat(d.micros, 1), bind.Exact(y)
	switch _, whole := y.(starlark.Int); {
	case n == nil || side == starlark.Right && op != syntax.STAR:
	case op == syntax.STAR:
		return rounded(own.Mul(own, n)), nil
	case op == syntax.SLASH && n.Sign() == 0:
		bind.Raise(pyvalue.ZeroDivisionError, "division by zero")
	case op == syntax.SLASH:
		return rounded(own.Quo(own, n)), nil
	case op == syntax.SLASHSLASH && whole:
		return delta{micros: floorDiv(d.micros, int64(bind.Int(y)))}, nil
	}
	return nil, nil
}

func (d delta) withDelta(op syntax.Token, other delta) bind.Value {
	switch op {
	case syntax.PLUS:
		return rounded(big.NewRat(d.micros+other.micros, 1))
	case syntax.MINUS:
		return rounded(big.NewRat(d.micros-other.micros, 1))
	case syntax.SLASH:
		return bind.Must(pyvalue.Binary(op, bind.ToValue(d.micros), bind.ToValue(other.micros)))
	case syntax.SLASHSLASH:
		return bind.ToValue(floorDiv(d.micros, other.micros))
	case syntax.PERCENT:
		return delta{micros: d.micros - floorDiv(d.micros, other.micros)*other.micros}
	}
	return nil
}
