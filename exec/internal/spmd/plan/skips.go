package plan

import (
	"math"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Vector code tests whether a block has any lane, and skips it if not. That test is hard to predict where lanes go many
// ways: of a switch with 24 cases, 16 lanes take each case half of the time. So a block that is cheap, and harmless
// with every lane off, runs untested. Its cost includes the untested blocks below it, so the search of a large switch
// still skips whole groups of cases, with tests that mostly go one way.

// untestedCost is the most operations that run in place of a test.
const untestedCost = 32

// Untested marks, by ID, the blocks that run even if no lane has arrived.
func Untested(k *kernel.Kernel, shapes *shape.Analysis) []bool {
	untested := make([]bool, shapes.Func.NumBlocks())
	if !k.Rules.Has(rule.RunUntested) || !slices.ContainsFunc(shapes.Order.Blocks, shapes.MaySkip) {
		return untested
	}
	m := model{shapes: shapes, target: k.Target, rules: &k.Rules}
	costs := make([]float64, len(untested))
	for _, b := range slices.Backward(shapes.Order.Blocks) {
		cost := m.costWithoutLanes(b)
		for _, child := range shapes.Order.Children(b) {
			if untested[child.ID] || !shapes.MaySkip(child) {
				cost += costs[child.ID]
			} else {
				cost++
			}
		}
		costs[b.ID], untested[b.ID] = cost, shapes.MaySkip(b) && cost <= untestedCost
	}
	return untested
}

// costWithoutLanes returns the operations of a block, or infinity if it counts on having a lane.
func (m model) costWithoutLanes(b *ir.Block) (cost float64) {
	if b.Cold || m.shapes.Loops.IsHeader(b) || m.shapes.IsLatch(b) || len(b.Values) > 2*untestedCost {
		return math.Inf(1)
	}
	for _, v := range b.Values {
		switch {
		case v.Op == ir.OpReturn || m.shapes.IsGuess(v):
			return math.Inf(1)
		case v.Op == ir.OpPhi || v.Op.In(ir.ClassLaneMove):
		case v.Op.Is(ir.Pure) && !m.shapes.Of(v).IsVarying():
			cost++
		case v.Op.Is(ir.Pure|ir.Terminator) || m.staysInItsRow(v):
			cost += float64(max(m.registersFor(v.DataType(), m.shapes.Width), 1) * slowness(v))
		default:
			return math.Inf(1)
		}
	}
	return cost
}

// slowness returns how many plain operations v counts for.
func slowness(v *ir.Value) int {
	switch {
	case v.Op.In(ir.ClassDivision):
		return 24
	case v.Op == ir.OpFDiv, v.Op == ir.OpSqrt, v.Op.In(ir.ClassMulHigh | ir.ClassIntUnary):
		return 6
	case v.Op == ir.OpStore:
		return 3
	}
	return 1
}

// staysInItsRow reports whether v accesses a row of an interleaved variable, whatever its index may be.
func (m model) staysInItsRow(v *ir.Value) bool {
	if !isLoadOrStore(v) || v.Flags&ir.Volatile != 0 || !m.shapes.OwnsSlots(v) {
		return false
	}
	alloca, copies := m.shapes.CopiesAt(v.Args[0])
	offset := analysis.OffsetOf(v.Args[0])
	return offset.Base == alloca && len(offset.Steps) == 0 && offset.Constant >= 0 && offset.Constant < copies.Bytes
}
