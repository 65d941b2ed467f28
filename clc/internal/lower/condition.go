package lower

import (
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// isTruth reports whether e is a comparison or a logical operation.
func isTruth(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Unary:
		return e.Op == token.Not
	case *typed.Binary:
		return typed.IsComparison(e.Op) || typed.IsLogical(e.Op)
	}
	return false
}

// withoutWidening strips the conversions of integers that keep zero apart from all other values.
func withoutWidening(e typed.Expr) typed.Expr {
	for {
		c, ok := e.(*typed.Convert)
		if !ok || !c.T.IsInteger() || !c.X.Type().IsInteger() || c.T.Kind != types.KindBool && c.T.Size() < c.X.Type().Size() {
			return e
		}
		e = c.X
	}
}

// truth returns the Bool that says which lanes of e are not zero.
func (b *function) truth(e typed.Expr) *ir.Value {
	e = withoutWidening(e)
	if !isTruth(e) {
		x := b.value(e)
		b.at(e.Pos())
		return typed.NonZero(b.machine(), e.Type(), x)
	}
	if not, ok := e.(*typed.Unary); ok {
		x := b.truth(not.X)
		b.at(not.At)
		return b.Not(x)
	}
	binary := e.(*typed.Binary)
	if typed.IsLogical(binary.Op) {
		return b.logical(binary)
	}
	x, y := b.value(binary.X), b.value(binary.Y)
	b.at(binary.At)
	return typed.Operate(b.machine(), binary.Op, binary.X.Type(), x, y)
}

func (b *function) logical(e *typed.Binary) *ir.Value {
	if e.T.IsVector() || isCheap(e.Y) {
		x, y := b.truth(e.X), b.truth(e.Y)
		b.at(e.At)
		if e.Op == token.AndAnd {
			return b.Binary(ir.OpAnd, x, y)
		}
		return b.Binary(ir.OpOr, x, y)
	}
	second, settled, end := b.NewBlock(), b.NewBlock(), b.NewBlock()
	outcome := int64(0)
	if e.Op == token.AndAnd {
		b.branch(e.X, second, settled)
	} else {
		b.branch(e.X, settled, second)
		outcome = 1
	}
	b.Block = second
	y := b.truth(e.Y)
	b.Jump(end)
	b.Block = settled
	b.enter(end)
	return b.Emit(ir.OpPhi, ir.Bool, y, b.ConstInt(ir.Bool, outcome))
}

// branch closes the block with a choice on the scalar e.
func (b *function) branch(e typed.Expr, ifTrue, ifFalse *ir.Block) {
	switch e := withoutWidening(e).(type) {
	case *typed.Const:
		if !e.T.HasFloats() {
			if e.Bits == 0 {
				ifTrue = ifFalse
			}
			b.Jump(ifTrue)
			return
		}
	case *typed.Unary:
		if e.Op == token.Not {
			b.branch(e.X, ifFalse, ifTrue)
			return
		}
	case *typed.Binary:
		if _, settled := e.Y.(*typed.Const); typed.IsLogical(e.Op) && (settled || !isCheap(e)) {
			b.shortCircuit(e, ifTrue, ifFalse)
			return
		}
	case *typed.Expect:
		b.expect(e, ifTrue, ifFalse)
		return
	}
	b.Branch(b.truth(e), ifTrue, ifFalse)
}

func (b *function) shortCircuit(e *typed.Binary, ifTrue, ifFalse *ir.Block) {
	second := b.NewBlock()
	if e.Op == token.AndAnd {
		b.branch(e.X, second, ifFalse)
	} else {
		b.branch(e.X, ifTrue, second)
	}
	b.Block = second
	b.branch(e.Y, ifTrue, ifFalse)
}

// expect sends the unlikely side through a cold block, from which spreadCold goes on.
func (b *function) expect(e *typed.Expect, ifTrue, ifFalse *ir.Block) {
	cold, unlikely := b.NewBlock(), ifTrue
	if cold.Cold = true; e.Likely {
		b.branch(e.X, ifTrue, cold)
		unlikely = ifFalse
	} else {
		b.branch(e.X, cold, ifFalse)
	}
	b.Block = cold
	b.Jump(unlikely)
}

func (b *function) conditional(e *typed.Conditional) *ir.Value {
	if vector := e.Cond.Type().IsVector(); vector || isCheap(e.X) && isCheap(e.Y) {
		var condition *ir.Value
		if vector && !isTruth(e.Cond) {
			condition = b.BinaryInt(ir.OpSLt, b.value(e.Cond), 0)
		} else {
			condition = b.truth(e.Cond)
		}
		x, y := b.value(e.X), b.value(e.Y)
		b.at(e.At)
		return b.Select(condition, x, y)
	}
	var record *ir.Value
	b.at(e.At)
	if e.T.IsRecord() {
		record = b.temporary(e.T)
	}
	blocks, end := [2]*ir.Block{b.NewBlock(), b.NewBlock()}, b.NewBlock()
	b.branch(e.Cond, blocks[0], blocks[1])
	var results [2]*ir.Value
	for i, arm := range [2]typed.Expr{e.X, e.Y} {
		if b.Block = blocks[i]; record != nil {
			b.build(record, arm)
		} else {
			results[i] = b.value(arm)
		}
		b.Jump(end)
	}
	b.Block = end
	b.at(e.At)
	if record != nil || e.T.IsVoid() {
		return record
	}
	return b.Emit(ir.OpPhi, e.T.IR(), results[:]...)
}

// isCheap reports whether e is a few quick operations on private variables, and so costs less to compute
// needlessly than to branch around.
func isCheap(e typed.Expr) bool {
	budget := 24
	return !e.Type().IsRecord() && !e.Type().IsVoid() && spend(e, &budget)
}

func spend(e typed.Expr, budget *int) bool {
	*budget--
	if *budget < 0 || e.Type().Quals&types.Volatile != 0 {
		return false
	}
	switch e := e.(type) {
	case *typed.Const:
		return true
	case *typed.Ref:
		return e.Var.Static == nil
	case *typed.Load:
		return spend(e.X, budget)
	case *typed.Member:
		return spend(e.X, budget)
	case *typed.Swizzle:
		return spend(e.X, budget)
	case *typed.Convert:
		return spend(e.X, budget)
	case *typed.Reinterpret:
		return spend(e.X, budget)
	case *typed.Unary:
		return spend(e.X, budget)
	case *typed.Binary:
		return e.Op != token.Slash && e.Op != token.Percent && spend(e.X, budget) && spend(e.Y, budget)
	case *typed.Conditional:
		return !e.T.IsRecord() && spend(e.Cond, budget) && spend(e.X, budget) && spend(e.Y, budget)
	case *typed.Vector:
		return spendOnAll(e.Parts, budget)
	case *typed.Intrinsic:
		return e.Op.Is(ir.Lanewise|ir.Query) && e.Op != ir.OpSqrt && spendOnAll(e.Args, budget)
	}
	return false
}

func spendOnAll(list []typed.Expr, budget *int) bool {
	for _, e := range list {
		if !spend(e, budget) {
			return false
		}
	}
	return true
}
