package regalloc

import (
	"math"
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// Distances to a value's next use count instructions. Leaving a loop or entering cold code counts as
// many, so that values which are only needed there are the first to give up their registers.
const (
	loopExitDistance = 1 << 14
	coldDistance     = 1 << 20
	farthest         = 1 << 28
	dead             = math.MaxInt32
	// reloadReach is how far ahead of a use a reloadable value counts as live.
	reloadReach = 512
)

type use struct {
	value    mir.Value
	distance int32
}

// liveness holds the values that are live into each block, with the distance to their next use.
type liveness struct {
	*mir.Func
	in      [][]use // without the block's own phis
	phiUses []int32 // for a phi, the distance from the start of its block
	next    []int32 // dead between calls
	out     []use
	kinds   []valueKind
}

func newLiveness(f *mir.Func) *liveness {
	l := &liveness{
		Func: f, in: make([][]use, len(f.Blocks)), phiUses: make([]int32, len(f.Insts)), next: make([]int32, len(f.Insts)),
		kinds: classify(f),
	}
	for i := range l.next {
		l.next[i] = dead
	}
	stale := make([]bool, len(f.Blocks))
	for i := range stale {
		stale[i] = true
	}
	var storage []use
	largest := make([]int, len(f.Blocks)) // of each set so far, since thinning may shrink it
	for again := true; again; {
		again = false
		for _, b := range slices.Backward(f.Blocks) {
			if !stale[b.Index] {
				continue
			}
			stale[b.Index] = false
			in, old := l.thin(l.transfer(b)), l.in[b.Index]
			grew := len(in) > largest[b.Index] || l.countExact(in) > l.countExact(old)
			largest[b.Index] = max(largest[b.Index], len(in))
			if len(in) > cap(old) {
				room := len(in) + len(in)/4
				if len(storage) < room {
					storage = make([]use, max(room, min(16*len(f.Blocks), 1<<14)))
				}
				l.in[b.Index], storage = storage[:0:room], storage[room:]
			}
			l.in[b.Index] = append(l.in[b.Index][:0], in...)
			if grew {
				for _, pred := range b.Preds {
					stale[pred.Index] = true
					again = again || pred.Index >= b.Index
				}
			}
		}
	}
	return l
}

// liveOut sets next to the distance from the start of b for each value that is live at its end,
// and returns those values. The result is valid until the next call.
func (l *liveness) liveOut(b *mir.Block) []use {
	l.out = l.out[:0]
	for _, succ := range b.Succs {
		edge := int32(len(b.Insts))
		if succ.Cold && !b.Cold {
			edge += coldDistance
		} else if b.Leaves(succ) {
			edge += loopExitDistance
		}
		for _, u := range l.in[succ.Index] {
			l.reach(u.value, min(edge+u.distance, farthest))
		}
		if len(succ.Phis) > 0 {
			i := succ.PredIndex(b)
			for _, phi := range succ.Phis {
				l.reach(phi.Args[i], min(edge+l.phiUses[phi.Value], farthest))
			}
		}
	}
	return l.out
}

func (l *liveness) reach(v mir.Value, distance int32) {
	if l.next[v] == dead {
		l.out = append(l.out, use{value: v})
	}
	l.next[v] = min(l.next[v], distance)
}

// forget undoes liveOut.
func (l *liveness) forget() {
	for _, u := range l.out {
		l.next[u.value] = dead
	}
}

// transfer computes what is live into b from what is live into its successors.
func (l *liveness) transfer(b *mir.Block) []use {
	l.liveOut(b)
	for i, v := range b.Insts {
		for _, arg := range l.Insts[v].Args {
			if arg > mir.None {
				l.reach(arg, int32(i))
			}
		}
	}
	for _, phi := range b.Phis {
		l.phiUses[phi.Value] = min(l.next[phi.Value], farthest)
	}
	in := l.out[:0]
	for _, u := range l.out {
		u.distance, l.next[u.value] = l.next[u.value], dead
		if l.Insts[u.value].Block != b.Index && (!l.isReloadable(u.value) || u.distance < reloadReach) {
			in = append(in, u)
		}
	}
	return in
}

// pressure is a number of values in each class.
type pressure [mir.NumClasses]int32

// peakPressure returns the most values, other than reloadable ones, that are live at once in b.
func (l *liveness) peakPressure(b *mir.Block) (peak pressure) {
	var now pressure
	for _, u := range l.liveOut(b) {
		if !l.isReloadable(u.value) {
			now[l.Insts[u.value].Class]++
		}
	}
	peak = now
	for _, v := range slices.Backward(b.Insts) {
		in := &l.Insts[v]
		if l.next[v] != dead && !l.isReloadable(v) {
			now[in.Class]--
		}
		for _, arg := range in.Args {
			if arg > mir.None && l.next[arg] == dead && !l.isReloadable(arg) {
				l.reach(arg, 0)
				now[l.Insts[arg].Class]++
			}
		}
		for class := mir.General; class < mir.NumClasses; class++ {
			extra := int32((l.Info(in).Clobbers & l.Target.Registers[class]).Len())
			peak[class] = max(peak[class], now[class]+extra)
		}
	}
	l.forget()
	return peak
}
