package spmd

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Width is counted in units: a register of 32-bit lanes, or one interleaved work-item. More units hide
// latency and share the uniform work, until their values no longer fit the registers.
const (
	maxUnits = 8
	// issueWidth is the number of vector operations that a core starts in a cycle, and wideIssueWidth
	// the number on registers of more than fullRateBytes.
	issueWidth, wideIssueWidth, fullRateBytes = 3, 2, 32
	// smallBody is the number of operations up to which a body grows just to share the loop's overhead.
	smallBody = 256
)

// demand is what the hottest code of a region asks of the core, for one unit.
type demand struct {
	carried   int // registers that go round the loop
	invariant int // registers from outside the loop, which can be read from memory instead
	crossing  int // the most registers live from one block to the next
	peak      int // the most registers live at all
	size      int // operations
	irregular int // those among them that take lanes one by one
	path      int // cycles along the longest chain of them

	loads, divergent bool
	// narrow is set if some operation takes its lanes one by one, so that more of them gain nothing.
	narrow bool
}

// measure gives the registers that a value takes in one unit; 0 if all units share it.
type measure func(*ir.Value) int

// laneSize is the measure for a unit of so many lanes.
func (a *analysis) laneSize(width int) measure {
	return func(v *ir.Value) int {
		if !a.shapes[v.ID].isVarying() || v.Op == ir.OpPtrAdd || v.Type.IsBool() && a.vectors.CheapMasks {
			return 0
		}
		return a.vectors.registersFor(v.Type, width)
	}
}

// wholeSize is the measure for interleaved work-items.
func (a *analysis) wholeSize(v *ir.Value) int {
	if a.shapes[v.ID].isUniform() || !v.Type.IsVector() && !v.Type.IsFloat() {
		return 0
	}
	return a.vectors.wholeRegisters(v.Type)
}

// hottestLoops returns the deepest loops that are expected to run.
func (a *analysis) hottestLoops() (hottest []*ir.Loop) {
	for _, loop := range a.loops.Loops {
		switch {
		case loop.Header.Cold:
		case len(hottest) == 0 || loop.Depth > hottest[0].Depth:
			hottest = append(hottest[:0], loop)
		case loop.Depth == hottest[0].Depth:
			hottest = append(hottest, loop)
		}
	}
	return hottest
}

// demandOf measures a loop, or the whole function if that is nil.
func (a *analysis) demandOf(loop *ir.Loop, size measure) demand {
	var d demand
	blocks := a.order
	if loop != nil {
		blocks, d.divergent = a.order[a.index[loop.Header.ID]:][:len(loop.Blocks)], a.divergent[loop.Index]
	}
	ready := map[*ir.Value]int{} // the cycle at which each value is there
	for _, b := range blocks {
		for _, v := range b.Values {
			start := 0
			for _, arg := range v.Args {
				at, known := ready[arg]
				if !known && v.Op != ir.OpPhi && arg.Block != nil {
					ready[arg] = 0
					d.invariant += size(arg)
				}
				start = max(start, at)
			}
			if ready[v] = start; !b.Cold {
				ready[v] += a.addOperation(&d, v, loop, size)
				d.path = max(d.path, ready[v])
			}
		}
	}
	d.crossing, d.peak = pressure(blocks, size)
	return d
}

// addOperation counts v, and returns its latency.
func (a *analysis) addOperation(d *demand, v *ir.Value, loop *ir.Loop, size measure) (cycles int) {
	d.loads = d.loads || v.Op == ir.OpLoad
	if a.isIrregular(v) {
		d.size, d.irregular = d.size+gatherCost, d.irregular+gatherCost
		d.narrow = d.narrow || loop == nil || !a.chasesLanes(v, loop, maxFormulaDepth+2)
	}
	// Partners that an exclusive or picks are often close, and then only a narrow guess holds.
	d.narrow = d.narrow || v.Op == ir.OpXor && a.isGuess(v)
	switch {
	case v.Op == ir.OpPhi && loop != nil && v.Block == loop.Header:
		d.carried += size(v)
	case v.Op != ir.OpPhi && !movesLanes(v) && size(v) > 0:
		d.size += size(v)
		return latency(v)
	}
	return 0
}

func latency(v *ir.Value) int {
	switch {
	case v.Op == ir.OpMul, v.Op == ir.OpFDiv, v.Op == ir.OpSqrt:
		return 10
	case v.Type.IsFloat() && v.Op != ir.OpLoad:
		return 4
	}
	return 1
}

