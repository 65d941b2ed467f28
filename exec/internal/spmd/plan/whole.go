package plan

import (
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

// Lanes can hold an explicit vector in two ways. Split into components, it takes a register for each, however few the
// work-items, and is transposed at every access. Whole, it shares a register with those of its neighbours, and costs a
// shuffle wherever components meet. So code that treats all components alike is better off whole.

const (
	// wholeGain is how much cheaper whole vectors must be, since the model sees less of what their shuffles cost.
	wholeGain = 1.1
	// closeCall is the ratio of costs below which only measuring can tell.
	closeCall = 2
)

// weighWholeVectors returns the estimate with whole vectors in the lanes, if that is the better one.
func (p *Planner) weighWholeVectors(split estimate) estimate {
	varies := func(v *ir.Value) bool { return v.DataType().IsVector() && split.shapes.Of(v).IsVarying() }
	if !p.k.Rules.Has(rule.WholeLanes) || !ir.Any(p.k.Func.Values, varies) || split.sumsSmallComponents() {
		return split
	}
	whole := split
	whole.whole = true
	width := p.fitToRows(whole.traversal, whole.bestWidth(), whole.leastWidth())
	whole.inLanes = wholeGain * whole.totalInLanes(width)
	whole.alone *= whole.stallWeight()
	p.layoutsAreClose = max(whole.inLanes, split.inLanes) < closeCall*min(whole.inLanes, split.inLanes)
	if width == 1 || whole.inLanes >= split.inLanes {
		return split
	}
	return whole
}

// leastWidth returns the fewest lanes that are worth having.
func (m model) leastWidth() int {
	if m.whole {
		return 2
	}
	return BaseWidth
}

// unit returns how many work-items fill a register with the commonest values of a loop, or of the function if that is nil.
func (m model) unit(loop *ir.Loop) int {
	if !m.whole {
		return m.target.Lanes()
	}
	values := m.shapes.Func.Values
	if loop != nil {
		values = loop.Values
	}
	work, commonest := map[int]int{}, 4
	for v := range values {
		isWork := v.Op.Is(ir.Lanewise) || isLoadOrStore(v)
		if !isWork || !m.shapes.Of(v).IsVarying() || v.Block.Cold {
			continue
		}
		bytes := 4
		if t := v.DataType(); t.IsVector() {
			bytes = bytesInRegisters(t)
		}
		work[bytes] += bytes
		if work[bytes] > work[commonest] {
			commonest = bytes
		}
	}
	return powerOfTwo(m.target.VectorBytes/commonest, maxWidth)
}

func bytesInRegisters(t ir.Type) int { return t.Len() * max(t.ElemSize(), 4) }

// costWhole is costInLanes for an operation that makes or takes a whole vector.
func (m model) costWhole(v *ir.Value, width int) float64 {
	t := v.DataType()
	size := m.laneSlots(t, width)
	switch isMove := v.Op.In(ir.ClassLaneMove); {
	case isFree(v), isMove && !m.shapes.Of(v).IsVarying():
		return 0
	case !m.shapes.Of(v).IsVarying():
		return m.laneSlots(t, 1) / float64(width)
	case isLoadOrStore(v):
		return m.wholeAccessCost(v, size)
	case v.Op == ir.OpCall:
		return m.target.Costs.Call * BaseWidth / float64(min(width, BaseWidth))
	case v.Op == ir.OpExtract:
		return m.laneSlots(v.Args[0].Type, width)
	case isMove:
		return size * float64(max(len(v.Args)-1, 1))
	case v.Op.In(ir.ClassMaskReduction):
		return m.laneSlots(v.Args[0].Type, width) * float64(v.Args[0].Type.Len())
	case isLongMultiply(v):
		return m.target.Costs.LongMultiply * size
	}
	return size
}

func (m model) wholeAccessCost(v *ir.Value, size float64) float64 {
	address, bytes := m.shapes.Arg(v, 0), int64(v.DataType().Size())
	isUnmasked := m.shapes.Mask(v.Block).Full || !m.shapes.IsDivergent(m.shapes.Loops.Of(v.Block))
	switch {
	case !address.IsVarying() && address.Stride == bytes && (isUnmasked || m.target.CheapMasks):
		return size
	case !isUnmasked || bytes < LeastPiece:
		return m.accessCost(v, size) + m.target.Costs.Transpose*size
	case address.IsVarying():
		return size + m.target.Costs.Gather
	case address.Stride == 2*bytes && v.Op == ir.OpLoad:
		return 2 * size
	}
	return size + BaseWidth
}

// LeastPiece is the size of vector from which a load or store for each work-item is quicker than a gather or scatter.
const LeastPiece = 16

// otherLayout is the rival that splits whole vectors, or keeps split ones whole.
func (p *Planner) otherLayout(rival *Plan) bool {
	rival.Lanes, rival.Whole, rival.MaxWidth, rival.Regions = true, !rival.Whole, p.roomForLanes, nil
	return p.layoutsAreClose
}
