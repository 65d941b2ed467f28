package interp

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/ir"
)

func samples(t ir.Type) []uint64 {
	if t.IsFloat() {
		bits := []uint64{1, t.SignBit()}
		for _, x := range []float64{0, 1, -1.5, 1.0 / 3, 0x1p-126, 3e38, math.Inf(-1), math.NaN()} {
			bits = append(bits, t.FloatBits(x))
		}
		return bits
	}
	return []uint64{0, 1, t.Wrap(7), t.Wrap(33), t.Wrap(0x9E3779B97F4A7C15), t.SignBit(), t.SignBit() - 1, t.Wrap(math.MaxUint64)}
}

func TestEveryLanewiseOperationMatchesEval(t *testing.T) {
	types, tried := []ir.Type{ir.Bool, ir.I8, ir.I16, ir.I32, ir.I64, ir.F32, ir.F64}, map[ir.Op]bool{}
	for op := range ir.NumOps {
		if !op.Is(ir.Lanewise) {
			continue
		}
		for _, from := range types {
			for _, to := range types {
				f := ir.NewFunc("f", to, from, from, from)
				if op == ir.OpSelect {
					f = ir.NewFunc("f", to, from, to, to)
				}
				b := ir.NewBuilder(f.NewBlock())
				b.Return(b.Emit(op, to, f.Params[:op.Arity()]...))
				if ir.Verify(f) == nil {
					tried[op] = true
					compareWithEval(t, f, op)
				}
			}
		}
		assert.True(t, tried[op], op)
	}
}

func compareWithEval(t *testing.T, f *ir.Func, op ir.Op) {
	from, others := f.Params[0].Type, samples(f.Params[1].Type)
	for _, x := range samples(from) {
		for i, y := range others {
			z := others[(i+3)%len(others)]
			got, err := Call(f, x, y, z)
			require.NoError(t, err)
			want := ir.Eval(op, f.Result, from, x, y, z)
			if !f.Result.IsFloat() || !math.IsNaN(f.Result.Float(want)) || !math.IsNaN(f.Result.Float(got[0])) {
				require.Equal(t, want, got[0], "%v %v %#x %#x %#x", op, from, x, y, z)
			}
		}
	}
}

func TestMovesBetweenComponents(t *testing.T) {
	for _, c := range []struct {
		result, body string
		want         []uint64
	}{
		{"i16x3", "shuffle i16x3 %v [3 3 0]", []uint64{0x0807, 0x0807, 0x0201}},
		{"i16x2", "extract i16x2 %v [1]", []uint64{0x0403, 0x0605}},
		{"i16x4", "insert i16x4 %v, i16:9 [2]", []uint64{0x0201, 0x0403, 9, 0x0807}},
		{"i16x6", "concat i16x6 i16x2:5, %v", []uint64{5, 5, 0x0201, 0x0403, 0x0605, 0x0807}},
		{"i8x8", "bitcast i8x8 %v", []uint64{1, 2, 3, 4, 5, 6, 7, 8}},
		{"i32x2", "bitcast i32x2 %v", []uint64{0x04030201, 0x08070605}},
		{"i16x4", "select i16x4 %m, %v, 0", []uint64{0x0201, 0, 0x0605, 0x0807}},
		{"i16x4", "select i16x4 %first, %v, 0", []uint64{0x0201, 0x0403, 0x0605, 0x0807}},
		{"boolx2", "splat boolx2 %first", []uint64{1, 1}},
		{"i64", "maskbits i64 %m", []uint64{0b1101}},
		{"bool", "any bool %m", []uint64{1}},
		{"bool", "all bool %m", []uint64{0}},
	} {
		f := parse(t, "func @f(%v i16x4, %m boolx4) "+c.result+" {\nentry:\n%first = extract bool %m [0]\n%r = "+c.body+"\nreturn %r\n}")
		got, err := Call(f, 0x0201, 0x0403, 0x0605, 0x0807, 1, 0, 1, 1)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, c.body)
	}
}
