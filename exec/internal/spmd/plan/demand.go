package plan

import (
	"slices"
	"sync"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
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
func (m model) laneSize(width int) measure {
	return func(v *ir.Value) int {
		isInMaskRegister := v.Type.IsBool() && m.target.CheapMasks
		if !m.shapes.Of(v).IsVarying() || v.Op == ir.OpPtrAdd || isInMaskRegister {
			return 0
		}
		return m.registersFor(v.Type, width)
	}
}

// wholeSize is the measure for interleaved work-items.
func (m model) wholeSize(v *ir.Value) int {
	if m.shapes.Of(v).IsUniform() || !v.Type.IsVector() && !v.Type.IsFloat() {
		return 0
	}
	return m.wholeRegisters(v.Type)
}

// hottestLoops returns the deepest loops that are expected to run.
func hottestLoops(nest *ir.LoopNest) (hottest []*ir.Loop) {
	for _, loop := range nest.Loops {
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
func (m model) demandOf(loop *ir.Loop, size measure) demand {
	var d demand
	blocks := m.shapes.Order.Blocks
	if loop != nil {
		blocks, d.divergent = m.shapes.Order.Of(loop), m.shapes.IsDivergent(loop)
	}
	ready := borrowTable() // the cycle at which each value is there
	defer tables.Put(ready)
	for _, b := range blocks {
		for _, v := range b.Values {
			start := 0
			for _, arg := range v.Args {
				if !ready.Has(arg.ID) && v.Op != ir.OpPhi && arg.Block != nil {
					ready.Set(arg.ID, 0)
					d.invariant += size(arg)
				}
				start = max(start, ready.Get(arg.ID))
			}
			end := start
			if !b.Cold {
				end += m.addOperation(&d, v, loop, size)
				d.path = max(d.path, end)
			}
			ready.Set(v.ID, end)
		}
	}
	d.crossing, d.peak = pressure(blocks, size)
	return d
}

// tables are kept between estimates, of which each loop has several.
var tables = sync.Pool{New: func() any { return new(ir.SparseTable[int]) }}

func borrowTable() *ir.SparseTable[int] {
	table := tables.Get().(*ir.SparseTable[int])
	table.Clear()
	return table
}

// addOperation counts v, and returns its latency.
func (m model) addOperation(d *demand, v *ir.Value, loop *ir.Loop, size measure) (cycles int) {
	d.loads = d.loads || v.Op == ir.OpLoad
	if m.isIrregular(v) {
		d.size += int(m.target.Costs.Gather)
		d.irregular += int(m.target.Costs.Gather)
		hidesLatency := loop != nil && m.chasesLanes(v, loop, maxFormulaDepth+2)
		d.narrow = d.narrow || !hidesLatency && m.rules.Has(rule.NarrowIrregular)
	}
	// In a[i ^ k], a small k keeps the lanes in order only if they are few.
	d.narrow = d.narrow || v.Op == ir.OpXor && m.shapes.IsGuess(v)
	switch {
	case v.Op == ir.OpPhi && loop != nil && v.Block == loop.Header:
		d.carried += size(v)
	case v.Op != ir.OpPhi && !v.Op.In(ir.ClassLaneMove) && size(v) > 0:
		d.size += size(v)
		return m.target.Latency(v.Op, v.Type)
	}
	return 0
}

// pressure walks back through the blocks as if they were one, and returns the most registers that their
// own values hold between two blocks, and anywhere.
func pressure(blocks []*ir.Block, size measure) (crossing, peak int) {
	inside, live, total := borrowTable(), borrowTable(), 0
	defer tables.Put(inside)
	defer tables.Put(live)
	for _, b := range blocks {
		inside.Set(b.ID, 0)
	}
	use := func(v *ir.Value) {
		if v.Block != nil && inside.Has(v.Block.ID) && !live.Has(v.ID) {
			registers := size(v)
			live.Set(v.ID, registers)
			total += registers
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
			total -= live.Get(v.ID)
			for _, arg := range v.Args {
				use(arg)
			}
			peak = max(peak, total)
		}
	}
	return crossing, peak
}

// isIrregular reports whether v handles its lanes one at a time.
func (m model) isIrregular(v *ir.Value) bool {
	if isLoadOrStore(v) {
		hasOtherWay := m.privateCost(v, 1) > 0 || m.shapes.MayCompact(v)
		return !v.DataType().IsVector() && !hasOtherWay && m.accessCost(v, 1) >= m.target.Costs.Gather
	}
	return v.Op == ir.OpCall && !v.Block.Cold
}

// chasesLanes reports whether v depends on what each lane loaded or carried in the loop. More lanes then
// hide more of its latency, whereas lanes that walk along rows of their own would only crowd the cache.
func (m model) chasesLanes(v *ir.Value, loop *ir.Loop, depth int) bool {
	return depth > 0 && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool {
		variesHere := loop.Defines(arg) && m.shapes.Of(arg).IsVarying()
		return variesHere && (!arg.Op.Is(ir.Pure) || m.chasesLanes(arg, loop, depth-1))
	})
}

// need returns the registers that each unit keeps to itself. The code generator finishes one register's
// worth of an expression before it starts the next, so only some temporaries are needed by all at once.
func (d demand) need() int { return max(d.crossing, d.carried, d.peak/2) }
