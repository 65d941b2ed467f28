package mir

import (
	"cmp"
	"slices"
)

// Reassociate shortens the critical path through chains of one associative instruction. It walks each block, notes the
// cycle at which every value would be ready on a core without limits, and lets a chain take its latest operand last.
// If t takes long to compute, as the state of a hash does:
//
//	a = add t, k; b = add a, w; c = add b, f    =>    a = add k, w; b = add a, f; c = add b, t
//
// It follows Prune, whose counts of uses it takes.
func (f *Func) Reassociate() {
	r := &reassociator{Func: f}
	for _, b := range f.Blocks {
		if !b.Cold && b.Loop != nil || len(b.Insts) >= longBlock {
			r.block(b)
		}
	}
}

const (
	// longBlock is a length from which the core cannot overlap a block with what follows it.
	longBlock = 200
	// maxLinks bounds a chain, since a longer one could keep many operands waiting in registers.
	maxLinks = 5
)

type reassociator struct {
	*Func
	values          []timed
	links, operands []Value // of the chain at hand, each in the order of use
}

type timed struct {
	ready    int32
	place    int32 // twice its index in the block, or an odd number if it was moved between two others
	interior bool  // only the next link of its chain uses it
}

func (r *reassociator) block(b *Block) {
	if !r.markLinks(b) {
		return
	}
	moved := false
	for i, v := range b.Insts {
		in, state := &r.Insts[v], &r.values[v]
		state.place = 2 * int32(i)
		for _, arg := range in.Args {
			state.ready = max(state.ready, r.readyIn(b, arg))
		}
		state.ready += r.latency(in)
		if in.Is(Associative) && !state.interior && r.reorder(b, v) {
			moved = true
		}
	}
	if moved {
		slices.SortStableFunc(b.Insts, func(x, y Value) int { return cmp.Compare(r.values[x].place, r.values[y].place) })
	}
}

// markLinks reports whether the block has a chain.
func (r *reassociator) markLinks(b *Block) (found bool) {
	isLink := func(in *Inst) bool { return in.Is(Associative) && in.Area == NoArea && in.Block == b.Index }
	for _, v := range b.Insts {
		in := &r.Insts[v]
		if !isLink(in) {
			continue
		}
		for _, arg := range in.Args[:2] {
			if link := &r.Insts[arg]; isLink(link) && link.Op == in.Op && link.Size == in.Size && r.uses[arg] == 1 {
				if r.values == nil {
					r.values = make([]timed, len(r.Insts))
				}
				r.values[arg].interior, found = true, true
			}
		}
	}
	return found
}

func (r *reassociator) readyIn(b *Block, v Value) int32 {
	if v <= None || r.Insts[v].Block != b.Index {
		return 0
	}
	return r.values[v].ready
}

// gather lists the links and operands under v, unless there are too many.
func (r *reassociator) gather(v Value, depth int) bool {
	for _, arg := range r.Insts[v].Args[:2] {
		if arg <= None || !r.values[arg].interior {
			r.operands = append(r.operands, arg)
		} else if depth == maxLinks || !r.gather(arg, depth+1) {
			return false
		}
	}
	r.links = append(r.links, v)
	return len(r.links) <= maxLinks
}

// reorder reports whether it found a quicker order for the chain that ends at root.
func (r *reassociator) reorder(b *Block, root Value) bool {
	r.links, r.operands = r.links[:0], r.operands[:0]
	if !r.gather(root, 1) || len(r.links) == 1 {
		return false
	}
	slices.SortStableFunc(r.operands, func(x, y Value) int { return cmp.Compare(r.readyIn(b, x), r.readyIn(b, y)) })
	latency, ready := r.latency(&r.Insts[root]), r.readyIn(b, r.operands[0])
	for _, operand := range r.operands[1:] {
		ready = max(ready, r.readyIn(b, operand)) + latency
	}
	if ready >= r.values[root].ready {
		return false
	}
	r.values[root].ready = ready
	// Each link stays where it is, or moves down to its operand. Those that meet there keep their order.
	slices.SortFunc(r.links, func(x, y Value) int { return cmp.Compare(r.values[x].place, r.values[y].place) })
	sum, place := r.operands[0], r.placeAfter(b, r.operands[0])
	for i, link := range r.links {
		operand := r.operands[i+1]
		place = max(place, r.values[link].place, r.placeAfter(b, operand))
		r.Insts[link].Args[0], r.Insts[link].Args[1], r.values[link].place = sum, operand, place
		sum = link
	}
	return true
}

func (r *reassociator) placeAfter(b *Block, v Value) int32 {
	if in := &r.Insts[v]; in.Block != b.Index || in.Op == Phi {
		return 0
	}
	return r.values[v].place + 1
}
