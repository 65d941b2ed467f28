package widen

import (
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// isLikelyDense reports whether an irregular access is worth a test. A general body only sees the borders.
func (w *widener) isLikelyDense(v *ir.Value, a laneAddress) bool {
	likely, size := w.k.Program.Likely[v], int64(v.DataType().Size())
	seesOnlyEdges := w.body.Restart == nil && likely.Order == shape.Bordered
	return likely.Stride == size && !likely.Breaks && a.scale == size && !seesOnlyEdges
}

// ifConsecutive emits dense, with the address of lane 0, for when the active lanes' indexes follow each
// other, and irregular for when they do not. It returns the result of the one that ran.
func (w *widener) ifConsecutive(a laneAddress, dense func(first *ir.Value) *ir.Value, irregular func() *ir.Value) *ir.Value {
	middle := w.width / 2 // the least likely to be off, or at a border
	first := w.out.BinaryInt(ir.OpAdd, w.out.Extract(a.index, middle, 1), -int64(middle))
	strays := w.out.Binary(ir.OpNe, a.index, w.out.Binary(ir.OpAdd, w.out.Splat(first, w.width), Ramp(w.out, first.Type, 1, w.width)))
	other, join := w.out.AddBlock(), w.out.AddBlock()
	other.Cold = true
	wraps := w.out.Binary(ir.OpSLt, w.out.BinaryInt(ir.OpAdd, first, int64(w.width-1)), first)
	w.out.LeaveUnless(w.out.Not(w.out.Emit(ir.OpAny, ir.Bool, w.within(strays))), other)
	w.out.LeaveUnless(w.out.Not(wraps), other)
	x := dense(w.out.PtrAdd(a.base, first, a.scale))
	w.out.Jump(join)
	w.out.Block = other
	y := irregular()
	w.out.Enter(join)
	if x == nil {
		return nil
	}
	return join.NewPhi(x.Type, x, y)
}
