package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// removeDeadCode keeps the values with effects and all that they depend on.
func removeDeadCode(f *function) bool {
	live := make([]bool, f.NumValues())
	work := make([]*ir.Value, 0, 64)
	for root := range f.values {
		if !root.HasEffects() || root.Op == ir.OpCall && f.program.summary(root.Callee()).isPure() {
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
		before := len(b.Values)
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return !live[v.ID] })
		changed = changed || len(b.Values) < before
	}
	return changed
}
