//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// smallIntegers is one side of a sum of products: it gives the 32-bit vector for each slot of a word.
type smallIntegers func(slot int) *ir.Value

// randomSide reads its integers from an offset of the input, in one of the ways that kernels do.
func (b *bench) randomSide(p *program, t, elem ir.Type, offset int, uniform bool) smallIntegers {
	extension, at := pick(b.Rand, ir.OpZExt, ir.OpSExt), p.Offset(p.in, int64(offset))
	narrow := func(x *ir.Value) *ir.Value {
		return p.Convert(extension, ir.I32.Like(x.Type), p.Convert(ir.OpTrunc, elem.Like(x.Type), x))
	}
	lanes, bits := t.Len(), int64(elem.Bits())
	if uniform {
		lanes = 1
	}
	words, skew := p.Load(pick(b.Rand, ir.I32, ir.I32, ir.I64).Vector(lanes), at), pick[int64](b.Rand, 0, 0, 0, 4, 8, 32)
	shifted := func(op ir.Op, slot int) *ir.Value { return p.BinaryInt(op, words, int64(slot)*bits+skew) }
	mask := pick[int64](b.Rand, 1<<bits-1, 1<<bits-1, 15, 0x7e)
	ways := []smallIntegers{
		func(slot int) *ir.Value { return narrow(shifted(ir.OpLShr, slot)) },
		func(slot int) *ir.Value { return narrow(shifted(ir.OpAShr, slot)) },
		func(slot int) *ir.Value {
			return p.Resize(ir.OpZExt, ir.I32.Vector(lanes), p.BinaryInt(ir.OpAnd, shifted(ir.OpLShr, slot), mask))
		},
		func(slot int) *ir.Value {
			top := p.BinaryInt(ir.OpShl, p.Resize(ir.OpZExt, ir.I32.Vector(lanes), words), 32-bits*int64(slot+1))
			return p.BinaryInt(ir.OpAShr, top, 32-bits)
		},
	}
	if uniform {
		step, copied := int64(pick(b.Rand, 1, 1, 1, 2)*elem.Size()), p.Offset(p.out, argBytes)
		p.Store(copied, p.Load(ir.I64, at))
		ways = append(ways, func(slot int) *ir.Value {
			if b.IntN(12) == 0 {
				p.Store(p.Offset(copied, step), p.Const(elem, 7)) // between two loads that would be one
			}
			return p.Convert(extension, ir.I32, p.Load(elem, p.Offset(copied, step*int64(slot))))
		}, func(int) *ir.Value { return p.ConstInt(ir.I32, b.Int64N(300)-100) })
	} else {
		perWord := 4 / elem.Size()
		records := p.Emit(ir.OpLoadLanes, elem.Vector(2*perWord*lanes), at, p.ConstInt(ir.I64, 8), p.Const(ir.Bool.Like(t), 1))
		first := pick(b.Rand, 0, 0, perWord, 1)
		ways = append(ways, func(slot int) *ir.Value {
			return p.Convert(extension, t, p.Extract(records, (first+slot)*lanes, lanes))
		})
	}
	way, bias := ways[min(b.IntN(len(ways)+2), len(ways)-1-b.IntN(2))], b.randomBias(p, ir.I32.Vector(lanes))
	return func(slot int) *ir.Value {
		if uniform {
			return p.Splat(bias(way(slot)), t.Len())
		}
		return bias(way(slot))
	}
}

func (b *bench) randomBias(p *program, t ir.Type) func(*ir.Value) *ir.Value {
	if b.IntN(5) > 0 {
		return func(x *ir.Value) *ir.Value { return x }
	}
	op, offset := pick(b.Rand, ir.OpAdd, ir.OpSub), pick(b.Rand, p.ConstInt(t, -8), p.input(t, ir.Void, 2*argBytes))
	return func(x *ir.Value) *ir.Value { return p.Binary(op, x, offset) }
}

func (b *bench) randomSumOfProducts(p *program, t ir.Type) *ir.Value {
	sum := p.input(t, ir.Void, 3*argBytes)
	for range 1 + b.IntN(2) {
		elem := pick(b.Rand, ir.I8, ir.I8, ir.I8, ir.I16)
		left, right := b.randomSide(p, t, elem, 0, false), b.randomSide(p, t, elem, argBytes, b.IntN(2) == 0)
		term := pick(b.Rand,
			func(x, y *ir.Value) *ir.Value { return p.Binary(ir.OpMul, x, y) },
			func(x, y *ir.Value) *ir.Value { return p.Binary(ir.OpMul, y, x) },
			func(x, _ *ir.Value) *ir.Value { return p.BinaryInt(ir.OpShl, x, b.Int64N(9)) },
			func(x, y *ir.Value) *ir.Value { return p.Unary(ir.OpAbs, p.Binary(ir.OpSub, x, y)) },
			func(x, y *ir.Value) *ir.Value {
				return p.Binary(ir.OpSub, p.Binary(ir.OpSMax, x, y), p.Binary(ir.OpSMin, x, y))
			},
			func(x, y *ir.Value) *ir.Value { d := p.Binary(ir.OpSub, x, y); return p.Binary(ir.OpMul, d, d) },
		)
		slots := b.Perm(4 / elem.Size())
		for _, slot := range slots[:len(slots)-b.IntN(5)/4] {
			sum = p.Binary(ir.OpAdd, sum, term(left(slot), right((slot+b.IntN(16)/15)%len(slots))))
		}
	}
	return sum
}

func TestSumsOfProductsOfSmallIntegers(t *testing.T) {
	withAndWithoutFeatures(t, func(b *bench) {
		var dump strings.Builder
		b.instruments.Dump, b.instruments.Output = []string{"dotproducts"}, &dump
		for range 250 {
			p, t := newProgram(), ir.I32.Vector(pick(b.Rand, 3, 4, 8, 16, 40))
			p.output(b.randomSumOfProducts(p, t), 0)
			b.check(p, t, argBytes, 2, func() {
				for i := range b.in[:4*argBytes] {
					b.in[i] = pick(b.Rand, 127, 128, 255, byte(b.Uint32()), byte(b.Uint32()))
				}
			})
		}
		ops := []ir.Op{ir.OpDotHalves}
		if b.isa != target.NEON {
			ops = ir.ClassPacked.Ops()
		}
		for _, op := range ops {
			assert.GreaterOrEqual(b, strings.Count(dump.String(), " = "+op.String()), 2, op)
		}
	})
}
