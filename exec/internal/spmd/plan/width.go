package plan

import (
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// Width is counted in units: a register of 32-bit lanes or of whole vectors, or one interleaved work-item. More units hide
// latency and share the uniform work, until their values no longer fit the registers.
const (
	maxUnits = 8
	// temporaries is the registers that the simplest loop needs besides those that go round it.
	temporaries = 2
	// smallBody is the number of operations up to which a body grows just to share the loop's overhead.
	smallBody = 256
)

// units returns the most units that fit and are of use.
func (m model) units(d demand) int {
	need, spare := d.need(), 0
	if d.size > 2*d.carried || d.invariant > 0 || d.loads {
		spare = temporaries
	}
	if d.divergent {
		need += 2 // the mask, and a result for the lanes that have left
	}
	wanted := max(smallBody/max(d.size, 1), (m.target.Core.VectorIssue*d.path+d.size/2)/max(d.size, 1))
	if d.divergent && m.target.CheapMasks {
		wanted = min(wanted, 2) // masks have few registers of their own
	}
	if d.narrow {
		return 1
	}
	units := maxUnits
	for units > 1 && (units*need+spare > m.target.VectorRegisters || units > wanted) {
		units /= 2
	}
	if units == 1 && m.gainsFromSecondUnit(d) {
		return 2
	}
	return units
}

// bestWidth returns the number of lanes for a region.
func (m model) bestWidth() int {
	if m.permutes() {
		return max(m.target.Lanes(), BaseWidth)
	}
	loops := hottestLoops(m.shapes.Loops)
	if len(loops) == 0 {
		// Here the core overlaps one run of work-items with the next, and needs less help.
		return min(m.widthFor(nil), MaxMasked/2)
	}
	width := maxUnits * m.target.Lanes()
	if width > MaxMasked && !isPlainArithmetic(m.shapes) {
		width = MaxMasked
	}
	for _, loop := range loops {
		width = min(width, m.widthFor(loop))
	}
	return width
}

func (m model) widthFor(loop *ir.Loop) int {
	unit := m.unit(loop)
	d := m.demandOf(loop, m.laneSize(unit))
	if fits := d.need()*MaxMasked/unit <= m.target.VectorRegisters; fits && m.updatesLocalCounters(loop) {
		return MaxMasked
	}
	// More lanes make such accesses no cheaper, and their rows crowd each other out of the cache.
	if d.narrow && 2*d.irregular > d.size {
		return BaseWidth
	}
	return m.units(d) * unit
}

// isPlainArithmetic reports whether a region can do without masks and without taking lanes one by one.
func isPlainArithmetic(shapes *shape.Analysis) bool {
	return !ir.Any(shapes.Func.Values, func(v *ir.Value) bool {
		switch v.Op {
		case ir.OpLoad, ir.OpStore:
			return shapes.Arg(v, 0).IsVarying()
		case ir.OpBranch:
			return shapes.Diverges(v.Block)
		}
		return v.Op != ir.OpPhi && !v.Op.Is(ir.Pure|ir.Terminator)
	})
}

// bestCopies returns how many work-items to interleave.
func (m model) bestCopies() int {
	if copies := m.copiesForLookups(); copies > 0 {
		return copies
	}
	units := maxUnits
	for _, loop := range hottestLoops(m.shapes.Loops) {
		d := m.demandOf(loop, m.wholeSize)
		d.narrow = d.carried == 0
		units = min(units, m.units(d))
	}
	return units
}
