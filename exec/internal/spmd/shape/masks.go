package shape

import "github.com/weftcl/weft/internal/ir"

// Partial linearization (Moll and Hack 2018). Vector code visits the blocks in analysis.BlockOrder. Where lanes part,
// it goes to the earliest target and the other lanes wait at theirs, so a uniform branch stays a branch
// unless it would jump past waiting lanes. A block at which no lane arrives is skipped, so every block
// that runs has an active lane.
//
//	a: branch %varying -> b, c          a: go to b; lanes wait at c
//	b: jump -> d                 =>     b: go to c; lanes wait at d
//	c: jump -> d                        c: go to d
//	d:                                  d: has the mask of a again

// Mask is how vector code runs one block.
type Mask struct {
	Waiting *WaitSet // while the block runs
	// Inherited is set if the block runs with the mask of its parent in the order.
	// Otherwise it has a mask of its own, which may be empty unless it heads a loop.
	Inherited bool
	// Full is set if the block runs with the mask of the entry.
	Full bool
	// mixed is set if lanes may arrive by different edges, or in different iterations.
	mixed bool
}

// Mask returns how b runs.
func (a *Analysis) Mask(b *ir.Block) Mask { return a.masks[b.ID] }

// MaySkip reports whether vector code can arrive at b with no lane for it.
func (a *Analysis) MaySkip(b *ir.Block) bool { return !a.Mask(b).Inherited && !a.Loops.IsHeader(b) }

// Diverges reports whether lanes may part at the end of b.
func (a *Analysis) Diverges(b *ir.Block) bool {
	end := b.Terminator()
	return end.Op == ir.OpBranch && !a.Arg(end, 0).IsUniform()
}

// IsLatch reports whether b leads back to the header of its loop.
func (a *Analysis) IsLatch(b *ir.Block) bool {
	loop := a.Loops.Of(b)
	return loop != nil && loop.Latch() == b
}

// Joins reports whether lanes may already be waiting at a successor while b runs.
func (a *Analysis) Joins(b, succ *ir.Block) bool { return a.Mask(b).Waiting.has(a.Order.Index(succ)) }

// WaitingAt returns the blocks at which other lanes may be waiting while b runs.
func (a *Analysis) WaitingAt(b *ir.Block) (blocks []*ir.Block) {
	for waiting := a.Mask(b).Waiting; waiting != nil; waiting = waiting.rest() {
		blocks = append(blocks, a.Next(waiting))
	}
	return blocks
}

// Send returns where lanes wait after those of b have moved to the targets.
func (a *Analysis) Send(b *ir.Block, targets ...*ir.Block) *WaitSet {
	waiting := a.Mask(b).Waiting
	for _, target := range targets {
		waiting = waiting.with(waiter{a.Order.Index(target), a.Order.Index(b)})
	}
	return waiting
}

// Next returns the block that runs when lanes wait as given, or nil if all have returned.
func (a *Analysis) Next(waiting *WaitSet) *ir.Block {
	if waiting == nil {
		return nil
	}
	return a.Order.Blocks[waiting.first()]
}

// enter settles the mask of b, once every earlier block has been left.
func (a *Analysis) enter(b *ir.Block) {
	mask, parent := &a.masks[b.ID], a.Order.Parent(b)
	if parent == nil {
		mask.Inherited, mask.Full = true, true
		return
	}
	if loop := a.Loops.HeadedBy(b); a.IsDivergent(loop) {
		// Lanes that left in earlier iterations are waiting at the exits.
		for _, exit := range loop.Exits {
			mask.Waiting = mask.Waiting.with(waiter{a.Order.Index(exit), a.Order.Index(parent)})
		}
	}
	mask.Inherited = !mask.Waiting.sentSince(a.Order.Index(parent))
	mask.Full = mask.Inherited && a.Mask(parent).Full
	if a.MaySkip(b) {
		a.proceed(mask.Waiting)
	}
}

// leave passes on the lanes of b. It reports whether it found a loop to be divergent.
func (a *Analysis) leave(b *ir.Block) (changed bool) {
	if loop := a.Loops.Of(b); a.IsLatch(b) {
		changed = !a.IsDivergent(loop) && a.Mask(b).Waiting.sentSince(a.Order.Index(loop.Header))
		a.divergent[loop.Index] = a.IsDivergent(loop) || changed
		return changed
	}
	for _, succ := range b.Succs {
		if a.Joins(b, succ) {
			a.masks[succ.ID].mixed = true
		}
	}
	if len(b.Succs) == 0 || a.Diverges(b) {
		a.proceed(a.Send(b, b.Succs...))
		return false
	}
	for _, succ := range b.Succs {
		a.proceed(a.Send(b, succ))
	}
	return false
}

func (a *Analysis) proceed(waiting *WaitSet) {
	if waiting != nil {
		next := &a.masks[a.Next(waiting).ID]
		next.Waiting = next.Waiting.union(waiting.rest())
	}
}
