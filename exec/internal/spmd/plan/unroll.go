package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Where each lane walks along a row of its own, every iteration is a gather. The loads of a few iterations together are
// one load for each lane and a transposition, which also asks the cache for each line that much less often.

// maxUnrolledLoop is the most operations in a loop whose gathers matter enough.
const maxUnrolledLoop = 60

// RowWalk is a loop without branches or effects that counts up by one, in which lanes read consecutive elements of their own.
type RowWalk struct {
	Loop  *ir.Loop
	Exit  analysis.CountedExit
	Loads []RowLoad
	// Trips is how many iterations make a record of each load.
	Trips int
}

// RowLoad is a load that moves on by Step bytes in each iteration: one element, up or down.
type RowLoad struct {
	*ir.Value
	Step int64
}

// FindRowWalks returns those among the hottest loops.
func FindRowWalks(shapes *shape.Analysis) (walks []RowWalk) {
	for _, loop := range hottestLoops(shapes.Loops) {
		exit, ok := onlyExit(shapes.Func, loop)
		if !ok || shapes.IsDivergent(loop) {
			continue
		}
		walk := RowWalk{Loop: loop, Exit: exit}
		for v := range loop.Values {
			if v.Op == ir.OpLoad {
				walk.consider(shapes, v)
			}
		}
		if walk.Loads != nil {
			walks = append(walks, walk)
		}
	}
	return walks
}

// onlyExit returns the one branch of a short loop without effects, if that compares a counter that goes up by one.
func onlyExit(f *analysis.Func, loop *ir.Loop) (exit analysis.CountedExit, ok bool) {
	exits := f.CountedExits(loop)
	if len(exits) != 1 {
		return exit, false
	}
	exit, values := exits[0], slices.Collect(loop.Values)
	intervenes := func(v *ir.Value) bool { return v.HasEffects() && v.Op != ir.OpJump && v != exit.Block.Terminator() }
	if len(values) > maxUnrolledLoop || slices.ContainsFunc(values, intervenes) {
		return exit, false
	}
	isPlainTest := exit.Relation != analysis.Above && exit.Offset == 0 && !exit.Extension.IsExtension()
	return exit, isPlainTest && !loop.Defines(exit.Limit) && exit.Tested.Type.IsInt() && stepsBy(f, exit.Counter.Phi, loop, 1)
}

func stepsBy(f *analysis.Func, v *ir.Value, loop *ir.Loop, distance int64) bool {
	step, precision := f.StepOf(v, loop)
	constant, isConstant := step.Constant()
	return precision >= analysis.Modular && isConstant && constant == distance
}

func (w *RowWalk) consider(shapes *shape.Analysis, load *ir.Value) {
	f, pointer, size := shapes.Func, load.Args[0], load.AccessSize()
	address := shapes.Arg(load, 0)
	liesApart := address.IsVarying() || max(address.Stride, -address.Stride) >= RecordBytes
	isWord := size >= 4 && !load.Type.IsVector() && !load.Type.IsPtr()
	if !liesApart || !isWord || pointer.Type.Space == ir.SpacePrivate {
		return
	}
	// Indexes that are all in bounds do not wrap on the way.
	isElement := pointer.Op == ir.OpPtrAdd && pointer.Flags&ir.InBounds != 0 && int64(pointer.Aux) == size
	isElement = isElement && f.IsInvariant(pointer.Args[0], w.Loop)
	for _, direction := range [...]int64{1, -1} {
		if isElement && stepsBy(f, pointer.Args[1], w.Loop, direction) || stepsBy(f, pointer, w.Loop, direction*size) {
			w.Loads, w.Trips = append(w.Loads, RowLoad{load, direction * size}), max(w.Trips, int(RecordBytes/size))
		}
	}
}

func (e estimate) prefersUnrolling() bool {
	return e.rules.Has(rule.RowRecords) && FindRowWalks(e.shapes) != nil
}