// pressure walks back through the blocks as if they were one, and returns the most registers that their
// own values hold between two blocks, and anywhere.
func pressure(blocks []*ir.Block, size measure) (crossing, peak int) {
	inside := map[*ir.Block]bool{}
	for _, b := range blocks {
		inside[b] = true
	}
	live, total := map[*ir.Value]bool{}, 0
	use := func(v *ir.Value) {
		if inside[v.Block] && !live[v] {
			live[v] = true
			total += size(v)
		}
	}
	for _, phi := range blocks[0].Phis() {
		for _, arg := range phi.Args {
			use(arg)
		}
	}
	for _, b := range slices.Backward(blocks) {
		crossing = max(crossing, total)
		for _, v := range slices.Backward(b.Values) {
			if live[v] {
				total -= size(v)
			}
			for _, arg := range v.Args {
				use(arg)
			}
			peak = max(peak, total)
		}
	}
	return crossing, peak
}

// isIrregular reports whether v handles its lanes one at a time.
func (a *analysis) isIrregular(v *ir.Value) bool {
	if v.Op == ir.OpLoad || v.Op == ir.OpStore {
		return !accessType(v).IsVector() && a.accessCost(v, 1) >= gatherCost
	}
	return v.Op == ir.OpCall && !v.Block.Cold
}

// chasesLanes reports whether v depends on what each lane loaded or carried in the loop. More lanes then
// hide more of its latency, whereas lanes that walk along rows of their own would only crowd the cache.
func (a *analysis) chasesLanes(v *ir.Value, loop *ir.Loop, depth int) bool {
	return depth > 0 && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool {
		return a.loops.Contains(loop, arg.Block) && a.shapes[arg.ID].isVarying() &&
			(!arg.Op.Is(ir.Pure) || a.chasesLanes(arg, loop, depth-1))
	})
}

// need returns the registers that each unit keeps to itself. The code generator finishes one register's
// worth of an expression before it starts the next, so only some temporaries are needed by all at once.
func (d demand) need() int { return max(d.crossing, d.carried, d.peak/2) }

// units returns the most units that fit and are of use.
func (d demand) units(vectors Vectors) int {
	need, spare := d.need(), 0
	if d.size > 2*d.carried || d.invariant > 0 || d.loads {
		spare = 2
	}
	if d.divergent {
		need += 2 // the mask, and a result for the lanes that have left
	}
	wanted := max(smallBody/max(d.size, 1), (issueWidth*d.path+d.size/2)/max(d.size, 1))
	if d.divergent && vectors.CheapMasks {
		wanted = min(wanted, 2) // masks have few registers of their own
	}
	units := maxUnits
	for units > 1 && (units*need+spare > vectors.Registers || units > wanted || d.narrow) {
		units /= 2
	}
	return units
}

// bestWidth returns the number of lanes for a region.
func (a *analysis) bestWidth() int {
	loops := a.hottestLoops()
	if len(loops) == 0 {
		// Here the core overlaps one run of work-items with the next, and needs less help.
		return min(a.widthFor(nil), MaxWidth/2)
	}
	width := maxUnits * a.vectors.lanes()
	if width > MaxWidth && !a.isPlainArithmetic() {
		width = MaxWidth
	}
	for _, loop := range loops {
		width = min(width, a.widthFor(loop))
	}
	return width
}

func (a *analysis) widthFor(loop *ir.Loop) int {
	unit := a.vectors.lanes()
	d := a.demandOf(loop, a.laneSize(unit))
	// More lanes make such accesses no cheaper, and their rows crowd each other out of the cache.
	if d.narrow && 2*d.irregular > d.size {
		return baseWidth
	}
	// Half a unit of 64-bit values still fills the registers, and spills fewer.
	if unit > baseWidth && d.need() > a.vectors.Registers && 3*a.demandOf(loop, a.laneSize(unit/2)).need() <= 2*d.need() {
		return unit / 2
	}
	return d.units(a.vectors) * unit
}

// atWidth analyzes again for so many lanes, or for fewer if some guess, such as that id % 32 is
// consecutive, would not hold for them all.
func (a *analysis) atWidth(width int) *analysis {
	for ; width != a.width; width /= 2 {
		other := a.analyze(a.flow, width, a.params, a.mayGuess)
		if width < a.width || !containsValue(a.f, func(v *ir.Value) bool { return a.isGuess(v) && !other.isGuess(v) }) {
			return other
		}
	}
	return a
}

// isPlainArithmetic reports whether a region can do without masks and without taking lanes one by one.
func (a *analysis) isPlainArithmetic() bool {
	return !containsValue(a.f, func(v *ir.Value) bool {
		switch v.Op {
		case ir.OpLoad, ir.OpStore:
			return a.argShape(v, 0).isVarying()
		case ir.OpBranch:
			return a.diverges(v.Block)
		}
		return v.Op != ir.OpPhi && !v.Op.Is(ir.Pure|ir.Terminator)
	})
}

// bestCopies returns how many work-items to interleave.
func (a *analysis) bestCopies() int {
	units := maxUnits
	for _, loop := range a.hottestLoops() {
		d := a.demandOf(loop, a.wholeSize)
		d.narrow = d.carried == 0
		units = min(units, d.units(a.vectors))
	}
	return units
}
