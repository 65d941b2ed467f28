package check

import (
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

func (c *checker) unary(x *syntax.Unary) typed.Expr {
	switch x.Op {
	case syntax.Sizeof, syntax.Alignof, syntax.VecStep:
		return c.measure(x)
	case token.Amp:
		return c.addressOf(x)
	case token.Star:
		return c.dereference(c.value(x.X), x)
	case token.Inc, token.Dec:
		return c.increment(x)
	}
	e := c.value(x.X)
	switch t := e.Type(); {
	case t.IsInvalid():
		return invalid
	case x.Op == token.Not && (t.IsNumeric() || t.IsPointer()):
		if k, ok := e.(*typed.Const); ok {
			return &typed.Const{Node: node(t.Truth(), x), Bits: foldUnary(x.Op, t, k.Bits)}
		}
		return &typed.Unary{Node: node(t.Truth(), x), Op: x.Op, X: e}
	case !t.IsNumeric() || x.Op == token.Tilde && !t.HasIntegers():
		return c.fail(x, "invalid operand of type %s to unary '%s'", t.Quoted(), x.Op)
	case x.Op == token.Plus:
		return c.promote(e)
	}
	return c.negate(x.Op, c.promote(e), x)
}

func (c *checker) negate(op token.Kind, e typed.Expr, at syntax.Node) typed.Expr {
	if k, ok := e.(*typed.Const); ok {
		return &typed.Const{Node: node(k.T, at), Bits: foldUnary(op, k.T, k.Bits)}
	}
	return &typed.Unary{Node: node(e.Type(), at), Op: op, X: e}
}

// target checks an object that is to be changed.
func (c *checker) target(x syntax.Expr, at syntax.Node) typed.Expr {
	e := c.expr(x)
	switch t := e.Type(); {
	case t.IsInvalid():
	case !typed.IsObject(e):
		return c.fail(at, "the expression is not assignable")
	case t.IsArray() || !t.IsComplete() || t.HasAccess():
		return c.fail(at, "an object of type %s is not assignable", t.Quoted())
	case hasDuplicateLanes(e):
		return c.fail(at, "a vector with duplicate components is not assignable")
	case isReadOnly(t) || t.HasConst():
		ref, ok := e.(*typed.Ref)
		if !ok {
			return c.fail(at, "cannot assign to a read-only object of type %s", t.Quoted())
		}
		c.log.Errorf(at.Pos(), "cannot assign to '%s', of read-only type %s", ref.Var.Name, t.Quoted()).Note(ref.Var.Pos, "it is declared here")
		return invalid
	}
	return expose(e)
}

// expose notes that the object e may change.
func expose(e typed.Expr) typed.Expr {
	if ref, ok := typed.Whole(e).(*typed.Ref); ok {
		ref.Var.Exposed = true
	}
	return e
}

func (c *checker) increment(x *syntax.Unary) typed.Expr {
	target := c.target(x.X, x)
	t, one := target.Type(), types.Int
	if t.IsVector() {
		one = t.Scalar()
	} else if !t.IsScalar() && !t.IsInvalid() {
		return c.fail(x, "invalid operand of type %s to '%s'", t.Quoted(), x.Op)
	}
	op := syntax.Binary{At: x.At, Op: token.Plus}
	if x.Op == token.Dec {
		op.Op = token.Minus
	}
	return c.update(target, &op, c.convert(integer(types.Int, 1, x), one, x), x.Postfix)
}

// update checks target = target op y, in which target is evaluated once.
func (c *checker) update(target typed.Expr, op *syntax.Binary, y typed.Expr, postfix bool) typed.Expr {
	t := target.Type().Unqualified()
	previous := &typed.Previous{Node: node(t, op), Target: target}
	result := c.operate(op, previous, y)
	if isInvalid(result) {
		return invalid
	}
	if result.Type().IsPointer() != t.IsPointer() || result.Type().Lanes != t.Lanes {
		return c.invalidOperands(op, previous, y)
	}
	return &typed.Update{Node: node(t, op), X: c.convert(result, t, op), Postfix: postfix}
}

func (c *checker) binary(x *syntax.Binary) typed.Expr {
	if x.Op == token.Assign {
		target := c.target(x.X, x)
		value := c.assignable(c.value(x.Y), target.Type(), assigning, x)
		if isInvalid(value) {
			return invalid
		}
		return &typed.Assign{Node: node(target.Type().Unqualified(), x), Target: target, X: value}
	}
	if op := x.Op.Uncompounded(); op != token.EOF {
		target := c.target(x.X, x)
		return c.update(target, &syntax.Binary{At: x.At, Op: op, Contract: x.Contract}, c.value(x.Y), false)
	}
	left := c.value(x.X)
	return c.operate(x, left, c.value(x.Y))
}

func (c *checker) invalidOperands(op *syntax.Binary, x, y typed.Expr) typed.Expr {
	return c.fail(op, "invalid operands to binary '%s' (%s and %s)", op.Op, x.Type().Quoted(), y.Type().Quoted())
}

// operate applies the operator of op to two values.
func (c *checker) operate(op *syntax.Binary, x, y typed.Expr) typed.Expr {
	a, b := x.Type(), y.Type()
	switch {
	case a.IsInvalid() || b.IsInvalid():
		return invalid
	case op.Op == token.Comma:
		return c.comma(x, y, op)
	case typed.IsLogical(op.Op) && a.IsScalar() && b.IsScalar():
		return c.logical(op, x, y)
	case a.IsHandle() || b.IsHandle():
		return c.compareHandles(op, x, y)
	case a.IsPointer() || b.IsPointer():
		return c.pointerOperation(op, x, y)
	case !a.IsNumeric() || !b.IsNumeric(), needsIntegers(op.Op) && (a.HasFloats() || b.HasFloats()):
		return c.invalidOperands(op, x, y)
	case op.Op == token.Shl || op.Op == token.Shr:
		if b.IsVector() && b.Lanes != a.Lanes {
			return c.invalidOperands(op, x, y)
		}
		return c.compute(op, a.Promoted(), x, y)
	}
	return c.compute(op, c.commonType(x, y, op), x, y)
}

func needsIntegers(op token.Kind) bool { return op >= token.Percent && op <= token.Shr }

// commonType returns the type in which two scalars or vectors meet.
func (c *checker) commonType(x, y typed.Expr, at syntax.Node) *types.Type {
	a, b := x.Type(), y.Type()
	vector, scalar := a, b
	if b.IsVector() {
		vector, scalar = b, a
	}
	switch {
	case !vector.IsVector():
		return types.Common(a, b)
	case scalar.IsVector() && !types.Compatible(a, b):
		return c.failType(at, "vectors of different types (%s and %s) do not convert implicitly%s", a.Quoted(), b.Quoted(), vectorAdvice(b, a))
	case scalar.Kind > vector.Kind && !c.inLibrary:
		return c.failType(at, "the scalar operand of type %s has greater rank than the components of %s", scalar.Quoted(), vector.Quoted())
	}
	return vector.Unqualified()
}

// compute brings both operands to type t, and applies the operator.
func (c *checker) compute(op *syntax.Binary, t *types.Type, x, y typed.Expr) typed.Expr {
	if t.IsInvalid() {
		return invalid
	}
	x, y = c.convert(x, t, op), c.convert(y, t, op)
	result := t
	if typed.IsComparison(op.Op) || typed.IsLogical(op.Op) {
		result = t.Truth()
	}
	if right, ok := y.(*typed.Const); ok {
		if dividesByZero(op.Op, t, right.Bits) {
			c.log.Warnf(op.Pos(), "division by zero is undefined")
		} else if left, ok := x.(*typed.Const); ok {
			return &typed.Const{Node: node(result, op), Bits: foldBinary(op.Op, t, left.Bits, right.Bits)}
		}
	}
	return &typed.Binary{Node: node(result, op), Op: op.Op, Contract: op.Contract, X: x, Y: y}
}

// logical checks && and || of scalars.
func (c *checker) logical(op *syntax.Binary, x, y typed.Expr) typed.Expr {
	k, ok := x.(*typed.Const)
	if !ok {
		return &typed.Binary{Node: node(types.Int, op), Op: op.Op, X: x, Y: y}
	}
	if isTrue(k) == (op.Op == token.OrOr) {
		y = x
	}
	return c.convert(c.convert(y, types.Bool, op), types.Int, op)
}

func (c *checker) pointerOperation(op *syntax.Binary, x, y typed.Expr) typed.Expr {
	a, b := x.Type(), y.Type()
	switch {
	case typed.IsComparison(op.Op) && (a.IsPointer() || a.IsInteger()) && (b.IsPointer() || b.IsInteger()):
		return c.compute(op, c.commonPointer(x, y, op), x, y)
	case op.Op == token.Plus && a.IsInteger():
		return c.offset(y, x, false, op)
	case (op.Op == token.Plus || op.Op == token.Minus) && b.IsInteger():
		return c.offset(x, y, op.Op == token.Minus, op)
	case op.Op == token.Minus && a.IsPointer() && b.IsPointer() && types.Compatible(a.Elem, b.Elem) && (a.Elem.IsComplete() || a.Elem.IsVoid()):
		if c.commonPointer(x, y, op).IsInvalid() {
			return invalid
		}
		return &typed.Distance{Node: node(types.PtrDiff, op), X: x, Y: y}
	}
	return c.invalidOperands(op, x, y)
}

// commonPointer returns the type in which a pointer meets another, or an integer.
func (c *checker) commonPointer(x, y typed.Expr, at syntax.Node) *types.Type {
	a, b := x.Type(), y.Type()
	if !a.IsPointer() || b.IsPointer() && (isNull(x) || !isNull(y) && !a.Elem.Space.Contains(b.Elem.Space)) {
		a, b, y = b, a, x
	}
	switch {
	case isNull(y):
		return a
	case !b.IsPointer():
		c.log.Warnf(at.Pos(), "a pointer meets an integer (%s and %s)", a.Quoted(), b.Quoted())
		return a
	case !a.Elem.Space.Contains(b.Elem.Space):
		return c.failType(at, "%s and %s point into different address spaces", b.Quoted(), a.Quoted())
	}
	elem := a.Elem
	if !types.Compatible(elem, b.Elem) {
		if !elem.IsVoid() && !b.Elem.IsVoid() {
			c.log.Warnf(at.Pos(), "distinct pointer types meet (%s and %s)", a.Quoted(), b.Quoted())
		}
		elem = types.Void
	}
	return c.pointerTo(c.qualified(elem, a.Elem.Quals|b.Elem.Quals, a.Elem.Space))
}
