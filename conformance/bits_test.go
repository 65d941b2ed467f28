package conformance

import (
	"fmt"
	"math/big"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/require"
)

// Section "Extended Bit Operations", for every field that a type has room for.
func TestBitFields(t *testing.T) {
	for i, s := range integerTypes {
		elementwise{name: "bit_reverse", result: s, params: []scalar{s}, want: func(a []uint64) uint64 { return bits.Reverse64(a[0]) >> (64 - s.bits) }}.check(t)

		width, random := []int{1, 3, 1, 2, 4}[i%5], newRandom()
		var fields, bases, inserts []uint64
		want := make([][]uint64, 3)
		for count := range s.bits + 1 {
			for offset := range s.bits + 1 - count {
				fields = append(fields, uint64(offset), uint64(count))
				for range width {
					base, insert, ones := random.Uint64()&s.mask(), random.Uint64()&s.mask(), uint64(1)<<count-1
					field, sign := base>>offset&ones, (ones>>1+1)&ones
					bases, inserts = append(bases, base), append(inserts, insert)
					for k, result := range []uint64{base&^(ones<<offset) | insert&ones<<offset, field, field ^ sign - sign} {
						want[k] = append(want[k], result&s.mask())
					}
				}
			}
		}
		source := fmt.Sprintf(`kernel void run(global %s* out0, global %[1]s* out1, global %[1]s* out2, global %[1]s* bases, global %[1]s* inserts, global uint2* fields) {
			size_t i = get_global_id(0); %s base = %s, insert = %s;`, s.name, s.vector(width), loadExpression("bases", width), loadExpression("inserts", width))
		for k, call := range []string{"insert(base, insert", "extract_unsigned(base", "extract_signed(base"} {
			source += storeStatement("as_"+s.vector(width)+"(bitfield_"+call+", fields[i].x, fields[i].y))", fmt.Sprint("out", k), width)
		}
		blank := make([]byte, len(bases)*s.bits/8)
		l := launch{global: []int{len(fields) / 2}, args: []any{blank, blank, blank, s.pack(bases), s.pack(inserts), clUint.pack(fields)}}
		onBothEngines(t, source+"}", l, func(engine string, buffers [][]byte) {
			for k := range want {
				require.Equal(t, want[k], s.unpack(buffers[k]), "%s, result %d, %s", s.vector(width), k, engine)
			}
		})
	}
}

// The packed forms call those on vectors.
func TestIntegerDotProducts(t *testing.T) {
	for _, c := range []struct {
		suffix       string
		a, b, result scalar
	}{{"uu_uint", clUchar, clUchar, clUint}, {"ss_int", clChar, clChar, clInt}, {"us_int", clUchar, clChar, clInt}, {"su_int", clChar, clUchar, clInt}} {
		dot := func(args []uint64) *big.Int {
			sum := new(big.Int)
			for shift := 0; shift < 32; shift += 8 {
				sum.Add(sum, bigProduct(c.a.integer(args[0]>>shift&255), c.b.integer(args[1]>>shift&255)))
			}
			return sum
		}
		elementwise{name: "dot_4x8packed_" + c.suffix, result: c.result, params: []scalar{clUint, clUint}, widths: []int{1},
			want: func(a []uint64) uint64 { return c.result.wrap(dot(a)) }}.check(t)
		elementwise{name: "dot_acc_sat_4x8packed_" + c.suffix, result: c.result, params: []scalar{clUint, clUint, c.result}, widths: []int{1},
			want: func(a []uint64) uint64 { return c.result.saturate(bigSum(dot(a), c.result.integer(a[2]))) }}.check(t)
	}
}
