// Package numbers holds the math, random and statistics modules.
package numbers

import (
	"math"
	"math/big"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// maxFactorial bounds factorial, perm and comb, which cannot be interrupted.
const maxFactorial = 100_000

// Math returns the math module.
func Math(*starlark.Thread) *pyvalue.Module {
	funcs := bind.Funcs{
		"floor(x)":       toInteger(math.Floor),
		"ceil(x)":        toInteger(math.Ceil),
		"trunc(x)":       toInteger(math.Trunc),
		"isnan(x)":       func(c *bind.Call) any { return math.IsNaN(c.Float("x")) },
		"isinf(x)":       func(c *bind.Call) any { return math.IsInf(c.Float("x"), 0) },
		"isfinite(x)":    func(c *bind.Call) any { return finite(c.Float("x")) },
		"atan2(y, x)":    func(c *bind.Call) any { return math.Atan2(c.Float("y"), c.Float("x")) },
		"copysign(x, y)": func(c *bind.Call) any { return math.Copysign(c.Float("x"), c.Float("y")) },
		"fmod(x, y)": func(c *bind.Call) any {
			return checked(math.Mod(c.Float("x"), c.Float("y")), c.Float("x"), c.Float("y"))
		},
		"pow(x, y)": power,
		"modf(x)":   func(c *bind.Call) any { whole, part := math.Modf(c.Float("x")); return bind.Tuple(part, whole) },
		"log2(x)":   func(c *bind.Call) any { return logarithm(c.Arg("x"), math.Log2) },
		"log10(x)":  func(c *bind.Call) any { return logarithm(c.Arg("x"), log10) },
		"log(x, base?)": func(c *bind.Call) any {
			if c.Arg("base") == nil {
				return logarithm(c.Arg("x"), math.Log)
			}
			return operate(syntax.SLASH, logarithm(c.Arg("x"), math.Log), logarithm(c.Arg("base"), math.Log))
		},
		"isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0)": func(c *bind.Call) any {
			a, b := c.Float("a"), c.Float("b")
			return a == b || finite(a) && finite(b) && math.Abs(a-b) <= max(c.Float("rel_tol")*max(math.Abs(a), math.Abs(b)), c.Float("abs_tol"))
		},
		"fsum(seq)":           func(c *bind.Call) any { return toFloat(sum(c.Items("seq"))) },
		"hypot(*coordinates)": func(c *bind.Call) any { return hypot(c.Rest) },
		"dist(p, q)": func(c *bind.Call) any {
			p, q := c.Items("p"), c.Items("q")
			if len(p) != len(q) {
				bind.Raise(pyvalue.ValueError, "both points must have the same number of dimensions")
			}
			for i := range p {
				p[i] = operate(syntax.MINUS, p[i], q[i])
			}
			return hypot(p)
		},
		"prod(iterable, *, start=1)": func(c *bind.Call) any {
			product := c.Arg("start")
			c.Each(c.Arg("iterable"), func(v bind.Value) { product = operate(syntax.STAR, product, v) })
			return product
		},
	}
	addIntegerFuncs(funcs)
	for name, fn := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp, "expm1": math.Expm1, "fabs": math.Abs, "erf": math.Erf,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
		"log1p":   func(x float64) float64 { return math.Log1p(x) + 0*math.Log(min(x+1, 1)) }, // -1 is outside the domain
		"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
		"radians": func(x float64) float64 { return x * (math.Pi / 180) },
	} {
		funcs[name+"(x)"] = func(c *bind.Call) any { return checked(fn(c.Float("x")), c.Float("x"), 0) }
	}
	return bind.Module("math", funcs, bind.Values{"pi": math.Pi, "e": math.E, "tau": 2 * math.Pi, "inf": math.Inf(1), "nan": math.NaN()})
}

