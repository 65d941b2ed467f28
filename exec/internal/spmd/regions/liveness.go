package regions

import (
	"container/heap"
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// A value crosses a barrier if it is used later, or is an input of a recomputed value that is. Thousands of values may
// each cross thousands of barriers, so they are numbered and handled 64 at a time: one walk back from their uses to
// their definitions leaves one word at each barrier on the way.

const batchSize = 64

// valueSet has a bit for each of the numbered values, by batch.
type valueSet map[int]uint64

// batch is those of 64 values that cross one barrier.
type batch struct {
	index int
	bits  uint64
}

// liveness numbers, in the kernel's order, the values that are used outside their blocks.
type liveness struct {
	numbered []*ir.Value
	numbers  map[*ir.Value]int
}

func (l *liveness) add(set valueSet, v *ir.Value) {
	if n, ok := l.numbers[v]; ok {
		set[n/batchSize] |= 1 << (n % batchSize)
	}
}

func (l *liveness) remove(set valueSet, v *ir.Value) {
	n := l.numbers[v]
	set[n/batchSize] &^= 1 << (n % batchSize)
}

func (l *liveness) setOf(match func(*ir.Value) bool) valueSet {
	set := valueSet{}
	for _, v := range l.numbered {
		if match(v) {
			l.add(set, v)
		}
	}
	return set
}

// crossing returns the values of a set that cross a barrier, in the kernel's order.
func (l *liveness) crossing(stop *barrier, among valueSet) (values []*ir.Value) {
	for _, b := range stop.crossers {
		for left := b.bits & among[b.index]; left != 0; left &= left - 1 {
			values = append(values, l.numbered[b.index*batchSize+bits.TrailingZeros64(left)])
		}
	}
	return values
}

func (c *cut) findLiveValues() {
	uses := c.findDistantUses()
	c.numbers = map[*ir.Value]int{}
	for v := range c.source.Values {
		if len(uses[v.ID]) > 0 {
			c.numbers[v], c.numbered = len(c.numbered), append(c.numbered, v)
		}
	}
	w := &liveWalk{states: make([]liveState, c.source.NumBlocks())}
	for i, b := range ir.Dominators(c.source).Order {
		w.states[b.ID].rank = i
	}
	for first := 0; first < len(c.numbered); first += batchSize {
		for _, b := range w.walk(c.numbered[first:min(first+batchSize, len(c.numbered))], uses) {
			if stop := c.resumes[b]; stop != nil {
				stop.crossers = append(stop.crossers, batch{first / batchSize, w.states[b.ID].live})
			}
			w.states[b.ID].live = 0
		}
	}
}

// findDistantUses returns, by ID, the other blocks that use each value or may recompute something from it.
func (c *cut) findDistantUses() [][]*ir.Block {
	uses := make([][]*ir.Block, c.source.NumValues())
	var noteInputs func(v *ir.Value, use *ir.Block)
	noteInputs = func(v *ir.Value, use *ir.Block) {
		for _, arg := range v.Args {
			switch {
			case arg.Block == nil:
			case c.isRecomputed(arg):
				noteInputs(arg, use)
			default:
				uses[arg.ID] = append(uses[arg.ID], use)
			}
		}
	}
	for v := range c.source.Values {
		for i, arg := range v.Args {
			if use := v.UseBlock(i); arg.Block != nil && arg.Block != use {
				uses[arg.ID] = append(uses[arg.ID], use)
				if c.isRecomputed(arg) {
					noteInputs(arg, use)
				}
			}
		}
	}
	return uses
}

// liveWalk is a heap of the blocks that have news for their predecessors. The latest goes first, so that the values
// of a batch travel together.
type liveWalk struct {
	states           []liveState // by block ID
	pending, reached []*ir.Block
}

type liveState struct {
	rank          int    // in reverse postorder
	defined, live uint64 // the latter at the block's start
	isPending     bool
}

// walk finds where up to 64 values are live, and returns those blocks.
func (w *liveWalk) walk(values []*ir.Value, uses [][]*ir.Block) []*ir.Block {
	w.reached = w.reached[:0]
	for i, v := range values {
		w.states[v.Block.ID].defined |= 1 << i
		for _, use := range uses[v.ID] {
			w.reach(use, 1<<i)
		}
	}
	for len(w.pending) > 0 {
		b := heap.Pop(w).(*ir.Block)
		w.states[b.ID].isPending = false
		for _, pred := range b.Preds {
			w.reach(pred, w.states[b.ID].live)
		}
	}
	for _, v := range values {
		w.states[v.Block.ID].defined = 0
	}
	return w.reached
}

func (w *liveWalk) reach(b *ir.Block, live uint64) {
	s := &w.states[b.ID]
	live &^= s.defined | s.live
	if live == 0 {
		return
	}
	if s.live == 0 {
		w.reached = append(w.reached, b)
	}
	s.live |= live
	if !s.isPending {
		s.isPending = true
		heap.Push(w, b)
	}
}

func (w *liveWalk) Len() int { return len(w.pending) }
func (w *liveWalk) Less(i, j int) bool {
	return w.states[w.pending[i].ID].rank > w.states[w.pending[j].ID].rank
}
func (w *liveWalk) Swap(i, j int) { w.pending[i], w.pending[j] = w.pending[j], w.pending[i] }
func (w *liveWalk) Push(b any)    { w.pending = append(w.pending, b.(*ir.Block)) }

func (w *liveWalk) Pop() any {
	b := w.pending[len(w.pending)-1]
	w.pending = w.pending[:len(w.pending)-1]
	return b
}
