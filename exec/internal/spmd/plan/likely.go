package plan

import (
	"github.com/weftcl/weft/exec/internal/spmd/regions"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// FindLikely records the accesses that are to test whether their lanes keep together, if they are at most as regular
// as the given order. It comes before the cut, which hides where an index came from.
func (p *Planner) FindLikely(least shape.Order) {
	k := p.k
	clear(k.Program.Likely)
	hasWideBody := k.HasBarriers || k.Func.Size() <= regions.Large
	if !hasWideBody || !k.Rules.Has(rule.LikelyDense) || k.Analyses(k.Func).Loops().Irreducible {
		return
	}
	for access, likely := range k.Program.Analyze(k.Func, k.LanesAlong(k.Func, 0, BaseWidth)).LikelyAccesses() {
		isWanted := likely.Order >= least && (likely.Order == shape.Bordered || k.Rules.Has(rule.Permutes))
		if isWanted && likely.Fits(access) {
			k.Program.Likely[access] = likely
		}
	}
}

// permutes reports whether a region rotates or permutes its lanes in local memory. It then runs one register of them: the
// fewer they are, the more stages of a butterfly find them in order, and each test takes code for every register.
func (m model) permutes() bool {
	return ir.Any(m.shapes.Func.Values, func(v *ir.Value) bool {
		return m.shapes.Program.Likely[v].Order >= shape.Rotated && v.Args[0].Type.Space == ir.SpaceLocal && !v.Block.Cold
	})
}
