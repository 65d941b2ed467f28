package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/ir"
)

func isOrdered(v *ir.Value) bool {
	_, ok := v.Ordering()
	return ok
}

// Fences leaves the order of atomic loads and stores to fences, so that one fence serves all
// lanes and the accesses widen like any others. A work-group runs on one thread, so an order that concerns
// it alone needs nothing from the processor.
//
//	store %p, %x {release device}      =>      fence {release device}; store %p, %x
func Fences(k *kernel.Kernel) {
	for _, f := range k.Func.CallTree() {
		if ir.Any(f.Values, isOrdered) {
			fenceOrderedAccesses(f)
			k.Changed(f)
		}
	}
}

func fenceOrderedAccesses(f *ir.Func) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) {
		o, ok := v.Ordering()
		switch {
		case !ok:
		case v.Op == ir.OpFence && !o.Scope.SpansGroups():
			v.Aux = ir.FenceLocal
		case v.Op != ir.OpLoad && v.Op != ir.OpStore:
		case o.Order == ir.OrderRelaxed || !o.Scope.SpansGroups() || v.Args[0].Type.Space == ir.SpaceLocal:
		default:
			fenceAccess(b, v, o)
		}
	})
}

func fenceAccess(b *ir.Builder, v *ir.Value, o ir.Ordering) {
	fence := func(order ir.Order) {
		b.EmitAux(ir.OpFence, ir.Void, ir.FenceGlobal).Sym = ir.Ordering{Order: order, Scope: o.Scope}
	}
	if v.Op == ir.OpLoad {
		v.ReplaceWith(b.EmitLike(v, v.Type, v.Args...))
		fence(ir.OrderAcquire)
		return
	}
	fence(ir.OrderRelease)
	b.EmitLike(v, v.Type, v.Args...)
	v.Remove()
	if o.Order == ir.OrderSeqCst {
		fence(ir.OrderSeqCst)
	}
}
