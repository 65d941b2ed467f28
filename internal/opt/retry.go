package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// observers caches, for each callee, whether it reads what another work-item may be writing.
type observers map[*ir.Func]bool

func (o observers) observes(v *ir.Value) bool {
	if v.Op != ir.OpCall {
		return v.Op == ir.OpAtomic || v.Op == ir.OpCmpXchg || v.Op == ir.OpLoad && v.HasEffects() && v.Args[0].Type.Space != ir.SpacePrivate
	}
	found, known := o[v.Callee()]
	if !known {
		found = slices.ContainsFunc(v.Callee().Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, o.observes) })
		o[v.Callee()] = found
	}
	return found
}

// mayRetry reports whether a loop may be the tries at a lock, which the vectorizer can only recognize as a loop.
// Such a loop swaps, or it observes and has a way to stop trying: a second exit, or a flag.
func (o observers) mayRetry(nest *ir.LoopNest, loop *ir.Loop) bool {
	exits, swaps, observes := 0, false, false
	for _, b := range loop.Blocks {
		if loop.ExitFrom(b) != nil {
			exits++
		}
		for _, v := range b.Values {
			swaps = swaps || v.Op == ir.OpCmpXchg || v.Op == ir.OpAtomic && ir.AtomicOp(v.Aux) == ir.AtomicXchg
			observes = observes || o.observes(v)
		}
	}
	return swaps || observes && (exits > 1 || o.remembersTry(nest, loop))
}

// remembersTry reports whether the outcome of a try may reach the next iteration, in a value, in private
// memory or by an atomic update.
func (o observers) remembersTry(nest *ir.LoopNest, loop *ir.Loop) bool {
	moving, outcomes, branched := map[*ir.Value]bool{}, map[*ir.Value]bool{}, false
	uses := func(v *ir.Value, set map[*ir.Value]bool) bool {
		return slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return set[arg] })
	}
	for _, b := range loop.Blocks {
		for _, v := range b.Values {
			moving[v] = v.Op == ir.OpPhi && nest.IsHeader(b) || uses(v, moving)
			scans := v.Op == ir.OpLoad && moving[v]
			outcomes[v] = o.observes(v) && !scans || uses(v, outcomes) || v.Op == ir.OpPhi && branched
			writesPrivate := v.Op == ir.OpStore && v.Args[0].Type.Space == ir.SpacePrivate && !moving[v.Args[0]] ||
				v.Op == ir.OpCall && slices.ContainsFunc(v.Args, (*ir.Value).MayBePrivate)
			if writesPrivate && (outcomes[v] || branched) || branched && v.Op == ir.OpAtomic {
				return true
			}
		}
		branched = branched || outcomes[b.Terminator()]
	}
	return branched && len(loop.Latches) > 1 || slices.ContainsFunc(loop.Header.Phis(), func(phi *ir.Value) bool { return uses(phi, outcomes) })
}
