package spmd

import "github.com/weftcl/weft/internal/ir"

// The cost model counts issue slots, roughly, for baseWidth work-items.
const (
	// loopWeight is the assumed trip count of a loop.
	loopWeight = 16
	// divergenceWeight allows for the lanes that idle in a loop while others finish.
	divergenceWeight = 1.4

	gatherCost    = 14
	scatterCost   = 24
	maskCost      = 8 // on top of either
	transposeCost = 4 // for each component of a record
	trendCost     = 5 // for the test that lanes are consecutive
	serialCost    = 24
	callCost      = 30
	// hiddenSpills is the number of operations behind which one spill hides, on ports of its own.
	hiddenSpills = 6
	// scalarBranchCost allows for mispredictions where work-items go different ways.
	scalarBranchCost = 4
)

// estimate compares work-items as lanes with work-items one at a time, their explicit vectors whole.
type estimate struct {
	*analysis
	inLanes, alone float64
}

func (p *program) estimate(k *kernel) estimate {
	fl := p.calleeOf(k.Func).flow
	a := p.analyze(fl, baseWidth, k.paramShapes(k.Func, consecutive), steeringIndexes(k.Func))
	var inLanes, alone float64
	width := k.fitToRows(p.vectors.lanes(), baseWidth)
	for _, b := range fl.order {
		weight, idle := a.weight(b)
		for _, v := range b.Values {
			inLanes += weight * idle * a.costInLanes(v, width)
			alone += weight * baseWidth * a.costAlone(v)
		}
		if loop := fl.loopHeadedBy(b); loop != nil {
			d, registers := a.demandOf(loop, a.laneSize(width)), p.vectors.Registers
			spills := 2*max(d.carried+2-registers, 0) + max(min(d.invariant, d.carried+d.invariant-registers), 0)
			if spills*hiddenSpills < d.size {
				spills = 0
			}
			inLanes += weight * float64(spills) * baseWidth / float64(width)
		}
	}
	return estimate{a, inLanes, alone}
}

// steeringIndexes stands in for the guesses that regions will make, before there are regions.
func steeringIndexes(f *ir.Func) []bool {
	steers := steeringValues(f)
	for v := range f.Values {
		steers[v.ID] = steers[v.ID] && !v.Op.IsCompare()
	}
	return steers
}

// weight returns how often a block runs, and the factor that idle lanes add to that.
func (a *analysis) weight(b *ir.Block) (weight, idle float64) {
	weight, idle = 1, 1
	if b.Cold {
		weight = 1.0 / loopWeight
	}
	for loop := a.loops.Of(b); loop != nil; loop = loop.Parent {
		weight *= loopWeight
		if a.divergent[loop.Index] {
			idle = divergenceWeight
		}
	}
	return weight, idle
}

func accessType(v *ir.Value) ir.Type {
	if v.Op == ir.OpStore {
		return v.Args[1].Type
	}
	return v.Type
}

func isFree(v *ir.Value) bool {
	return v.Op == ir.OpPhi || v.Op == ir.OpPtrAdd || v.Op == ir.OpBitcast || v.Op == ir.OpJump || v.Op == ir.OpAlloca
}

func movesLanes(v *ir.Value) bool { return v.Op >= ir.OpSplat && v.Op <= ir.OpShuffle }

// registersFor returns how many a value of type t takes for so many work-items.
func (vs Vectors) registersFor(t ir.Type, width int) int {
	return t.Len() * max(width*max(t.ElemSize(), 4)/vs.Bytes, 1)
}

// wholeRegisters returns the vector registers that one work-item's value takes.
func (vs Vectors) wholeRegisters(t ir.Type) int {
	return max((t.Len()*max(t.ElemSize(), 4)+vs.Bytes-1)/vs.Bytes, 1)
}

// laneSlots returns the cost of a simple operation on a varying value, if width lanes run together.
func (vs Vectors) laneSlots(t ir.Type, width int) float64 {
	slots := float64(max(vs.registersFor(t, width), 1)) * baseWidth / float64(width)
	return slots * vs.slotsPerRegister(width*max(t.ElemSize(), 4))
}

// slotsPerRegister allows for the lower rate of operations on the widest registers.
func (vs Vectors) slotsPerRegister(bytes int) float64 {
	if min(bytes, vs.Bytes) > fullRateBytes {
		return float64(issueWidth) / wideIssueWidth
	}
	return 1
}

func (a *analysis) costInLanes(v *ir.Value, width int) float64 {
	t := accessType(v)
	size := a.vectors.laneSlots(t, width)
	switch {
	case isFree(v) || movesLanes(v):
		return 0
	case v.Op == ir.OpLoad || v.Op == ir.OpStore:
		return a.accessCost(v, size)
	case !a.shapes[v.ID].isVarying():
		return float64(max(t.Len(), 1)) * baseWidth / float64(width)
	case v.Op == ir.OpCall && !a.isRetry(v):
		return callCost
	case v.Op == ir.OpAtomic && a.argShape(v, 0).isUniform():
		return baseWidth
	case !v.Op.Is(ir.Pure | ir.Terminator):
		return serialCost
	case t.Kind == ir.KindI64 && v.Op >= ir.OpMul && v.Op <= ir.OpURem:
		return 4 * size // no such instruction
	}
	return size
}

// accessCost takes the cost that the access would have if it were plain.
func (a *analysis) accessCost(v *ir.Value, size float64) float64 {
	address, t := a.argShape(v, 0), accessType(v)
	irregular := float64(gatherCost)
	if v.Op == ir.OpStore {
		irregular = scatterCost
	}
	if !a.plans[v.Block.ID].full && a.loops.Of(v.Block) != nil && a.divergent[a.loops.Of(v.Block).Index] {
		irregular += maskCost
	}
	switch {
	case address.isUniform(), address.stride == int64(t.Size()) && !t.IsVector():
		return size
	case a.probablyDense[v]:
		return size + trendCost
	case t.IsVector():
		return max(transposeCost*size, irregular)
	}
	return irregular
}

func (a *analysis) costAlone(v *ir.Value) float64 {
	switch {
	case isFree(v), v.Op == ir.OpSplat && v.Args[0].Op == ir.OpLoad:
		return 0
	case v.Op == ir.OpAtomic || a.isRetry(v):
		return serialCost / baseWidth
	case v.Op == ir.OpCall:
		return callCost
	case a.shapes[v.ID].isUniform() && a.loops.Of(v.Block) != nil:
		return 0.5 // interleaved work-items share it
	case v.Type.IsInt() && !a.shapes[v.ID].isVarying():
		return 0.5 // other ports do it
	case v.Op == ir.OpBranch && a.diverges(v.Block):
		if a.loops.Of(v.Block.Succs[0]) != a.loops.Of(v.Block.Succs[1]) {
			return scalarBranchCost / 2 // a loop's test is mispredicted only at the end
		}
		return scalarBranchCost
	case v.Op == ir.OpLoad && a.loops.Of(v.Block) != nil && a.argShape(v, 0).stride == int64(v.Type.Size()):
		// Neighbours share cache lines, which a work-item that walks on by itself will lose.
		return float64(a.vectors.wholeRegisters(v.Type)) + 1 - min(float64(v.Type.Size())/cacheLine, 1)
	}
	t := accessType(v)
	return float64(a.vectors.wholeRegisters(t)) * a.vectors.slotsPerRegister(t.Size())
}
