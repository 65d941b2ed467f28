package rewrite

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// The tests before a vector loop.

// maxVectorCount is the most iterations that the vector loop takes, so that no distance in its tests overflows.
const maxVectorCount = 1 << 35

// countIterations sets the count to the whole vectors of iterations that pass all tests, and returns whether there are any.
func (v *vectorLoop) countIterations() *ir.Value {
	b := v.b
	var conditions []*ir.Value
	last := b.ConstInt(ir.I64, maxVectorCount)
	for _, exit := range v.Tests {
		steps, holds := v.stepsWithin(exit)
		last, conditions = b.Binary(ir.OpUMin, steps, last), append(conditions, holds)
	}
	v.count = b.BinaryInt(ir.OpAnd, b.BinaryInt(ir.OpAdd, last, 1), -plan.IterationLanes)
	return allOf(b, append(conditions, b.BinaryInt(ir.OpNe, v.count, 0))...)
}

// stepsWithin returns how often a counter can step and still pass its test. That holds if it passes at first, and goes
// towards its limit.
func (v *vectorLoop) stepsWithin(exit analysis.CountedExit) (steps, holds *ir.Value) {
	b, test, zero := v.b, exit.Block.Terminator().Args[0], v.b.Const(ir.I64, 0)
	enters := v.at(zero, test)
	if !v.Contains(exit.Block.Succs[0]) {
		enters = b.Not(enters)
	}
	asNumber := func(x *ir.Value) *ir.Value {
		if x.Type.IsPtr() {
			return b.Emit(ir.OpPtrToInt, ir.I64, v.at(zero, x))
		}
		return v.at(zero, x)
	}
	counter, limit := asNumber(test.Args[1-slices.Index(test.Args, exit.Limit)]), asNumber(exit.Limit)
	step := v.stepOf(exit.Tested)
	if exit.Relation == analysis.Above || exit.Relation == analysis.Unlike && step.Int() < 0 {
		counter, limit, step = limit, counter, b.Negate(step)
	}
	// The counter can go so far and still pass, and on its way there it cannot wrap.
	room := b.Binary(ir.OpSub, limit, counter)
	if !exit.OrEqual {
		room = b.BinaryInt(ir.OpAdd, room, -1)
	}
	return b.Binary(ir.OpUDiv, b.Convert(ir.OpZExt, ir.I64, room), step), allOf(b, enters, b.Binary(ir.OpSLt, zero, step))
}

func allOf(b *ir.Builder, conditions ...*ir.Value) *ir.Value {
	all := b.Const(ir.Bool, 1)
	for _, condition := range conditions {
		all = b.Binary(ir.OpAnd, all, condition)
	}
	return all
}

func (v *vectorLoop) lastIteration() *ir.Value { return v.b.BinaryInt(ir.OpAdd, v.count, -1) }

// mayRunTogether returns the condition that addresses move as their steps say, and that no store meets an access of
// another iteration.
func (v *vectorLoop) mayRunTogether() *ir.Value {
	b := v.b
	var conditions []*ir.Value
	for _, stride := range v.Ones {
		conditions = append(conditions, b.BinaryInt(ir.OpEq, v.at(nil, stride), 1))
	}
	for _, step := range v.Steps {
		conditions = append(conditions, b.BinaryInt(ir.OpULe, b.Unary(ir.OpAbs, v.emitStep(step)), plan.MaxStep))
	}
	for _, test := range v.WrapTests {
		conditions = append(conditions, v.doesNotWrap(test))
	}
	for _, s := range v.Spaced {
		conditions = append(conditions, b.Binary(ir.OpULe, b.ConstInt(ir.I64, s.Size), b.Unary(ir.OpAbs, v.emitStep(s.Step))))
	}
	for _, pair := range v.Apart {
		if v.Serial[pair[0].Access] && v.Serial[pair[1].Access] {
			continue
		}
		start, end := v.bounds(pair[0])
		otherStart, otherEnd := v.bounds(pair[1])
		conditions = append(conditions, b.Binary(ir.OpOr, b.Binary(ir.OpSLe, end, otherStart), b.Binary(ir.OpSLe, otherEnd, start)))
	}
	return allOf(b, conditions...)
}

// doesNotWrap returns the condition that an index, once extended, goes as far as its step says.
func (v *vectorLoop) doesNotWrap(test plan.WrapTest) *ir.Value {
	b := v.b
	first := b.Emit(test.Extension, ir.I64, v.at(b.Const(ir.I64, 0), test.Index))
	last := b.Emit(test.Extension, ir.I64, v.at(v.lastIteration(), test.Index))
	return b.Binary(ir.OpEq, last, advance(b, first, v.lastIteration(), v.stepOf(test.Index)))
}

// bounds emits the address of the first byte of a stretch, and that after its last.
func (v *vectorLoop) bounds(s plan.Stretch) (start, end *ir.Value) {
	b := v.b
	first := b.BinaryInt(ir.OpAdd, b.Emit(ir.OpPtrToInt, ir.I64, v.at(b.Const(ir.I64, 0), s.Base)), s.Offset)
	last := advance(b, first, v.lastIteration(), v.emitStep(s.Step))
	return b.Binary(ir.OpSMin, first, last), b.BinaryInt(ir.OpAdd, b.Binary(ir.OpSMax, first, last), s.Size)
}
