package interp

import (
	"hash/maphash"
	"math"

	"github.com/weftcl/weft/internal/ir"
)

// An isolated launch that waits for the host would spin for ever. Waiting is told from working by what a group reads:
//
//   - A poll is an atomic or volatile read whose result is used. Nothing else can learn that a wait is over.
//   - A poll is futile if its instruction has found the same value at the same address before. So a counter,
//     whether of spins or of work, neither adds to the suspicion nor lifts it.
//   - The group makes progress when an instruction reaches beyond the addresses that it has accessed so far.
//
// A group with too many futile polls since its last progress has stalled. Every endless wait comes to that, since
// memory bounds the progress, and the set of past polls fills up until all seem futile. Only an instruction's
// first active lane is looked at.
const (
	// stallLimit is a few seconds of spinning. A poll costs pollCost, and 1 for each work-item, since all may spin with it.
	stallLimit, pollCost = 1 << 26, 16
	// freePolls after each progress go unexamined, so that most groups never need the set.
	freePolls   = 1 << 12
	pollSetBits = 1 << 24
)

// stallDetector watches the work-group of one machine.
type stallDetector struct {
	group         uint64   // counts those that the machine has started
	extents       []extent // two for each pc: the second is of the source of a copy
	polls, futile int      // since the last progress; futile is a cost
	seen          []uint64 // a bit for the hash of each poll
}

// extent is the range of addresses that an instruction has accessed in a group.
type extent struct{ group, low, high uint64 }

var pollSeed = maphash.MakeSeed()

func (d *stallDetector) startGroup() {
	d.group++
	d.polls, d.futile = 0, 0
}

// noteAccess looks for progress in an access that is about to be made, and returns its address.
func (m *Machine) noteAccess(in *inst, pointer *row) (address uint64) {
	if m.launch.Isolation != nil {
		address = pointer[m.lanes[0]]
		m.stall.reach(2*int(in.pc), address)
	}
	return address
}

// noteSource is noteAccess for the second address of a copy.
func (m *Machine) noteSource(in *inst, pointer *row) {
	if m.launch.Isolation != nil {
		m.stall.reach(2*int(in.pc)+1, pointer[m.lanes[0]])
	}
}

func (d *stallDetector) reach(index int, address uint64) {
	if index >= len(d.extents) {
		d.extents = append(d.extents, make([]extent, index+1-len(d.extents))...)
	}
	e := &d.extents[index]
	if e.group != d.group {
		*e = extent{group: d.group, low: math.MaxUint64}
	}
	if address < e.low || address > e.high {
		e.low, e.high = min(e.low, address), max(e.high, address)
		d.polls, d.futile = 0, 0
	}
}

// noteRead follows an atomic or volatile read, and ends an isolated launch that has stalled.
func (m *Machine) noteRead(in *inst, address uint64) {
	isolation, d := m.launch.Isolation, &m.stall
	if isolation == nil || in.value.Args[0].Type.Space == ir.SpacePrivate || !m.launch.Program.usedValues()[in.value] {
		return
	}
	if d.isFutile([3]uint64{uint64(in.pc), address, m.row(in.dst)[m.lanes[0]]}) {
		d.futile += pollCost + m.groupSize()
	}
	if d.futile > stallLimit {
		isolation.Stalled.Store(true)
		m.fail(m.lanes[0], 0, "an endless wait")
	}
}

func (d *stallDetector) isFutile(poll [3]uint64) bool {
	d.polls++
	if d.polls == freePolls {
		d.seen = resize(d.seen, pollSetBits/64)
		clear(d.seen)
	}
	if d.polls < freePolls {
		return false
	}
	hash := maphash.Comparable(pollSeed, poll) % pollSetBits
	word, bit := &d.seen[hash/64], uint64(1)<<(hash%64)
	known := *word&bit != 0
	*word |= bit
	return known
}

// findUsedValues returns the values of a call tree that are operands. To be returned counts only if some caller uses the result.
func findUsedValues(root *ir.Func) map[*ir.Value]bool {
	used, resultUsed := map[*ir.Value]bool{}, map[*ir.Func]bool{}
	tree := root.CallTree()
	for i := len(tree) - 1; i >= 0; i-- { // callers first
		var calls []*ir.Value
		for _, b := range tree[i].Blocks {
			for _, v := range b.Values {
				if v.Op == ir.OpCall {
					calls = append(calls, v)
				}
				for _, arg := range v.Args {
					used[arg] = used[arg] || v.Op != ir.OpReturn || resultUsed[tree[i]]
				}
			}
		}
		for _, call := range calls {
			resultUsed[call.Callee()] = resultUsed[call.Callee()] || used[call]
		}
	}
	return used
}
