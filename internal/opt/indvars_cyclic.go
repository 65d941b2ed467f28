package opt

import (
	"math"
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Cyclic loops. Work-items that deal out a range among themselves start apart and step alike. If the range of their starts
// shows that all make the same number of trips, the loop tests the distance that they have come, which they share:
//
//	for (i = lid; i < 1024; i += 256)      =>      for (d = 0; d < 1024; d += 256)
//		tile[i] = 0;                                   tile[lid + d] = 0;
//
// That holds for a constant limit that no start can tell from another's, and for any multiple of the step.

const (
	// maxCyclicNumber keeps starts, steps and limits so small that no sum of them wraps.
	maxCyclicNumber = math.MaxInt32 / 4
	// maxCyclicCopies is the most trips that are worth unrolling, unless that may free an array: most such loops only copy.
	maxCyclicCopies = 4
)

// cyclicLoop is a loop that goes on while its counter's distance from the start is below a limit.
type cyclicLoop struct {
	*ir.Loop
	exit  analysis.CountedExit
	step  int64
	limit *ir.Value
}

func shareCyclicCounts(f *function) bool {
	if !slices.ContainsFunc(f.Loops().Loops, func(loop *ir.Loop) bool { return f.findCyclic(loop) != nil }) {
		return false
	}
	var found []*cyclicLoop
	for _, loop := range f.canonicalLoops().Loops {
		if l := f.findCyclic(loop); l != nil {
			found = append(found, l)
		}
	}
	for _, l := range found {
		l.shareCount()
	}
	f.sweep()
	f.edgesChanged()
	return true
}

func (f *function) findCyclic(loop *ir.Loop) *cyclicLoop {
	for _, exit := range f.CountedExits(loop) {
		step, lead, isConstant := exit.ConstantStep()
		t := exit.Tested.Type
		climbs := isConstant && 1 < step && step <= maxCyclicNumber && exit.Relation == analysis.Below
		if !climbs || !t.IsInt() || t.Bits() < 32 || exit.Counter.Start.IsConst() {
			continue
		}
		l := &cyclicLoop{Loop: loop, exit: exit, step: step}
		start := f.Ranges().Of(exit.Counter.Start)
		if exit.Limit.IsConst() {
			l.limit = l.constantLimit(start, lead)
		} else if lead == 0 && l.isWholeSteps(start, f.Ranges().Of(exit.Limit)) {
			l.limit = exit.Limit
		}
		if l.limit != nil {
			return l
		}
	}
	return nil
}

// constantLimit returns the distance at which the loop ends, or nil if that depends on the start.
func (l *cyclicLoop) constantLimit(start analysis.Range, lead int64) *ir.Value {
	limit := l.exit.Limit.Int()
	numbers := []int64{start.Low, start.High, start.Low + lead, start.High + lead, limit}
	if slices.Min(numbers) < 0 || slices.Max(numbers) > maxCyclicNumber {
		return nil
	}
	limit += pick[int64](l.exit.OrEqual, 1, 0)
	trips := func(from int64) int64 { return (max(limit-from-lead, 0) + l.step - 1) / l.step }
	if trips(start.Low) != trips(start.High) {
		return nil
	}
	return l.Header.Func.ConstInt(l.exit.Tested.Type, trips(start.Low)*l.step)
}

// isWholeSteps reports whether the start fills only low bits, which are zero in the step and in the limit.
func (l *cyclicLoop) isWholeSteps(start, limit analysis.Range) bool {
	isPlain := !l.exit.OrEqual && l.exit.Extension == ir.OpInvalid
	unit := min(l.step&-l.step, 1<<min(limit.TrailingZeros(), 30))
	return isPlain && start.NonNegative() && start.High < unit
}

func (l *cyclicLoop) shareCount() {
	counter, f := l.exit.Counter, l.Header.Func
	distance := l.NewPhi(f.Const(l.limit.Type, 0))
	l.SetNext(distance, ir.NewBuilder(l.Latch()).BinaryInt(ir.OpAdd, distance, l.step))

	test := ir.NewBuilder(l.exit.Block)
	branch := test.Block.Terminator()
	test.Pos = branch.Args[0].Pos
	branch.Args[0] = test.Binary(pick(l.exit.Signed, ir.OpSLt, ir.OpULt), distance, l.limit)
	if !l.Contains(test.Block.Succs[0]) {
		slices.Reverse(test.Block.Succs)
	}

	sum := f.NewValue(ir.OpAdd, distance.Type, counter.Start, distance)
	sum.Block, sum.Pos = l.Header, counter.Next.Pos
	l.Header.Values = slices.Insert(l.Header.Values, len(l.Header.Phis()), sum)
	counter.Phi.ReplaceWith(sum)

	isLong := l.limit.IsConst() && l.limit.Int() > maxCyclicCopies*l.step
	if isLong && l.Header.Unroll == 0 && !f.HasAllocas() {
		l.Header.Unroll = 1
	}
}
