package analysis

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// IsInvariant reports whether v is the same in every iteration of a loop: it comes from outside, or pure operations
// compute it from such values. Those stay in a loop that holds a barrier, so v need not be at hand before the loop.
func (f *Func) IsInvariant(v *ir.Value, loop *ir.Loop) bool {
	return !loop.Defines(v) || f.varyingDepth(v) < loop.Depth
}

// varyingDepth returns the depth of the innermost loop around v with which it may change, or 0 if there is none.
func (f *Func) varyingDepth(v *ir.Value) int {
	loop := f.Loops().Of(v.Block)
	switch {
	case loop == nil:
		return 0
	case !v.Op.Is(ir.Pure):
		return loop.Depth
	}
	if missing := f.NumValues() - len(f.values.varyingDepths); missing > 0 {
		f.values.varyingDepths = append(f.values.varyingDepths, make([]int32, missing)...)
	}
	if known := f.values.varyingDepths[v.ID]; known > 0 {
		return int(known) - 1
	}
	depth := 0
	for _, arg := range v.Args {
		shared := loop
		for shared != nil && !shared.Defines(arg) {
			shared = shared.Parent
		}
		if shared != nil {
			depth = max(depth, min(f.varyingDepth(arg), shared.Depth))
		}
	}
	f.values.varyingDepths[v.ID] = int32(depth) + 1
	return depth
}

// maxAdvanceDepth bounds the search for a loop's variables in a value.
const maxAdvanceDepth = 8

// Advances reports whether v is seen to be computed from a variable of the loop, or of one inside it. A value that
// only reads memory at a fixed address is not invariant, but neither does it advance.
func (f *Func) Advances(v *ir.Value, loop *ir.Loop) bool { return f.advances(v, loop, maxAdvanceDepth) }

func (f *Func) advances(v *ir.Value, loop *ir.Loop, depth int) bool {
	switch {
	case depth == 0 || !loop.Defines(v):
		return false
	case v.Op == ir.OpPhi && f.Loops().IsHeader(v.Block):
		return true
	}
	return slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return f.advances(arg, loop, depth-1) })
}

// LoopsDeciding returns the loops whose iterations alone decide v, so that unrolling them is likely to make it
// a constant. It reports false if anything else has a say.
func (f *Func) LoopsDeciding(v *ir.Value) (loops []*ir.Loop, ok bool) {
	var phis []*ir.Value
	ok = f.addPhisDeciding(&phis, v, maxDepth)
	for i := 0; ok && i < len(phis); i++ { // each must also advance by the iterations alone
		loop := f.Loops().HeadedBy(phis[i].Block)
		loops = append(loops, loop)
		ok = !slices.ContainsFunc(phis[i].Args, func(arg *ir.Value) bool { return !f.addPhisDeciding(&phis, arg, maxDepth) })
	}
	return loops, ok
}

func (f *Func) addPhisDeciding(phis *[]*ir.Value, v *ir.Value, depth int) bool {
	switch {
	case v.IsConst(), v.Op == ir.OpGlobal && v.Type.Space == ir.SpaceConstant:
		return true
	case depth == 0, v.Block == nil, v.Op.Is(ir.Query):
		return false
	case v.Op == ir.OpPhi:
		loop := f.Loops().HeadedBy(v.Block)
		if loop == nil || !loop.IsSimple() {
			return false
		}
		if !slices.Contains(*phis, v) {
			*phis = append(*phis, v)
		}
		return true
	case !v.Op.Is(ir.Pure) && v.Op != ir.OpLoad:
		return false
	}
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !f.addPhisDeciding(phis, arg, depth-1) })
}
