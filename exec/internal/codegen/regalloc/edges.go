package regalloc

import "github.com/weftcl/weft/exec/internal/codegen/mir"

// finish writes each block's final code, with its stores and the moves on its outgoing edge.
func (a *allocator) finish() {
	m := &mover{allocator: a, out: make([]mir.Placed, 0, len(a.code)+len(a.code)/4), cycleSlot: -1, borrowSlot: -1}
	starts := make([]int, len(a.Blocks)+1)
	for i, b := range a.Blocks {
		state := &a.blocks[i]
		for _, phi := range b.Phis {
			if a.values[phi.Value].storeOnce {
				m.storeAtDefinition(phi.Value, state.entry.find(phi.Value))
			}
		}
		for _, s := range a.code[state.first : state.end-1] {
			m.add(s)
		}
		if len(b.Succs) == 1 {
			m.reconcile(b)
		}
		m.add(a.code[state.end-1])
		starts[i+1] = len(m.out)
	}
	for i, b := range a.Blocks {
		b.Code = m.out[starts[i]:starts[i+1]]
	}
}

// location is a register, or the offset of a slot plus mir.MaxRegs.
type location int32

const nowhere location = -1 // of a constant that must be made again

func inSlot(offset int32) location { return location(offset) + mir.MaxRegs }

func (l location) isReg() bool { return l >= 0 && l < mir.MaxRegs }

func (l location) slot() int32 { return int32(l) - mir.MaxRegs }

func (l location) set() mir.RegSet {
	if l.isReg() {
		return mir.Reg(l).Set()
	}
	return 0
}

type transfer struct {
	to, from location
	value    mir.Value
}

// mover turns the transfers of an edge, which happen at once, into a sequence of moves.
type mover struct {
	*allocator
	out                   []mir.Placed
	transfers             []transfer
	readers               []int32    // by location, the transfers that have yet to read it
	busy                  mir.RegSet // the registers that hold what the successor expects
	borrowed              mir.Reg    // saved in borrowSlot, to carry values from memory to memory
	cycleSlot, borrowSlot int32
}

func (m *mover) add(s step) {
	if s.slotOf != mir.None {
		if s.Op == mir.Spill && m.values[s.slotOf].storeOnce {
			return
		}
		s.Disp += m.values[s.slotOf].slot
	}
	m.out = append(m.out, s.Placed)
	if m.values[s.Value].storeOnce {
		m.storeAtDefinition(s.Value, s.Dst)
	}
}

func (m *mover) storeAtDefinition(v mir.Value, r mir.Reg) {
	if r != mir.NoReg {
		m.out = append(m.out, store(m.values[v].slot, r, v, m.Insts[v].Size))
	}
}

// reconcile turns the state at the end of b into the one that its only successor starts with.
func (m *mover) reconcile(b *mir.Block) {
	succ := b.Succs[0]
	from, to := &m.blocks[b.Index].exit, &m.blocks[succ.Index].entry
	m.transfers, m.busy, m.borrowed = m.transfers[:0], 0, mir.NoReg
	for set := m.storesOnEdge(b); set != 0; set = set.Rest() {
		v := from.holds[set.First()]
		m.require(inSlot(m.values[v].slot), v, from)
	}
	for set := to.used; set != 0; set = set.Rest() {
		if v := to.holds[set.First()]; m.Insts[v].Block != succ.Index {
			m.require(location(set.First()), v, from)
		}
	}
	if len(succ.Phis) > 0 {
		edge := succ.PredIndex(b)
		for _, phi := range succ.Phis {
			if r := to.find(phi.Value); r != mir.NoReg {
				m.require(location(r), phi.Args[edge], from)
			} else {
				m.require(inSlot(m.values[phi.Value].slot), phi.Args[edge], from)
			}
		}
	}
	m.sequence()
}

