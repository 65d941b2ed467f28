package plan

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// The cost model counts issue slots, roughly, for BaseWidth work-items.
const (
	// loopWeight is the assumed trip count of a loop.
	loopWeight = 16
	// divergenceWeight allows for the lanes that idle in a loop while others finish.
	divergenceWeight = 1.4
)

// model prices code of known shapes on a target.
type model struct {
	shapes *shape.Analysis
	target *target.Target
	rules  *rule.Set
	whole  bool // lanes hold explicit vectors whole
}

func (p *Planner) model(shapes *shape.Analysis) model {
	return model{shapes, p.k.Target, &p.k.Rules, p.k.WholeVectors}
}

// estimate compares work-items as lanes with work-items one at a time, their explicit vectors whole.
type estimate struct {
	model
	traversal      kernel.Traversal
	inLanes, alone float64
}

func (p *Planner) estimate(t kernel.Traversal) estimate {
	f := p.k.Func
	lanes := p.k.LanesAlong(f, t.Axis(0), BaseWidth)
	lanes.Guessable, lanes.LikelyEqual, lanes.BeforeLayout = steeringIndexes(f), p.likelyEqual(f), true
	e := estimate{model: p.model(p.k.Program.Analyze(f, lanes)), traversal: t}
	e.inLanes = e.totalInLanes(p.fitToRows(t, e.target.Lanes(), BaseWidth))
	for _, b := range e.shapes.Order.Blocks {
		weight, _ := e.weight(b)
		for _, v := range b.Values {
			e.alone += weight * BaseWidth * e.costAlone(v)
		}
	}
	return p.weighWholeVectors(e)
}

// totalInLanes returns the cost of the function, if width lanes run together.
func (m model) totalInLanes(width int) (cost float64) {
	for _, b := range m.shapes.Order.Blocks {
		weight, idle := m.weight(b)
		idle *= m.decodingWeight(b, width)
		for _, v := range b.Values {
			cost += weight * idle * m.costInLanes(v, width)
		}
		if loop := m.shapes.Loops.HeadedBy(b); loop != nil && m.rules.Has(rule.SpillCost) {
			cost += weight * float64(m.spills(loop, width)) * BaseWidth / float64(width)
		}
	}
	return cost
}

// spills returns the loads and stores that an iteration makes for want of registers, unless they go unnoticed.
func (m model) spills(loop *ir.Loop, width int) int {
	d, registers := m.demandOf(loop, m.laneSize(width)), m.target.VectorRegisters
	carried, invariant := max(d.carried+temporaries-registers, 0), max(min(d.invariant, d.carried+d.invariant-registers), 0)
	if spills := 2*carried + invariant; spills*m.target.Core.HiddenSpills >= d.size {
		return spills
	}
	return 0
}

// steeringIndexes stands in for the guesses that regions will make, before there are regions.
func steeringIndexes(f *ir.Func) []bool {
	steers := shape.Steering(f)
	for v := range f.Values {
		steers[v.ID] = steers[v.ID] && !v.Op.IsCompare()
	}
	return steers
}

// weight returns how often a block runs, and the factor that idle lanes add to that.
func (m model) weight(b *ir.Block) (weight, idle float64) {
	weight, idle = 1, 1
	if b.Cold {
		weight = 1.0 / loopWeight
	}
	for loop := m.shapes.Loops.Of(b); loop != nil; loop = loop.Parent {
		weight *= loopWeight
		if m.shapes.IsDivergent(loop) {
			idle = divergenceWeight
		}
	}
	return weight, idle
}

func isFree(v *ir.Value) bool {
	switch v.Op {
	case ir.OpPhi, ir.OpPtrAdd, ir.OpBitcast, ir.OpJump, ir.OpAlloca:
		return true
	}
	return false
}

// registersFor returns how many a value of type t takes for so many work-items.
func (m model) registersFor(t ir.Type, width int) int {
	if m.whole {
		return (width*bytesInRegisters(t) + m.target.VectorBytes - 1) / m.target.VectorBytes
	}
	return t.Len() * max(width*max(t.ElemSize(), 4)/m.target.VectorBytes, 1)
}

// wholeRegisters returns the vector registers that one work-item's value takes.
func (m model) wholeRegisters(t ir.Type) int {
	return max((bytesInRegisters(t)+m.target.VectorBytes-1)/m.target.VectorBytes, 1)
}

