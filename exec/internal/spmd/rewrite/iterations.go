package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/widen"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// WidenIterations puts a vector loop before each of the loops. The original takes what is left, and everything if
// the stretches of memory turn out to overlap:
//
//	for (; k < n; k++)                 if (a[k..n] and b[k..n] are apart)
//	    a[k] = b[k] + 1;        =>         for (; k + 16 <= n; k += 16) a[k..k+16] = b[k..k+16] + 1;
//	                                   for (; k < n; k++) a[k] = b[k] + 1;
func WidenIterations(k *kernel.Kernel, loops []*plan.IterationLoop) {
	for _, c := range loops {
		emitVectorLoop(k, c)
		k.Remark(c.Test().Pos, "iterations of this loop run as SIMD lanes")
	}
	opt.Promote(k.Func, k.Instruments)
	k.Changed(k.Func)
}

// areApart returns the condition that, over count iterations, no store meets another access of another iteration.
func areApart(c *plan.IterationLoop, b *ir.Builder, count *ir.Value) *ir.Value {
	stretch := func(v *ir.Value) (start, end *ir.Value) {
		start = b.Emit(ir.OpPtrToInt, ir.I64, plan.Evaluate(b, v.Args[0], c.AtStart))
		bytes := b.BinaryInt(ir.OpMul, b.Convert(ir.OpZExt, ir.I64, b.BinaryInt(ir.OpAdd, count, -1)), c.AddressShape(v).Stride)
		return start, b.Binary(ir.OpAdd, start, b.BinaryInt(ir.OpAdd, bytes, int64(v.DataType().Size())))
	}
	apart := b.Const(ir.Bool, 1)
	for i, v := range c.Accesses {
		for _, other := range c.Accesses[:i] {
			if (v.Op == ir.OpStore || other.Op == ir.OpStore) && v.Args[0] != other.Args[0] {
				start, end := stretch(v)
				otherStart, otherEnd := stretch(other)
				apart = b.Binary(ir.OpAnd, apart, b.Binary(ir.OpOr, b.Binary(ir.OpULe, end, otherStart), b.Binary(ir.OpULe, otherEnd, start)))
			}
		}
	}
	return apart
}

func emitVectorLoop(k *kernel.Kernel, c *plan.IterationLoop) {
	f, loop := k.Func, c.Loop
	before := loop.Preheader().SplitEdge(loop.Header)
	after := before.SplitAt(0)
	e := ir.NewBuilder(before)
	first, limit := loop.Initial(c.Counter), c.Test().Args[1]
	count := e.Binary(ir.OpSub, limit, first)
	if c.TestsLast {
		count = e.BinaryInt(ir.OpAdd, count, -1)
	}
	count = e.BinaryInt(ir.OpAnd, count, -plan.IterationLanes)
	e.LeaveUnless(e.Binary(ir.OpAnd, e.Binary(c.Test().Op, first, limit), e.BinaryInt(ir.OpNe, count, 0)), after)
	e.LeaveUnless(areApart(c, e, count), after)

	args := []*ir.Value{nil}
	for _, phi := range c.Reductions {
		t := widen.WideType(phi.Type, plan.IterationLanes)
		identity, _ := ir.Identity(loop.Next(phi).Op, phi.Type)
		args = append(args, e.Alloca(&ir.Variable{Name: "reduction", Size: int64(t.Size()), Align: int64(t.ElemSize())}))
		e.Store(args[len(args)-1], f.Const(t, identity))
	}
	position, end := e.Declare(first), e.Binary(ir.OpAdd, first, count)
	head := e.Enter(e.AddBlock())
	args[0] = e.Read(position)
	widen.New(k).Lanes(e, widen.Body{Shapes: c.Iteration}, append(args, c.Invariants...), nil)
	e.Assign(position, e.BinaryInt(ir.OpAdd, args[0], plan.IterationLanes))
	e.LeaveIf(e.Binary(ir.OpNe, e.Read(position), end), head)

	results := map[*ir.Value]*ir.Value{c.Counter: end}
	for i, phi := range c.Reductions {
		op, partial := loop.Next(phi).Op, e.Load(widen.WideType(phi.Type, plan.IterationLanes), args[1+i])
		for n := plan.IterationLanes / 2; n > 0; n /= 2 {
			partial = e.Binary(op, e.Extract(partial, 0, n), e.Extract(partial, n, n))
		}
		results[phi] = e.Binary(op, loop.Initial(phi), partial)
	}
	e.Jump(after)
	for _, phi := range loop.Header.Phis() {
		loop.SetInitial(phi, after.NewPhi(phi.Type, loop.Initial(phi), loop.Initial(phi), results[phi]))
	}
	e.Finish()
}
