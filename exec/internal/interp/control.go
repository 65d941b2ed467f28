package interp

import (
	"math/bits"
	"runtime"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// spinLimit is how many atomic or volatile reads a loop may make before its lanes give way to others,
// one of which may hold the lock that they wait for.
const spinLimit = 16

// holderLimit replaces it for a work-item that takes its turn while nobody is known to wait. That one may well hold
// a lock, and be reading what the lock protects.
const holderLimit = 1 << 14

// strand is the lanes of a warp that stand at one instruction.
type strand struct {
	pc   int32
	mask uint64
}

// warp is a set of work-items that step together. A lane that is in no strand has returned.
type warp struct {
	first    int // the linear local ID of lane 0
	rows     int // the first of its own
	resident int // the index of lane 0 in private memory

	ready   []strand // by falling pc
	parked  []strand // gave way in a loop
	waiting []strand // at a barrier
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

// startWarp readies the warp in hand for the work-items from first on.
func (m *Machine) startWarp(first int) {
	w, entry := m.warp, m.launch.Program.entry
	w.first, w.parked, w.waiting = first, w.parked[:0], w.waiting[:0]
	w.ready = append(w.ready[:0], strand{entry.pc, ^uint64(0) >> (maxLanes - min(m.width, m.groupSize()-first))})
	m.activate(w.ready[0].mask)
	m.inst = nil
	m.poll()
	if m.launch.Tracer != nil {
		m.launch.Tracer.Enter(entry.block, len(m.lanes))
	}
}

// runWarp runs the lanes that are furthest behind, until all have returned, wait at a barrier or have
// given way. The last are left ready.
func (m *Machine) runWarp() {
	w, takesTurns := m.warp, m.launch.Program.takesTurns && len(m.warp.ready) > 0
	if takesTurns {
		m.spins = 0
	}
	for len(w.ready) > 0 {
		s := w.ready[len(w.ready)-1]
		w.ready = w.ready[:len(w.ready)-1]
		m.activate(s.mask)
		for m.inst = &m.code[s.pc]; !transfers(m.inst.op); m.inst = &m.code[s.pc] {
			s.pc++
			if m.observer == nil {
				m.step(m.inst)
			} else {
				m.watch(m.inst)
			}
		}
		m.transfer(s)
		if m.spins >= spinLimit && m.launch.Program.lockstep {
			m.spins = 0
			return // a sub-group gives way as a whole
		}
	}
	if takesTurns && len(w.parked) == 0 {
		m.stuck = 0
	}
	w.resume(&w.parked)
}

func transfers(op ir.Op) bool { return op.Is(ir.Terminator) || op == ir.OpCall || op == ir.OpBarrier }

func (m *Machine) transfer(s strand) {
	in := m.inst
	if m.observer != nil {
		m.watchTransfer(in)
	}
	switch in.op {
	case ir.OpBarrier:
		m.warp.waiting = append(m.warp.waiting, strand{s.pc + 1, s.mask})
	case ir.OpBranch:
		condition, taken := m.row(in.a), uint64(0)
		for _, lane := range m.lanes {
			taken |= condition[lane%maxLanes] << (lane % maxLanes)
		}
		m.follow(0, strand{s.pc, taken})
		m.follow(1, strand{s.pc, s.mask &^ taken})
	case ir.OpReturn:
		if in.frame != m.launch.Program.entry {
			m.returnToCallers(m.row(in.frame.link))
		}
	default:
		m.follow(0, s)
	}
}

// follow takes lanes along one of the edges of the instruction in hand.
func (m *Machine) follow(successor int, from strand) {
	if from.mask == 0 {
		return
	}
	in, e := m.inst, &m.inst.edges[successor]
	m.activate(from.mask)
	for i := range e.moves {
		m.copy(&e.moves[i])
		if m.observer != nil {
			m.propagateCopy(&e.moves[i])
		}
	}
	if tracer := m.launch.Tracer; tracer != nil {
		tracer.Enter(e.block, len(m.lanes))
		if in.op != ir.OpCall {
			tracer.Leave(in.value.Block, successor, len(m.lanes))
		}
	}
	switch {
	case in.op == ir.OpCall:
		if m.observer != nil && in.callee.builtIn {
			m.observer.BuiltIn(m.items())
		}
	case e.pc <= from.pc:
		m.poll()
		if m.spins >= spinLimit && m.givesWay() {
			m.warp.parked = append(m.warp.parked, strand{e.pc, from.mask})
			return
		}
	}
	m.warp.schedule(strand{e.pc, from.mask})
}

// givesWay decides whether lanes that have reached spinLimit pause their loop.
func (m *Machine) givesWay() bool {
	switch p := m.launch.Program; {
	case p.lockstep, p.takesTurns && m.stuck == 0 && m.spins < holderLimit:
		return false
	case p.takesTurns:
		// A warp's worth of single work-items counts once towards a stall.
		m.stuck++
		if m.stuck%min(m.groupSize(), maxLanes) != 0 {
			return true
		}
	}
	m.spins = 0
	return true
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
	const pollsPerYield, pollsPerPulse = 1 << 10, 1 << 22
	// Under WebAssembly nothing preempts a goroutine, so the timer of a deadline would never fire.
	m.polls++
	if runtime.GOARCH == "wasm" && m.polls%pollsPerYield == 0 {
		runtime.Gosched()
	}
	if m.polls%pollsPerPulse == 0 && m.observer != nil {
		m.observer.Pulse()
	}
	if cancel := m.launch.Cancel; cancel != nil && cancel.Load() {
		fault := m.fault(m.lanes[0], 0, "cancelled")
		fault.Cancelled = true
		panic(fault)
	}
}
