package regions

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// The group may stop at more places than the kernel asks for, wherever all of it is sure to pass. That makes regions smaller.

// maxCopies is the most regions that may run into one block, each with a copy of it, before it is cut off.
const maxCopies = 3

// cutSharedTails adds barriers behind conditional ones, where the whole group is together again.
// Otherwise each of n conditional barriers in a row would copy all that follows it.
func (c *cut) cutSharedTails() (changed bool) {
	starts := make([][]*ir.Block, c.source.NumBlocks()) // of the regions that reach each block, up to too many
	for _, b := range c.group.Order.Blocks {
		var reaching []*ir.Block
		for _, pred := range b.Preds {
			if int(pred.ID) >= len(starts) { // the second half of a block just cut
				reaching = append(reaching, pred)
				continue
			}
			if c.group.IsLatch(pred) && c.holdsBarrier(c.group.Loops.Of(pred)) {
				reaching = append(reaching, pred) // for the regions that come round
			}
			reaching = append(reaching, starts[pred.ID]...)
		}
		slices.SortFunc(reaching, func(a, b *ir.Block) int { return int(a.ID - b.ID) })
		reaching = slices.Compact(reaching)
		switch {
		case c.resumes[b] != nil || b == c.source.Entry():
			reaching = []*ir.Block{b}
		case len(reaching) > maxCopies && c.group.Mask(b).Full:
			c.cutBlock(b, len(b.Phis()))
			changed = true
		}
		starts[b.ID] = reaching[:min(len(reaching), maxCopies+1)]
	}
	return changed
}

// isolateLoopTests adds barriers behind the test of a loop that follows a barrier directly. The test is
// then a region that runs once, and the loop's body and what follows the loop are regions apart.
func (c *cut) isolateLoopTests() {
	for i := 0; i < len(c.barriers) && c.kernel.Rules.Has(rule.LoopTests); i++ {
		test := c.loopTestAfter(c.barriers[i].resume)
		if test == nil {
			continue
		}
		for _, succ := range slices.Clone(test.Succs) {
			c.addBarrier(test.SplitEdge(succ).SplitEdge(succ), test)
		}
	}
}

// loopTestAfter returns the block that leaves a barrier loop, if only the group as a whole has work to
// do from b to there.
func (c *cut) loopTestAfter(b *ir.Block) *ir.Block {
	for range c.source.Blocks {
		hasOwnWork := c.group.KnowsBlock(b) && !c.isGroupWork(b)
		if hasOwnWork || len(b.Succs) == 0 || c.resumes[b.Succs[0]] != nil {
			return nil
		}
		if len(b.Succs) == 1 {
			b = b.Succs[0]
			continue
		}
		loop := c.group.Loops.Of(b)
		leavesLoop := loop != nil && c.group.KnowsBlock(b.Succs[0]) && loop.Contains(b.Succs[0]) != loop.Contains(b.Succs[1])
		if leavesLoop && c.holdsBarrier(loop) {
			return b
		}
		break
	}
	return nil
}

func (c *cut) isGroupWork(b *ir.Block) bool {
	return c.group.Mask(b).Full && !slices.ContainsFunc(b.Values, func(v *ir.Value) bool {
		isOwn := !c.group.Of(v).IsUniform() && !c.isRecomputed(v)
		return isOwn || c.group.Func.EffectsOf(v).Has(analysis.SideEffects)
	})
}
