//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"slices"
	"testing"

	"github.com/weftcl/weft/internal/ir"
)

const argBytes = 1 << 10

// signatures returns the result and argument types with which a lanewise operation is well typed.
func signatures(op ir.Op, lanes int) (found [][]ir.Type) {
	kinds := append([]ir.Type{ir.Bool}, numbers...)
	for _, result := range kinds {
		for _, arg := range kinds {
			signature := append([]ir.Type{result.Vector(lanes)}, slices.Repeat([]ir.Type{arg.Vector(lanes)}, op.Arity())...)
			if op == ir.OpSelect {
				signature[1] = ir.Bool.Vector(lanes)
			}
			f := ir.NewFunc("probe", signature[0], signature[1:]...)
			b := ir.NewBuilder(f.NewBlock())
			b.Return(b.Emit(op, f.Result, f.Params...))
			if ir.Verify(f) == nil {
				found = append(found, signature)
			}
		}
	}
	return found
}

// checkOperation takes each argument from memory, unless its bit in constants is set.
func (b *bench) checkOperation(op ir.Op, signature []ir.Type, constants int) {
	p := newProgram()
	var args []*ir.Value
	stored := slices.Clone(signature[1:])
	for i, t := range signature[1:] {
		if t.IsBool() {
			stored[i] = pick(b.Rand, ir.I32, ir.I64).Like(t)
		}
		if constants>>i&1 != 0 {
			args = append(args, p.Const(t, pick(b.Rand, awkward(b.Rand, t), 8*b.Uint64N(8))))
		} else {
			args = append(args, p.input(t, stored[i], i*argBytes))
		}
	}
	p.output(p.Emit(op, signature[0], args...), 0)
	b.check(p, signature[0], argBytes, 2+64/signature[0].Len(), func() {
		for i, t := range stored {
			b.putAwkward(i*argBytes, t)
		}
	})
}

func TestEveryLanewiseOperation(t *testing.T) {
	for op := range ir.NumOps {
		if !op.Is(ir.Lanewise) || op.In(ir.ClassPacked) { // the back end makes those itself
			continue
		}
		t.Run(op.String(), func(t *testing.T) {
			onEachISA(t, func(b *bench) {
				for _, lanes := range laneCounts {
					for _, signature := range signatures(op, lanes) {
						for constants := range 1 << op.Arity() {
							b.checkOperation(op, signature, constants)
						}
						if op == ir.OpSelect {
							signature[1] = ir.Bool
							b.checkOperation(op, signature, 0)
						}
					}
				}
			})
		})
	}
}

func TestFieldsOfShiftedLanes(t *testing.T) {
	onEachISA(t, func(b *bench) {
		for range 300 {
			p, t := newProgram(), pick(b.Rand, integers...).Vector(pick(b.Rand, 1, 4, 8))
			shifted := p.BinaryInt(pick(b.Rand, ir.OpShl, ir.OpLShr, ir.OpAShr), p.input(t, ir.Void, 0), 4*b.Int64N(16))
			field := p.BinaryInt(ir.OpAnd, shifted, pick[int64](b.Rand, 0xff, 0xffff, 0xff00ff00, 0xfff, -256))
			p.output(p.Binary(ir.OpMul, field, p.Const(t, awkward(b.Rand, t))), 0)
			b.check(p, t, argBytes, 2, func() { put(b.in, t, func(int) uint64 { return b.Uint64() }) })
		}
	})
}

// bitwiseTree returns a random function of some inputs, parts of which may be used again.
func (b *bench) bitwiseTree(p *program, values *[]*ir.Value, depth int) *ir.Value {
	if depth == 0 || b.IntN(4) == 0 {
		return pick(b.Rand, *values...)
	}
	v := p.Binary(pick(b.Rand, ir.OpAnd, ir.OpOr, ir.OpXor), b.bitwiseTree(p, values, depth-1), b.bitwiseTree(p, values, depth-1))
	if b.IntN(4) == 0 {
		v = p.Not(v)
	}
	*values = append(*values, v)
	return v
}

func TestTreesOfBitwiseOperations(t *testing.T) {
	onEachISA(t, func(b *bench) {
		for range 300 {
			p, t := newProgram(), pick(b.Rand, ir.Bool, ir.Bool, ir.I8, ir.I32, ir.I64).Vector(pick(b.Rand, 3, 8, 16, 24))
			values := []*ir.Value{p.Const(t, awkward(b.Rand, t))}
			for i := range 2 + b.IntN(4) {
				values = append(values, p.input(t, pick(b.Rand, ir.I32, ir.I64), 200*i))
			}
			p.output(b.bitwiseTree(p, &values, 3), 0)
			b.check(p, ir.I8, argBytes, 2, func() { put(b.in, ir.I64.Vector(argBytes/8), func(int) uint64 { return b.Uint64() }) })
		}
	})
}

func TestOperationsOnSomeLanes(t *testing.T) {
	onEachISA(t, func(b *bench) {
		for _, op := range opsIn(ir.ClassInt | ir.ClassFloat) {
			for _, signature := range slices.Repeat(signatures(op, pick(b.Rand, 3, 8, 16, 24)), 3) {
				p, t := newProgram(), signature[0]
				var args []*ir.Value
				for i := range op.Arity() {
					args = append(args, p.input(t, ir.I32, i*argBytes))
				}
				mask := p.input(ir.Bool.Like(t), pick(b.Rand, ir.I32, ir.I64), 3*argBytes)
				p.output(p.Select(mask, p.Emit(op, t, args...), pick(b.Rand, append(args, p.Const(t, 0))...)), 0)
				b.check(p, t, argBytes, 2, func() {
					for i := range 4 {
						b.putAwkward(i*argBytes, t.Vector(64))
					}
				})
			}
		}
	})
}

