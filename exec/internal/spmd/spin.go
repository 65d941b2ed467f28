package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// mayWaitForOthers reports whether a loop with no bound branches on what another work-item may be writing.
// Lanes in lockstep could wait there for ever, for one that holds a lock and has left the loop.
func (p *program) mayWaitForOthers(fl *flow) bool {
	if p.calleeOf(fl.f).retries {
		return false
	}
	for _, loop := range fl.loops.Loops {
		seen := map[*ir.Value]bool{}
		var observes func(*ir.Value) bool
		observes = func(v *ir.Value) bool {
			if seen[v] || !fl.loops.Contains(loop, v.Block) {
				return false
			}
			seen[v] = true
			shared := v.Op == ir.OpLoad && v.Flags&ir.Volatile != 0 && v.Args[0].Type.Space != ir.SpacePrivate
			return shared || p.isSynchronizing(v) || slices.ContainsFunc(v.Args, observes)
		}
		if !fl.isCounted(loop) && slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return observes(b.Terminator()) }) {
			return true
		}
	}
	return false
}

// isCounted reports whether every iteration compares a counter with a fixed limit, to leave the loop.
func (fl *flow) isCounted(loop *ir.Loop) bool {
	inside := func(b *ir.Block) bool { return fl.loops.Contains(loop, b) }
	isFixed := func(v *ir.Value) bool {
		if v.Op == ir.OpLoad && v.Flags&ir.Volatile == 0 { // it stayed in the loop only for fear of aliasing
			v = v.Args[0]
		}
		return !inside(v.Block)
	}
	isCounter := func(v *ir.Value) bool {
		if v.Op == ir.OpAdd && v.Args[1].IsConst() {
			v = v.Args[0]
		}
		if v.Op != ir.OpPhi || v.Block != loop.Header {
			return false
		}
		next := v.Args[loop.Header.PredIndex(loop.Latches[0])]
		return next.Op == ir.OpAdd && next.Args[0] == v && isFixed(next.Args[1])
	}
	for b := loop.Latches[0]; inside(b); b = fl.parent[b.ID] {
		if len(b.Succs) < 2 || inside(b.Succs[0]) && inside(b.Succs[1]) {
			continue
		}
		if test := b.Terminator().Args[0]; test.Op >= ir.OpSLt && test.Op <= ir.OpULe {
			x, y := test.Args[0], test.Args[1]
			if isCounter(x) && isFixed(y) || isCounter(y) && isFixed(x) {
				return true
			}
		}
	}
	return false
}
