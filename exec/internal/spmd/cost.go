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
	transposeCost = 4 // for each component of a record
	serialCost    = 24
	callCost      = 30
	// scalarBranchCost allows for mispredictions where work-items go different ways.
	scalarBranchCost = 4
)

// lanesPay compares work-items as lanes with work-items one at a time, their explicit vectors whole.
func (p *program) lanesPay(k *kernel) bool {
	fl := p.calleeOf(k.Func).flow
	a := p.analyze(fl, baseWidth, k.paramShapes(k.Func, consecutive), steeringIndexes(k.Func))
	var inLanes, alone float64
	for _, b := range fl.order {
		weight, idle := a.weight(b)
		for _, v := range b.Values {
			inLanes += weight * idle * a.costInLanes(v)
			alone += weight * baseWidth * a.costAlone(v)
		}
		if loop := fl.loopHeadedBy(b); loop != nil {
			d := a.demandOf(loop, a.laneSize)
			inLanes += weight * float64(2*max(d.carried+2-registers, 0)+max(min(d.invariant, d.carried+d.invariant-registers), 0))
		}
	}
	return inLanes < alone
}

// steeringIndexes stands in for the guesses that regions will make, before there are regions.
func steeringIndexes(f *ir.Func) []bool {
	steers := steeringValues(f)
	eachValue(f, func(v *ir.Value) { steers[v.ID] = steers[v.ID] && !v.Op.IsCompare() })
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

// laneRegisters returns the registers that a varying value takes at baseWidth.
func laneRegisters(t ir.Type) int { return t.Len() * max(t.ElemSize()/4, 1) }

// wholeRegisters returns the vector registers that one work-item's value takes.
func wholeRegisters(t ir.Type) int {
	return max((t.Len()*max(t.ElemSize(), 4)+registerBytes-1)/registerBytes, 1)
}

func (a *analysis) costInLanes(v *ir.Value) float64 {
	t := accessType(v)
	size := float64(max(laneRegisters(t), 1))
	switch {
	case isFree(v) || movesLanes(v):
		return 0
	case v.Op == ir.OpLoad || v.Op == ir.OpStore:
		return a.accessCost(v, t)
	case !a.shapes[v.ID].isVarying():
		return float64(max(t.Len(), 1))
	case v.Op == ir.OpCall:
		return callCost
	case !v.Op.Is(ir.Pure | ir.Terminator):
		return serialCost
	case t.Kind == ir.KindI64 && v.Op >= ir.OpMul && v.Op <= ir.OpURem:
		return 4 * size // no such instruction
	}
	return size
}

func (a *analysis) accessCost(v *ir.Value, t ir.Type) float64 {
	address, size := a.argShape(v, 0), float64(laneRegisters(t))
	irregular := float64(gatherCost)
	if v.Op == ir.OpStore {
		irregular = scatterCost
	}
	switch {
	case address.isUniform(), address.stride == int64(t.Size()) && !t.IsVector():
		return size
	case t.IsVector():
		return max(transposeCost*size, irregular)
	}
	return irregular
}

func (a *analysis) costAlone(v *ir.Value) float64 {
	switch {
	case isFree(v), v.Op == ir.OpSplat && v.Args[0].Op == ir.OpLoad:
		return 0
	case v.Op == ir.OpCall:
		return callCost
	case a.shapes[v.ID].isUniform() && a.loops.Of(v.Block) != nil:
		return 0.5 // interleaved work-items share it
	case v.Type.IsInt() && !a.shapes[v.ID].isVarying():
		return 0.5 // other ports do it
	case v.Op == ir.OpBranch && a.diverges(v.Block):
		return scalarBranchCost
	case v.Op == ir.OpLoad && a.loops.Of(v.Block) != nil && a.argShape(v, 0).stride == int64(v.Type.Size()):
		// Neighbours share cache lines, which a work-item that walks on by itself will lose.
		return float64(wholeRegisters(v.Type)) + 1 - min(float64(v.Type.Size())/cacheLine, 1)
	}
	return float64(wholeRegisters(accessType(v)))
}

// loopDemand is what an innermost loop asks of the registers, for one unit of width.
type loopDemand struct {
	carried   int // values that vary and go round the loop
	invariant int // values that vary and come from outside; they can be read from memory
	size      int // operations that vary
	irregular bool
	divergent bool
}

// hottestLoops returns the demands of the deepest loops, with values measured by size.
func (a *analysis) hottestLoops(size func(*ir.Value) int) []loopDemand {
	var demands []loopDemand
	depth := 0
	for _, loop := range a.loops.Loops {
		if loop.Depth < depth || loop.Header.Cold {
			continue
		}
		if loop.Depth > depth {
			depth, demands = loop.Depth, demands[:0]
		}
		demands = append(demands, a.demandOf(loop, size))
	}
	return demands
}

func (a *analysis) demandOf(loop *ir.Loop, size func(*ir.Value) int) loopDemand {
	d := loopDemand{divergent: a.divergent[loop.Index]}
	outside := map[*ir.Value]bool{}
	for _, b := range loop.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpPhi {
				if b == loop.Header {
					d.carried += size(v)
				}
				continue
			}
			if !movesLanes(v) {
				d.size += size(v)
			}
			d.irregular = d.irregular || a.isIrregular(v)
			for _, arg := range v.Args {
				if arg.Block != nil && !outside[arg] && !a.loops.Contains(loop, arg.Block) {
					outside[arg] = true
					d.invariant += size(arg)
				}
			}
		}
	}
	return d
}