func TestDividingByOneNumber(t *testing.T) {
	onEachISA(t, func(b *bench) {
		for _, op := range opsIn(ir.ClassDivision) {
			p, t := newProgram(), ir.I32.Vector(64)
			p.output(p.Binary(op, p.input(t, ir.Void, 0), p.Splat(p.input(ir.I32, ir.Void, argBytes), t.Len())), 0)
			b.check(p, t, argBytes, 300, func() {
				divisor := awkward(b.Rand, ir.I32)
				put(b.in[argBytes:], ir.I32, func(int) uint64 { return divisor })
				put(b.in, t, func(int) uint64 {
					x := awkward(b.Rand, ir.I32)
					return pick(b.Rand, x, x-x%max(divisor, 1), x-x%max(divisor, 1)-1)
				})
			})
		}
	})
}

func TestBitcastsBetweenAllShapes(t *testing.T) {
	onEachISA(t, func(b *bench) {
		for _, bytes := range []int{2, 4, 6, 8, 12, 16, 24, 32, 40, 64, 128} {
			for _, from := range numbers {
				for _, to := range numbers {
					if bytes%from.Size() != 0 || bytes%to.Size() != 0 {
						continue
					}
					p, from := newProgram(), from.Vector(bytes/from.Size())
					x := p.input(from, ir.Void, 0)
					if from.IsInt() {
						x = p.BinaryInt(ir.OpAdd, x, -1)
					}
					p.output(p.Emit(ir.OpBitcast, to.Vector(bytes/to.Size()), x), 0)
					b.check(p, ir.I8, argBytes, 2, func() { b.putAwkward(0, from) })
				}
			}
		}
	})
}

func TestMaskReductions(t *testing.T) {
	onEachISA(t, func(b *bench) {
		for _, lanes := range laneCounts {
			for _, compared := range []ir.Type{ir.I32, ir.I64} {
				p := newProgram()
				mask := p.input(ir.Bool.Vector(lanes), compared, 0)
				for i, m := range []*ir.Value{mask, p.Not(mask)} {
					p.output(p.Emit(ir.OpAny, ir.Bool, m), 16*i)
					p.output(p.Emit(ir.OpAll, ir.Bool, m), 16*i+1)
					p.output(p.Emit(ir.OpMaskBits, ir.I64, m), 16*i+8)
				}
				b.check(p, ir.I8, 32, 40, func() {
					usual, odd := b.Uint64(), b.IntN(2*lanes)
					put(b.in, compared.Vector(lanes), func(i int) uint64 {
						if i == odd {
							return ^usual
						}
						return usual
					})
				})
			}
		}
	})
}

// rearranged returns a random tree of moves between lanes.
func (b *bench) rearranged(p *program, t ir.Type, depth int) *ir.Value {
	n := t.Len()
	longer := func() *ir.Value { return b.rearranged(p, t.Vector(n+pick(b.Rand, 1, 3, 4, 8, 16)), depth-1) }
	switch kind := b.IntN(7); {
	case depth == 0 && kind == 0:
		return p.Const(t, awkward(b.Rand, t))
	case depth == 0:
		return p.input(t, pick(b.Rand, ir.I32, ir.I64), 8*b.IntN(16))
	case kind < 2 || n == 1:
		x := longer()
		return p.Extract(x, pick(b.Rand, x.Type.Len()-n, b.IntN(x.Type.Len()-n+1)), n)
	case kind == 2:
		return p.Insert(b.rearranged(p, t, depth-1), b.IntN(n), b.rearranged(p, t.Elem(), depth-1))
	case kind == 3:
		return p.Splat(b.rearranged(p, t.Elem(), depth-1), n)
	case kind == 4:
		var parts []*ir.Value
		for most := pick(b.Rand, 1, 2, 4, 8, 16); n > 0; n -= parts[len(parts)-1].Type.Len() {
			parts = append(parts, b.rearranged(p, t.Vector(min(n, pick(b.Rand, most, most, 1))), min(depth-1, 1)))
		}
		return p.Concat(parts...)
	}
	x, pattern := longer(), make(ir.Pattern, n)
	first, step, period, regular := b.IntN(4), b.IntN(5), pick(b.Rand, 1, 2, 4, 8), b.IntN(2) == 0
	for i := range pattern {
		pattern[i] = uint16(b.IntN(x.Type.Len()))
		if regular {
			pattern[i] = uint16((first*period + i/period*step*period + i%period) % x.Type.Len())
		}
	}
	return p.Shuffle(x, pattern)
}

func TestMovesBetweenLanes(t *testing.T) {
	onEachISA(t, func(b *bench) {
		for range 2000 {
			p, t := newProgram(), pick(b.Rand, append([]ir.Type{ir.Bool}, numbers...)...).Vector(pick(b.Rand, 1, 2, 3, 4, 4, 8, 8, 16, 16, 32))
			p.output(b.rearranged(p, t, 1+b.IntN(3)), 0)
			b.check(p, ir.I8, argBytes, 1, func() { put(b.in, ir.I64.Vector(argBytes/8), func(int) uint64 { return b.Uint64() }) })
		}
	})
}
