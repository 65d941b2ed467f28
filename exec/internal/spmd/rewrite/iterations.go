package rewrite

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/widen"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// WidenIterations puts a vector loop before each of the loops. The original takes what is left, and everything if
// the stretches of memory turn out to overlap, or an index to wrap:
//
//	for (; k < n; k++)                 if (a[k..n] and b[k..n] are apart)
//	    a[k] = b[k] + 1;        =>         for (; k + 16 <= n; k += 16) a[k..k+16] = b[k..k+16] + 1;
//	                                   for (; k < n; k++) a[k] = b[k] + 1;
func WidenIterations(k *kernel.Kernel, loops []*plan.IterationLoop) {
	b := ir.NewBuilder(k.Func.Entry())
	for _, c := range loops {
		emitVectorLoop(k, b, c)
		k.Remark(c.Test().Pos, "iterations of this loop run as SIMD lanes")
	}
	b.Finish()
	opt.Promote(k.Func, k.Instruments)
	k.Changed(k.Func)
}

// maxVectorCount is the most iterations that the vector loop takes, so that no distance in its tests overflows.
const maxVectorCount = 1 << 40

// vectorLoop emits the loop that goes before one original.
type vectorLoop struct {
	*plan.IterationLoop
	b *ir.Builder
	// count is the I64 number of iterations that it takes, and first and last are the counter in two of them.
	count, first, last *ir.Value
}

func emitVectorLoop(k *kernel.Kernel, b *ir.Builder, c *plan.IterationLoop) {
	loop := c.Loop
	before := loop.Preheader().SplitEdge(loop.Header)
	after := before.SplitAt(0)
	b.Block = before
	v := vectorLoop{IterationLoop: c, b: b, first: loop.Initial(c.Counter)}
	b.LeaveUnless(v.countIterations(), after)
	v.last = v.counterAfter(b.BinaryInt(ir.OpAdd, v.count, -1))
	b.LeaveUnless(b.Binary(ir.OpAnd, v.nothingWraps(), v.areApart()), after)

	partials := v.startReductions()
	v.emitIterations(k, partials)
	results := map[*ir.Value]*ir.Value{c.Counter: v.counterAfter(v.count)}
	for i, r := range c.Reductions {
		results[r.Phi] = v.finishReduction(r, partials[i])
	}
	b.Jump(after)
	for _, phi := range loop.Header.Phis() {
		loop.SetInitial(phi, after.NewPhi(phi.Type, loop.Initial(phi), loop.Initial(phi), results[phi]))
	}
}

// countIterations sets the count to the whole vectors of iterations that pass the test, and returns whether there are any.
func (v *vectorLoop) countIterations() *ir.Value {
	b, below := v.b, ir.OpULt
	if v.Exit.Signed {
		below = ir.OpSLt
	}
	tested := b.BinaryInt(ir.OpAdd, v.first, v.Lead)
	count := b.Binary(ir.OpSub, v.Exit.Limit, tested)
	if v.Exit.OrEqual {
		count = b.BinaryInt(ir.OpAdd, count, 1)
	}
	count = b.BinaryInt(ir.OpUMin, b.Convert(ir.OpZExt, ir.I64, count), maxVectorCount)
	v.count = b.BinaryInt(ir.OpAnd, count, -plan.IterationLanes)
	return b.Binary(ir.OpAnd, b.Binary(below, tested, v.Exit.Limit), b.BinaryInt(ir.OpNe, v.count, 0))
}

func (v *vectorLoop) counterAfter(iterations *ir.Value) *ir.Value {
	return v.b.Binary(ir.OpAdd, v.first, v.b.Resize(ir.OpZExt, v.first.Type, iterations))
}

// at emits what a formula of the counter is for one value of that.
func (v *vectorLoop) at(counter, formula *ir.Value) *ir.Value {
	return plan.Evaluate(v.b, formula, func(input *ir.Value) *ir.Value {
		switch {
		case input == v.Counter:
			return counter
		case !v.Loop.Defines(input):
			return input
		}
		return nil
	})
}

// span emits how far a value goes from the first iteration to the last.
func (v *vectorLoop) span(step int64) *ir.Value {
	return v.b.BinaryInt(ir.OpMul, v.b.BinaryInt(ir.OpAdd, v.count, -1), step)
}

