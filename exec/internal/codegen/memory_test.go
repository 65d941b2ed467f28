//go:build linux && (amd64 || arm64)

package codegen_test

import (
	"slices"
	"testing"

	"github.com/weftcl/weft/internal/ir"
)

// Where checkLanes keeps its operands in the first buffer, clear of the records at either end.
const (
	maskOffset  = 24 << 10
	whereOffset = 25 << 10
	dataOffset  = 26 << 10
)

// checkLanes makes a random per-lane access whose active records touch one end of a buffer. Lanes that
// are off point beyond that end if they can.
func (b *bench) checkLanes(op ir.Op) {
	lanes, fields := pick(b.Rand, 1, 2, 3, 4, 8, 8, 8, 16, 16, 64), pick(b.Rand, 1, 1, 1, 2, 2, 3, 4, 8, 16)
	data, masked := pick(b.Rand, numbers...).Vector(lanes*fields), b.IntN(2) == 0
	record, isStore := fields*data.ElemSize(), op.Is(ir.Effects)
	on := make([]bool, lanes)
	density := pick(b.Rand, 0, 0.5, 0.5, 0.9, 1)
	for i := range on {
		on[i] = !masked || b.Float64() < density
	}

	p, scale := newProgram(), 0
	offsets := make([]int, lanes)
	var where *ir.Value
	if op == ir.OpGather || op == ir.OpScatter {
		index := pick(b.Rand, ir.I32, ir.I64).Vector(lanes)
		scale, where = pick(b.Rand, 1, data.ElemSize(), record, 12), p.input(index, ir.Void, whereOffset)
		put(b.in[whereOffset:], index, func(i int) uint64 {
			n := b.IntN(80) - 40
			if !on[i] {
				n <<= 20
			}
			offsets[i] = n * scale
			return uint64(n)
		})
	} else {
		stride := pick(b.Rand, record, record, record, -record, 2*record, 0, data.ElemSize(), 12, -8, 68, 7)
		put(b.in[whereOffset:], ir.I64, func(int) uint64 { return uint64(stride) })
		where = p.ConstInt(ir.I64, int64(stride))
		if b.IntN(5) == 0 {
			where = p.input(ir.I64, ir.Void, whereOffset)
		}
		for i := range offsets {
			offsets[i] = i * stride
		}
	}
	var active []int
	for i, offset := range offsets {
		if on[i] {
			active = append(active, offset)
		}
	}
	base := -1 << 20
	if len(active) > 0 {
		base = pick(b.Rand, -slices.Min(active), bufferBytes-record-slices.Max(active))
	}

	mask, compared := p.Const(ir.Bool.Vector(lanes), 1), pick(b.Rand, ir.I32, ir.I64).Vector(lanes)
	if masked {
		mask = p.input(mask.Type, compared, maskOffset)
		put(b.in[maskOffset:], compared, func(i int) uint64 { return map[bool]uint64{true: ^uint64(0)}[on[i]] })
	}
	if isStore {
		p.EmitAux(op, ir.Void, uint64(scale), p.Offset(p.out, int64(base)), where, mask, p.input(data, ir.Void, dataOffset))
	} else {
		p.output(p.EmitAux(op, data, uint64(scale), p.Offset(p.in, int64(base)), where, mask), 0)
	}
	b.check(p, ir.I8, bufferBytes, 1, func() {})
}

func (b *bench) fillRandomly() {
	put(b.in, ir.I64.Vector(bufferBytes/8), func(int) uint64 { return b.Uint64() })
}

func TestAccessPerLane(t *testing.T) {
	for _, op := range opsIn(ir.ClassLaneAccess) {
		t.Run(op.String(), func(t *testing.T) {
			onEachISA(t, func(b *bench) {
				b.fillRandomly()
				for range 600 {
					b.checkLanes(op)
				}
			})
		})
	}
}

