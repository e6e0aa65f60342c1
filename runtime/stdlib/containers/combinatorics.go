package containers

import (
	"slices"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// maxLength bounds the tuples of product and the like.
const maxLength = 1 << 16

func length(c *bind.Call, name string, fallback int) int {
	n := c.IntOr(name, fallback)
	if n < 0 {
		bind.Raise(pyvalue.ValueError, "%s must be non-negative", name)
	}
	bind.CheckSize(n, maxLength)
	return n
}

// odometer yields, in order, each way to take one item from every pool. Given the
// places taken so far, first returns the lowest allowed next one, from at least on.
func odometer(name string, pools [][]bind.Value, first func(taken []int, least int) int) bind.Value {
	var taken []int
	started := false
	return bind.Iterator(name, func(now *bind.Call) bind.Value {
		least, back := 0, started
		for started = true; back || len(taken) < len(pools); {
			if !back {
				place := first(taken, least)
				if back = place >= len(pools[len(taken)]); !back {
					taken, least = append(taken, place), 0
				}
				continue
			}
			if len(taken) == 0 {
				return nil
			}
			taken, least, back = taken[:len(taken)-1], taken[len(taken)-1]+1, false
		}
		row := make(starlark.Tuple, len(pools))
		for i, place := range taken {
			row[i] = pools[i][place]
		}
		return row
	})
}

func product(c *bind.Call) any {
	var pools [][]bind.Value
	for _, iterable := range c.Rest {
		pools = append(pools, c.Collect(iterable))
		if len(pools[len(pools)-1]) == 0 {
			pools[0] = nil
		}
	}
	return odometer("product", slices.Repeat(pools, length(c, "repeat", 1)), func(_ []int, least int) int { return least })
}

func permutations(c *bind.Call) any {
	pool := c.Items("iterable")
	r := length(c, "r", len(pool))
	if r > len(pool) {
		pool = nil
	}
	return odometer("permutations", slices.Repeat([][]bind.Value{pool}, r), func(taken []int, least int) int {
		for slices.Contains(taken, least) {
			least++
		}
		return least
	})
}

// combinations keeps each place at least gap after the one before.
func combinations(c *bind.Call, gap int) any {
	pool, pools := c.Items("iterable"), make([][]bind.Value, length(c, "r", -1))
	for i := range pools {
		pools[i] = pool[:max(len(pool)-gap*(len(pools)-1-i), 0)]
	}
	return odometer("combinations", pools, func(taken []int, least int) int {
		if len(taken) == 0 {
			return least
		}
		return max(least, taken[len(taken)-1]+gap)
	})
}
