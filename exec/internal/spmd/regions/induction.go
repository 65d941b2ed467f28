package regions

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// splitInductions rewrites an index or pointer that starts differently in each work-item and advances
// alike in all, around a barrier, as start + distance. The distance is shared, and the stride survives.
//
//	%p = phi entry: %mine, latch: %next               %distance = phi entry: 0, latch: %further
//	...                                       =>      %p = ptradd %mine, %distance
//	%next = ptradd %p, %n [4]                         %further = add %distance, (mul %n, 4)
func (c *cut) splitInductions() (changed bool) {
	for _, loop := range c.group.Loops.Loops {
		if !c.holdsBarrier(loop) {
			continue
		}
		var chosen []*analysis.Recurrence
		for _, phi := range loop.Header.Phis() {
			if r := c.group.Func.RecurrenceOf(phi); r != nil && c.advancesAlike(r, loop) {
				chosen = append(chosen, r)
			}
		}
		for _, r := range chosen {
			splitInduction(r, loop)
			changed = true
		}
	}
	c.source.Sweep()
	return changed
}

// advancesAlike reports whether each iteration adds the same to a varying phi in every work-item.
func (c *cut) advancesAlike(r *analysis.Recurrence, loop *ir.Loop) bool {
	if r.Op != ir.OpAdd || r.Phi.Type.IsVector() || c.group.Of(r.Phi).IsUniform() {
		return false
	}
	return !slices.ContainsFunc(r.Updates, func(u analysis.Update) bool {
		isShared := c.group.KnowsValue(u.Operand()) && c.group.Arg(u.Value, u.Arg).IsUniform()
		return !isShared || c.group.Loops.Of(u.Block) != loop
	})
}

func splitInduction(r *analysis.Recurrence, loop *ir.Loop) {
	phi, latch, t := r.Phi, ir.NewBuilder(loop.Latch()), r.Phi.Type
	if t.IsPtr() {
		t = ir.I64
	}
	distance := loop.NewPhi(latch.Const(t, 0))
	for _, u := range slices.Backward(r.Updates) {
		amount := latch.BinaryInt(ir.OpMul, latch.Convert(ir.OpSExt, t, u.Operand()), u.Scale())
		loop.SetNext(distance, latch.Binary(ir.OpAdd, loop.Next(distance), amount))
	}
	// The phi itself becomes the sum, and moves behind the others.
	phis := loop.Header.Phis()
	copy(phis[slices.Index(phis, phi):], phis[slices.Index(phis, phi)+1:])
	phis[len(phis)-1] = phi
	phi.Reset(ir.OpAdd, r.Start, distance)
	if phi.Type.IsPtr() {
		phi.Op, phi.Aux = ir.OpPtrAdd, 1
	}
}
