//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/codegen"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// checkRandomly compares the engines on programs of two vectors of integers.
func (b *bench) checkRandomly(programs int, build func(p *program, x, y *ir.Value) *ir.Value) {
	for range programs {
		p, t := newProgram(), pick(b.Rand, ir.I32, ir.I64).Vector(pick(b.Rand, 1, 3, 8, 16))
		p.output(build(p, p.input(t, ir.Void, 0), p.input(t, ir.Void, argBytes)), 0)
		b.check(p, t, argBytes, 4, func() {
			b.putAwkward(0, t)
			put(b.in[argBytes:], t, func(int) uint64 { return b.Uint64() | pick(b.Rand, 0, ^uint64(0xff)) })
		})
	}
}

func TestHighProductsOfEveryLength(t *testing.T) {
	withAndWithoutFeatures(t, func(b *bench) {
		b.checkRandomly(300, func(p *program, x, y *ir.Value) *ir.Value {
			shorten := func(v *ir.Value) *ir.Value {
				return p.BinaryInt(ir.OpLShr, v, pick[int64](b.Rand, 0, 0, 11, 12, 13, 23, 24, 32))
			}
			x = pick(b.Rand, x, y, p.Const(x.Type, b.Uint64()))
			return p.Binary(pick(b.Rand, ir.OpUMulHi, ir.OpUMulHi, ir.OpSMulHi), shorten(x), shorten(y))
		})
	})
}

func TestCarriesAndCountsOfBits(t *testing.T) {
	withAndWithoutFeatures(t, func(b *bench) {
		b.checkRandomly(100, func(p *program, x, y *ir.Value) *ir.Value {
			carry := p.Convert(pick(b.Rand, ir.OpZExt, ir.OpSExt), x.Type, p.Binary(ir.OpULt, x, y))
			terms := [...]*ir.Value{p.Unary(ir.OpPopCount, y), carry, x}
			first := b.IntN(2)
			return p.Binary(pick(b.Rand, ir.OpAdd, ir.OpSub), terms[first], terms[first+1])
		})
	})
}

func TestTreesThatMoveBytes(t *testing.T) {
	onEachISA(t, func(b *bench) {
		b.checkRandomly(300, func(p *program, x, y *ir.Value) *ir.Value {
			size, tree := int64(x.Type.ElemSize()), p.Const(x.Type, 0)
			for to := range size {
				moved := p.BinaryInt(pick(b.Rand, ir.OpShl, ir.OpLShr, ir.OpRotL), pick(b.Rand, y, y, y, y, y, y, y, x), 8*b.Int64N(size))
				mask := pick[int64](b.Rand, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xffff, 0x7f) << (8 * to)
				switch b.IntN(3) {
				case 0:
					tree = p.Binary(ir.OpXor, tree, p.BinaryInt(ir.OpAnd, p.Binary(ir.OpXor, tree, moved), mask))
				case 1:
					tree = p.Binary(ir.OpOr, tree, p.BinaryInt(ir.OpAnd, moved, mask))
				}
			}
			return tree
		})
	})
}

func TestFunnelShifts(t *testing.T) {
	onEachISA(t, func(b *bench) {
		b.checkRandomly(100, func(p *program, x, y *ir.Value) *ir.Value {
			bits := int64(x.Type.Bits())
			count := b.Int64N(bits + 1)
			return p.Binary(pick(b.Rand, ir.OpOr, ir.OpXor), p.BinaryInt(ir.OpLShr, x, bits-count+b.Int64N(8)/7), p.BinaryInt(ir.OpShl, y, count))
		})
	})
}

func TestLongChainsInAnyOrder(t *testing.T) {
	onEachISA(t, func(b *bench) {
		b.checkRandomly(40, func(p *program, x, y *ir.Value) *ir.Value {
			values := []*ir.Value{x, y}
			for range 80 {
				op, last := pick(b.Rand, ir.OpAdd, ir.OpAdd, ir.OpXor), values[len(values)-1]
				chain := p.BinaryInt(ir.OpRotL, last, b.Int64N(32))
				for range 1 + b.IntN(6) {
					chain = p.Binary(op, chain, pick(b.Rand, pick(b.Rand, values...), p.Const(x.Type, b.Uint64())))
				}
				values = append(values, p.Select(p.Binary(ir.OpULt, last, x), chain, p.Not(chain)))
			}
			return values[len(values)-1]
		})
	})
}

func TestIdiomsGetTheirInstructions(t *testing.T) {
	const frame = "func @f(%p ptr.global) {\nb0:\n%x = load T %p\n%q = ptradd ptr.global %p, i64:64 [1]\n%y = load T %q\nBODY\nstore %p, %r\nreturn\n}"
	const swap = "%a = rotl T %x, 8; %b = rotl T %x, 24; %c = xor T %a, %b; %d = and T %c, 0xff00ff; %r = xor T %b, %d"
	const bytes = "%a = and T %x, 255; %b = lshr T %x, 24; %c = lshr T %x, 8; %d = and T %c, 255; %e = add T %a, %b; %f = mul T %d, 3; %r = add T %e, %f"
	newest := target.AVX512.With(target.AllFeatures)
	for _, c := range []struct {
		on              *target.Target
		t, body, wanted string
	}{
		{newest, "i32x16", bytes, "vpdpbusd"},
		{target.AVX2.With(target.DotProducts), "i32x8", bytes, "{vex} vpdpbusd"},
		{target.AVX2, "i32x8", bytes, "vpmaddubsw"},
		{target.NEON.With(target.DotProducts), "i32x4", bytes, "udot"},
		{target.AVX2, "i32x8", swap, "vpshufb.32 v2, "},
		{newest, "i64x8", "%r = umulhi T %x, %y", "vpmadd52huq"},
		{newest, "i32x16", "%r = popcount T %x", "vpopcntd"},
		{newest, "i32x16", "%a = shl T %x, 5; %b = lshr T %y, 27; %r = or T %a, %b", "vpshldd"},
		{newest, "i32x16", "%m = slt boolx16 %x, %y; %r = gather T %p, %x, %m [4]", "vpgatherdd"},
		{target.AVX512, "i64x8", "%m = ult boolx8 %x, %y; %c = zext T %m; %r = add T %c, %x", "vpaddq.merge"},
	} {
		var dump strings.Builder
		text := strings.NewReplacer(" T ", " "+c.t+" ", "; ", "\n").Replace(strings.Replace(frame, "BODY", c.body, 1))
		instruments := &pass.Instruments{Verify: true, Dump: []string{"prune"}, Output: &dump}
		_, err := codegen.Compile(parse(t, text), codegen.Options{Target: c.on, Instruments: instruments})
		require.NoError(t, err)
		assert.Contains(t, dump.String(), c.wanted)
	}
}

func TestChainTakesItsLatestOperandLast(t *testing.T) {
	var dump strings.Builder
	instruments := &pass.Instruments{Verify: true, Dump: []string{"criticalpath"}, Output: &dump}
	_, err := codegen.Compile(parse(t, `
func @f(%a i64, %b i64, %n i64) i64 {
b0:
  jump -> b1
b1:
  %x = phi i64 b0: 1, b1: %sum
  %y = phi i64 b0: 2, b1: %x
  %late = mul i64 %x, %x
  %part = add i64 %late, %y
  %sum = add i64 %part, %a
  %again = ult bool %sum, %n
  branch %again -> b1, b2
b2:
  return %sum
}`), codegen.Options{Target: target.AVX2, Instruments: instruments})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)v6 = imul.8 v4, v4\n  v7 = add.8 v5, v1\n  v8 = add.8 v7, v6\n`, dump.String())
}
