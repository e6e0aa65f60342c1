package numbers

import (
	"math/big"
	"math/bits"
)

const twisterSize = 624

// twister is MT19937, so that a seed gives the numbers that it gives in CPython.
type twister struct {
	state [twisterSize]uint32
	used  int
}

// words splits n's magnitude into 32-bit words, lowest first.
func words(n *big.Int) []uint32 {
	data := n.Bytes()
	key := make([]uint32, max((len(data)+3)/4, 1))
	for i := range data {
		key[i/4] |= uint32(data[len(data)-1-i]) << (i % 4 * 8)
	}
	return key
}

func (t *twister) seed(n *big.Int) {
	s, key, i := &t.state, words(n), 1
	spread := func(i int, factor uint32) uint32 { return (s[i-1] ^ s[i-1]>>30) * factor }
	advance := func() {
		if i++; i == twisterSize {
			s[0], i = s[twisterSize-1], 1
		}
	}
	s[0] = 19650218
	for i := 1; i < twisterSize; i++ {
		s[i] = spread(i, 1812433253) + uint32(i)
	}
	for k := range max(twisterSize, len(key)) {
		s[i] = (s[i] ^ spread(i, 1664525)) + key[k%len(key)] + uint32(k%len(key))
		advance()
	}
	for range twisterSize - 1 {
		s[i] = (s[i] ^ spread(i, 1566083941)) - uint32(i)
		advance()
	}
	s[0], t.used = 1<<31, twisterSize
}

func (t *twister) next() uint32 {
	if s := &t.state; t.used == twisterSize {
		for i := range s {
			y := s[i]&(1<<31) | s[(i+1)%twisterSize]&(1<<31-1)
			s[i] = s[(i+397)%twisterSize] ^ y>>1 ^ (y&1)*0x9908b0df
		}
		t.used = 0
	}
	y := t.state[t.used]
	t.used++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

func (t *twister) float() float64 {
	high := t.next() >> 5
	return (float64(high)*(1<<26) + float64(t.next()>>6)) / (1 << 53)
}

func (t *twister) bits(count int) *big.Int {
	n := new(big.Int)
	for done := 0; done < count; done += 32 {
		word := big.NewInt(int64(t.next() >> max(done+32-count, 0)))
		n.Or(n, word.Lsh(word, uint(done)))
	}
	return n
}

func (t *twister) belowBig(n *big.Int) *big.Int {
	for {
		if x := t.bits(n.BitLen()); x.Cmp(n) < 0 {
			return x
		}
	}
}

// below returns a number from 0 to n-1, for a positive n.
func (t *twister) below(n int) int {
	for size := bits.Len(uint(n)); size <= 32; {
		if x := int(t.next() >> (32 - size)); x < n {
			return x
		}
	}
	return int(t.belowBig(big.NewInt(int64(n))).Int64())
}