func TestLookingUpInTables(t *testing.T) {
	onEachISA(t, func(b *bench) {
		b.fillRandomly()
		for range 300 {
			p, data := newProgram(), pick(b.Rand, numbers...).Vector(pick(b.Rand, 4, 8, 16, 24))
			index, size := ir.I32.Like(data), data.ElemSize()
			bits, first := 1+b.IntN(10), pick(b.Rand, 0, 0, 3, 256)
			// The table may be shorter than the indexes' bits allow, and ends where its buffer does.
			entries := pick(b.Rand, 1<<bits, 1+b.IntN(1<<bits))
			put(b.in[whereOffset:], index, func(int) uint64 { return uint64(b.IntN(entries)) })
			indexes := p.BinaryInt(ir.OpAnd, p.input(index, ir.Void, whereOffset), 1<<bits-1)
			if first > 0 {
				indexes = p.BinaryInt(ir.OpAdd, indexes, int64(first))
			}
			start := bufferBytes - (first+entries)*size - pick(b.Rand, 0, 2048)
			table := p.Offset(p.in, int64(start))
			if b.IntN(3) == 0 {
				contents := b.in[start:][:(first+entries)*size]
				table = p.Address(&ir.Global{Variable: ir.Variable{Name: "table", Size: int64(len(contents)), Align: 8}, Space: ir.SpaceConstant, Data: contents})
			}
			mask := pick(b.Rand, p.Const(ir.Bool.Like(data), 1), p.input(ir.Bool.Like(data), ir.I32, maskOffset))
			p.output(p.EmitAux(ir.OpGather, data, uint64(size), table, indexes, mask), 0)
			b.check(p, ir.I8, argBytes, 1, func() {})
		}
	})
}

func TestCopyingRecords(t *testing.T) {
	onEachISA(t, func(b *bench) {
		b.fillRandomly()
		for range 100 {
			p, lanes := newProgram(), pick(b.Rand, 3, 4, 8, 16, 32)
			all, data := p.Const(ir.Bool.Vector(lanes), 1), pick(b.Rand, floats...).Vector(lanes*pick(b.Rand, 2, 3, 4, 8))
			stride := func() *ir.Value { return p.ConstInt(ir.I64, pick(b.Rand, int64(data.Size()/lanes), 100)) }
			p.Emit(ir.OpStoreLanes, ir.Void, p.out, stride(), all, p.Emit(ir.OpLoadLanes, data, p.in, stride(), all))
			b.check(p, ir.I8, 4*argBytes, 1, func() {})
		}
	})
}

func TestPrefetchingNeverFaults(t *testing.T) {
	onEachISA(t, func(b *bench) {
		p := newProgram()
		p.Emit(ir.OpPrefetch, ir.Void, p.Offset(p.in, bufferBytes))
		b.check(p, ir.I8, argBytes, 1, func() {})
	})
}

func TestVectorsTouchOnlyTheirOwnBytes(t *testing.T) {
	onEachISA(t, func(b *bench) {
		b.fillRandomly()
		for _, elem := range numbers {
			for lanes := 1; lanes <= 19; lanes++ {
				p, t := newProgram(), elem.Vector(lanes)
				p.output(p.input(t, ir.Void, bufferBytes-t.Size()), bufferBytes-t.Size())
				b.check(p, ir.I8, bufferBytes, 1, func() {})
			}
		}
	})
}

func TestCopyingAndZeroing(t *testing.T) {
	onEachISA(t, func(b *bench) {
		b.fillRandomly()
		for _, size := range []int64{0, 1, 7, 31, 63, 512, 513, 640, 5000} {
			p := newProgram()
			to := p.Offset(p.out, bufferBytes-size)
			p.EmitAux(ir.OpMemCopy, ir.Void, uint64(size), to, p.Offset(p.in, bufferBytes-size))
			p.EmitAux(ir.OpMemZero, ir.Void, uint64(size/2), to)
			b.check(p, ir.I8, bufferBytes, 1, func() {})
		}
	})
}

func TestAtomics(t *testing.T) {
	onEachISA(t, func(b *bench) {
		for _, space := range []ir.Space{ir.SpaceGlobal, ir.SpaceLocal} {
			for _, t := range []ir.Type{ir.I32, ir.I64} {
				p := newProgram()
				old, x := p.input(t, t, 0), p.input(t, t, 8)
				offset := 0
				update := func(op ir.Op, aux ir.AtomicOp, args ...*ir.Value) {
					p.output(old, offset)
					cell := p.Convert(ir.OpBitcast, ir.Ptr(space), p.Offset(p.out, int64(offset)))
					p.output(p.EmitAux(op, t, uint64(aux), append([]*ir.Value{cell}, args...)...), offset+8)
					offset += 16
				}
				for kind := range ir.AtomicUMax + 1 {
					update(ir.OpAtomic, kind, x)
				}
				p.EmitAux(ir.OpFence, ir.Void, ir.FenceGlobal)
				update(ir.OpCmpXchg, 0, old, x)
				update(ir.OpCmpXchg, 0, x, p.Const(t, 5))
				b.check(p, t, offset, 20, func() { b.putAwkward(0, t.Vector(4)) })
			}
		}
	})
}
