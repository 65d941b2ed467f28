package main

import (
	"math"
	"math/big"
	"slices"

	"github.com/weftcl/weft/internal/bigmath"
)

type number = bigmath.Real

// sample asks that a polynomial be near value at x; its error there counts weight times.
type sample struct{ x, value, weight number }

const (
	gridSize     = 400
	maxExchanges = 16
	tolerance    = 0.01
)

// chebyshev returns the i-th of n points in (0, 1) that crowd towards the ends.
func chebyshev(i, n int) number {
	return bigmath.SinPi(bigmath.Of((float64(i) + 0.5) / float64(2*n))).Square()
}

// fit returns the coefficients, lowest first, of the best polynomial that begins with the given ones. It rounds
// them one at a time, each time fitting the others anew so that they make up for the rounding.
func fit(samples []sample, given []float64, terms, bits int) []float64 {
	samples = slices.Clone(samples)
	coefficients := slices.Clone(given)
	rest := slices.Repeat([]number{bigmath.Of(0)}, terms)
	for i := range terms {
		if i == len(coefficients) {
			rest = remez(samples, rest)
			coefficients = append(coefficients, rest[0].Round(bits, big.ToNearestEven).Float64())
		}
		rest = rest[1:]
		for j, s := range samples {
			samples[j] = sample{s.x, s.value.Plus(-coefficients[i]).Div(s.x), s.weight.Mul(s.x.Abs())}
		}
	}
	return coefficients
}

// remez improves a polynomial towards the one with the least worst error. That one's error reaches its worst
// size at terms+1 samples with alternating signs, so remez levels the error on such a set and moves the set to
// the error's peaks, until they are level too. Rounding may have left an error at 0 that no term can lessen;
// then the exchange wanders, and the best polynomial seen stands.
func remez(samples []sample, best []number) []number {
	reference := make([]int, len(best)+1)
	for i := range reference {
		reference[i] = (2*i + 1) * len(samples) / (2 * len(reference))
	}
	least := worst(errorsOf(best, samples))
	for range maxExchanges {
		polynomial := level(samples, reference)
		errors := errorsOf(polynomial, samples)
		if worst(errors) < least {
			best, least = polynomial, worst(errors)
		}
		levelled := math.Abs(errors[reference[0]])
		next := peaks(errors, levelled*(1-tolerance), len(reference))
		if len(next) < len(reference) || least < levelled*(1+tolerance) {
			break
		}
		reference = next
	}
	return best
}

// level returns the polynomial whose errors at the reference samples are equal in size and alternate in sign.
func level(samples []sample, reference []int) []number {
	terms := len(reference) - 1
	rows := make([][]number, len(reference))
	sign := bigmath.Of(1)
	for i, index := range reference {
		s, power := samples[index], bigmath.Of(1)
		for range terms {
			rows[i] = append(rows[i], power)
			power = power.Mul(s.x)
		}
		rows[i] = append(rows[i], sign.Div(s.weight), s.value)
		sign = sign.Neg()
	}
	return solve(rows)[:terms]
}

// solve runs Gauss-Jordan elimination on an augmented matrix. Its leading minors are Vandermonde
// determinants, so no pivot is zero.
func solve(rows [][]number) []number {
	n := len(rows)
	for i, pivot := range rows {
		for j, row := range rows {
			if j == i {
				continue
			}
			factor := row[i].Div(pivot[i])
			for k := i; k <= n; k++ {
				row[k] = row[k].Sub(factor.Mul(pivot[k]))
			}
		}
	}
	solution := make([]number, n)
	for i, row := range rows {
		solution[i] = row[n].Div(row[i])
	}
	return solution
}

func errorsOf(polynomial []number, samples []sample) []float64 {
	errors := make([]float64, len(samples))
	for i, s := range samples {
		sum := bigmath.Of(0)
		for _, c := range slices.Backward(polynomial) {
			sum = sum.Mul(s.x).Add(c)
		}
		errors[i] = sum.Sub(s.value).Mul(s.weight).Float64()
	}
	return errors
}

func worst(errors []float64) float64 { return max(slices.Max(errors), -slices.Min(errors)) }

// peaks returns the indexes of up to n extreme errors of alternating sign: none below floor, and the worst among them.
func peaks(errors []float64, floor float64, n int) []int {
	var found []int
	for i, e := range errors {
		switch last := len(found) - 1; {
		case math.Abs(e) < floor:
		case last < 0 || math.Signbit(e) != math.Signbit(errors[found[last]]):
			found = append(found, i)
		case math.Abs(e) > math.Abs(errors[found[last]]):
			found[last] = i
		}
	}
	for len(found) > n {
		if math.Abs(errors[found[0]]) < math.Abs(errors[found[len(found)-1]]) {
			found = found[1:]
		} else {
			found = found[:len(found)-1]
		}
	}
	return found
}
