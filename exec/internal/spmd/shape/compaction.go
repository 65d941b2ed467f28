package shape

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// maxRankDepth bounds the additions between a rank and the address that is made of it.
const maxRankDepth = 5

// MayCompact reports whether v stores only for the lanes that pass a test, and at places that look like their ranks.
func (a *Analysis) MayCompact(v *ir.Value) bool {
	if v.Op != ir.OpStore || v.Flags&ir.Volatile != 0 || v.Args[0].MayBePrivate() {
		return false
	}
	return !a.Mask(v.Block).Full && a.addsRank(v.Args[0], maxRankDepth)
}

// addsRank looks for the result of an atomic or a sub-group, or for what a scan may have left in memory.
func (a *Analysis) addsRank(v *ir.Value, depth int) bool {
	if v.Block == nil || depth == 0 || !a.Of(v).IsVarying() {
		return false
	}
	switch v.Op {
	case ir.OpAtomic, ir.OpCombine, ir.OpPopCount:
		return true
	case ir.OpLoad:
		return !a.Arg(v, 0).IsVarying()
	case ir.OpAdd, ir.OpSub, ir.OpPtrAdd, ir.OpSExt, ir.OpZExt, ir.OpTrunc:
		return slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return a.addsRank(arg, depth-1) })
	}
	return false
}
