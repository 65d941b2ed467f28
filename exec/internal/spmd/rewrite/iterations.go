package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/widen"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// WidenIterations puts a vector loop before each loop that the plan has chosen in a region. That only takes iterations
// that pass the loop's test. The original takes what is left, and so makes all values that outlive it. It takes everything
// if the stretches of memory turn out to overlap, or an index to wrap:
//
//	for (; k < n; k++)                 if (a[k..n] and b[k..n] are apart)
//	    a[k] = b[k] + 1;        =>         for (; k + 16 <= n; k += 16) a[k..k+16] = b[k..k+16] + 1;
//	                                   for (; k < n; k++) a[k] = b[k] + 1;
func WidenIterations(k *kernel.Kernel, bodies []*plan.Body) {
	shared := &widening{k: k, code: widen.New(k), callees: map[*ir.Func]*ir.Func{}}
	for _, body := range bodies {
		if !body.Iterations {
			continue
		}
		f := body.Source.Func
		b := ir.NewBuilder(f.Entry())
		for _, c := range body.Loops {
			remarkOn(k, c)
			v := &vectorLoop{widening: shared, IterationLoop: c, b: b, cells: map[*ir.Value]*ir.Value{}, handed: map[*ir.Value]*ir.Value{}}
			v.emit()
		}
		b.Finish()
		opt.Promote(f, k.Instruments)
		k.Changed(f)
	}
}

func remarkOn(k *kernel.Kernel, c *plan.IterationLoop) {
	pos := c.Pos()
	k.Remark(pos, "iterations of this loop run as SIMD lanes")
	if len(c.Scans) > 0 {
		k.Remark(pos, "a running total is a scan across those lanes")
	}
	if len(c.Sums) > 0 {
		k.Remark(pos, "a sum of floats keeps its bits in those lanes")
	}
	switch {
	case c.Guessed && len(c.Carried) > len(c.Sums):
		k.Remark(pos, "a variable of this loop is guessed not to change")
	case !c.Guessed && c.HasSerialPart():
		k.Remark(pos, "a part of this loop depends on the iteration before, and runs in order")
	}
}

// widening is what the vector loops of a kernel share.
type widening struct {
	k       *kernel.Kernel
	code    *widen.Program
	callees map[*ir.Func]*ir.Func // copies that are ready for lanes
}

// vectorLoop emits the loop that goes before one original.
type vectorLoop struct {
	*widening
	*plan.IterationLoop
	b *ir.Builder
	// count is the I64 number of iterations that it takes.
	count *ir.Value
	// cells has memory for the lanes of each phi that has lanes, and handed for those of each value that is Handed.
	cells, handed map[*ir.Value]*ir.Value
	// carried has the Carried phis, in their order.
	carried []*ir.Var
	sums    []*guessedSum
	// totals has each of the Scans in all lanes, as it is before a run.
	totals []*ir.Var
}

func (v *vectorLoop) emit() {
	b := v.b
	before := v.Preheader().SplitEdge(v.Header)
	after := before.SplitAt(0)
	b.Block, b.Pos = before, v.Pos()
	b.LeaveUnless(v.countIterations(), after)
	b.LeaveUnless(v.mayRunTogether(), after)
	v.startVariables()

	position := b.Declare(b.Const(ir.I64, 0))
	head := b.Enter(b.AddBlock())
	done := b.Read(position)
	v.emitRun(done)
	b.Assign(position, b.BinaryInt(ir.OpAdd, done, plan.IterationLanes))
	b.LeaveIf(b.Binary(ir.OpNe, b.Read(position), v.count), head)

	results := v.finishVariables()
	b.Jump(after)
	for _, phi := range v.Header.Phis() {
		v.SetInitial(phi, after.NewPhi(phi.Type, v.Initial(phi), v.Initial(phi), results[phi]))
	}
}

// emitRun emits the iterations that follow those that are done.
func (v *vectorLoop) emitRun(done *ir.Value) {
	b := v.b
	if v.Reversed {
		done = b.Binary(ir.OpSub, v.lastIteration(), done)
	}
	for _, sum := range v.sums {
		sum.beginRun()
	}
	for i, s := range v.Scans {
		v.emitScan(s, v.totals[i], done)
	}
	holds := v.emitInLanes(done, (*vectorPart).build)
	switch {
	case v.Guessed:
		v.emitUnlessGuessed(holds, func() { v.emitSerialPart(done) })
	case v.HasSerialPart():
		v.emitSerialPart(done)
	}
}