func operate(op syntax.Token, x, y any) bind.Value {
	return bind.Must(pyvalue.Binary(op, bind.ToValue(x), bind.ToValue(y)))
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func domainError() { bind.Raise(pyvalue.ValueError, "math domain error") }

// checked raises where a result is NaN or infinite although x and y are not.
func checked(result, x, y float64) float64 {
	if math.IsNaN(result) && !math.IsNaN(x) && !math.IsNaN(y) {
		domainError()
	}
	if math.IsInf(result, 0) && finite(x) && finite(y) {
		bind.Raise(pyvalue.OverflowError, "math range error")
	}
	return result
}

func power(c *bind.Call) any {
	x, y := c.Float("x"), c.Float("y")
	if x == 0 && y < 0 && finite(y) {
		domainError()
	}
	checked(math.Pow(x, y), x, y)
	return operate(syntax.STARSTAR, x, y)
}

func toInteger(round func(float64) float64) bind.Body {
	return func(c *bind.Call) any {
		if n, ok := c.Arg("x").(starlark.Int); ok {
			return n
		}
		return c.Invoke(pyvalue.IntClass, starlark.Float(round(c.Float("x"))))
	}
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	y := math.Log10(x)
	if n := math.Round(y); math.Pow10(int(n)) == x {
		return n
	}
	return y
}

func logarithm(v bind.Value, log func(float64) float64) float64 {
	x := bind.Float(v)
	if x <= 0 {
		domainError()
	}
	if n, ok := v.(starlark.Int); ok && math.IsInf(x, 1) {
		shift := n.BigInt().BitLen() - 53
		return log(float64(n.Rsh(uint(shift)).Float())) + float64(shift)*log(2)
	}
	return log(x)
}

func hypot(coordinates []bind.Value) float64 {
	squares, rough := new(big.Rat), 0.0
	for _, v := range coordinates {
		if rough = math.Hypot(rough, bind.Float(v)); finite(rough) {
			x := exact(v)
			squares.Add(squares, x.Mul(x, x))
		}
	}
	if !finite(rough) {
		return rough
	}
	return squareRoot(squares)
}

func bigInt(v bind.Value) *big.Int {
	if n, ok := v.(starlark.Int); ok {
		return n.BigInt()
	}
	return big.NewInt(int64(bind.Int(v)))
}

func natural(c *bind.Call, name string) int64 {
	if c.Int(name) < 0 {
		bind.Raise(pyvalue.ValueError, "%s must be a non-negative integer", name)
	}
	return int64(c.Int(name))
}

// falling returns the product of the k integers up to n.
func falling(n, k int64) *big.Int {
	if k > n {
		return new(big.Int)
	}
	if k > maxFactorial || n == math.MaxInt {
		bind.Raise(pyvalue.OverflowError, "a product may have %d factors, each under 2**63", maxFactorial)
	}
	return new(big.Int).MulRange(n-k+1, n)
}

func addIntegerFuncs(funcs bind.Funcs) {
	funcs["factorial(n)"] = func(c *bind.Call) any { return starlark.MakeBigInt(falling(natural(c, "n"), natural(c, "n"))) }
	funcs["perm(n, k)"] = func(c *bind.Call) any { return starlark.MakeBigInt(falling(natural(c, "n"), natural(c, "k"))) }
	funcs["comb(n, k)"] = func(c *bind.Call) any {
		n, k := natural(c, "n"), natural(c, "k")
		if k = min(k, n-k); k < 0 {
			return 0
		}
		return starlark.MakeBigInt(new(big.Int).Quo(falling(n, k), falling(k, k)))
	}
	funcs["isqrt(n)"] = func(c *bind.Call) any {
		natural(c, "n")
		return starlark.MakeBigInt(new(big.Int).Sqrt(bigInt(c.Arg("n"))))
	}
	funcs["gcd(*integers)"] = func(c *bind.Call) any {
		gcd := new(big.Int)
		for _, v := range c.Rest {
			gcd.GCD(nil, nil, gcd, bigInt(v))
		}
		return starlark.MakeBigInt(gcd)
	}
	funcs["lcm(*integers)"] = func(c *bind.Call) any {
		lcm := big.NewInt(1)
		for _, v := range c.Rest {
			if n := bigInt(v); lcm.Sign() != 0 {
				lcm.Mul(lcm, new(big.Int).Quo(n, new(big.Int).GCD(nil, nil, lcm, n)))
			}
		}
		return starlark.MakeBigInt(lcm.Abs(lcm))
	}
}
