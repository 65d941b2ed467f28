package group

import (
	"slices"
	"unsafe"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/ir"
)

// weighFootprint decides whether stores go past the caches in this launch, if any may.
func (g *emitter) weighFootprint(block *ir.Value, bodies []*plan.Body) {
	i := slices.IndexFunc(bodies, func(b *plan.Body) bool { return b.Bypass })
	if i < 0 {
		return
	}
	room := g.out.Load(ir.I64, g.out.Offset(block, int64(unsafe.Offsetof(abi.Header{}.CacheRoom))))
	fits := g.out.Binary(ir.OpULe, g.out.ConstInt(ir.I64, bodies[i].Footprint), room)
	g.cachedBits = g.out.Select(fits, g.out.ConstInt(ir.I64, -1), g.out.ConstInt(ir.I64, g.k.Target.Caches.Line-1))
}

// awaitBypasses makes such stores visible to other threads, which nothing else would.
func (g *emitter) awaitBypasses() {
	if g.cachedBits == nil {
		return
	}
	done := g.out.AddBlock()
	g.out.LeaveIf(g.out.BinaryInt(ir.OpEq, g.cachedBits, -1), done)
	g.out.EmitAux(ir.OpFence, ir.Void, ir.FenceGlobal)
	g.out.Enter(done)
}
