package plan

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// A kernel that was tuned for a GPU may keep 64 sums, each of which takes a register here. Rather than load and store
// most of them in every iteration, the loop runs several times, each time for as many as fit.

// fissionGain is how much cheaper the loops must be than the one that spills.
const fissionGain = 1.2

// Fission is a loop without effects that is to run once for each part of its sums.
type Fission struct {
	Loop  *ir.Loop
	Parts [][]*ir.Value // of its phis
	// IsTogether is set if the kernel has barriers, and another may stand before the loop.
	IsTogether bool
}

// findFissions returns those of the hottest loops that gain by it.
func (p *Planner) findFissions(s Strategy) (all []Fission) {
	hasManyPhis := func(loop *ir.Loop) bool { return len(loop.Header.Phis()) > 2 }
	if !slices.ContainsFunc(hottestLoops(p.k.Analyses(p.k.Func).Loops()), hasManyPhis) {
		return nil
	}
	t := p.k.Traversal
	t.Transposed = s.Transposed
	m := p.model(p.k.Program.Analyze(p.k.Func, p.k.LanesAlong(p.k.Func, t.Axis(0), BaseWidth)))
	m.whole = s.Whole
	for _, loop := range hottestLoops(m.shapes.Loops) {
		width := p.fitToRows(t, m.unit(loop), m.leastWidth())
		parts := m.divideSums(loop, width)
		if len(parts) < 2 || !isRepeatable(loop) || !m.gainsByFission(loop, parts, width) {
			continue
		}
		isTogether := p.k.HasBarriers && p.k.AnalyzeGroup().Mask(loop.Preheader()).Full
		all = append(all, Fission{loop, parts, isTogether})
	}
	return all
}

func isRepeatable(loop *ir.Loop) bool {
	acts := func(v *ir.Value) bool { return v.HasEffects() && !v.Op.Is(ir.Terminator) }
	return loop.NumExits() == 1 && !ir.Any(loop.Values, acts)
}

// divideSums returns the varying phis of a loop, if they do not fit the registers, in even parts that leave room for their operands.
func (m model) divideSums(loop *ir.Loop, width int) (parts [][]*ir.Value) {
	size, registers := m.laneSize(width), 0
	sums := slices.DeleteFunc(slices.Clone(loop.Header.Phis()), func(phi *ir.Value) bool { return size(phi) == 0 })
	for _, phi := range sums {
		registers += size(phi)
	}
	if registers+temporaries <= m.target.VectorRegisters {
		return nil
	}
	room := m.target.VectorRegisters * 5 / 8
	count := (registers + room - 1) / room
	return slices.Collect(slices.Chunk(sums, (len(sums)+count-1)/count))
}

// gainsByFission weighs the spills against the work that several parts need, and so repeat.
func (m model) gainsByFission(loop *ir.Loop, parts [][]*ir.Value, width int) bool {
	costOf := func(phis []*ir.Value) (cost float64) {
		needed := map[*ir.Value]bool{}
		var need func(*ir.Value)
		need = func(v *ir.Value) {
			if needed[v] || !loop.Defines(v) {
				return
			}
			needed[v] = true
			if m.shapes.Of(v).IsVarying() {
				cost += m.costInLanes(v, width)
			}
			for _, arg := range v.Args {
				need(arg)
			}
		}
		for _, phi := range phis {
			need(phi)
		}
		return cost
	}
	apart, spills := 0.0, float64(m.spills(loop, width))*m.slotsPerRegister(m.target.VectorBytes)*BaseWidth/float64(width)
	for _, part := range parts {
		apart += costOf(part)
	}
	return apart*fissionGain < costOf(slices.Concat(parts...))+spills
}

// withoutFission is the rival that spills instead.
func (p *Planner) withoutFission(rival *Plan) bool {
	rival.Fission, rival.Regions = false, nil
	return p.Plan.Fission
}
