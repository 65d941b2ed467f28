package spmd

import "github.com/weftcl/weft/internal/ir"

// Partial linearization (Moll and Hack 2018). Vector code visits blocks in flow order. Where lanes part,
// it goes to the earliest target and the other lanes wait at theirs, so a uniform branch stays a branch
// unless it would jump past waiting lanes. A block at which no lane arrives is skipped, so every block
// that runs has an active lane.

// blockPlan is how vector code runs one block.
type blockPlan struct {
	waiting *waitSet // while the block runs
	// inherits is set if the block runs with the mask of its parent in the flow tree.
	// Otherwise it has a mask of its own, which may be empty unless it heads a loop.
	inherits bool
	// full is set if the block runs with the mask of the entry.
	full bool
	// mixed is set if lanes may arrive by different edges, or in different iterations.
	mixed bool
}

// planEntry settles the mask of b, once every earlier block is planned.
func (a *analysis) planEntry(b *ir.Block) {
	plan, parent := &a.plans[b.ID], a.parent[b.ID]
	if parent == nil {
		plan.inherits, plan.full = true, true
		return
	}
	loop := a.loopHeadedBy(b)
	if loop != nil && a.divergent[loop.Index] {
		// Lanes that left in earlier iterations are waiting at the exits.
		for _, inside := range loop.Blocks {
			for _, succ := range inside.Succs {
				if !a.loops.Contains(loop, succ) {
					plan.waiting = plan.waiting.with(waiter{a.index[succ.ID], a.index[parent.ID]})
				}
			}
		}
	}
	plan.inherits = !plan.waiting.sentSince(a.index[parent.ID])
	plan.full = plan.inherits && a.plans[parent.ID].full
	if a.maySkip(b) {
		a.proceed(plan.waiting)
	}
}

// maySkip reports whether vector code can arrive at b with no lane for it.
func (a *analysis) maySkip(b *ir.Block) bool {
	return !a.plans[b.ID].inherits && a.loopHeadedBy(b) == nil
}

// planExit passes on the lanes that leave b. It reports whether it found a loop to be divergent.
func (a *analysis) planExit(b *ir.Block) (changed bool) {
	waiting := a.plans[b.ID].waiting
	if loop := a.loopClosedBy(b); loop != nil {
		changed = !a.divergent[loop.Index] && waiting.sentSince(a.index[loop.Header.ID])
		a.divergent[loop.Index] = a.divergent[loop.Index] || changed
		return changed
	}
	for _, succ := range b.Succs {
		if waiting.has(a.index[succ.ID]) {
			a.plans[succ.ID].mixed = true
		}
	}
	if len(b.Succs) == 0 || a.diverges(b) {
		a.proceed(a.sendTo(b, b.Succs...))
		return false
	}
	for _, succ := range b.Succs {
		a.proceed(a.sendTo(b, succ))
	}
	return false
}

// loopClosedBy returns the loop of which b is the latch, or nil.
func (a *analysis) loopClosedBy(b *ir.Block) *ir.Loop {
	if loop := a.loops.Of(b); loop != nil && loop.Latches[0] == b {
		return loop
	}
	return nil
}

// diverges reports whether lanes may part at the end of b.
func (a *analysis) diverges(b *ir.Block) bool {
	end := b.Terminator()
	return end.Op == ir.OpBranch && !a.shapeAt(end.Args[0], b).isUniform()
}

// sendTo returns where lanes are after those of b have moved to the targets. The first block runs next.
func (a *analysis) sendTo(b *ir.Block, targets ...*ir.Block) *waitSet {
	waiting := a.plans[b.ID].waiting
	for _, target := range targets {
		waiting = waiting.with(waiter{a.index[target.ID], a.index[b.ID]})
	}
	return waiting
}

func (a *analysis) proceed(waiting *waitSet) {
	if waiting != nil {
		next := &a.plans[a.order[waiting.first()].ID]
		next.waiting = next.waiting.union(waiting.rest())
	}
}
