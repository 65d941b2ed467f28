package ir

import "slices"

// Loop is a natural loop: the blocks that reach a back edge to Header without passing it.
type Loop struct {
	Header  *Block
	Latches []*Block // the sources of the back edges
	Blocks  []*Block // in reverse postorder, with those of inner loops
	Parent  *Loop
	Depth   int // 1 for an outermost loop
	Index   int // in LoopNest.Loops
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
			nest.add(&Loop{Header: header, Latches: latches, Index: len(nest.Loops)}, dom)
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

// Contains reports whether b is in loop or in a loop inside it. The nil block of a floating value is not.
func (n *LoopNest) Contains(loop *Loop, b *Block) bool {
	inner := n.Of(b)
	for inner != nil && inner.Depth > loop.Depth {
		inner = inner.Parent
	}
	return inner == loop
}
