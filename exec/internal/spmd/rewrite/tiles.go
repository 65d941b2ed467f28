package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// PrefetchTiles asks for the next tile of a loop that holds barriers. The group's work on this one hides the wait.
//
//	for (k = 0; k < n; k += 16) { tile[lid] = a[k + lid]; barrier; ... }      also asks for a[k + 16 + lid]
func PrefetchTiles(k *kernel.Kernel) {
	f, tiled := k.Analyses(k.Func), map[*ir.Loop]bool{}
	for v := range f.Values {
		if loop := f.Loops().Of(v.Block); v.Op == ir.OpBarrier && loop != nil {
			tiled[loop] = true
		}
	}
	steps := map[*ir.Value]analysis.Step{}
	for v := range f.Values {
		if tiled[f.Loops().Of(v.Block)] {
			steps[v] = plan.StepOfGlobalLoad(f, v)
		}
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) {
		if len(steps[v]) > 0 {
			step := steps[v].Emit(b, ir.I64, func(x *ir.Value) *ir.Value { return x })
			b.Emit(ir.OpPrefetch, ir.Void, b.PtrAdd(v.Args[0], step, 1))
		}
	})
	k.Changed(k.Func)
}
