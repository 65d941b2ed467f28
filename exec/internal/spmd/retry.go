package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// A loop that repeats a compare-and-swap until it succeeds, as a pipe's reservation or a hand-made atomic
// sum does, waits for nobody. It becomes a function that the lanes call in turn, and the rest of the kernel
// can still run in lanes. Lanes that retried together would make each other fail.

// maxRetryResults bounds what such a function returns, each as a lane of an I64 vector.
const maxRetryResults = 8

func (p *program) outlineRetryLoops(f *ir.Func) {
	if !containsValue(f, func(v *ir.Value) bool { return v.Op == ir.OpCmpXchg }) {
		return
	}
	fl := newFlow(f)
	if fl == nil {
		return
	}
	outliners := slices.DeleteFunc(newOutliners(fl, fl.onlyRetries), func(o *outliner) bool {
		returnsPointer := slices.ContainsFunc(o.results, func(v *ir.Value) bool { return v.Type.IsPtr() })
		return len(o.exits) == 0 || len(o.results) >= maxRetryResults || returnsPointer
	})
	for _, callee := range outline(f, outliners) {
		p.calleeOf(callee).retries = true
	}
}

// isRetry reports whether v calls an outlined retry loop.
func (p *program) isRetry(v *ir.Value) bool {
	return v.Op == ir.OpCall && p.calleeOf(v.Callee()).retries
}

// onlyRetries reports whether a plain loop goes round only when a swap has failed.
func (fl *flow) onlyRetries(loop *ir.Loop) bool {
	isPlain := func(v *ir.Value) bool {
		accesses := v.Op == ir.OpLoad || v.Op == ir.OpCmpXchg || v.Op == ir.OpFence
		return (accesses || v.Op == ir.OpPhi || v.Op.Is(ir.Pure|ir.Terminator)) && !isLockstep(v) &&
			!v.Type.IsVector() && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Type.IsVector() })
	}
	for _, b := range loop.Blocks {
		if fl.loops.Of(b) != loop || slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return !isPlain(v) }) {
			return false
		}
	}
	for b := loop.Latches[0]; b != loop.Header; b = fl.parent[b.ID] {
		if from := b.Preds[0]; len(b.Preds) == 1 && len(from.Succs) == 2 {
			swap := failedSwap(from.Terminator().Args[0], from.Succs[0] == b)
			if swap != nil && !fl.loops.Contains(loop, swap.Args[0].Block) && fl.isLastSeen(swap.Args[1], swap, loop, maxFormulaDepth+2) {
				return true
			}
		}
	}
	return false
}

// failedSwap returns the compare-and-swap that has failed if the condition has the given truth, or nil.
func failedSwap(condition *ir.Value, truth bool) *ir.Value {
	if condition.Op == ir.OpNe && truth || condition.Op == ir.OpEq && !truth {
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
func (fl *flow) isLastSeen(v, swap *ir.Value, loop *ir.Loop, depth int) bool {
	switch {
	case depth == 0 || !fl.loops.Contains(loop, v.Block):
		return false
	case v.Op == ir.OpBitcast:
		return fl.isLastSeen(v.Args[0], swap, loop, depth-1)
	case v.Op == ir.OpPhi && v.Block == loop.Header:
		return fl.isLastSeen(v.Args[v.Block.PredIndex(loop.Latches[0])], swap, loop, depth-1)
	case v.Op == ir.OpSelect && failedSwap(v.Args[0], true) == swap:
		return fl.isLastSeen(v.Args[1], swap, loop, depth-1)
	}
	return v == swap || v.Op == ir.OpLoad && v.Args[0] == swap.Args[0]
}
