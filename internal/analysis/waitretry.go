package analysis

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// maxSeenDepth bounds the search from the value that a swap expects to where it was read.
const maxSeenDepth = 6

// OnlyRetries reports whether an innermost loop of plain scalar code goes round only when a swap has failed, as a pipe's
// reservation or a hand-made atomic sum does:
//
//	do old = *p; while (atomic_cmpxchg(p, old, f(old)) != old);
func (f *Func) OnlyRetries(loop *ir.Loop) bool {
	isVector := func(v *ir.Value) bool { return v.Type.IsVector() }
	isOutOfPlace := func(v *ir.Value) bool {
		accesses := v.Op == ir.OpLoad || v.Op == ir.OpCmpXchg || v.Op == ir.OpFence
		computes := v.Op == ir.OpPhi || v.Op.Is(ir.Pure|ir.Terminator) && !v.Op.Is(ir.Lockstep)
		isPlain, hasVectors := accesses || computes, isVector(v) || slices.ContainsFunc(v.Args, isVector)
		return !isPlain || hasVectors || f.Loops().Of(v.Block) != loop
	}
	if !loop.IsSimple() || ir.Any(loop.Values, isOutOfPlace) {
		return false
	}
	for b := loop.Latch(); b != loop.Header; b = f.Dominators().Parent(b) {
		if from := b.Preds[0]; len(b.Preds) == 1 && len(from.Succs) == 2 {
			swap := failedSwap(from.Terminator().Args[0], from.Succs[0] == b)
			if swap != nil && !loop.Defines(swap.Args[0]) && isLastSeen(swap.Args[1], swap, loop, maxSeenDepth) {
				return true
			}
		}
	}
	return false
}

// failedSwap returns the compare-and-swap that has failed if the condition has the given truth, or nil.
func failedSwap(condition *ir.Value, truth bool) *ir.Value {
	if condition.Op.In(ir.ClassEquality) && truth == (condition.Op == ir.OpNe) {
		for i, arg := range condition.Args {
			if arg.Op == ir.OpCmpXchg && arg.Args[1] == condition.Args[1-i] {
				return arg
			}
		}
	}
	return nil
}

// isLastSeen reports whether v is what the loop last found at the swap's address. A swap that expects
// anything else, such as a free lock, may be waiting.
func isLastSeen(v, swap *ir.Value, loop *ir.Loop, depth int) bool {
	switch {
	case depth == 0 || !loop.Defines(v):
		return false
	case v.Op == ir.OpBitcast:
		return isLastSeen(v.Args[0], swap, loop, depth-1)
	case v.Op == ir.OpPhi && v.Block == loop.Header:
		return isLastSeen(loop.Next(v), swap, loop, depth-1)
	case v.Op == ir.OpSelect && failedSwap(v.Args[0], true) == swap:
		return isLastSeen(v.Args[1], swap, loop, depth-1)
	}
	return v == swap || v.Op == ir.OpLoad && v.Args[0] == swap.Args[0]
}
