package numbers

import (
	"crypto/rand"
	"crypto/sha512"
	"math"
	"math/big"
	"sort"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Random returns the random module.
func Random(*starlark.Thread) *pyvalue.Module {
	shared, funcs := newGenerator(starlark.None), bind.Funcs{}
	for signature, method := range shared.Spec().Methods {
		funcs[signature] = func(c *bind.Call) any { return method(shared, c) }
	}
	return bind.Module("random", funcs, bind.Values{"Random": shared.Class()})
}

type generator struct {
	bind.Object[*generator]
	twister
	// spare is the second of the two normal variates that gauss makes at a time.
	spare *float64
}

func newGenerator(seed bind.Value) *generator {
	g := &generator{}
	if seed == starlark.None {
		seed = starlark.String(rand.Text())
	}
	if text, _, ok := bind.Text(seed); ok {
		digest := sha512.Sum512([]byte(text))
		g.seed(new(big.Int).SetBytes(append([]byte(text), digest[:]...)))
	} else if f, ok := seed.(starlark.Float); ok {
		g.seed(new(big.Int).SetUint64(math.Float64bits(float64(f))))
	} else {
		g.seed(bigInt(seed))
	}
	return g
}

func (g *generator) Attr(name string) (bind.Value, error) { return bind.Attr(g, name) }

func (*generator) Spec() bind.Spec[*generator] {
	return bind.Spec[*generator]{
		Name: "random.Random",
		New:  bind.Def("Random(x=None)", func(c *bind.Call) any { return newGenerator(c.Arg("x")) }),
		Methods: bind.Methods[*generator]{
			"seed(a=None)": func(g *generator, c *bind.Call) any { *g = *newGenerator(c.Arg("a")); return nil },
			"random()":     func(g *generator, _ *bind.Call) any { return g.float() },
			"uniform(a, b)": func(g *generator, c *bind.Call) any {
				return c.Float("a") + float64((c.Float("b")-c.Float("a"))*g.float())
			},
			"getrandbits(k)": func(g *generator, c *bind.Call) any {
				bind.CheckSize(c.Int("k"), 1<<20)
				return starlark.MakeBigInt(g.bits(int(natural(c, "k"))))
			},
			"randint(a, b)": func(g *generator, c *bind.Call) any {
				return g.inRange(bigInt(c.Arg("a")), new(big.Int).Add(bigInt(c.Arg("b")), big.NewInt(1)), 1)
			},
			"randrange(start, stop=None, step=1)": func(g *generator, c *bind.Call) any {
				if !c.Has("stop") {
					return g.inRange(new(big.Int), bigInt(c.Arg("start")), c.Int("step"))
				}
				return g.inRange(bigInt(c.Arg("start")), bigInt(c.Arg("stop")), c.Int("step"))
			},
			"choice(seq)": func(g *generator, c *bind.Call) any { return item(c, "seq", g.below(population(c, "seq"))) },
			"choices(population, weights=None, *, k=1)": (*generator).choices,
			"sample(population, k)":                     (*generator).sample,
			"shuffle(x)":                                (*generator).shuffle,
			"gauss(mu=0.0, sigma=1.0)":                  (*generator).gauss,
			"expovariate(lambd)":                        func(g *generator, c *bind.Call) any { return -math.Log(1-g.float()) / c.Float("lambd") },
		},
	}
}

func (g *generator) inRange(start, stop *big.Int, step int) bind.Value {
	stride := big.NewInt(int64(step))
	width := new(big.Int).Sub(stop, start)
	if width.Sign()*stride.Sign() <= 0 {
		bind.Raise(pyvalue.ValueError, "empty range for randrange() (%v, %v, %v)", start, stop, width)
	}
	count := width.Add(width, big.NewInt(int64(step-stride.Sign()))).Quo(width, stride)
	offset := g.belowBig(count)
	return starlark.MakeBigInt(offset.Mul(offset, stride).Add(offset, start))
}

// population returns the length of a sequence to choose from.
func population(c *bind.Call, name string) int {
	n := bind.Must(pyvalue.Len(c.Arg(name)))
	if n == 0 {
		bind.Raise(pyvalue.IndexError, "Cannot choose from an empty sequence")
	}
	return n
}

func item(c *bind.Call, name string, i int) bind.Value {
	return bind.Must(pyvalue.GetItem(c.Thread, c.Arg(name), starlark.MakeInt(i)))
}

func (g *generator) choices(c *bind.Call) any {
	n, total := population(c, "population"), 0.0
	draw := func() int { return int(g.float() * float64(n)) }
	if c.Has("weights") {
		var sums []float64
		c.Each(c.Arg("weights"), func(v bind.Value) { total += bind.Float(v); sums = append(sums, total) })
		if len(sums) != n || total <= 0 || !finite(total) {
			bind.Raise(pyvalue.ValueError, "there must be a weight for each item, with a finite total above zero")
		}
		draw = func() int {
			x := g.float() * total
			return sort.Search(n-1, func(i int) bool { return x < sums[i] })
		}
	}
	bind.CheckSize(c.Int("k"), pyvalue.MaxItems)
	picks := make([]bind.Value, max(c.Int("k"), 0))
	for i := range picks {
		picks[i] = item(c, "population", draw())
	}
	return picks
}

// sample draws as CPython does: from a shrinking pool if the population is small, else until a new place comes up.
func (g *generator) sample(c *bind.Call) any {
	n, k, small := bind.Must(pyvalue.Len(c.Arg("population"))), c.Int("k"), 21
	if k < 0 || k > n {
		bind.Raise(pyvalue.ValueError, "Sample larger than population or is negative")
	}
	if bind.CheckSize(k, pyvalue.MaxItems); k > 5 {
		small += 1 << (2 * int(math.Ceil(math.Log2(float64(3*k))/2)))
	}
	picks, moved := make([]bind.Value, 0, k), map[int]int{}
	for len(picks) < k {
		if n <= small {
			last := n - len(picks) - 1
			i := g.below(last + 1)
			picks = append(picks, item(c, "population", i+moved[i]))
			moved[i] = last + moved[last] - i
		} else if i := g.below(n); moved[i] == 0 {
			picks, moved[i] = append(picks, item(c, "population", i)), 1
		}
	}
	return picks
}

func (g *generator) shuffle(c *bind.Call) any {
	for i := bind.Must(pyvalue.Len(c.Arg("x"))) - 1; i > 0; i-- {
		j := g.below(i + 1)
		a, b := item(c, "x", i), item(c, "x", j)
		bind.Check(pyvalue.SetItem(c.Thread, c.Arg("x"), starlark.MakeInt(i), b))
		bind.Check(pyvalue.SetItem(c.Thread, c.Arg("x"), starlark.MakeInt(j), a))
	}
	return nil
}

func (g *generator) gauss(c *bind.Call) any {
	z := g.spare
	if g.spare = nil; z == nil {
		sin, cos := math.Sincos(g.float() * 2 * math.Pi)
		radius := math.Sqrt(-2 * math.Log(1-g.float()))
		z, g.spare = new(cos*radius), new(sin*radius)
	}
	return c.Float("mu") + *z*c.Float("sigma")
}