func (v *vectorLoop) startVariables() {
	b := v.b
	for _, r := range v.Reductions {
		v.cells[r.Phi] = newCell(b, r.Phi.Type)
		b.Store(v.cells[r.Phi], identity(b, r.Op, lanesOf(r.Phi.Type)))
	}
	for _, s := range v.Scans {
		v.cells[s.Phi], v.totals = newCell(b, s.Phi.Type), append(v.totals, b.Declare(b.Splat(v.Initial(s.Phi), plan.IterationLanes)))
	}
	for _, phi := range v.Lasts {
		v.cells[phi] = newCell(b, phi.Type)
	}
	for _, x := range v.Handed {
		v.handed[x] = newCell(b, x.Type)
	}
	for _, phi := range v.Carried {
		v.carried = append(v.carried, b.Declare(v.Initial(phi)))
	}
	for _, r := range v.Sums {
		v.sums = append(v.sums, v.startSum(r))
	}
}

// finishVariables returns what each phi of the header is after the vector loop.
func (v *vectorLoop) finishVariables() map[*ir.Value]*ir.Value {
	b, results := v.b, map[*ir.Value]*ir.Value{}
	for _, r := range v.Reductions {
		results[r.Phi] = b.Binary(r.Op, v.Initial(r.Phi), fold(b, r.Op, b.Load(lanesOf(r.Phi.Type), v.cells[r.Phi])))
	}
	for i, s := range v.Scans {
		results[s.Phi] = b.Extract(b.Read(v.totals[i]), 0, 1)
	}
	for _, phi := range v.Lasts {
		results[phi] = loadLane(b, phi.Type, v.cells[phi], b.ConstInt(ir.I32, plan.IterationLanes-1))
	}
	for _, sum := range v.sums {
		sum.collect()
	}
	for i, phi := range v.Carried {
		results[phi] = b.Read(v.carried[i])
	}
	for _, phi := range v.Header.Phis() {
		if results[phi] == nil {
			results[phi] = v.at(v.count, phi)
		}
	}
	return results
}

// at emits what a value that moves evenly is after an I64 number of iterations. Since the loop may not use it there,
// nothing is claimed of it.
func (v *vectorLoop) at(iterations, formula *ir.Value) *ir.Value {
	known := map[*ir.Value]*ir.Value{}
	var evaluate func(x *ir.Value) *ir.Value
	evaluate = func(x *ir.Value) *ir.Value {
		switch {
		case !v.Defines(x):
			return x
		case known[x] != nil:
		case v.IsVariable(x):
			known[x] = advance(v.b, v.Initial(x), iterations, v.stepOf(x))
		default:
			draft := v.b.DraftLike(x, x.Type, x.Args...)
			for i, arg := range x.Args {
				draft.Args[i] = evaluate(arg)
			}
			draft.Flags &^= ir.Proved
			known[x] = v.b.Commit(draft)
		}
		return known[x]
	}
	return evaluate(formula)
}

// stepOf emits the I64 that each iteration adds to a value that moves evenly.
func (v *vectorLoop) stepOf(x *ir.Value) *ir.Value {
	step, _ := v.StepOf(x)
	return v.emitStep(step)
}

func (v *vectorLoop) emitStep(step analysis.Step) *ir.Value {
	return step.Emit(v.b, ir.I64, func(invariant *ir.Value) *ir.Value { return v.at(nil, invariant) })
}

// advance emits start + times*step, for an integer or a pointer.
func advance(b *ir.Builder, start, times, step *ir.Value) *ir.Value {
	switch t := start.Type; {
	case times.IsInt(0):
		return start
	case !t.IsPtr():
		return b.Binary(ir.OpAdd, start, b.Binary(ir.OpMul, b.Resize(ir.OpSExt, t, times), resized(b, t, step)))
	case step.IsConst() && step.Int() > 0:
		return b.PtrAdd(start, times, step.Int())
	}
	return b.PtrAdd(start, b.Binary(ir.OpMul, b.Resize(ir.OpSExt, ir.I64, times), step), 1)
}

// resized keeps a constant a constant, in which shape analysis sees a stride.
func resized(b *ir.Builder, t ir.Type, x *ir.Value) *ir.Value {
	if x.IsConst() {
		return b.ConstInt(t, x.Int())
	}
	return b.Resize(ir.OpSExt, t, x)
}