// isIrregular reports whether v handles its lanes one at a time, so that more of them gain nothing.
func (a *analysis) isIrregular(v *ir.Value) bool {
	if v.Op == ir.OpLoad || v.Op == ir.OpStore {
		return !accessType(v).IsVector() && a.accessCost(v, accessType(v)) >= gatherCost
	}
	return v.Op == ir.OpCall && !v.Block.Cold
}

// laneSize returns the vector registers that v takes at baseWidth.
func (a *analysis) laneSize(v *ir.Value) int {
	if !a.shapes[v.ID].isVarying() || v.Op == ir.OpPtrAdd {
		return 0
	}
	return laneRegisters(v.Type)
}

// bestWidth returns enough lanes to hide the latency of the hottest loops, within the registers.
func (a *analysis) bestWidth() int {
	demands := a.hottestLoops(a.laneSize)
	if len(demands) == 0 {
		return a.bestStraightWidth()
	}
	units := MaxWidth / baseWidth
	for _, d := range demands {
		units = min(units, d.units())
	}
	return units * baseWidth
}

func (d loopDemand) units() int {
	need, spare := d.carried, 0
	if d.size > 2*d.carried || d.invariant > 0 {
		spare = 2 + min(d.size/8, 3) // temporaries
	}
	if d.divergent {
		need++ // the mask
	}
	units := MaxWidth / baseWidth
	for units > 1 && (units*need+spare > registers || units*d.size > 256 || d.irregular) {
		units /= 2
	}
	return units
}

// bestStraightWidth serves a region with no loop, where the processor overlaps iterations by itself
// unless they are long. Small bodies go wide to spread the cost of the loop over the work-items.
func (a *analysis) bestStraightWidth() int {
	total, irregular := 0, false
	eachValue(a.f, func(v *ir.Value) {
		if !v.Block.Cold {
			total += a.laneSize(v)
			// Partners that an exclusive or picks are often close, and then only a narrow guess holds.
			irregular = irregular || a.isIrregular(v) || v.Op == ir.OpXor && a.isGuess(v)
		}
	})
	switch {
	case irregular || total > 400:
		return baseWidth
	case total > 12:
		return 2 * baseWidth
	}
	return 4 * baseWidth
}

// bestCopies returns how many work-items to interleave, so that their chains fill the pipelines.
func (a *analysis) bestCopies() int {
	copies := baseWidth
	for _, d := range a.hottestLoops(func(v *ir.Value) int {
		if a.shapes[v.ID].isUniform() || !v.Type.IsVector() && !v.Type.IsFloat() {
			return 0
		}
		return wholeRegisters(v.Type)
	}) {
		d.irregular = d.carried == 0
		copies = min(copies, d.units())
	}
	return copies
}
