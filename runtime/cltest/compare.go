package cltest

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unsafe"
)

// Equal reports the first elements that differ as an error of the test, and returns whether there are none.
// NaN differs from itself, as for ==, but not for [WithinULP].
func Equal[T comparable](t testing.TB, got, want []T) bool {
	t.Helper()
	return compare(t, len(got), len(want), "differ", func(i int) string {
		if got[i] == want[i] {
			return ""
		}
		return fmt.Sprintf("got %+v, want %+v", got[i], want[i])
	})
}

// WithinULP is [Equal] with a tolerance in units in the last place of got's type, which is how OpenCL states
// the accuracy of its functions. want may be more precise than got; a correctly rounded result is then within
// 0.5. NaN matches NaN, and an infinity matches what rounds to it.
func WithinULP[T, Reference ~float32 | ~float64](t testing.TB, got []T, want []Reference, ulps float64) bool {
	t.Helper()
	return compare(t, len(got), len(want), fmt.Sprintf("are off by more than %v ULP", ulps), func(i int) string {
		off := ulpError(got[i], float64(want[i]))
		if off <= ulps {
			return ""
		}
		return fmt.Sprintf("got %v, want %v (%.3g ULP)", got[i], want[i], off)
	})
}

func ulpError[T ~float32 | ~float64](got T, want float64) float64 {
	x := float64(got)
	switch {
	case math.IsNaN(x) && math.IsNaN(want), math.IsInf(x, 0) && got == T(want):
		return 0
	case math.IsNaN(x) || math.IsNaN(want) || math.IsInf(x, 0) || math.IsInf(want, 0):
		return math.Inf(1)
	}
	precision, leastExponent := 53, -1021
	if unsafe.Sizeof(got) == 4 {
		precision, leastExponent = 24, -125
	}
	_, exponent := math.Frexp(want)
	if want == 0 {
		exponent = leastExponent
	}
	return math.Ldexp(math.Abs(x-want), precision-max(exponent, leastExponent))
}

// compare reports the elements for which describe has something to say.
func compare(t testing.TB, got, want int, problem string, describe func(i int) string) bool {
	t.Helper()
	const shown = 8
	if got != want {
		t.Errorf("got %d elements, want %d", got, want)
		return false
	}
	var list strings.Builder
	wrong := 0
	for i := range got {
		if text := describe(i); text != "" {
			wrong++
			if wrong <= shown {
				fmt.Fprintf(&list, "\n[%d] %s", i, text)
			}
		}
	}
	if wrong > shown {
		fmt.Fprintf(&list, "\nand %d more", wrong-shown)
	}
	if wrong > 0 {
		t.Errorf("%d of %d elements %s:%s", wrong, got, problem, list.String())
	}
	return wrong == 0
}
