//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/internal/ir"
)

// affine returns a small random expression that is linear in the counter, or now and then one that is not.
func (b *bench) affine(p *program, counter *ir.Value, invariants []*ir.Value, depth int) *ir.Value {
	t := counter.Type
	if depth == 0 {
		return counter
	}
	x, y := b.affine(p, counter, invariants, depth-1), p.Resize(ir.OpSExt, t, pick(b.Rand, invariants...))
	op := pick(b.Rand, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl)
	switch kind := b.IntN(5); {
	case op == ir.OpShl:
		y = p.ConstInt(t, 1)
	case kind == 0:
		y = p.ConstInt(t, int64(b.IntN(7)-3))
	case kind == 1:
		y = counter
	case kind == 2:
		x, y = y, x
	}
	v := p.Binary(op, x, y)
	v.Flags = pick(b.Rand, 0, ir.NoSignedWrap, ir.NoSignedWrap)
	return v
}

func TestAddressesThatStepThroughALoop(t *testing.T) {
	b := newBench(t)
	b.fillRandomly()
	for range 1000 {
		p, t := newProgram(), pick(b.Rand, ir.I32, ir.I32, ir.I64)
		var invariants []*ir.Value
		for i := range 3 {
			invariants = append(invariants, p.Emit(ir.OpSExt, t, p.BinaryInt(ir.OpAShr, p.input(ir.I8, ir.Void, i), 6)))
		}
		middle, loop, exit := p.Offset(p.in, bufferBytes/2), p.NewBlock(), p.NewBlock()
		p.Jump(loop)
		p.Block = loop
		trips, sum := loop.NewPhi(ir.I32, p.Const(ir.I32, 0)), loop.NewPhi(ir.I32, p.Const(ir.I32, 0))
		counter := loop.NewPhi(t, pick(b.Rand, invariants[0], p.Const(t, 0)))
		total := sum
		for range 1 + b.IntN(4) {
			index := p.Resize(ir.OpSExt, pick(b.Rand, ir.I32, ir.I64), b.affine(p, counter, invariants, b.IntN(4)))
			element := p.PtrAdd(middle, index, pick[int64](b.Rand, 1, 4, 6))
			element.Flags = pick(b.Rand, 0, ir.InBounds, ir.InBounds)
			at := p.Offset(element, int64(b.IntN(2)))
			total = p.Binary(ir.OpAdd, p.BinaryInt(ir.OpMul, total, 31), p.Load(ir.I32, at))
		}
		next := p.Binary(ir.OpAdd, counter, pick(b.Rand, invariants[1], p.Const(t, 1)))
		next.Flags = pick(b.Rand, 0, ir.NoSignedWrap)
		trips.Args, sum.Args, counter.Args = append(trips.Args, p.BinaryInt(ir.OpAdd, trips, 1)), append(sum.Args, total), append(counter.Args, next)
		p.Branch(p.BinaryInt(ir.OpSLt, trips, 3), loop, exit)
		p.Block = exit
		p.output(total, 0)
		b.check(p, ir.I32, 4, 3, func() { put(b.in, ir.I32, func(int) uint64 { return b.Uint64() }) })
	}
}

func TestAnIndexMayWrapBetweenTheAccessesThatHappen(t *testing.T) {
	b := newBench(t)
	b.fillRandomly()
	b.compile(parse(t, `
func @f(%0 ptr.global, %1 ptr.global) {
b0:
  jump -> b1
b1:
  %3 = phi i32 b0: 0, b3: %11
  %4 = mul i32 %3, 0x40000001
  %5 = ult bool %4, i32:100
  branch %5 -> b2, b3
b2:
  %7 = ptradd ptr.global %1, %4 [4]
  store %7, %3
  jump -> b3
b3:
  %11 = add.nsw i32 %3, 1
  %12 = slt bool %11, i32:50
  branch %12 -> b1, b4
b4:
  return
}`)).agree(ir.I32, b.out[:400])
	assert.EqualValues(t, 48, b.out[48*4])
}
