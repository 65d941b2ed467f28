package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Section "Relational Functions".
func TestRelations(t *testing.T) {
	for _, s := range realTypes {
		for name, holds := range map[string]func(x, y float64) bool{
			"isequal":        func(x, y float64) bool { return x == y },
			"isnotequal":     func(x, y float64) bool { return x != y },
			"isgreater":      func(x, y float64) bool { return x > y },
			"isgreaterequal": func(x, y float64) bool { return x >= y },
			"isless":         func(x, y float64) bool { return x < y },
			"islessequal":    func(x, y float64) bool { return x <= y },
			"islessgreater":  func(x, y float64) bool { return x < y || x > y },
			"isordered":      func(x, y float64) bool { return !math.IsNaN(x) && !math.IsNaN(y) },
			"isunordered":    func(x, y float64) bool { return math.IsNaN(x) || math.IsNaN(y) },
		} {
			checkTruth(t, name, []scalar{s, s}, func(a []uint64) bool { return holds(s.real(a[0]), s.real(a[1])) })
		}
		for name, holds := range map[string]func(magnitude uint64) bool{
			"isnan":    func(m uint64) bool { return m > s.infinity() },
			"isinf":    func(m uint64) bool { return m == s.infinity() },
			"isfinite": func(m uint64) bool { return m < s.infinity() },
			"isnormal": func(m uint64) bool { return m < s.infinity() && m>>s.mantissa != 0 },
		} {
			checkTruth(t, name, []scalar{s}, func(a []uint64) bool { return holds(a[0] &^ s.signBit()) })
		}
		checkTruth(t, "signbit", []scalar{s}, func(a []uint64) bool { return a[0] >= s.signBit() })
	}
}

// checkTruth expects 1 from a scalar for true, and all ones from a vector.
func checkTruth(t *testing.T, name string, params []scalar, holds func([]uint64) bool) {
	elementwise{name: name, result: clInt, params: params, widths: []int{1},
		want: func(a []uint64) uint64 { return choose[uint64](holds(a), 1, 0) }}.check(t)
	elementwise{name: name, result: integerType(params[0].bits, true), params: params, widths: []int{3},
		want: func(a []uint64) uint64 { return choose(holds(a), params[0].mask(), 0) }}.check(t)
}

func TestSelection(t *testing.T) {
	for _, s := range numberTypes {
		elementwise{name: "bitselect", result: s, params: []scalar{s, s, s},
			want: func(a []uint64) uint64 { return a[0]&^a[2] | a[1]&a[2] }}.check(t)
		for _, signed := range []bool{true, false} {
			params := []scalar{s, s, integerType(s.bits, signed)}
			elementwise{name: "select", result: s, params: params, widths: []int{1},
				want: func(a []uint64) uint64 { return choose(a[2] != 0, a[1], a[0]) }}.check(t)
			elementwise{name: "select", result: s, params: params, widths: []int{choose(signed, 3, 8)},
				want: func(a []uint64) uint64 { return choose(a[2] >= s.signBit(), a[1], a[0]) }}.check(t)
		}
	}
}

func TestAnyAndAll(t *testing.T) {
	for _, s := range []scalar{clChar, clShort, clInt, clLong} {
		for _, width := range append([]int{1}, vectorWidths...) {
			// Each vector is all clear or all set, but for at most one component.
			var in, want []uint64
			for _, background := range []uint64{s.signBit() - 1, s.signBit()} {
				for odd := -1; odd < width; odd++ {
					vector := slices.Repeat([]uint64{background}, width)
					if odd >= 0 {
						vector[odd] ^= s.mask()
					}
					in = append(in, vector...)
					want = append(want, slices.Max(vector)/s.signBit(), slices.Min(vector)/s.signBit())
				}
			}
			source := fmt.Sprintf(`kernel void run(global int2* out, global %s* in) {
				size_t i = get_global_id(0);
				out[i] = (int2)(any(%s), all(%[2]s));
			}`, s.name, loadExpression("in", width))
			args := []any{make([]byte, 4*len(want)), s.pack(in)}
			onBothEngines(t, source, launch{global: []int{len(want) / 2}, args: args}, func(engine string, buffers [][]byte) {
				assert.Equal(t, want, clInt.unpack(buffers[0]), "%s, %s", s.vector(width), engine)
			})
		}
	}
}
