package check

import (
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

func (c *checker) conditional(x *syntax.Conditional) typed.Expr {
	cond := c.value(x.Cond)
	if x.X != nil {
		first := c.value(x.X)
		return c.choose(cond, first, c.value(x.Y), x)
	}
	if _, constant := cond.(*typed.Const); constant || isInvalid(cond) {
		return c.choose(cond, cond, c.value(x.Y), x)
	}
	// In cond ?: y the condition is evaluated once, into a variable.
	f := c.formula(x)
	saved := f.let(cond)
	return f.result(f.pick(saved, saved, c.value(x.Y)))
}

func (c *checker) choose(cond, x, y typed.Expr, at syntax.Node) typed.Expr {
	var t *types.Type
	switch mask := cond.Type(); {
	case mask.IsInvalid() || isInvalid(x) || isInvalid(y):
		return invalid
	case mask.IsScalar():
		t = c.armType(x, y, at)
	case mask.IsVector() && mask.HasIntegers():
		t = c.selectedType(mask, x, y, at)
	default:
		return c.fail(at, "the condition of '?:' must be a scalar or a vector of integers, not %s", mask.Quoted())
	}
	if t.IsInvalid() {
		return invalid
	}
	x, y = c.convert(x, t, at), c.convert(y, t, at)
	if k, ok := cond.(*typed.Const); ok && k.T.IsScalar() {
		if isTrue(k) {
			return x
		}
		return y
	}
	return &typed.Conditional{Node: node(t, at), Cond: cond, X: x, Y: y}
}

// armType returns the type of a choice on a scalar.
func (c *checker) armType(x, y typed.Expr, at syntax.Node) *types.Type {
	switch a, b := x.Type(), y.Type(); {
	case a.IsNumeric() && b.IsNumeric():
		return c.commonType(x, y, at)
	case a.IsVoid() || b.IsVoid():
		return types.Void
	case a.IsPointer() && (b.IsPointer() || b.IsInteger()), a.IsInteger() && b.IsPointer():
		return c.commonPointer(x, y, at)
	case a.IsBlock() || b.IsBlock():
		return c.failType(at, "'?:' cannot choose between blocks")
	case types.Compatible(a, b) && a.Kind != types.KindPipe, a.IsHandle() && fitOf(y, a) == conversion:
		return a
	case b.IsHandle() && fitOf(x, b) == conversion:
		return b
	default:
		return c.failType(at, "incompatible operands to '?:' (%s and %s)", a.Quoted(), b.Quoted())
	}
}

// selectedType returns the type of a choice lane by lane. Two scalars meet without being promoted.
func (c *checker) selectedType(mask *types.Type, x, y typed.Expr, at syntax.Node) *types.Type {
	a, b := x.Type(), y.Type()
	if !a.IsNumeric() || !b.IsNumeric() || max(a.Kind, b.Kind) == types.KindBool {
		return c.failType(at, "a vector condition cannot choose between %s and %s", a.Quoted(), b.Quoted())
	}
	t := types.Arithmetic(max(a.Kind, b.Kind), int(mask.Lanes))
	if a.IsVector() || b.IsVector() {
		t = c.commonType(x, y, at)
	}
	if !t.IsInvalid() && (t.Lanes != mask.Lanes || t.Size() != mask.Size() && !c.inLibrary) {
		return c.failType(at, "the condition %s and the result %s differ in the number or size of their components", mask.Quoted(), t.Quoted())
	}
	return t
}
