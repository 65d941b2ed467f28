package check

import (
	"fmt"
	"slices"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

// convert makes a conversion that is known to be allowed. A scalar may become a vector.
func (c *checker) convert(e typed.Expr, to *types.Type, at syntax.Node) typed.Expr {
	from := e.Type()
	if from == to || from.IsInvalid() || !to.IsPointer() && types.Compatible(from, to) {
		return e
	}
	if to.IsVector() && !from.IsVector() {
		e = c.convert(e, to.Scalar(), at)
		if k, ok := e.(*typed.Const); ok {
			return &typed.Const{Node: node(to, at), Bits: k.Bits}
		}
		return &typed.Vector{Node: node(to, at), Parts: []typed.Expr{e}}
	}
	if k, ok := e.(*typed.Const); ok && !to.IsVoid() {
		return &typed.Const{Node: node(to, at), Bits: foldConvert(k.Bits, from, to)}
	}
	return &typed.Convert{Node: node(to, at), X: e}
}

// widen is convert for assignments and casts, in which true becomes a vector of all ones.
func (c *checker) widen(e typed.Expr, to *types.Type, at syntax.Node) typed.Expr {
	if to.IsVector() && e.Type().Kind == types.KindBool {
		e = c.negate(token.Minus, c.promote(e), at)
	}
	return c.convert(e, to, at)
}

func (c *checker) promote(e typed.Expr) typed.Expr { return c.convert(e, e.Type().Promoted(), e) }

// isNull reports whether e is a null pointer constant.
func isNull(e typed.Expr) bool {
	k, ok := e.(*typed.Const)
	return ok && k.Bits == 0 && (k.T.IsInteger() || k.T.IsPointer() && k.T.Elem.IsVoid())
}

// use is the context of an implicit conversion, as a format for the types from and to.
type use string

const (
	assigning    use = "assigning to %[2]s from %[1]s"
	initializing use = "initializing %[2]s with %[1]s"
	passing      use = "passing %[1]s to a parameter of type %[2]s"
	returning    use = "returning %[1]s from a function with result type %[2]s"
)

func (u use) of(from, to *types.Type) string {
	return fmt.Sprintf(string(u), from.Quoted(), to.Quoted())
}

// fit says how well a value suits a type, from best to worst. Overloads are ranked by it.
type fit uint8

const (
	exact fit = iota
	addsQualifier
	addsQualifiers
	promotion
	conversion
	widening
	// These draw a warning.
	dropsQualifiers
	changesPointee
	mixesPointerAndInteger
	// These are errors.
	changesSpace
	incompatible
)

func fitOf(e typed.Expr, to *types.Type) fit {
	from := e.Type()
	switch {
	case from.IsNumeric() && to.IsNumeric():
		return numericFit(from, to)
	case to.IsPointer() && isNull(e) && !types.Compatible(from, to):
		return conversion
	case from.IsPointer() && to.IsPointer():
		return pointerFit(from.Elem, to.Elem)
	case types.Compatible(from, to) && !to.IsVoid():
		return exact
	case from.IsPointer() && to.Kind == types.KindBool:
		return conversion
	case from.IsPointer() && to.IsInteger() || from.IsInteger() && to.IsPointer():
		return mixesPointerAndInteger
	case from.IsInteger() && (to.Kind == types.KindSampler || to.Kind == types.KindEvent && isNull(e)),
		(to.Kind == types.KindQueue || to.Kind == types.KindDeviceEvent) && isNull(e):
		return conversion
	}
	return incompatible
}

func numericFit(from, to *types.Type) fit {
	switch {
	case from.Kind == to.Kind && from.Lanes == to.Lanes:
		return exact
	case from.IsVector():
		return incompatible
	case to.IsVector():
		return widening
	case from.Kind < types.KindInt && to.Kind == types.KindInt, from.Kind == types.KindFloat && to.Kind == types.KindDouble,
		from.Kind == types.KindHalf && to.Kind == types.KindFloat:
		return promotion
	}
	return conversion
}

// pointerFit compares what two pointers point to.
func pointerFit(from, to *types.Type) fit {
	same := types.Compatible(from, to)
	switch added := to.Quals &^ from.Quals; {
	case !to.Space.Contains(from.Space):
		return changesSpace
	case !same && !from.IsVoid() && !to.IsVoid():
		return changesPointee
	case from.Quals&^to.Quals != 0 && (to.Space != types.Constant || from.Quals&^to.Quals != types.Const):
		return dropsQualifiers
	case !same:
		return conversion
	case added == 0:
		return exact
	case added&(added-1) == 0:
		return addsQualifier
	}
	return addsQualifiers
}

// assignable converts the value e as an assignment does.
func (c *checker) assignable(e typed.Expr, to *types.Type, u use, at syntax.Node) typed.Expr {
	from := e.Type()
	if to = to.Unqualified(); from.IsInvalid() || to.IsInvalid() {
		return invalid
	}
	switch fitOf(e, to) {
	case dropsQualifiers:
		c.log.Warnf(at.Pos(), "%s discards qualifiers", u.of(from, to))
	case changesPointee:
		c.log.Warnf(at.Pos(), "incompatible pointer types in %s", u.of(from, to))
	case mixesPointerAndInteger:
		c.log.Warnf(at.Pos(), "%s converts between a pointer and an integer", u.of(from, to))
	case changesSpace:
		return c.fail(at, "%s changes the address space of the pointer", u.of(from, to))
	case incompatible:
		return c.fail(at, "incompatible types in %s%s", u.of(from, to), vectorAdvice(from, to))
	}
	return c.widen(e, to, at)
}

func vectorAdvice(from, to *types.Type) string {
	switch {
	case !from.IsVector() || from.Lanes != to.Lanes:
		return ""
	case types.StandardLanes(int64(to.Lanes)):
		return "; use convert_" + to.BareName() + "()"
	}
	return "; use __builtin_convertvector()"
}

func (c *checker) cast(x *syntax.Cast) typed.Expr {
	to := c.typeName(x.Type).Unqualified()
	if x.Group != nil && (to.IsVector() || to.IsInvalid()) {
		c.literal = vectorLiteral{x.Group, to}
		return c.expr(x.X)
	}
	e := c.value(x.X)
	from := e.Type()
	switch fit := fitOf(e, to); {
	case from.IsInvalid() || to.IsInvalid():
		return invalid
	case to.IsVoid():
	case fit == changesSpace && !from.Elem.Space.Contains(to.Elem.Space):
		return c.fail(x, "casting %s to %s changes the address space of the pointer", from.Quoted(), to.Quoted())
	case fit == incompatible && isMemberType(to, from):
		f := c.formula(x)
		return f.result(f.read(f.object(e, to)))
	case fit == incompatible:
		return c.fail(x, "cannot cast %s to %s%s", from.Quoted(), to.Quoted(), vectorAdvice(from, to))
	}
	return c.widen(e, to, x)
}

// isMemberType reports whether union is one, with a member of type t. GNU C casts such a value to the union.
func isMemberType(union, t *types.Type) bool {
	return union.IsRecord() && union.Record.Union &&
		slices.ContainsFunc(union.Record.Fields, func(field types.Field) bool { return types.Compatible(field.Type, t) })
}
