package regalloc

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// Live sets would take blocks times values if they were exact. But the allocator only needs to know of
// the values that might deserve a register, provided that it can get any other back. So a crowded set keeps
// the values that are used soonest. A constant that it drops can be made again. Any other value is
// from then on spilled everywhere: it is stored where it is defined, and owns its slot for the whole
// function. Either is reloadable, and may be missing from the set of a block where it is live.

type valueKind uint8

const (
	reloadable valueKind = iota
	plain
	joined // a phi or one of its arguments
	numKinds
)

// crowd is the number of live values of each kind past which the farther half is dropped. Joined values
// are given more room, since they save moves by sharing a slot.
var crowd = [numKinds]int{reloadable: 2 * mir.MaxRegs, plain: 4 * mir.MaxRegs, joined: 16 * mir.MaxRegs}

func classify(f *mir.Func) []valueKind {
	kinds := slices.Repeat([]valueKind{plain}, len(f.Insts))
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			kinds[phi.Value] = joined
			for _, arg := range phi.Args {
				kinds[arg] = joined
			}
		}
	}
	for v := range f.Insts {
		if f.Insts[v].Is(mir.Constant) {
			kinds[v] = reloadable
		}
	}
	return kinds
}

func (l *liveness) isReloadable(v mir.Value) bool { return l.kinds[v] == reloadable }

func (l *liveness) isSpilledEverywhere(v mir.Value) bool {
	return l.isReloadable(v) && !l.Insts[v].Is(mir.Constant)
}

func (l *liveness) countKinds(set []use) (counts [numKinds]int) {
	for _, u := range set {
		counts[l.kinds[u.value]]++
	}
	return counts
}

// countExact returns how many values of a set must also be in those of the predecessors.
func (l *liveness) countExact(set []use) int { return len(set) - l.countKinds(set)[reloadable] }

// thin returns what stays of a live set.
func (l *liveness) thin(set []use) []use {
	for kind, count := range l.countKinds(set) {
		if count > crowd[kind] {
			set = l.keepNearest(set, valueKind(kind), crowd[kind]/2)
		}
	}
	return set
}

// keepNearest leaves at most n values of one kind in a set.
func (l *liveness) keepNearest(set []use, kind valueKind, n int) []use {
	distances := make([]int32, 0, 4*mir.MaxRegs)
	for _, u := range set {
		if l.kinds[u.value] == kind {
			distances = append(distances, u.distance)
		}
	}
	slices.Sort(distances)
	return slices.DeleteFunc(set, func(u use) bool {
		if l.kinds[u.value] != kind || u.distance < distances[n] {
			return false
		}
		l.kinds[u.value] = reloadable
		return true
	})
}
