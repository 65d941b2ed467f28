package ir

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEvalAtTheEdges(t *testing.T) {
	const all, nan = math.MaxUint64, 0x7fc00000
	f := F32.FloatBits
	for _, c := range []struct {
		op         Op
		t, from    Type
		x, y, want uint64
	}{
		{OpSDiv, I32, I32, 0x80000000, 0xffffffff, 0x80000000},
		{OpSRem, I64, I64, 1 << 63, all, 0},
		{OpUDiv, I8, I8, 7, 0, 7},
		{OpSMulHi, I64, I64, all, 5, all},
		{OpSMulHi, I8, I8, 0x80, 0x80, 0x40},
		{OpUMulHi, I16, I16, 0xffff, 0xffff, 0xfffe},
		{OpShl, I32, I32, 1, 33, 2},
		{OpAShr, I8, I8, 0x80, 7, 0xff},
		{OpRotL, I8, I8, 0x81, 9, 3},
		{OpRotL, I64, I64, 5, 0, 5},
		{OpAbs, I16, I16, 0x8000, 0, 0x8000},
		{OpClz, I16, I16, 0, 0, 16},
		{OpCtz, I8, I8, 0, 0, 8},
		{OpXor, Bool, Bool, 1, 1, 0},
		{OpSExt, I16, Bool, 1, 0, 0xffff},
		{OpFMin, F32, F32, nan, f(1), f(1)},
		{OpFMax, F32, F32, f(1), nan, nan},
		{OpFNe, Bool, F32, nan, nan, 1},
		{OpFLe, Bool, F32, nan, nan, 0},
		{OpFToSI, I32, F32, nan, 0, 0x80000000},
		{OpFToSI, I32, F32, f(-1.5), 0, 0xffffffff},
		{OpFToUI, I32, F32, f(3e9), 0, 3e9},
		{OpFToUI, I32, F32, f(5e9), 0, 0},
		{OpUIToF, F32, I64, 1<<63 + 1<<39 + 1, 0, f(1<<63 + 1<<40)},
		{OpFToHalf, I16, F32, f(65520), 0, 0x7c00},
		{OpFToHalf, I16, F32, f(0x1p-25), 0, 0},
		{OpFToHalf, I16, F32, f(1 + 0x3p-11), 0, 0x3c02},
		{OpHalfToF, F32, I16, 0x8001, 0, f(-0x1p-24)},
	} {
		assert.Equal(t, c.want, Eval(c.op, c.t, c.from, c.x, c.y, 0), "%s %s %#x %#x", c.op, c.t, c.x, c.y)
	}
}

func TestEveryHalfSurvivesWidening(t *testing.T) {
	for half := range 1 << 16 {
		want := uint16(half)
		if half&0x7fff > 0x7c00 {
			want |= 0x200
		}
		require.Equal(t, want, FloatToHalf(HalfToFloat(uint16(half))))
	}
}

func TestIntegersRoundOnceThroughFloat64(t *testing.T) {
	for shift := range 40 {
		for _, tie := range []uint64{1<<24 + 1, 1<<24 + 3, 1<<25 - 1} {
			for _, n := range []uint64{tie<<shift - 1, tie << shift, tie<<shift + 1, 224222003377722} {
				want, _ := new(big.Float).SetUint64(n).Float32()
				require.Equal(t, want, roundThroughFloat64(n), n)
				want, _ = new(big.Float).SetInt64(-int64(n)).Float32()
				require.Equal(t, want, roundThroughFloat64(-int64(n)), n)
			}
		}
	}
}

func TestFMA32RoundsOnce(t *testing.T) {
	// The product is a tie in single precision, and the addend is too small to show in double precision.
	assert.Equal(t, float32(1+0x1p-11+0x1p-23), FMA32(1+0x1p-12, 1+0x1p-12, 0x1p-80))
	rapid.Check(t, func(t *rapid.T) {
		x, y, z := rapid.Float32().Draw(t, "x"), rapid.Float32().Draw(t, "y"), rapid.Float32().Draw(t, "z")
		exact := big.NewFloat(float64(x) * float64(y)).SetPrec(1000)
		want, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
		assert.Equal(t, want, FMA32(x, y, z))
	})
}
