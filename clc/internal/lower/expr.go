package lower

import (
	"math/bits"

	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// update is the object that an Update changes, with its old value.
type update struct {
	place place
	old   *ir.Value
}

// value lowers e. The value of a struct or union is its address, and that of a void expression is of no use.
func (b *function) value(e typed.Expr) *ir.Value {
	switch e := e.(type) {
	case *typed.Const:
		return b.Const(e.T.IR(), e.Bits)
	case *typed.Ref:
		return b.bound[e.Var.ID]
	case *typed.Load:
		if ref, ok := typed.Whole(e.X).(*typed.Ref); ok && ref.Var.Static == nil && b.bound[ref.Var.ID] != nil {
			return b.value(e.X)
		}
		return b.read(e.X)
	case *typed.Member:
		return b.read(e)
	case *typed.Swizzle:
		x := b.value(e.X)
		b.at(e.At)
		return b.swizzle(x, e.Lanes)
	case *typed.Lane:
		x, index := b.value(e.X), b.value(e.Index)
		b.at(e.At)
		return b.pick(x, index)
	case *typed.Address, *typed.Offset:
		return b.Convert(ir.OpBitcast, e.Type().IR(), b.pointer(e))
	case *typed.Convert:
		return b.convert(e)
	case *typed.Reinterpret:
		return b.reinterpret(e)
	case *typed.Vector:
		return b.vector(e)
	case *typed.Shuffle:
		x, y := b.value(e.X), b.value(e.Y)
		b.at(e.At)
		return b.swizzle(b.Concat(x, y), e.Lanes)
	case *typed.Unary:
		return b.unary(e)
	case *typed.Binary:
		return b.binary(e)
	case *typed.Distance:
		return b.distance(e)
	case *typed.Conditional:
		return b.conditional(e)
	case *typed.Assign:
		return b.assign(e)
	case *typed.Update:
		return b.update(e)
	case *typed.Previous:
		p := b.place(e.Target)
		b.at(e.At)
		b.updated = update{p, b.load(p)}
		return b.updated.old
	case *typed.Call:
		return b.call(e, nil)
	case *typed.Child:
		v, child := b.Emit(ir.OpChild, ir.I32), b.node(e.Func)
		v.Sym, b.children = child.f, append(b.children, child)
		return v
	case *typed.Intrinsic:
		return b.intrinsic(e)
	case *typed.Expect:
		return b.value(e.X)
	case *typed.Sequence:
		b.statement(e.Body)
		if e.X != nil {
			return b.value(e.X)
		}
		return nil
	}
	panic("lower: an object stands where a value should")
}

func (b *function) values(list []typed.Expr) []*ir.Value {
	values := make([]*ir.Value, len(list))
	for i, e := range list {
		values[i] = b.value(e)
	}
	return values
}

func (b *function) read(e typed.Expr) *ir.Value {
	p := b.place(e)
	b.at(e.Pos())
	if e.Type().IsRecord() || e.Type().IsVoid() {
		return p.address
	}
	return b.load(p)
}

// operands lowers x with first, and y. As in clang, a compound assignment reads its target last.
func (b *function) operands(x, y typed.Expr, first func(typed.Expr) *ir.Value) (_, _ *ir.Value) {
	if !isPrevious(x) {
		return first(x), b.value(y)
	}
	right := b.value(y)
	return first(x), right
}

func isPrevious(e typed.Expr) bool {
	if conversion, ok := e.(*typed.Convert); ok {
		e = conversion.X
	}
	_, ok := e.(*typed.Previous)
	return ok
}

func (b *function) convert(e *typed.Convert) *ir.Value {
	if e.T.Kind == types.KindBool {
		return b.truth(e.X)
	}
	x := b.value(e.X)
	b.at(e.At)
	if e.T.IsVoid() {
		return nil
	}
	return typed.ConvertValue(b.machine(), x, e.X.Type(), e.T)
}

// reinterpret treats a vector as if it had all the lanes of its size: one of three as one of four.
func (b *function) reinterpret(e *typed.Reinterpret) *ir.Value {
	x, to := b.value(e.X), e.T.IR()
	b.at(e.At)
	switch padding := e.X.Type().PaddedLanes() - x.Type.Len(); {
	case x.Type.IsPtr():
		x = b.Convert(ir.OpPtrToInt, ir.I64, x)
	case x.Type.IsBool():
		x = b.Convert(ir.OpZExt, ir.I8, x)
	case padding > 0 && to.Len() != x.Type.Len():
		x = b.Concat(x, b.Const(x.Type.Vector(padding), 0))
	}
	if to.Len() != x.Type.Len() {
		return b.Extract(b.Convert(ir.OpBitcast, to.Vector(e.T.PaddedLanes()), x), 0, to.Len())
	}
	return b.Convert(ir.OpBitcast, to, x)
}

func (b *function) vector(e *typed.Vector) *ir.Value {
	parts := b.values(e.Parts)
	b.at(e.At)
	if len(parts) == 1 {
		return b.Splat(parts[0], int(e.T.Lanes))
	}
	return b.Concat(parts...)
}

func (b *function) unary(e *typed.Unary) *ir.Value {
	if e.Op == token.Not {
		return typed.FromTruth(b.machine(), e.T, b.truth(e))
	}
	x := b.value(e.X)
	b.at(e.At)
	return typed.Negate(b.machine(), e.Op, e.T, x)
}

func (b *function) binary(e *typed.Binary) *ir.Value {
	switch {
	case e.Op == token.Comma:
		b.value(e.X)
		return b.value(e.Y)
	case isTruth(e):
		return typed.FromTruth(b.machine(), e.T, b.truth(e))
	case e.Contract && (e.Op == token.Plus || e.Op == token.Minus) && e.T.IR().IsFloat():
		if fused := b.fuse(e); fused != nil {
			return fused
		}
	}
	x, y := b.operands(e.X, e.Y, b.value)
	b.at(e.At)
	return typed.Operate(b.machine(), e.Op, e.T, x, y)
}

// fuse lowers a sum or difference as one OpFMA, or returns nil if neither operand is a product.
func (b *function) fuse(e *typed.Binary) *ir.Value {
	var x, y, addend *ir.Value
	negateAddend := false
	factors, negateProduct := product(e.X)
	if factors != nil {
		x, y, addend = b.value(factors.X), b.value(factors.Y), b.value(e.Y)
		negateAddend = e.Op == token.Minus
	} else if factors, negateProduct = product(e.Y); factors != nil {
		if !isPrevious(e.X) {
			addend = b.value(e.X)
		}
		if x, y = b.value(factors.X), b.value(factors.Y); addend == nil {
			addend = b.value(e.X)
		}
		negateProduct = negateProduct != (e.Op == token.Minus)
	} else {
		return nil
	}
	b.at(e.At)
	if negateProduct {
		x = b.Unary(ir.OpFNeg, x)
	}
	if negateAddend {
		addend = b.Unary(ir.OpFNeg, addend)
	}
	return b.Emit(ir.OpFMA, x.Type, x, y, addend)
}

// product returns the multiplication that e is, or that it negates.
func product(e typed.Expr) (factors *typed.Binary, negated bool) {
	if unary, ok := e.(*typed.Unary); ok && unary.Op == token.Minus {
		e, negated = unary.X, true
	}
	if binary, ok := e.(*typed.Binary); ok && binary.Op == token.Star {
		return binary, negated
	}
	return nil, false
}

func (b *function) distance(e *typed.Distance) *ir.Value {
	x, y := b.value(e.X), b.value(e.Y)
	b.at(e.At)
	bytes := b.Binary(ir.OpSub, b.Convert(ir.OpPtrToInt, ir.I64, x), b.Convert(ir.OpPtrToInt, ir.I64, y))
	size := e.X.Type().Elem.Size()
	if bits.OnesCount64(uint64(size)) == 1 {
		return b.BinaryInt(ir.OpAShr, bytes, int64(bits.TrailingZeros64(uint64(size))))
	}
	return b.BinaryInt(ir.OpSDiv, bytes, size)
}

func (b *function) assign(e *typed.Assign) *ir.Value {
	x := b.value(e.X)
	p := b.place(e.Target)
	b.at(e.At)
	if e.T.IsRecord() {
		b.copy(p.address, x, e.T.Size())
	} else {
		b.store(p, x)
	}
	return x
}

func (b *function) update(e *typed.Update) *ir.Value {
	x := b.value(e.X)
	b.at(e.At)
	b.store(b.updated.place, x)
	if e.Postfix {
		return b.updated.old
	}
	return x
}

// call puts a struct or union result into result, or into a temporary if that is nil.
func (b *function) call(e *typed.Call, result *ir.Value) *ir.Value {
	args := make([]*ir.Value, 0, len(e.Args)+1)
	b.at(e.At)
	if e.T.IsRecord() {
		if result == nil {
			result = b.temporary(e.T)
		}
		args = append(args, result)
	}
	for _, arg := range e.Args {
		x := b.value(arg)
		if arg.Type().IsRecord() {
			x = b.Convert(ir.OpBitcast, ir.Ptr(ir.SpaceGeneric), x)
		}
		args = append(args, x)
	}
	b.at(e.At)
	callee := b.node(e.Func)
	b.calls = append(b.calls, callSite{callee, e.At, b.Block})
	if v := b.Call(callee.f, args...); result == nil {
		return v
	}
	return result
}

func (b *function) intrinsic(e *typed.Intrinsic) *ir.Value {
	args := b.values(e.Args)
	b.at(e.At)
	if e.Op == ir.OpCopy {
		return args[0]
	}
	v := b.EmitAux(e.Op, e.T.IR(), e.Aux, args...)
	if e.Ordering != nil {
		if v.Sym = *e.Ordering; e.Op == ir.OpLoad || e.Op == ir.OpStore {
			v.Flags |= ir.Volatile
		}
	}
	return v
}
