package ir

import "slices"

// Loop is a natural loop: the blocks that reach a back edge to Header without passing it.
//
// A loop is canonical if its header has two predecessors, which lead nowhere else: the
// preheader, outside the loop, and the latch, inside it.
type Loop struct {
	Header  *Block
	Latches []*Block // the sources of the back edges
	Blocks  []*Block // in reverse postorder, with those of inner loops
	Parent  *Loop
	Depth   int // 1 for an outermost loop
	Index   int // in LoopNest.Loops

	nest *LoopNest
}

// LoopNest holds the loops of a function. A change of edges outdates it.
type LoopNest struct {
	Loops []*Loop // inner loops before the loops around them
	// Irreducible is set if some cycle has several entries. Such a cycle is not among the Loops.
	Irreducible bool
	innermost   []*Loop
}

// Loops finds the natural loops.
func Loops(dom *DomTree) *LoopNest {
	nest := &LoopNest{innermost: make([]*Loop, len(dom.nodes))}
	for _, header := range slices.Backward(dom.Order) {
		var latches []*Block
		for _, pred := range header.Preds {
			switch {
			case !dom.Reachable(pred) || dom.Index(pred) < dom.Index(header):
			case dom.Dominates(header, pred):
				latches = append(latches, pred)
			default:
				nest.Irreducible = true
			}
		}
		if latches != nil {
			nest.add(&Loop{Header: header, Latches: latches, Index: len(nest.Loops), nest: nest}, dom)
		}
	}
	for _, b := range dom.Order {
		for loop := nest.Of(b); loop != nil; loop = loop.Parent {
			loop.Blocks = append(loop.Blocks, b)
			if b == nest.Of(b).Header {
				nest.Of(b).Depth++
			}
		}
	}
	return nest
}

// add walks back from the latches, claiming free blocks and adopting the loops found on the way.
func (n *LoopNest) add(loop *Loop, dom *DomTree) {
	n.Loops = append(n.Loops, loop)
	n.innermost[loop.Header.ID] = loop
	for work := slices.Clone(loop.Latches); len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		inner := n.Of(b)
		for inner != nil && inner.Parent != nil {
			inner = inner.Parent
		}
		switch {
		case inner == loop || !dom.Reachable(b):
		case inner == nil:
			n.innermost[b.ID] = loop
			work = append(work, b.Preds...)
		default:
			inner.Parent = loop
			work = append(work, inner.Header.Preds...)
		}
	}
}

// Of returns the innermost loop around b, or nil. Blocks newer than the nest are in no loop.
func (n *LoopNest) Of(b *Block) *Loop {
	if b == nil || int(b.ID) >= len(n.innermost) {
		return nil
	}
	return n.innermost[b.ID]
}

// Depth returns the number of loops around b.
func (n *LoopNest) Depth(b *Block) int {
	if loop := n.Of(b); loop != nil {
		return loop.Depth
	}
	return 0
}

// HeadedBy returns the loop of which b is the header, or nil.
func (n *LoopNest) HeadedBy(b *Block) *Loop {
	if loop := n.Of(b); loop != nil && loop.Header == b {
		return loop
	}
	return nil
}

// IsHeader reports whether b is the header of a loop.
func (n *LoopNest) IsHeader(b *Block) bool { return n.HeadedBy(b) != nil }

// Contains reports whether b is in loop or in a loop inside it. The nil block of a floating value is not.
func (n *LoopNest) Contains(loop *Loop, b *Block) bool {
	inner := n.Of(b)
	for inner != nil && inner.Depth > loop.Depth {
		inner = inner.Parent
	}
	return inner == loop
}

// Canonicalize makes every loop canonical, and reports whether that took new blocks, which outdate the nest.
func (n *LoopNest) Canonicalize() (changed bool) {
	for _, loop := range n.Loops {
		if loop.IsCanonical() {
			continue
		}
		isLatch := func(b *Block) bool { return slices.Contains(loop.Latches, b) }
		Funnel(slices.DeleteFunc(slices.Clone(loop.Header.Preds), isLatch), loop.Header)
		Funnel(loop.Latches, loop.Header)
		changed = true
	}
	return changed
}

