package plan

import (
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Loops that deal out a range. Whatever its limit, `for (i = id; i < n; i += size)` ends among the lanes of at most one run
// in each size of work-items. All other runs leave the loop together. The wide body tests that at its very start, before
// any side effect, and then runs the loop without masks.

// leastRunsPerStep keeps down the share of runs that fail the test.
const leastRunsPerStep = 4

// findDealtExits returns, by their tests, the exits of the hottest loops that such a test can decide.
func (r *regionPlanner) findDealtExits(width int) map[*ir.Value]analysis.CountedExit {
	if !r.k.Rules.Has(rule.Guess) || !r.k.Rules.Has(rule.DealtLoops) {
		return nil
	}
	exits := map[*ir.Value]analysis.CountedExit{}
	isKnownAtStart := func(v *ir.Value) bool {
		return isFormula(v, 2*maxFormulaDepth, func(x *ir.Value) bool { return x.Block == nil })
	}
	for _, loop := range hottestLoops(r.loops()) {
		for _, exit := range r.k.Analyses(r.f).CountedExits(loop) {
			counter := exit.Counter
			testsCounter := exit.Tested == counter.Phi && exit.Offset == 0 && exit.Extension == ir.OpInvalid
			climbs := exit.Relation == analysis.Below && !exit.OrEqual && len(counter.Updates) == 1 && counter.Next.Op == ir.OpAdd
			if !testsCounter || !climbs {
				continue
			}
			step := counter.Updates[0].Operand()
			isLongStep := !step.IsConst() || step.Int() >= int64(leastRunsPerStep*width)
			if isLongStep && isKnownAtStart(step) && isKnownAtStart(counter.Start) && isKnownAtStart(exit.Limit) {
				exits[exit.Block.Terminator().Args[0]] = exit
			}
		}
	}
	return exits
}
