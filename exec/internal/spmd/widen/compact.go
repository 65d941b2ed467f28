package widen

import (
	"sync"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

// Stream compaction. Where the lanes that pass a test store at places that a scan or a counter has dealt out, those
// places follow each other. The store tests that, moves its active lanes together, and is then a plain one under a mask:
//
//	lanes     a  .  .  b  c  .  d  .
//	indexes   7  .  .  8  9  . 10  .        =>      a b c d  at 7
//
// Eight lanes do so at a time, by a row of a table that their mask picks.

const (
	compactionLanes = 8
	// An entry of the table has the lane that moves there in its low bits, then whether any does, then the lane's own rank.
	filledBit, rankShift = compactionLanes, 4
)

var compactionTable = sync.OnceValue(func() *ir.Global {
	data := make([]byte, compactionLanes<<compactionLanes)
	for mask := range 1 << compactionLanes {
		row, rank := data[mask*compactionLanes:], byte(0)
		for lane := range byte(compactionLanes) {
			if mask>>lane&1 != 0 {
				row[lane] |= rank << rankShift
				row[rank] |= lane | filledBit
				rank++
			}
		}
	}
	return &ir.Global{Variable: ir.Variable{Name: "compaction", Size: int64(len(data)), Align: compactionLanes}, Space: ir.SpaceConstant, Data: data}
})

// isLikelyCompaction reports whether a scatter is worth the test. A general body only sees the edges.
func (w *widener) isLikelyCompaction(v *ir.Value, a laneAddress) bool {
	startsFull, t := w.blocks[w.source.Func.Entry().ID].mask == nil, v.DataType()
	isElement, fitsWidth := a.scale == int64(t.Size()) && !t.IsVector(), compactionLanes <= w.width && w.width <= plan.MaxMasked
	mayTest := startsFull && isElement && fitsWidth
	return mayTest && w.k.Rules.Has(rule.Compaction) && w.source.MayCompact(v)
}

func (w *widener) compact(v *ir.Value, a laneAddress, data *ir.Value) {
	w.k.Remark(v.Pos, "store tests whether its active lanes follow each other")
	b, mask, indexOf := w.out, w.explicit(w.mask), w.spill(a.index)
	all := b.Emit(ir.OpMaskBits, ir.I64, mask)
	for first := 0; first < w.width; first += compactionLanes {
		part := func(x *ir.Value) *ir.Value { return b.Extract(x, first, compactionLanes) }
		irregular, join := b.AddBlock(), b.AddBlock()
		irregular.Cold = true
		// With no lane of its own, a part starts at another's, since even an empty store is slow at a wild address.
		fromHere := b.BinaryInt(ir.OpRotL, all, int64(plan.MaxMasked-first))
		start := indexOf(b.BinaryInt(ir.OpAnd, b.BinaryInt(ir.OpAdd, b.Unary(ir.OpCtz, fromHere), int64(first)), plan.MaxMasked-1))
		active := b.BinaryInt(ir.OpAnd, fromHere, 1<<compactionLanes-1)
		row := b.Load(ir.I8.Vector(compactionLanes), b.PtrAdd(b.Address(compactionTable()), active, compactionLanes))
		row = b.Emit(ir.OpZExt, ir.I32.Like(row.Type), row)

		ranks := b.Convert(ir.OpZExt, a.index.Type.Like(row.Type), b.BinaryInt(ir.OpLShr, row, rankShift))
		strays := b.Binary(ir.OpNe, part(a.index), b.Binary(ir.OpAdd, b.Splat(start, compactionLanes), ranks))
		b.LeaveIf(b.Emit(ir.OpAny, ir.Bool, b.Binary(ir.OpAnd, part(mask), strays)), irregular)
		b.LeaveIf(b.Binary(ir.OpSLt, b.BinaryInt(ir.OpAdd, start, compactionLanes-1), start), irregular) // it wraps
		filled := b.BinaryInt(ir.OpNe, b.BinaryInt(ir.OpAnd, row, filledBit), 0)
		packed := w.permuted(part(data), b.BinaryInt(ir.OpAnd, row, compactionLanes-1))
		like(v, b.Emit(ir.OpStoreLanes, ir.Void, b.PtrAdd(a.base, start, a.scale), b.ConstInt(ir.I64, a.scale), filled, packed))
		b.Jump(join)

		b.Block = irregular
		like(v, b.EmitAux(ir.OpScatter, ir.Void, uint64(a.scale), a.base, part(a.index), part(mask), part(data)))
		b.Enter(join)
	}
}

// permuted gives each lane the one of x that its index names. The table is whole registers, so that it is read as it was written.
func (w *widener) permuted(x, indexes *ir.Value) *ir.Value {
	b := w.out
	whole := repeat(b, x, max(w.k.Target.VectorBytes/x.Type.Size(), 1))
	table := b.Alloca(&ir.Variable{Name: "lanes", Size: ir.AlignUp(int64(whole.Type.Size()), 64), Align: int64(w.k.Target.VectorBytes)})
	b.Store(table, whole)
	picked := b.EmitAux(ir.OpGather, x.Type, uint64(x.Type.ElemSize()), table, indexes, b.Const(ir.Bool.Like(x.Type), 1))
	picked.Sym = ir.TableBytes(x.Type.Size())
	return picked
}
