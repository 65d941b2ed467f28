package widen

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// resetPhi gives the variable of a phi its value at the end of the block above. That is the input that most edges bring,
// so that those need no blend: most cases of a switch leave most variables alone. Otherwise it is undefined, so that
// it does not seem to live around outer loops.
func (w *widener) resetPhi(phi *ir.Value) {
	variable := w.phis[phi]
	if input := w.commonInput(phi); input != nil {
		w.defaults[phi] = input
		w.out.Assign(variable, w.vector(input))
	} else {
		w.out.Assign(variable, w.out.Undef(variable.Type))
	}
}

// commonInput returns the input, known in the current block, that the most edges would have to blend into a phi.
// It returns nil unless there are several.
func (w *widener) commonInput(phi *ir.Value) (common *ir.Value) {
	join := phi.Block
	meetsOthers := func(pred *ir.Block) bool { return w.source.Joins(pred, join) }
	if len(phi.Args) < 3 || w.source.Loops.IsHeader(join) || !slices.ContainsFunc(join.Preds, meetsOthers) {
		return nil
	}
	counts, dom := map[*ir.Value]int{}, w.source.Func.Dominators()
	for _, input := range phi.Args {
		if input.Block == nil || dom.Dominates(input.Block, w.block) {
			counts[input]++
			if counts[input] > max(counts[common], 1) {
				common = input
			}
		}
	}
	return common
}