// nothingWraps returns the condition that each index, once extended, goes as far as its step says.
func (v *vectorLoop) nothingWraps() *ir.Value {
	b := v.b
	holds := b.Const(ir.Bool, 1)
	for _, test := range v.WrapTests {
		first, last := b.Emit(test.Extension, ir.I64, v.at(v.first, test.Index)), b.Emit(test.Extension, ir.I64, v.at(v.last, test.Index))
		holds = b.Binary(ir.OpAnd, holds, b.Binary(ir.OpEq, b.Binary(ir.OpSub, last, first), v.span(test.Step)))
	}
	return holds
}

// areApart returns the condition that no store meets another access of another iteration.
func (v *vectorLoop) areApart() *ir.Value {
	b := v.b
	apart := b.Const(ir.Bool, 1)
	for i, s := range v.Stretches {
		for _, other := range v.Stretches[:i] {
			writes := s.Access.Op == ir.OpStore || other.Access.Op == ir.OpStore
			if writes && s.Pointer() != other.Pointer() {
				start, end := v.bounds(s)
				otherStart, otherEnd := v.bounds(other)
				apart = b.Binary(ir.OpAnd, apart, b.Binary(ir.OpOr, b.Binary(ir.OpULe, end, otherStart), b.Binary(ir.OpULe, otherEnd, start)))
			}
		}
	}
	return apart
}

// bounds emits the address of the first byte of a stretch, and that after its last.
func (v *vectorLoop) bounds(s plan.Stretch) (start, end *ir.Value) {
	start = v.b.Emit(ir.OpPtrToInt, ir.I64, v.at(v.first, s.Pointer()))
	end = v.b.Binary(ir.OpAdd, start, v.span(s.Stride))
	if s.Stride < 0 {
		start, end = end, start
	}
	return start, v.b.BinaryInt(ir.OpAdd, end, int64(s.Access.DataType().Size()))
}

// startReductions returns a variable for each, in which every lane collects its own part.
func (v *vectorLoop) startReductions() (partials []*ir.Value) {
	for _, r := range v.Reductions {
		t := widen.WideType(r.Phi.Type, plan.IterationLanes)
		identity, _ := ir.Identity(r.Op, r.Phi.Type)
		partial := v.b.Alloca(&ir.Variable{Name: "reduction", Size: int64(t.Size()), Align: int64(t.ElemSize())})
		v.b.Store(partial, v.b.Const(t, identity))
		partials = append(partials, partial)
	}
	return partials
}

func (v *vectorLoop) finishReduction(r *analysis.Recurrence, partial *ir.Value) *ir.Value {
	b := v.b
	parts := b.Load(widen.WideType(r.Phi.Type, plan.IterationLanes), partial)
	for n := plan.IterationLanes / 2; n > 0; n /= 2 {
		parts = b.Binary(r.Op, b.Extract(parts, 0, n), b.Extract(parts, n, n))
	}
	return b.Binary(r.Op, v.Loop.Initial(r.Phi), parts)
}

func (v *vectorLoop) emitIterations(k *kernel.Kernel, partials []*ir.Value) {
	b, origin, direction := v.b, v.first, v.Direction()
	if v.Reversed {
		origin = v.last
	}
	starts := make([]*ir.Value, len(v.Stretches))
	for i, s := range v.Stretches {
		starts[i] = v.at(origin, s.Pointer())
	}
	position := b.Declare(b.Const(ir.I64, 0))
	head := b.Enter(b.AddBlock())
	done := b.Read(position)
	moved := b.BinaryInt(ir.OpMul, done, direction)
	args := []*ir.Value{b.Binary(ir.OpAdd, origin, b.Resize(ir.OpZExt, origin.Type, moved))}
	for i, s := range v.Stretches {
		if stride := s.Stride * direction; stride > 0 {
			args = append(args, b.PtrAdd(starts[i], done, stride))
		} else {
			args = append(args, b.PtrAdd(starts[i], b.BinaryInt(ir.OpMul, done, stride), 1))
		}
	}
	widen.New(k).Lanes(b, widen.Body{Shapes: v.Iteration}, slices.Concat(args, partials, v.Invariants), nil)
	b.Assign(position, b.BinaryInt(ir.OpAdd, done, plan.IterationLanes))
	b.LeaveIf(b.Binary(ir.OpNe, b.Read(position), v.count), head)
}