// Funnel makes the edges from preds reach target through one block that has no other successor, and returns it.
// A new block has them as its predecessors in the order given.
func Funnel(preds []*Block, target *Block) *Block {
	if len(preds) == 1 && len(preds[0].Succs) == 1 {
		return preds[0]
	}
	neck := target.Func.NewBlock()
	neck.Cold = target.Cold
	args := make([]*Value, len(preds))
	for _, phi := range target.Phis() {
		for i, pred := range preds {
			args[i] = phi.Args[target.PredIndex(pred)]
		}
		merged := args[0]
		if slices.ContainsFunc(args, func(arg *Value) bool { return arg != merged }) {
			merged = neck.NewPhi(phi.Type, args...)
		}
		phi.Args = append(phi.Args, merged)
	}
	NewBuilder(neck).Jump(target)
	for _, pred := range preds {
		target.RemovePred(pred)
		pred.Succs[slices.Index(pred.Succs, target)] = neck
		neck.Preds = append(neck.Preds, pred)
	}
	return neck
}

// Contains reports whether b is in the loop or in one inside it.
func (l *Loop) Contains(b *Block) bool { return l.nest.Contains(l, b) }

// Defines reports whether v is computed in the loop or in one inside it.
func (l *Loop) Defines(v *Value) bool { return l.Contains(v.Block) }

// Values yields the values of the loop and of those inside it.
func (l *Loop) Values(yield func(*Value) bool) {
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			if !yield(v) {
				return
			}
		}
	}
}

// ExitFrom returns the successor of b that is outside the loop, or nil.
func (l *Loop) ExitFrom(b *Block) *Block {
	for _, succ := range b.Succs {
		if !l.Contains(succ) {
			return succ
		}
	}
	return nil
}

// Exits yields the edges that leave the loop.
func (l *Loop) Exits(yield func(from, to *Block) bool) {
	for _, b := range l.Blocks {
		if to := l.ExitFrom(b); to != nil && !yield(b, to) {
			return
		}
	}
}

// NumExits returns the number of edges that leave the loop.
func (l *Loop) NumExits() (n int) {
	for range l.Exits {
		n++
	}
	return n
}

// IsSimple reports whether one edge enters the loop and one leads back. The methods below ask for no more than
// that, though only in a canonical loop does code at the end of Preheader or Latch run for that edge alone.
func (l *Loop) IsSimple() bool { return len(l.Header.Preds) == 2 && len(l.Latches) == 1 }

// IsCanonical reports whether the loop has a preheader and a latch that lead nowhere but to its header.
func (l *Loop) IsCanonical() bool {
	return l.IsSimple() && len(l.Preheader().Succs) == 1 && len(l.Latch().Succs) == 1
}

// Latch returns the source of the back edge.
func (l *Loop) Latch() *Block { return l.Latches[0] }

// Preheader returns the block from which the loop is entered.
func (l *Loop) Preheader() *Block { return l.Header.Preds[1-l.backEdge()] }

func (l *Loop) backEdge() int { return l.Header.PredIndex(l.Latch()) }

// Initial returns what a phi of the header is in the first iteration.
func (l *Loop) Initial(phi *Value) *Value { return phi.Args[1-l.backEdge()] }

// Next returns what a phi of the header will be in the next iteration.
func (l *Loop) Next(phi *Value) *Value { return phi.Args[l.backEdge()] }

// SetInitial changes what a phi of the header is in the first iteration.
func (l *Loop) SetInitial(phi, v *Value) { phi.Args[1-l.backEdge()] = v }

// SetNext changes what a phi of the header will be in the next iteration.
func (l *Loop) SetNext(phi, v *Value) { phi.Args[l.backEdge()] = v }

// NewPhi adds a phi to the header. It stays at its initial value until SetNext says otherwise.
func (l *Loop) NewPhi(initial *Value) *Value {
	phi := l.Header.NewPhi(initial.Type, initial, initial)
	l.SetNext(phi, phi)
	return phi
}
