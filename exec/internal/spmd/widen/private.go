package widen

import (
	"math/bits"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Private memory on the stack belongs to the lanes, even to those that are off, so no access to it needs a mask.
//
//	a[u] = x, interleaved, u uniform      row[u] = select(mask, x, row[u])
//	x = a[v], few rows, v varying         x = select(v & 2, select(v & 1, row[3], row[2]), select(v & 1, row[1], row[0]))
//	a[v] = x, likewise                    row[k] = select(v == k, x, row[k]), for each k
//	any other varying index               a gather or a scatter, in which the lanes that are off go to spare bytes

// loadPrivate returns nil if v must be loaded like any other memory.
func (w *widener) loadPrivate(v *ir.Value) *ir.Value {
	pointer := v.Args[0]
	switch rows, visitsRows := w.rows[v]; {
	case visitsRows:
		return w.selectRow(v, rows)
	case w.ownsSlots(v):
		return like(v, w.out.Load(w.wideType(v.Type), w.scalar(pointer)))
	case w.usesSpareBytes(v):
		w.k.Remark(v.Pos, "load is a gather")
		return w.loadRecord(v, gatheredBytes, func(t ir.Type, offset int64) *ir.Value {
			a := w.sparingAddress(pointer, offset)
			return w.out.EmitAux(ir.OpGather, w.wideType(t), uint64(a.scale), a.base, a.index, w.explicit(nil))
		})
	}
	return nil
}

// storePrivate reports false if v must be stored like any other memory.
func (w *widener) storePrivate(v *ir.Value) bool {
	switch rows, visitsRows := w.rows[v]; {
	case visitsRows:
		w.updateRows(v, rows)
	case w.ownsSlots(v):
		w.blendInto(v, w.scalar(v.Args[0]), w.mask)
	case w.usesSpareBytes(v):
		w.k.Remark(v.Pos, "store is a scatter")
		w.storeField(v)
	default:
		return false
	}
	return true
}

func (w *widener) ownsSlots(v *ir.Value) bool {
	return w.k.Rules.Has(rule.OwnSlots) && w.source.OwnsSlots(v)
}

// blendInto stores some lanes of v's data in a row. A masked store would stall the next load from there.
func (w *widener) blendInto(v, row, lanes *ir.Value) {
	data := w.vector(v.Args[1])
	if lanes != nil {
		data = w.out.Select(lanes, data, w.out.Load(data.Type, row))
	}
	like(v, w.out.Store(row, data))
}

// rowsAt returns the row of each lane, counted from the first that it may be, and a way to the address of each.
func (w *widener) rowsAt(pointer *ir.Value, rows plan.Rows) (index *ir.Value, row func(k int64) *ir.Value) {
	alloca, copies := w.source.CopiesAt(pointer)
	index, constant := w.distance(alloca, pointer, copies.Row)
	return w.out.BinaryInt(ir.OpAdd, index, constant/copies.Row-rows.First),
		func(k int64) *ir.Value { return w.out.Offset(w.scalar(alloca), (rows.First+k)*copies.Row) }
}

func (w *widener) selectRow(v *ir.Value, rows plan.Rows) *ir.Value {
	w.k.Remark(v.Pos, "load selects among the elements of a private array")
	index, row := w.rowsAt(v.Args[0], rows)
	var pick func(first, n int64) *ir.Value
	pick = func(first, n int64) *ir.Value {
		if n == 1 {
			return like(v, w.out.Load(w.wideType(v.Type), row(first)))
		}
		half := int64(1) << (bits.Len64(uint64(n-1)) - 1)
		low, high := pick(first, half), pick(first+half, n-half)
		return w.out.Select(w.out.BinaryInt(ir.OpNe, w.out.BinaryInt(ir.OpAnd, index, half), 0), high, low)
	}
	return pick(0, rows.Count)
}

func (w *widener) updateRows(v *ir.Value, rows plan.Rows) {
	w.k.Remark(v.Pos, "store blends into the elements of a private array")
	index, row := w.rowsAt(v.Args[0], rows)
	index = w.orElse(index, -1)
	for k := range rows.Count {
		w.blendInto(v, row(k), w.out.BinaryInt(ir.OpEq, index, k))
	}
}

// orElse replaces the lanes of an integer that are off.
func (w *widener) orElse(x *ir.Value, n int64) *ir.Value {
	if w.mask == nil {
		return x
	}
	return w.out.Select(w.mask, x, w.out.ConstInt(x.Type, n))
}

// distance returns how far each lane of a pointer is from its own copy of a variable: I32 lanes that count units, and
// a constant that counts bytes. The unit is a power of two that divides every step.
func (w *widener) distance(alloca, pointer *ir.Value, unit int64) (units *ir.Value, bytes int64) {
	t, offset := w.wideType(ir.I32), analysis.OffsetOf(pointer)
	isOutOfReach := func(step *ir.Value) bool { return w.source.Leaves(step, w.block) }
	if offset.Base != alloca || slices.ContainsFunc(offset.Steps, isOutOfReach) {
		difference := w.out.Convert(ir.OpTrunc, t, w.out.Binary(ir.OpSub, w.vector(pointer), w.vector(alloca)))
		return w.out.BinaryInt(ir.OpAShr, difference, int64(bits.TrailingZeros64(uint64(unit)))), 0
	}
	units = w.out.Const(t, 0)
	for _, step := range offset.Steps {
		units = w.out.Binary(ir.OpAdd, units, scaled(w.out, w.out.Resize(ir.OpSExt, t, w.vector(step.Args[1])), int64(step.Aux)/unit))
	}
	return units, offset.Constant
}

func (w *widener) usesSpareBytes(v *ir.Value) bool {
	const maxBytes = 1 << 28 // so that distances fit 32 bits
	alloca, copies := w.source.CopiesAt(v.Args[0])
	if alloca == nil || !w.source.Arg(v, 0).IsVarying() || !w.k.Rules.Has(rule.SpareBytes) {
		return false
	}
	constant := analysis.OffsetOf(v.Args[0]).Constant
	return copies.Bytes < maxBytes && -maxBytes < constant && constant < maxBytes
}

// maxRecord is the most bytes that a lane accesses at a sparingAddress.
const maxRecord = shape.SpareBytes / 2

// sparingAddress returns the address some bytes past a private pointer, with the lanes that are off in the spare bytes.
// Neighbouring fields get the same indexes.
func (w *widener) sparingAddress(pointer *ir.Value, past int64) laneAddress {
	alloca, copies := w.source.CopiesAt(pointer)
	index, constant := w.distance(alloca, pointer, 1)
	constant += past
	index = w.out.Binary(ir.OpAdd, index, Ramp(w.out, ir.I32, copies.Stride, w.width))
	return laneAddress{w.out.Offset(w.scalar(alloca), constant), w.orElse(index, copies.Bytes-constant&-maxRecord), 1}
}
