//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"testing"

	"github.com/weftcl/weft/internal/ir"
)

// smallArithmetic returns a random expression of type t whose inputs are integers of 8 and 16 bits.
func (b *bench) smallArithmetic(p *program, t ir.Type, depth int) *ir.Value {
	resized := func(x *ir.Value) *ir.Value { return p.Resize(pick(b.Rand, ir.OpZExt, ir.OpSExt), t, x) }
	switch kind := b.IntN(12); {
	case depth == 0 && kind < 2:
		return p.ConstInt(t, pick[int64](b.Rand, -129, -128, -1, 0, 3, 127, 128, 255, 256, 32767, 65535))
	case depth == 0 && kind < 4:
		return resized(p.Splat(p.input(pick(b.Rand, ir.I8, ir.I16, ir.I32), ir.Void, b.IntN(64)), t.Len()))
	case depth == 0:
		return resized(p.input(pick(b.Rand, ir.I8, ir.I8, ir.I8, ir.I16).Like(t), ir.Void, 2*b.IntN(64)))
	case kind < 2:
		return resized(b.smallArithmetic(p, pick(b.Rand, ir.I8, ir.I16, ir.I32).Like(t), depth))
	case kind == 2:
		return p.Unary(ir.OpAbs, b.smallArithmetic(p, t, depth-1))
	case kind < 5:
		return p.BinaryInt(pick(b.Rand, ir.OpShl, ir.OpLShr, ir.OpAShr), b.smallArithmetic(p, t, depth-1), b.Int64N(10))
	}
	op := pick(b.Rand, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax)
	return p.Binary(op, b.smallArithmetic(p, t, depth-1), b.smallArithmetic(p, t, b.IntN(depth)))
}

func TestArithmeticOnSmallIntegers(t *testing.T) {
	onEachISA(t, func(b *bench) {
		for range 5 * *programs {
			p, lanes := newProgram(), pick(b.Rand, 5, 8, 16, 19, 32, 64, 80)
			x := b.smallArithmetic(p, pick(b.Rand, ir.I8, ir.I16, ir.I32, ir.I32).Vector(lanes), 1+b.IntN(3))
			p.output(p.Resize(ir.OpZExt, pick(b.Rand, ir.I8, ir.I16).Vector(lanes), x), 0)
			b.check(p, ir.I8, 2*lanes+1, 2, func() { b.putAwkward(0, ir.I8.Vector(288)) })
		}
	})
}
