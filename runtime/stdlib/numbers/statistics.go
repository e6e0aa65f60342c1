package numbers

import (
	"math/big"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

var statisticsError = &pyvalue.Class{ClassName: "StatisticsError", Module: "statistics", Base: pyvalue.ValueError}

// Statistics returns the statistics module. Like CPython's, it computes exactly and rounds once.
func Statistics(*starlark.Thread) *pyvalue.Module {
	return bind.Module("statistics", bind.Funcs{
		"mean(data)":        func(c *bind.Call) any { data := points(c, 1); return likeData(data, mean(data)) },
		"fmean(data)":       func(c *bind.Call) any { data := points(c, 1); return toFloat(sum(data)) / float64(len(data)) },
		"variance(data)":    func(c *bind.Call) any { data := points(c, 2); return likeData(data, variance(data, 1)) },
		"pvariance(data)":   func(c *bind.Call) any { data := points(c, 1); return likeData(data, variance(data, 0)) },
		"stdev(data)":       func(c *bind.Call) any { return squareRoot(variance(points(c, 2), 1)) },
		"pstdev(data)":      func(c *bind.Call) any { return squareRoot(variance(points(c, 1), 0)) },
		"median_low(data)":  func(c *bind.Call) any { data := sortedPoints(c); return data[(len(data)-1)/2] },
		"median_high(data)": func(c *bind.Call) any { data := sortedPoints(c); return data[len(data)/2] },
		"median(data)": func(c *bind.Call) any {
			data := sortedPoints(c)
			if len(data)%2 == 1 {
				return data[len(data)/2]
			}
			return operate(syntax.SLASH, operate(syntax.PLUS, data[len(data)/2-1], data[len(data)/2]), 2)
		},
		"mode(data)": func(c *bind.Call) any {
			counts := new(starlark.Dict)
			for _, v := range points(c, 1) {
				bind.Put(counts, v, bind.Int(c.Method(counts, "get", v, bind.ToValue(0)))+1)
			}
			return slices.MaxFunc(counts.Items(), func(a, b starlark.Tuple) int { return bind.Int(a[1]) - bind.Int(b[1]) })[0]
		},
	}, bind.Values{"StatisticsError": statisticsError})
}

func points(c *bind.Call, least int) []bind.Value {
	data := c.Items("data")
	if len(data) < least {
		bind.Raise(statisticsError, "at least %d data point(s) are required", least)
	}
	return data
}

func sortedPoints(c *bind.Call) []bind.Value {
	data := points(c, 1)
	bind.Check(pyvalue.Sort(c.Thread, data, nil, false))
	return data
}

func exact(v bind.Value) *big.Rat {
	x := bind.Exact(v)
	if x == nil {
		bind.Raise(pyvalue.ValueError, "%v is not a finite number", bind.Float(v))
	}
	return x
}

func sum(data []bind.Value) *big.Rat {
	total := new(big.Rat)
	for _, v := range data {
		total.Add(total, exact(v))
	}
	return total
}

func mean(data []bind.Value) *big.Rat {
	return new(big.Rat).Quo(sum(data), big.NewRat(int64(len(data)), 1))
}

func variance(data []bind.Value, correction int) *big.Rat {
	center, total := mean(data), new(big.Rat)
	for _, v := range data {
		gap := new(big.Rat).Sub(exact(v), center)
		total.Add(total, gap.Mul(gap, gap))
	}
	return total.Quo(total, big.NewRat(int64(len(data)-correction), 1))
}

// likeData returns x as an int if it is whole and data holds no float.
func likeData(data []bind.Value, x *big.Rat) any {
	if x.IsInt() && !slices.ContainsFunc(data, func(v bind.Value) bool { return pyvalue.IsInstance(v, pyvalue.FloatClass) }) {
		return starlark.MakeBigInt(x.Num())
	}
	return toFloat(x)
}

func toFloat(x *big.Rat) float64 {
	f, _ := x.Float64()
	return f
}

func squareRoot(x *big.Rat) float64 {
	wide := new(big.Float).SetPrec(160).SetRat(x)
	f, _ := wide.Sqrt(wide).Float64()
	return f
}