// require notes that v must get to a location, unless it is there.
func (m *mover) require(to location, v mir.Value, state *file) {
	if to.isReg() && state.holds[to] == v {
		m.busy |= to.set()
		return
	}
	r, from := state.find(v), nowhere
	if !m.Insts[v].Is(mir.Constant) && (!state.dirty.Has(r) || m.values[v].storeOnce) {
		from = inSlot(m.values[v].slot)
		if from == to {
			return
		}
	}
	if r != mir.NoReg {
		from = location(r)
	}
	m.transfers = append(m.transfers, transfer{to, from, v})
}

func (m *mover) readersOf(l location) *int32 {
	i := int(l) + 1
	if l >= mir.MaxRegs {
		i = mir.MaxRegs + 1 + int(l.slot()/m.Target.SlotBytes[mir.General])
	}
	if i >= len(m.readers) {
		m.readers = append(m.readers, make([]int32, i+1)...)
	}
	return &m.readers[i]
}

func (m *mover) sequence() {
	for _, t := range m.transfers {
		*m.readersOf(t.from)++
	}
	for pending := m.transfers; len(pending) > 0; {
		blocked := pending[:0]
		for _, t := range pending {
			if *m.readersOf(t.to) > 0 {
				blocked = append(blocked, t)
				continue
			}
			m.perform(t)
			*m.readersOf(t.from)--
			m.busy |= t.to.set()
		}
		if len(blocked) == len(pending) {
			m.breakCycle(blocked)
		}
		pending = blocked
	}
	m.giveBack()
}

// breakCycle moves the source of a transfer aside. Only cycles are left, so each source has one reader.
func (m *mover) breakCycle(pending []transfer) {
	t := &pending[0]
	aside := location(m.spare(t.value))
	if !aside.isReg() {
		if m.cycleSlot < 0 {
			m.cycleSlot = m.newSlot()
		}
		aside = inSlot(m.cycleSlot)
	}
	m.perform(transfer{aside, t.from, t.value})
	*m.readersOf(t.from)--
	*m.readersOf(aside)++
	t.from = aside
}

// spare returns a register for v that holds nothing needed, or NoReg.
func (m *mover) spare(v mir.Value) mir.Reg {
	for set := m.Target.Registers[m.Insts[v].Class] &^ m.busy; set != 0; set = set.Rest() {
		if *m.readersOf(location(set.First())) == 0 && set.First() != m.borrowed {
			return set.First()
		}
	}
	return mir.NoReg
}

func (m *mover) perform(t transfer) {
	if (t.to.set() | t.from.set()).Has(m.borrowed) {
		m.giveBack()
	}
	in := &m.Insts[t.value]
	var r mir.Reg
	switch {
	case t.to.isReg():
		r = mir.Reg(t.to)
	case t.from.isReg():
		r = mir.Reg(t.from)
	default:
		r = m.carrier(t.value)
	}
	switch {
	case t.from == nowhere:
		m.out = append(m.out, m.rematerialize(r, t.value))
	case !t.from.isReg():
		m.out = append(m.out, load(r, t.from.slot(), in.Size))
	case t.to.isReg():
		m.out = append(m.out, move(r, mir.Reg(t.from), in.Size))
	}
	if !t.to.isReg() {
		m.out = append(m.out, store(t.to.slot(), r, t.value, in.Size))
	}
}

// carrier returns a register through which v may pass, borrowing one if none is spare.
func (m *mover) carrier(v mir.Value) mir.Reg {
	if r := m.spare(v); r != mir.NoReg {
		return r
	}
	if registers := m.Target.Registers[m.Insts[v].Class]; !registers.Has(m.borrowed) {
		m.giveBack()
		if m.borrowSlot < 0 {
			m.borrowSlot = m.newSlot()
		}
		m.borrowed = registers.First()
		m.out = append(m.out, store(m.borrowSlot, m.borrowed, mir.None, uint8(m.Target.SlotBytes[mir.Vector])))
	}
	return m.borrowed
}

func (m *mover) giveBack() {
	if m.borrowed != mir.NoReg {
		m.out = append(m.out, load(m.borrowed, m.borrowSlot, uint8(m.Target.SlotBytes[mir.Vector])))
		m.borrowed = mir.NoReg
	}
}
