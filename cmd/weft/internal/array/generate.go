package array

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Generate returns an array of zeros, of ones, of numbers that count from 0, or of random ones.
func Generate(generator string, e Element, shape Shape, random rand.Source) (*Array, error) {
	switch generator {
	case "zeros":
		return New(e, shape)
	case "ones":
		return build(e, shape, func(int, number) (value, error) { return integer(1), nil })
	case "iota":
		return build(e, shape, func(i int, _ number) (value, error) { return integer(int64(i)), nil })
	case "random":
		return build(e, shape, func(_ int, n number) (value, error) { return n.random(random.Uint64()), nil })
	}
	return nil, fmt.Errorf("%q is no generator; there are zeros, ones, iota and random", generator)
}

// random makes any integer of random bits, or a floating-point number from 0 up to, but never rounding to, 1.
func (n number) random(bits uint64) value {
	switch n.kind {
	case signed:
		return integer(int64(bits) >> (64 - 8*n.size))
	case unsigned:
		return value{unsigned, bits & n.greatest()}
	}
	precision := [...]int{2: 11, 4: 24, 8: 53}[n.size]
	return real64(math.Ldexp(float64(bits>>(64-precision)), -precision))
}
