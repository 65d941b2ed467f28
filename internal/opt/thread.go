package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Jump threading. Where a block only branches on a phi, the predecessors that bring a constant go straight to where it leads:
//
//	a:    jump -> test                              a:    jump -> yes
//	test: %c = phi a: true, b: %d          =>       test: %c = phi b: %d
//	      branch %c -> yes, no                            branch %c -> yes, no
//
// Nothing is duplicated, and loop headers are left alone, so no cycle gains an entry. With sub-groups so are whole loops: a
// shortcut to an exit could take a block out of its loop, and it would then meet the work-items of other iterations.

func threadJumps(f *function) bool {
	var uses []int32
	changed, converges := false, false
	for _, b := range f.Blocks {
		if !onlyBranchesOnPhi(b) {
			continue
		}
		if uses == nil {
			uses, converges = f.countUses(), f.Effects().Has(analysis.NeedsLockstep)
		}
		phi, nest := b.Values[0], f.Loops()
		mustStay := nest.Irreducible || nest.IsHeader(b) || converges && nest.Of(b) != nil
		if mustStay || uses[phi.ID] > 1 {
			continue
		}
		for i := len(b.Preds) - 1; i >= 0 && len(b.Preds) > 1; i-- {
			if pred, arg := b.Preds[i], phi.Args[i]; arg.IsConst() {
				if target := b.Succs[1-arg.Aux]; !slices.Contains(pred.Succs, target) && !nest.IsHeader(target) {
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

func onlyBranchesOnPhi(b *ir.Block) bool {
	isPhiAndBranch := len(b.Values) == 2 && b.Values[0].Op == ir.OpPhi && len(b.Succs) == 2
	return isPhiAndBranch && b.Values[1].Args[0] == b.Values[0]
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
