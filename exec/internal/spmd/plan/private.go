package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// What private memory costs in lanes, and when work-items do better side by side in general registers.

// privateCost is accessCost for an access to private memory that is no gather or scatter. For any other it returns 0.
func (m model) privateCost(v *ir.Value, size float64) float64 {
	_, copies := m.shapes.CopiesAt(v.Args[0])
	if copies.Row == 0 {
		return 0
	}
	if !m.shapes.Arg(v, 0).IsVarying() {
		return size * float64(slowness(v))
	}
	if rows := rowsOf(m.shapes, v.Args[0]); rows.Count <= maxRows(m.target) && m.rules.Has(rule.SelectRows) {
		return size * float64(rows.Count) * float64(slowness(v)) / 2 // loads and stores have ports of their own
	}
	return 0
}

func (p *Planner) privateBytes() (bytes int64) {
	for _, v := range p.privateVariables() {
		bytes += v.Size
	}
	return bytes
}

// sideBySideRoom bounds the private memory of interleaved work-items. It is the smallest first-level cache of any target.
const sideBySideRoom = 32 << 10

// fitSideBySide halves the width of a strategy without lanes until its copies of the private variables fit that room.
func (p *Planner) fitSideBySide(width int) int {
	for bytes := p.privateBytes(); width > 1 && bytes*int64(min(width, maxUnits)) > sideBySideRoom; {
		width /= 2
	}
	return width
}

// gatherShare is the part of their time above which lanes only gather.
const gatherShare = 0.6

// onlyGathers reports whether lanes would spend their time in chains of lookups, each in a table of its own. A scalar
// lookup is one instruction, and a few work-items side by side hide its latency.
func (e estimate) onlyGathers() bool {
	var lookups float64
	for _, b := range e.shapes.Order.Blocks {
		loop := e.shapes.Loops.Of(b)
		if loop == nil {
			continue
		}
		if e.shapes.Diverges(b) {
			return false
		}
		weight, _ := e.weight(b)
		for _, v := range b.Values {
			if e.looksUpOwnTable(v, loop) {
				lookups += weight * e.accessCost(v, 1)
			}
		}
	}
	return lookups > gatherShare*e.inLanes && e.rules.Has(rule.OwnTables)
}

func (m model) looksUpOwnTable(v *ir.Value, loop *ir.Loop) bool {
	if !isLoadOrStore(v) || !v.DataType().IsInt() || !m.shapes.Arg(v, 0).IsVarying() || m.privateCost(v, 1) > 0 {
		return false
	}
	offset := analysis.OffsetOf(v.Args[0])
	picksTable := func(x *ir.Value) bool { return !loop.Defines(x) && !m.shapes.At(x, v.Block).IsUniform() }
	picksEntry := func(x *ir.Value) bool { return loop.Defines(x) && m.shapes.Of(x).IsVarying() }
	anyIndex := func(picks func(*ir.Value) bool) bool {
		return slices.ContainsFunc(offset.Steps, func(step *ir.Value) bool { return picks(step.Args[1]) })
	}
	return (picksTable(offset.Base) || anyIndex(picksTable)) && anyIndex(picksEntry)
}

// copiesForLookups returns how many work-items fit the general registers in loops of such lookups, or 0 if the hottest
// loops have none.
func (m model) copiesForLookups() (copies int) {
	const sharedRegisters = 5 // a counter, a base and the temporaries of one lookup
	for _, loop := range hottestLoops(m.shapes.Loops) {
		if !m.rules.Has(rule.OwnTables) || !ir.Any(loop.Values, func(v *ir.Value) bool { return m.looksUpOwnTable(v, loop) }) {
			continue
		}
		carried := 0
		for _, phi := range loop.Header.Phis() {
			if phi.Type.IsInt() && m.shapes.Of(phi).IsVarying() {
				carried += phi.Type.Len()
			}
		}
		fit := powerOfTwo((m.target.GeneralRegisters-sharedRegisters)/max(carried, 2), maxUnits)
		if copies == 0 || fit < copies {
			copies = fit
		}
	}
	return copies
}
