package interp

import (
	"math/bits"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// spinLimit is how many atomic or volatile reads a loop may make before its lanes give way to the others
// of their warp, one of which may hold the lock that they wait for.
const spinLimit = 16

// strand is the lanes of a warp that stand at one instruction.
type strand struct {
	pc   int32
	mask uint64
}

// warp is a set of work-items that step together. A lane that is in no strand has returned.
type warp struct {
	first    int // the linear local ID of lane 0
	cells    int // where its rows start
	resident int // the index of lane 0 in private memory

	ready   []strand // by falling pc
	parked  []strand // gave way in a loop
	waiting []strand // at a barrier
}

func (w *warp) start(first, lanes int, pc int32) {
	w.first, w.parked, w.waiting = first, w.parked[:0], w.waiting[:0]
	w.ready = append(w.ready[:0], strand{pc, ^uint64(0) >> (maxLanes - lanes)})
}

// schedule makes lanes ready, and joins them to any others at the same instruction.
func (w *warp) schedule(s strand) {
	i := len(w.ready)
	for i > 0 && w.ready[i-1].pc < s.pc {
		i--
	}
	switch {
	case i > 0 && w.ready[i-1].pc == s.pc:
		w.ready[i-1].mask |= s.mask
	case i == len(w.ready):
		w.ready = append(w.ready, s)
	default:
		w.ready = slices.Insert(w.ready, i, s)
	}
}

func (w *warp) resume(strands *[]strand) {
	for _, s := range *strands {
		w.schedule(s)
	}
	*strands = (*strands)[:0]
}

func (m *Machine) runGroup(index uint64) {
	count, entry := &m.launch.Header.NumGroups, m.launch.Program.entry
	m.group = [3]uint64{index % count[0], index / count[0] % count[1], index / count[0] / count[1]}
	m.size = m.launch.Header.GroupSize(m.group)
	if m.observer != nil {
		m.observer.Group(m.group)
	}
	for i, first, items := 0, 0, m.groupSize(); first < items; i, first = i+1, first+m.width {
		w := &m.warps[i%len(m.warps)]
		w.start(first, min(m.width, items-first), entry.pc)
		m.runWarp(w, true)
	}
	// A barrier opens once no work-item can go on, so those that have returned count as arrived.
	for slices.ContainsFunc(m.warps, func(w warp) bool { return len(w.waiting) > 0 }) {
		if m.observer != nil {
			m.observer.Release()
		}
		for i := range m.warps {
			w := &m.warps[i]
			w.resume(&w.waiting)
			m.runWarp(w, false)
		}
	}
}

// runWarp runs the lanes that are furthest behind, until all have returned or wait at a barrier.
func (m *Machine) runWarp(w *warp, fresh bool) {
	m.warp, m.regions[regionWarp] = w, w.cells
	if fresh {
		m.activate(w.ready[0].mask)
		m.inst = nil
		m.poll()
		m.observeBlock(m.launch.Program.entryBlock())
	}
	for len(w.ready) > 0 {
		s := w.ready[len(w.ready)-1]
		w.ready = w.ready[:len(w.ready)-1]
		m.activate(s.mask)
		for m.inst = &m.code[s.pc]; !transfers(m.inst.op); m.inst = &m.code[s.pc] {
			m.step(m.inst)
			s.pc++
		}
		m.transfer(s)
		if len(w.ready) == 0 {
			w.resume(&w.parked)
		}
	}
}

// entryBlock returns the first block of the entry function, whose code comes last.
func (p *Program) entryBlock() *ir.Block { return p.code[len(p.code)-1].value.Block.Func.Entry() }

func transfers(op ir.Op) bool { return op >= ir.OpCall || op == ir.OpBarrier }

func (m *Machine) transfer(s strand) {
	switch in := m.inst; in.op {
	case ir.OpBarrier:
		if m.observer != nil {
			m.observer.Barrier(in.value, m.items())
		}
		m.warp.waiting = append(m.warp.waiting, strand{s.pc + 1, s.mask})
	case ir.OpBranch:
		condition, taken := m.row(in.a), uint64(0)
		for _, lane := range m.lanes {
			taken |= condition[lane%maxLanes] << (lane % maxLanes)
		}
		m.follow(&in.edges[0], strand{s.pc, taken})
		m.follow(&in.edges[1], strand{s.pc, s.mask &^ taken})
	case ir.OpReturn:
		if s.pc < m.launch.Program.entry.pc {
			m.returnToCallers(m.row(in.a))
		}
	default:
		m.follow(&in.edges[0], s)
	}
}

func (m *Machine) follow(e *edge, from strand) {
	if from.mask == 0 {
		return
	}
	m.activate(from.mask)
	for i := range e.moves {
		m.copy(&e.moves[i])
	}
	m.observeBlock(e.block)
	if e.pc <= from.pc && m.inst.op != ir.OpCall {
		m.poll()
		if m.spins >= spinLimit && !m.launch.Program.lockstep {
			m.spins, m.warp.parked = 0, append(m.warp.parked, strand{e.pc, from.mask})
			return
		}
	}
	m.warp.schedule(strand{e.pc, from.mask})
}

// returnToCallers parts lanes that came from different calls.
func (m *Machine) returnToCallers(link *row) {
	for left := m.mask; left != 0; {
		pc, same := link[bits.TrailingZeros64(left)], uint64(0)
		for _, lane := range m.lanes {
			if link[lane%maxLanes] == pc {
				same |= 1 << (lane % maxLanes)
			}
		}
		m.warp.schedule(strand{int32(pc), same})
		left &^= same
	}
}

func (m *Machine) poll() {
	if cancel := m.launch.Cancel; cancel != nil && cancel.Load() {
		fault := m.fault(m.lanes[0], 0, "cancelled")
		fault.Cancelled = true
		panic(fault)
	}
}
