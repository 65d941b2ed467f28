package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Rows are the elements of an interleaved variable that an access with a varying index may touch.
type Rows struct{ First, Count int64 }

// maxRows is the most rows that are quicker to visit whole than a gather or a scatter is. One limit holds for both,
// since a load of a row would wait for the separate stores of a scatter.
func maxRows(t *target.Target) int64 { return int64(t.Lanes()) + 8 }

// rowsPerFunction bounds the build time that visiting rows adds.
const rowsPerFunction = 2048

// RowsVisited returns the loads and stores that visit every row that they may touch, and choose their lanes from those.
// Accesses in the deepest loops come first.
func RowsVisited(k *kernel.Kernel, shapes *shape.Analysis) map[*ir.Value]Rows {
	if len(k.Program.Private) == 0 || !k.Rules.Has(rule.SelectRows) {
		return nil
	}
	var accesses []*ir.Value
	for v := range shapes.Func.Values {
		if isLoadOrStore(v) && v.Args[0].MayBePrivate() && shapes.Arg(v, 0).IsVarying() && !v.Block.Cold {
			accesses = append(accesses, v)
		}
	}
	slices.SortStableFunc(accesses, func(v, w *ir.Value) int { return loopDepth(shapes, w) - loopDepth(shapes, v) })
	visited, budget := map[*ir.Value]Rows{}, int64(rowsPerFunction)
	for _, v := range accesses {
		if rows := rowsOf(shapes, v.Args[0]); rows.Count > 0 && rows.Count <= min(maxRows(k.Target), budget) {
			visited[v] = rows
			budget -= rows.Count
		}
	}
	return visited
}

func isLoadOrStore(v *ir.Value) bool { return v.Op == ir.OpLoad || v.Op == ir.OpStore }

func loopDepth(shapes *shape.Analysis, v *ir.Value) int {
	if loop := shapes.Loops.Of(v.Block); loop != nil {
		return loop.Depth
	}
	return 0
}

// rowsOf returns none unless the pointer leads into an interleaved variable.
func rowsOf(shapes *shape.Analysis, pointer *ir.Value) Rows {
	alloca, copies := shapes.CopiesAt(pointer)
	if copies.Row == 0 {
		return Rows{}
	}
	low, high := boundsWithin(shapes.Func, pointer, alloca, copies.Bytes)
	return Rows{First: low / copies.Row, Count: high/copies.Row - low/copies.Row + 1}
}

// boundsWithin returns the first and last byte of a variable of some size at which the pointer can lie.
func boundsWithin(f *analysis.Func, pointer, alloca *ir.Value, size int64) (low, high int64) {
	offset := analysis.OffsetOf(pointer)
	if offset.Base != alloca {
		return 0, size - 1
	}
	low, high = offset.Bounds(f.Ranges())
	return min(max(low, 0), size-1), min(max(high, 0), size-1)
}
