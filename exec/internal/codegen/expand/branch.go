package expand

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// SplitBranches turns each branch on the And or Or of comparisons into one branch for each. A comparison
// and its jump are one operation for the processor, where making and combining a Bool takes four.
//
//	b0: %both = and bool %p, %q    =>    b0: branch %p -> b3, b2
//	    branch %both -> b1, b2           b3: branch %q -> b1, b2
func SplitBranches(f *ir.Func) {
	const maxDepth = 6
	for _, b := range f.Blocks {
		if len(b.Succs) > 1 {
			splitBranch(b, b, maxDepth)
		}
	}
}

// splitBranch only takes apart what is computed in home, the block of the original branch.
func splitBranch(b, home *ir.Block, depth int) {
	branch := b.Terminator()
	both := branch.Args[0]
	isCompare := func(v *ir.Value) bool { return v.Block == home && v.Op.IsCompare() }
	combines := both.Block == home && (both.Op == ir.OpAnd || both.Op == ir.OpOr)
	if depth == 0 || !combines || !slices.ContainsFunc(both.Args, isCompare) {
		return
	}
	undecided := 0 // the successor that needs the second test too
	if both.Op == ir.OpOr {
		undecided = 1
	}
	far, decided := b.Succs[undecided], b.Succs[1-undecided]
	if len(decided.Phis()) > maxPhis {
		return
	}
	second := b.Func.NewBlock()
	second.Cold, second.Preds, second.Succs = b.Cold, []*ir.Block{b}, slices.Clone(b.Succs)
	second.Append(b.Func.NewValue(ir.OpBranch, ir.Void, both.Args[1]))
	branch.Args[0], b.Succs[undecided], far.Preds[far.PredIndex(b)] = both.Args[0], second, second
	for _, phi := range decided.Phis() {
		phi.Args = append(phi.Args, phi.Args[decided.PredIndex(b)])
	}
	decided.Preds = append(decided.Preds, second)
	splitBranch(b, home, depth-1)
	splitBranch(second, home, depth-1)
}

// maxPhis bounds the moves that a new edge may need.
const maxPhis = 8
