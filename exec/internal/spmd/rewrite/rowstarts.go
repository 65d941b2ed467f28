package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/ir"
)

// typicalRow is the number of elements for which a row asks.
const typicalRow = 32

// PrefetchRows lets the loops over short rows ask for the memory of later rows:
//
//	for (k = start[i]; k < start[i + 1]; k++) sum += a[k];      first asks for a[start[i] + 512]
func PrefetchRows(k *kernel.Kernel, bodies []*plan.Body) {
	caches := &k.Target.Caches
	for _, body := range bodies {
		for _, row := range body.RowStarts {
			loop, b := row.Loop, ir.NewBuilder(row.Loop.Preheader())
			first := plan.Evaluate(b, row.Load.Args[0], func(v *ir.Value) *ir.Value {
				switch {
				case !loop.Defines(v):
					return v
				case v.Op == ir.OpPhi:
					return loop.Initial(v)
				}
				return nil
			})
			for offset := int64(0); offset < min(typicalRow*row.Load.AccessSize(), 4*caches.Line); offset += caches.Line {
				b.Emit(ir.OpPrefetch, ir.Void, b.Offset(first, caches.StreamDistance+offset))
			}
		}
	}
}
