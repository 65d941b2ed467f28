package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Flow simplification. A block takes in the successor that only it jumps to, a branch skips a block that only jumps, and a
// phi that merges one value becomes that value. After each change the block before is tried again, so a nest of branches
// collapses in one run:
//
//	a: branch %c -> b, d
//	b: jump -> c             =>     a: branch %c -> c, d
//	c: ...                          c: ...

// flow rewrites the graph around one block at a time. A block that it empties has no values, and no edges.
type flow struct {
	*function
	// speculate allows code to run on paths that did not need it.
	speculate bool
	changed   bool
}

func simplifyFlow(f *function) bool { return (&flow{function: f}).run() }

func (w *flow) run() bool {
	for _, b := range w.Blocks {
		// What changes a block may make it an arm that its predecessor can take in.
		for len(b.Values) > 0 && w.improve(b) && len(b.Preds) == 1 {
			b = b.Preds[0]
		}
	}
	if w.changed {
		w.edgesChanged()
	}
	changed := w.removeTrivialPhis() || w.changed
	if changed {
		w.sweep()
	}
	return changed
}

func (w *flow) improve(b *ir.Block) bool {
	improved := false
	for w.tidy(b) || w.speculate && w.convert(b) {
		improved, w.changed = true, true
	}
	return improved
}

func (w *flow) tidy(b *ir.Block) bool { return w.absorbSuccessor(b) || w.bypassSuccessor(b) }

// removeTrivialPhis replaces the phis that have one argument besides themselves.
func (w *flow) removeTrivialPhis() bool {
	removed := false
	for _, b := range w.Blocks {
		for _, phi := range b.Phis() {
			removed = phi.ReplaceIfTrivial() || removed
		}
	}
	return removed
}

// moveValues moves all but the terminator of from, which has one predecessor, to the end of to.
func moveValues(from, to *ir.Block) {
	for _, v := range from.Values[:len(from.Values)-1] {
		if v.Op == ir.OpPhi {
			v.ReplaceWith(v.Args[0])
		} else {
			to.Append(v)
		}
	}
}

func discard(b *ir.Block) { b.Values, b.Preds, b.Succs = nil, nil, nil }

func replace(blocks []*ir.Block, old, with *ir.Block) { blocks[slices.Index(blocks, old)] = with }

// absorbSuccessor joins to b the block that only b jumps to.
func (w *flow) absorbSuccessor(b *ir.Block) bool {
	if len(b.Succs) != 1 || len(b.Succs[0].Preds) != 1 || b.Succs[0] == b {
		return false
	}
	next := b.Succs[0]
	moveValues(next, b)
	end := next.Terminator()
	b.Values[len(b.Values)-1], end.Block, b.Succs = end, b, next.Succs
	for _, succ := range b.Succs {
		succ.ReplacePred(next, b)
	}
	discard(next)
	return true
}

// isArm reports whether b has one predecessor and one successor.
func isArm(b *ir.Block) bool { return len(b.Preds) == 1 && len(b.Succs) == 1 }

// bypassSuccessor makes a branch skip a block that only jumps. An empty cold block stays, to mark its edge.
func (w *flow) bypassSuccessor(b *ir.Block) bool {
	for i, arm := range b.Succs {
		if len(b.Succs) < 2 || !isArm(arm) || len(arm.Values) > 1 {
			continue
		}
		switch target := arm.Succs[0]; {
		case target == b.Succs[1-i]:
			if countDifferences(target, b, arm) == 0 {
				jumpOnlyTo(b, target)
				target.RemovePred(arm)
				discard(arm)
				return true
			}
		case arm.Cold == b.Cold || target.Cold:
			b.Succs[i] = target
			target.ReplacePred(arm, b)
			discard(arm)
			return true
		}
	}
	return false
}

// countDifferences returns how many phis of b take different values from its predecessors p and q.
func countDifferences(b, p, q *ir.Block) int {
	i, j, count := b.PredIndex(p), b.PredIndex(q), 0
	for _, phi := range b.Phis() {
		if phi.Args[i].Resolved() != phi.Args[j].Resolved() {
			count++
		}
	}
	return count
}
