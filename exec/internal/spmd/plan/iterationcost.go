package plan

import "github.com/weftcl/weft/internal/ir"

// The gain of iterations as lanes. Costs are issue slots for BaseWidth iterations, as elsewhere for so many work-items.
const (
	// leastGain makes up for the tests before the vector loop, and for the iterations that it leaves over.
	leastGain = 1.3
	// divisionSlots is what a quotient or a root takes, for one number or for a register of them.
	divisionSlots = 10
	// scanSlots is the number of operations that a running total takes.
	scanSlots = 10
	// guessSlots is the cost of checking a guess, and missRate the share of runs in which it is taken to fail.
	guessSlots = 4
	missRate   = 0.125
	// gatedShare is the share of iterations that are taken to pass the gate of a sparse serial part.
	gatedShare = 0.5
	// longSum is the number of terms from which the guess about a sum mostly holds.
	longSum = 4096
)

// iterationModel prices the operations of one loop.
type iterationModel struct {
	model
	*IterationLoop
}

// gains reports whether a loop is faster with its iterations as lanes, if it has enough of them.
func (p *Planner) gains(c *IterationLoop) bool {
	m := iterationModel{p.model(nil), c}
	var alone, vector, serial float64
	for v := range c.Values {
		weight := m.weightInIteration(v)
		alone += weight * m.costInTurn(v)
		if c.Vector[v] {
			vector += weight * m.costAcrossIterations(v)
		}
		for _, s := range c.Scans {
			if s.Part[v] {
				vector += weight * m.costAcrossIterations(v)
			}
		}
		if c.Serial[v] {
			serial += weight * m.costInTurn(v)
		}
	}
	for _, s := range c.Scans {
		vector += scanSlots * m.laneSlots(s.Phi.Type, m.target.Lanes())
	}
	for _, v := range c.Handed {
		serial += float64(BaseWidth * v.Type.Len())
	}
	if c.Gate != nil {
		serial *= gatedShare
	}
	// A sum waits for each addition. It outgrows its terms, as its guess needs, only in a long loop.
	wait := m.carriedLatency()
	if c.Guessed && (len(c.Sums) == 0 || p.isLikelyLong(c)) {
		return leastGain*(vector+guessSlots*float64(len(c.Carried))+missRate*max(serial, wait)) < max(alone, wait)
	}
	return leastGain*max(vector+serial, wait) < max(alone, wait)
}

// isLikelyLong takes an outermost loop to be long if the launch is made for a CPU.
func (p *Planner) isLikelyLong(c *IterationLoop) bool {
	if c.trips > 0 {
		return c.trips >= longSum
	}
	return c.Depth == 1 && p.isForCPU()
}

func (m iterationModel) weightInIteration(v *ir.Value) float64 {
	weight := 1.0
	if v.Block.Cold {
		weight /= loopWeight * loopWeight
	}
	for range m.f.Loops().Depth(v.Block) - m.Depth {
		weight *= loopWeight
	}
	return weight
}

// carriedLatency returns the slots that pass while the slowest variable goes through its iterations.
func (m iterationModel) carriedLatency() (slots float64) {
	for _, phi := range m.Carried {
		if phi.Type.IsFloat() {
			slots = float64(BaseWidth * m.target.Latencies.Float * m.target.Core.VectorIssue)
		}
	}
	return slots
}

func operationSlots(v *ir.Value) float64 {
	if v.Op == ir.OpFDiv || v.Op == ir.OpSqrt || v.Op.In(ir.ClassDivision) {
		return divisionSlots
	}
	return 1
}

func (m iterationModel) costInTurn(v *ir.Value) float64 {
	switch t := v.DataType(); {
	case isFree(v) || v.Op.Is(ir.Hint):
		return 0
	case v.Op == ir.OpCall:
		return BaseWidth * m.target.Costs.Call
	case v.Op == ir.OpBranch && m.Flow.Branches(v.Block) && !m.isInInnerLoop(v):
		return BaseWidth * m.target.Costs.Branch
	case !t.IsFloat() && !t.IsVector() && !isLoadOrStore(v):
		return BaseWidth * operationSlots(v) / 2 // other ports do it
	default:
		return BaseWidth * operationSlots(v) * float64(m.wholeRegisters(t)) * m.slotsPerRegister(t.Size())
	}
}

func (m iterationModel) costAcrossIterations(v *ir.Value) float64 {
	t, costs := v.DataType(), &m.target.Costs
	size := m.laneSlots(t, m.target.Lanes())
	switch {
	case isFree(v) || v.Op.In(ir.ClassLaneMove):
		return 0
	case v.Op == ir.OpCall:
		return costs.Call
	case isLoadOrStore(v):
		return m.accessAcrossIterations(v, size)
	case t.Kind == ir.KindI64 && (v.Op == ir.OpMul || v.Op.In(ir.ClassMulHigh|ir.ClassDivision)):
		return costs.LongMultiply * operationSlots(v) * size
	}
	return operationSlots(v) * size
}

func (m iterationModel) accessAcrossIterations(v *ir.Value, size float64) float64 {
	t, costs := v.DataType(), &m.target.Costs
	irregular := costs.Gather
	if v.Op == ir.OpStore {
		irregular = costs.Scatter
	}
	s, isEven := m.stretchOf(v)
	isNear := isEven && 0 < s.stride() && s.stride() <= 4*int64(t.ElemSize())
	switch isShared := v.Op == ir.OpLoad && m.isSharedByLanes(v.Args[0], 2*maxFormulaDepth); {
	case isShared, !m.isScattered(v) && !t.IsVector():
		return size
	case isNear:
		return costs.Transpose * size
	case !m.Flow.IsCertain(v.Block):
		irregular += costs.Mask
	}
	return max(costs.Transpose*size, irregular)
}

// isSharedByLanes reports whether v is likely to be the same in all iterations, as it follows only inner loops.
func (m iterationModel) isSharedByLanes(v *ir.Value, depth int) bool {
	switch {
	case !m.Defines(v):
		return true
	case depth == 0 || m.IsVariable(v):
		return false
	case v.Op == ir.OpPhi:
		inner := m.f.Loops().HeadedBy(v.Block)
		return inner != nil && m.isSharedByLanes(inner.Initial(v), depth-1)
	}
	return isFormula(v, 1, func(arg *ir.Value) bool { return arg != v && m.isSharedByLanes(arg, depth-1) })
}
