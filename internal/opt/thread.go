package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// threadJumps finds the blocks that only branch on a phi, and sends the predecessors that bring a constant
// straight to where it leads. Nothing is duplicated, and loop headers are left alone, so no cycle gains an entry.
// With sub-groups so are whole loops: a shortcut to an exit could take a block out of its loop, and it would
// then meet the work-items of other iterations.
func threadJumps(f *function) bool {
	var uses []int32
	changed, converges := false, false
	for _, b := range f.Blocks {
		phi := b.Values[0]
		if len(b.Values) != 2 || len(b.Succs) != 2 || phi.Op != ir.OpPhi || b.Values[1].Args[0] != phi {
			continue
		}
		if uses == nil {
			uses, converges = f.countUses(), f.usesSubGroups()
		}
		if nest := f.Loops(); uses[phi.ID] > 1 || nest.Irreducible || nest.IsHeader(b) || converges && nest.Of(b) != nil {
			continue
		}
		for i := len(b.Preds) - 1; i >= 0 && len(b.Preds) > 1; i-- {
			if pred, arg := b.Preds[i], phi.Args[i]; arg.IsConst() {
				if target := b.Succs[1-arg.Aux]; !slices.Contains(pred.Succs, target) && !f.Loops().IsHeader(target) {
					redirect(pred, b, target)
					changed = true
				}
			}
		}
	}
	if changed {
		f.edgesChanged()
	}
	return changed
}

func (f *function) usesSubGroups() bool {
	for v := range f.Values {
		if v.Op.Is(ir.Lockstep) {
			return true
		}
	}
	return false
}

// redirect makes pred skip b, and enter its successor target with the values that b would have brought.
func redirect(pred, b, target *ir.Block) {
	index := target.PredIndex(b)
	for _, phi := range target.Phis() {
		phi.Args = append(phi.Args, phi.Args[index])
	}
	target.Preds = append(target.Preds, pred)
	replace(pred.Succs, b, target)
	b.RemovePred(pred)
}
