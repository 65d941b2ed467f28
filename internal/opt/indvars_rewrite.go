package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// rewrite carries out a plan. It leaves the folding to the passes that follow.
func (p *indvars) rewrite(l *indvarLoop) {
	before := ir.NewBuilder(l.Preheader())
	counterType, trips := ir.I64, (*ir.Value)(nil)
	if l.count != nil {
		before.Pos = l.count.Block.Terminator().Args[0].Pos
		trips = l.emitTrips(before)
		counterType = trips.Type
	}
	switch {
	case l.isGuarded:
		p.guard(l, l.count.emitFirstTest(before))
	case l.movesTest:
		p.moveWorkBehindTest(l)
	}
	counter := l.NewPhi(p.Const(counterType, 0))
	next := ir.NewBuilder(l.Latch()).BinaryInt(ir.OpAdd, counter, 1)
	next.Flags = ir.NoUnsignedWrap
	l.SetNext(counter, next)
	if trips != nil {
		l.replaceTest(counter, trips)
	}
	l.deriveVariables(before, counter)
}

func (l *indvarLoop) emitTrips(before *ir.Builder) *ir.Value {
	switch {
	case l.isGuarded:
		return l.count.emitIfEntered(before)
	case l.movesTest:
		return l.count.emitPlusOne(before)
	}
	return l.count.emit(before)
}

// guard lets those that fail the first test go straight to the exit, with the initial values.
func (p *indvars) guard(l *indvarLoop, enters *ir.Value) {
	before, join := l.Preheader(), l.Header.SplitEdge(l.ExitFrom(l.Header))
	before.SplitEdge(l.Header)
	before.Terminator().Reset(ir.OpBranch, enters)
	before.AddEdge(join)
	before.SplitEdge(join).Cold = true
	for _, phi := range l.Header.Phis() {
		p.afterLoop[phi] = join.NewPhi(phi.Type, phi, l.Initial(phi))
	}
}

// moveWorkBehindTest empties the header into the latch. What was a next value at the exit is then a phi.
func (p *indvars) moveWorkBehindTest(l *indvarLoop) {
	phis, end := l.Header.Phis(), l.Header.Terminator()
	for _, v := range l.Header.Values[len(phis) : len(l.Header.Values)-1] {
		l.Latch().Append(v)
	}
	l.Header.Values = append(l.Header.Phis(), end)
	for _, phi := range phis {
		p.afterLoop[l.Next(phi)] = phi
	}
}

func (p *indvars) mendUsesAfterLoops(nest *ir.LoopNest) {
	if len(p.afterLoop) == 0 {
		return
	}
	for user := range p.Values {
		for i, arg := range user.Args {
			if final := p.afterLoop[arg]; final != nil && final != user && isAfterLoopOf(nest, arg, user) {
				user.Args[i] = final
			}
		}
	}
}

func (l *indvarLoop) replaceTest(counter, trips *ir.Value) {
	b := ir.NewBuilder(l.count.Block)
	branch := b.Block.Terminator()
	b.Pos = branch.Args[0].Pos
	branch.Args[0] = b.Binary(ir.OpULt, counter, trips)
	if !l.Contains(b.Block.Succs[0]) {
		slices.Reverse(b.Block.Succs)
	}
}

// deriveVariables replaces each variable by start + counter*step, at the top of the header.
func (l *indvarLoop) deriveVariables(before *ir.Builder, counter *ir.Value) {
	phis, top := l.Header.Phis(), ir.NewBuilder(l.Header)
	rest := l.Header.Values[len(phis):]
	l.Header.Values = phis
	for _, r := range l.variables {
		top.Pos = r.Next.Pos
		r.Phi.ReplaceWith(valueAfter(top, before, r, counter))
	}
	l.Header.Values = append(l.Header.Values, rest...)
}

// valueAfter emits what a variable is after some trips. Its step is computed before the loop.
func valueAfter(b, before *ir.Builder, r *analysis.Recurrence, trips *ir.Value) *ir.Value {
	isPointer := r.Phi.Type.IsPtr()
	t := pick(isPointer, ir.I64, r.Phi.Type)
	trips = b.Resize(ir.OpZExt, t, trips)
	step := before.Const(t, 0)
	for _, u := range r.Updates {
		step = before.Binary(ir.OpAdd, step, before.BinaryInt(ir.OpMul, before.Convert(ir.OpSExt, t, u.Operand()), u.Scale()))
	}
	if !isPointer {
		return b.Binary(ir.OpAdd, r.Start, b.Binary(ir.OpMul, trips, step))
	}
	if bytes, _ := r.ConstantStep(); bytes > 0 && bytes <= maxSplitOffset {
		return b.PtrAdd(r.Start, trips, bytes)
	}
	return b.PtrAdd(r.Start, b.Binary(ir.OpMul, trips, step), 1)
}
