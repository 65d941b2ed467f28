package widen

import (
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

// Stream compaction. Where the lanes that pass a test store at places that a scan or a counter has dealt out, those
// places follow each other. The store tests that, moves its active lanes together, and is then a plain one under a mask:
//
//	lanes     a  .  .  b  c  .  d  .
//	indexes   7  .  .  8  9  . 10  .        =>      a b c d  at 7
//
// Each lane's index says how far down it must go. It goes there in one step for each bit of that distance, the lowest
// first, in which order lanes that close up never meet.

// compactionLanes is the most lanes that close up together.
const compactionLanes = 16

// isLikelyCompaction reports whether a scatter is worth the test. A general body only sees the edges.
func (w *widener) isLikelyCompaction(v *ir.Value, a laneAddress) bool {
	startsFull, t := w.blocks[w.source.Func.Entry().ID].mask == nil, v.DataType()
	isElement := a.scale == int64(t.Size()) && !t.IsVector() && w.width >= ir.SubGroupSize
	return startsFull && isElement && w.k.Rules.Has(rule.Compaction) && w.source.MayCompact(v)
}

func (w *widener) compact(v *ir.Value, a laneAddress, data *ir.Value) {
	w.k.Remark(v.Pos, "store tests whether its active lanes follow each other")
	b, lanes, mask := w.out, min(w.width, compactionLanes), w.explicit(w.mask)
	for first := 0; first < w.width; first += lanes {
		part := laneAddress{a.base, b.Extract(a.index, first, lanes), a.scale}
		w.compactRun(v, part, b.Extract(mask, first, lanes), b.Extract(data, first, lanes))
	}
}

func (w *widener) compactRun(v *ir.Value, a laneAddress, mask, data *ir.Value) {
	b, lanes := w.out, mask.Type.Len()
	irregular, join := b.AddBlock(), b.AddBlock()
	active, ramp := b.Emit(ir.OpMaskBits, ir.I64, mask), Ramp(b, a.index.Type.Elem(), 1, lanes)
	b.LeaveUnless(b.BinaryInt(ir.OpNe, active, 0), join)
	first := w.spill(a.index)(b.Unary(ir.OpCtz, active))
	distances := b.Binary(ir.OpSub, b.Binary(ir.OpAdd, ramp, b.Splat(first, lanes)), a.index)
	strays := b.Binary(ir.OpAnd, mask, b.Binary(ir.OpULe, b.ConstInt(distances.Type, int64(lanes)), distances))
	b.LeaveIf(b.Emit(ir.OpAny, ir.Bool, strays), irregular)

	filled, packed := closeUp(b, mask, distances, data)
	count := b.Unary(ir.OpPopCount, active)
	wanted := b.BinaryInt(ir.OpAdd, b.Binary(ir.OpShl, b.ConstInt(ir.I64, 1), count), -1)
	b.LeaveUnless(b.Binary(ir.OpEq, b.Emit(ir.OpMaskBits, ir.I64, filled), wanted), irregular)
	b.LeaveIf(b.Binary(ir.OpSLt, b.BinaryInt(ir.OpAdd, first, int64(lanes-1)), first), irregular) // it wraps
	like(v, b.Emit(ir.OpStoreLanes, ir.Void, b.PtrAdd(a.base, first, a.scale), b.ConstInt(ir.I64, a.scale), filled, packed))
	b.Jump(join)

	b.Block = irregular
	like(v, b.EmitAux(ir.OpScatter, ir.Void, uint64(a.scale), a.base, a.index, mask, data))
	b.Enter(join)
}

// closeUp moves each active lane of the data down by its distance, and returns the lanes that then hold one.
// A lane that meets another, or goes below the first, is lost.
func closeUp(b *ir.Builder, mask, distances, data *ir.Value) (filled, packed *ir.Value) {
	lanes, none := mask.Type.Len(), b.Const(distances.Type, 0)
	has := func(x *ir.Value, bit int) *ir.Value {
		return b.BinaryInt(ir.OpNe, b.BinaryInt(ir.OpAnd, x, int64(bit)), 0)
	}
	distances = b.Select(mask, b.BinaryInt(ir.OpOr, distances, int64(lanes)), none) // the next bit marks a lane as filled
	for step := 1; step < lanes; step *= 2 {
		down, around := make(ir.Pattern, lanes), make(ir.Pattern, lanes)
		for lane := range down {
			down[lane], around[lane] = uint16(lane+step), uint16((lane+step)%lanes)
		}
		coming := b.Shuffle(b.Concat(distances, none), down)
		arrives := has(coming, step)
		distances = b.Select(arrives, coming, b.Select(has(distances, step), none, distances))
		data = b.Select(arrives, b.Shuffle(data, around), data)
	}
	return b.BinaryInt(ir.OpNe, distances, 0), data
}
