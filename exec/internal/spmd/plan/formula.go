package plan

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// A formula is a few pure operations over some inputs, and so can be computed again in another place.
const maxFormulaDepth = 4

func isFormula(v *ir.Value, depth int, isInput func(*ir.Value) bool) bool {
	if isInput(v) {
		return true
	}
	isComputed := v.Block != nil && v.Op.Is(ir.Pure)
	return isComputed && depth > 0 && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !isFormula(arg, depth-1, isInput) })
}

// Evaluate emits a formula. The function gives what stands for an input, and nil for any other value.
func Evaluate(b *ir.Builder, formula *ir.Value, input func(*ir.Value) *ir.Value) *ir.Value {
	if v := input(formula); v != nil {
		return v
	}
	args := make([]*ir.Value, len(formula.Args))
	for i, arg := range formula.Args {
		args[i] = Evaluate(b, arg, input)
	}
	return b.EmitLike(formula, formula.Type, args...)
}
