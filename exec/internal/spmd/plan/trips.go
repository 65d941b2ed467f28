package plan

import (
	"math"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

// Equal trip counts. Work-items that each walk a stretch of their own mostly make the same number of trips, though
// that cannot be proved, since their bounds may wrap:
//
//	for (k = i*n; k <= i*n + n - 1; k++)      n trips, unless the limit wraps
//
// The wide body guesses that they do, and then runs the loop without masks.

// maxCountDepth bounds the arithmetic that is taken for a trip count.
const maxCountDepth = 32

// likelyEqual returns the trip counts of f that are plain arithmetic on IDs, and the guards that rarely fail.
func (p *Planner) likelyEqual(f *ir.Func) map[*ir.Value]bool {
	if !p.k.Rules.Has(rule.EqualTrips) {
		return nil
	}
	known, values := p.k.Analyses(f), map[*ir.Value]bool{}
	origins := origins{p.k.Positions(f), map[*ir.Value]origin{}}
	for _, loop := range known.Loops().Loops {
		for _, exit := range known.CountedExits(loop) {
			isBeforeLoops := exit.Limit.Block != nil && known.Loops().Of(exit.Limit.Block) == nil
			countsFromZero := exit.Limit.Type.IsInt() && exit.Counter.Start.IsInt(0)
			if isBeforeLoops && countsFromZero && origins.of(exit.Limit, maxCountDepth) == fromIDs {
				values[exit.Limit] = true
			}
		}
		if guard := guardOf(loop); guard != nil {
			values[guard] = true
		}
	}
	return values
}

// origin says how a value comes about. Each is less likely to agree between work-items than the one before.
type origin uint8

const (
	fromArguments origin = iota + 1
	fromIDs              // by plain arithmetic
	fromData             // or by the operations with which kernels give each work-item a count of its own
)

type origins struct {
	positions []*ir.Value
	known     map[*ir.Value]origin
}

func (o origins) of(v *ir.Value, depth int) origin {
	switch {
	case slices.Contains(o.positions, v):
		return fromIDs
	case v.Block == nil:
		return fromArguments
	case o.known[v] != 0:
		return o.known[v]
	case depth == 0 || v.Op != ir.OpLoad && !v.Op.Is(ir.Pure):
		return fromData
	}
	found := fromArguments
	for _, arg := range v.Args {
		found = max(found, o.of(arg, depth-1))
	}
	if found == fromIDs && !isPlainStep(v) {
		found = fromData
	}
	o.known[v] = found
	return found
}

func isPlainStep(v *ir.Value) bool {
	switch v.Op {
	case ir.OpSelect, ir.OpShl, ir.OpPtrAdd:
		return true
	case ir.OpAnd: // as in the count of a pointer, which only drops the highest bits
		return v.Args[1].IsConst() && v.Args[1].Aux > math.MaxUint32
	}
	return v.Op.In(ir.ClassArithmetic | ir.ClassMinMax | ir.ClassIntCompare | ir.ClassResize)
}

// guardOf returns the comparison that leads to a loop, if failing it is cold.
func guardOf(loop *ir.Loop) *ir.Value {
	preheader := loop.Preheader()
	if len(preheader.Preds) != 1 || len(preheader.Preds[0].Succs) != 2 {
		return nil
	}
	test := preheader.Preds[0]
	condition, rarelyFails := test.Terminator().Args[0], test.Succs[1].Cold && !preheader.Cold
	if !rarelyFails || !condition.Op.In(ir.ClassIntCompare) {
		return nil
	}
	return condition
}
