package interp

import (
	"github.com/weftcl/weft/internal/clock"
	"github.com/weftcl/weft/internal/ir"
)

// In a program that needs lockstep, a warp is one sub-group, and no lane gives way to another of it.

// converged returns a copy of f and its callees in which lanes that part are sure to meet again: those with the
// lowest program counter run first, which would let some run ahead through a second back edge or entry.
func converged(f *ir.Func) *ir.Func {
	clones := map[*ir.Func]*ir.Func{}
	for _, original := range f.CallTree() {
		clone := original.Clone()
		for v := range clone.Values {
			if v.Op == ir.OpCall {
				v.Sym = clones[v.Callee()]
			}
		}
		clones[original] = clone
		if len(clone.Blocks) > 0 {
			clone.Converge()
		}
	}
	return clones[f]
}

// subGroupCells holds a value for each lane of a sub-group, and one for the partner that has the identity.
type subGroupCells [ir.SubGroupSize + 1]uint64

func (m *Machine) subGroup(in *inst) {
	var results subGroupCells
	switch in.op {
	case ir.OpLaneBarrier:
		return // the lanes are together already
	case ir.OpLane:
		for lane := range results {
			results[lane] = uint64(lane)
		}
	case ir.OpExchange:
		x, from := m.activeCells(in.a, 0), m.row(in.b)
		for _, lane := range m.lanes {
			results[lane] = x[from[lane]%ir.SubGroupSize]
		}
	case ir.OpBallot:
		var votes uint64
		for lane, vote := range m.activeCells(in.a, 0) {
			votes |= vote << lane
		}
		for lane := range results {
			results[lane] = votes
		}
	case ir.OpCombine:
		results = m.combine(in)
	}
	for _, lane := range m.lanes {
		m.row(in.dst)[lane] = results[lane]
	}
}

// activeCells returns a row, with filler in place of the lanes that are inactive.
func (m *Machine) activeCells(s slot, filler uint64) (cells subGroupCells) {
	for lane := range cells {
		cells[lane] = filler
	}
	for _, lane := range m.lanes {
		cells[lane] = m.row(s)[lane]
	}
	return cells
}

func (m *Machine) combine(in *inst) subGroupCells {
	c := ir.Combination(in.aux)
	identity, _ := ir.Identity(c.Op(), in.t)
	cells := m.activeCells(in.a, identity)
	for step := range c.Steps {
		before := cells
		for lane, partner := range step.Partners {
			cells[lane] = before[partner]
			if !step.Replaces {
				cells[lane] = ir.Eval(c.Op(), in.t, in.t, before[lane], before[partner], 0)
			}
		}
	}
	return cells
}

func (m *Machine) readClock(in *inst) {
	now := uint64(clock.Now())
	for _, lane := range m.lanes {
		m.row(in.dst)[lane] = now
	}
}
