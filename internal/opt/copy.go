package opt

import "github.com/weftcl/weft/internal/ir"

// loopCopier copies the bodies of loops through the folder, leaving out the blocks that a decided branch cuts off.
// A region is entered at its first block alone, and an edge back to that leaves the copy.
type loopCopier struct {
	*ir.Copier
	// forced, if set, is a block of the region that goes to forcedTo whatever its condition.
	forced, forcedTo *ir.Block
}

// newLoopCopier returns a copier for regions of f as it is now.
func (f *function) newLoopCopier() *loopCopier {
	c := &loopCopier{Copier: ir.NewCopier(&f.startFolding(nil).Builder, f.Func.Func, 1)}
	c.Decide = func(b *ir.Block) *ir.Block {
		if b == c.forced {
			return c.forcedTo
		}
		return decidedSuccessor(c.Copier, b)
	}
	c.Route = func(from int, to *ir.Block) int {
		if from != ir.Outside && c.PlaceOf(to) == 0 {
			return ir.Outside
		}
		return c.PlaceOf(to)
	}
	return c
}

// decidedSuccessor returns the block that b goes to if the copy of its condition is a constant, and else nil.
func decidedSuccessor(c *ir.Copier, b *ir.Block) *ir.Block {
	if condition := c.CopyOf(b.Terminator().Args[0], 0); isLiteral(condition) {
		return b.Succs[1-condition.Aux]
	}
	return nil
}
