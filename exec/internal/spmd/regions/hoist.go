package regions

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// hoistIndexBits computes at the very start of a region the masks and flips of its butterflies' indexes, where they follow
// from the parameters alone. A guess must precede every side effect, so only there can it make their accesses plain:
//
//	x[i & low] = a;                      j = i & low, k = (i + 256) & low;
//	x[(i + 256) & low] = b;      =>      x[j] = a; x[k] = b;
func (r *Region) hoistIndexBits(likely map[*ir.Value]shape.Likely) {
	h := hoister{isFormula: map[*ir.Value]bool{}, isHoisted: map[*ir.Value]bool{}}
	for v := range r.Func.Values {
		if likely[v].Order == shape.Permuted && !v.Block.Cold {
			h.search(v.Args[0], maxIndexDepth)
		}
	}
	if len(h.hoisted) == 0 {
		return
	}
	entry := r.Func.Entry()
	for _, b := range r.Func.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return h.isHoisted[v] })
	}
	for _, v := range h.hoisted {
		v.Block = entry
	}
	entry.Values = append(h.hoisted, entry.Values...)
}

// maxIndexDepth bounds the search from an address to its bitwise operations.
const maxIndexDepth = 6

type hoister struct {
	isFormula, isHoisted map[*ir.Value]bool
	hoisted              []*ir.Value // each after its arguments
}

func (h *hoister) search(v *ir.Value, depth int) {
	switch {
	case depth == 0 || v.Block == nil || !v.Op.Is(ir.Pure):
	case (v.Op == ir.OpAnd || v.Op == ir.OpXor) && h.followsFromParameters(v):
		h.hoist(v)
	default:
		for _, arg := range v.Args {
			h.search(arg, depth-1)
		}
	}
}

func (h *hoister) followsFromParameters(v *ir.Value) bool {
	follows, isKnown := h.isFormula[v]
	if !isKnown {
		isOther := func(arg *ir.Value) bool { return !h.followsFromParameters(arg) }
		follows = v.Block == nil || v.Op.Is(ir.Pure) && !v.Op.Is(ir.Lockstep) && !slices.ContainsFunc(v.Args, isOther)
		h.isFormula[v] = follows
	}
	return follows
}

func (h *hoister) hoist(v *ir.Value) {
	if v.Block == nil || h.isHoisted[v] {
		return
	}
	for _, arg := range v.Args {
		h.hoist(arg)
	}
	h.hoisted, h.isHoisted[v] = append(h.hoisted, v), true
}
