package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Dead code. Hints and values with effects are live, unless they are calls that only compute a result, and so is all that
// a live value uses. The rest goes, with cycles of phis that only feed each other:
//
//	%n = phi entry: 0, loop: %m
//	%m = add %n, 1                 =>     store %p, %x
//	store %p, %x

func removeDeadCode(f *function) bool {
	f.scratch.live = ir.Zeroed(f.scratch.live, f.NumValues())
	live := f.scratch.live
	work := make([]*ir.Value, 0, 64)
	for root := range f.Values {
		isKept := root.HasEffects() || root.Op.Is(ir.Hint)
		if !isKept || root.Op == ir.OpCall && f.isPureCall(root) || f.isIdleBarrier(root) {
			continue
		}
		live[root.ID] = true
		for work = append(work, root); len(work) > 0; {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			for _, arg := range v.Args {
				if !live[arg.ID] {
					live[arg.ID] = true
					work = append(work, arg)
				}
			}
		}
	}
	changed := false
	for _, b := range f.Blocks {
		changed = f.drop(b, func(v *ir.Value) bool { return !live[v.ID] }) || changed
	}
	return changed
}

// isPureCall reports whether a call does nothing but compute its result.
func (f *function) isPureCall(call *ir.Value) bool {
	return !f.EffectsOf(call).Has(beyondPrivate | analysis.TouchesCallers)
}

// isIdleBarrier reports whether v is a barrier in a group of one. One that orders global memory stays, since a loop
// may count on it to read anew what another group writes.
func (f *function) isIdleBarrier(v *ir.Value) bool {
	return v.Op == ir.OpBarrier && v.Aux&ir.FenceGlobal == 0 && f.program.launch.LocalSize == [3]int{1, 1, 1}
}

// sweep is Func.Sweep, but keeps what it drops for the folder to use again.
func (f *function) sweep() {
	for _, b := range f.Blocks {
		f.drop(b, func(v *ir.Value) bool {
			v.ResolveArgs()
			return v.Op == ir.OpCopy || v.Op == ir.OpInvalid
		})
	}
}

// drop takes values that nothing will use out of b, and reports whether there were any.
func (f *function) drop(b *ir.Block, unused func(*ir.Value) bool) bool {
	before := len(b.Values)
	b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
		if !unused(v) {
			return false
		}
		f.folder.Recycle(v)
		return true
	})
	return len(b.Values) < before
}