// laneSlots returns the cost of a simple operation on a varying value, if width lanes run together.
func (m model) laneSlots(t ir.Type, width int) float64 {
	slots := float64(max(m.registersFor(t, width), 1)) * BaseWidth / float64(width)
	if m.whole {
		return slots * m.slotsPerRegister(width*bytesInRegisters(t))
	}
	return slots * m.slotsPerRegister(width*max(t.ElemSize(), 4))
}

// slotsPerRegister allows for the lower rate of operations on the widest registers.
func (m model) slotsPerRegister(bytes int) float64 {
	return float64(m.target.Core.VectorIssue) / float64(m.target.Core.VectorRate(min(bytes, m.target.VectorBytes)))
}

func (m model) costInLanes(v *ir.Value, width int) float64 {
	t := v.DataType()
	size := m.laneSlots(t, width)
	switch {
	case m.whole && v.HasVectors():
		return m.costWhole(v, width)
	case isFree(v) || v.Op.In(ir.ClassLaneMove):
		return 0
	case isLoadOrStore(v):
		return m.accessCost(v, size)
	case !m.shapes.Of(v).IsVarying():
		return float64(max(t.Len(), 1)) * BaseWidth / float64(width)
	case v.Op == ir.OpCall && !m.shapes.Program.IsSerialCall(v):
		return m.target.Costs.Call
	case v.Op == ir.OpAtomic && m.shapes.Arg(v, 0).IsUniform():
		return BaseWidth
	case !v.Op.Is(ir.Pure | ir.Terminator):
		return m.target.Costs.Serial
	case isLongMultiply(v):
		return m.target.Costs.LongMultiply * size
	}
	return size
}

func isLongMultiply(v *ir.Value) bool {
	return v.Type.Kind == ir.KindI64 && (v.Op == ir.OpMul || v.Op.In(ir.ClassMulHigh|ir.ClassDivision))
}

// accessCost takes the cost that the access would have if it were plain.
func (m model) accessCost(v *ir.Value, size float64) float64 {
	if cost := m.privateCost(v, size); cost > 0 {
		return cost
	}
	address, t := m.shapes.Arg(v, 0), v.DataType()
	irregular := m.target.Costs.Gather
	if v.Op == ir.OpStore {
		irregular = m.target.Costs.Scatter
	}
	if !m.shapes.Mask(v.Block).Full && m.shapes.IsDivergent(m.shapes.Loops.Of(v.Block)) {
		irregular += m.target.Costs.Mask
	}
	switch {
	case address.IsUniform(), address.Stride == int64(t.Size()) && !t.IsVector():
		return size
	case m.shapes.Program.Likely[v].Order != shape.Unordered:
		return size + m.target.Costs.ConsecutiveTest
	case t.IsVector():
		return max(m.target.Costs.Transpose*size, irregular)
	}
	return irregular
}

func (m model) costAlone(v *ir.Value) float64 {
	switch {
	case isFree(v), v.Op == ir.OpSplat && v.Args[0].Op == ir.OpLoad:
		return 0
	case v.Op == ir.OpAtomic || m.shapes.Program.IsSerialCall(v):
		return m.target.Costs.Serial / BaseWidth
	case v.Op == ir.OpCall:
		return m.target.Costs.Call
	case m.shapes.Of(v).IsUniform() && m.shapes.Loops.Of(v.Block) != nil:
		return 0.5 // interleaved work-items share it
	case v.Type.IsInt() && !m.shapes.Of(v).IsVarying():
		return 0.5 // other ports do it
	case v.Op == ir.OpBranch && m.shapes.Diverges(v.Block):
		if m.shapes.Loops.Of(v.Block.Succs[0]) != m.shapes.Loops.Of(v.Block.Succs[1]) {
			return m.target.Costs.Branch / 2 // a loop's test is mispredicted only at the end
		}
		return m.target.Costs.Branch
	case v.Op == ir.OpLoad && m.shapes.Loops.Of(v.Block) != nil && m.shapes.Arg(v, 0).Stride == int64(v.Type.Size()):
		// Neighbours share cache lines, which a work-item that walks on by itself will lose.
		return float64(m.wholeRegisters(v.Type)) + 1 - min(float64(v.Type.Size())/float64(m.target.Caches.Line), 1)
	}
	t := v.DataType()
	return float64(m.wholeRegisters(t)) * m.slotsPerRegister(t.Size())
}
