package check

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// This file has the floating-point built-ins of clang that may stand in a constant expression.

// The classes of a number, as __builtin_isfpclass takes them.
const (
	signalingNaN = 1 << iota
	quietNaN
	negativeInfinity
	negativeNormal
	negativeDenormal
	negativeZero
	positiveZero
	positiveDenormal
	positiveNormal
	positiveInfinity

	anyNaN      = signalingNaN | quietNaN
	anyInfinity = negativeInfinity | positiveInfinity
	anyNormal   = negativeNormal | positiveNormal
	anyDenormal = negativeDenormal | positiveDenormal
	anyZero     = negativeZero | positiveZero
	anyClass    = 2*positiveInfinity - 1
)

// libmForm serves the names that end in nothing or l for double, f for float, and f16 for half.
func libmForm(name string) form {
	for _, t := range [...]struct {
		suffix string
		*types.Type
	}{{"", types.Double}, {"l", types.Double}, {"f", types.Float}, {"f16", types.Half}} {
		switch stem, ok := strings.CutSuffix(name, t.suffix); {
		case !ok:
		case stem == "inf" || stem == "huge_val":
			return form{0, func(_ *checker, x *syntax.Call) typed.Expr { return floating(t.Type, math.Inf(1), x) }}
		case stem == "nan" || stem == "nans":
			return form{1, func(c *checker, x *syntax.Call) typed.Expr { return c.nan(t.Type, stem == "nan", x) }}
		case stem == "fabs":
			return exactForm(stem, t.Type, 1)
		case stem == "copysign" || stem == "fmin" || stem == "fmax":
			return exactForm(stem, t.Type, 2)
		case stem == "signbit" && t.suffix != "":
			return spelledFor(t.Type, 1, (*formula).signBit)
		}
	}
	return form{}
}

func mantissaBits(t *types.Type) int { return [...]int{10, 23, 52}[t.Kind-types.KindHalf] }

// bitsType returns the signed integer with the size of the scalar t.
func bitsType(t *types.Type) *types.Type { return t.Vector(2).Truth().Scalar() }

func (c *checker) nan(t *types.Type, quiet bool, x *syntax.Call) typed.Expr {
	text, ok := x.Args[0].(*syntax.String)
	if !ok {
		return c.fail(x.Args[0], "'%s' needs a string literal", c.callee(x))
	}
	payload, err := strconv.ParseUint(cmp.Or(text.Value, "0"), 0, 64)
	if err != nil {
		return c.fail(text, "the payload of a NaN must be an integer")
	}
	quietBit := uint64(1) << (mantissaBits(t) - 1)
	if payload &= quietBit - 1; quiet {
		payload |= quietBit
	}
	return &typed.Const{Node: node(t, x), Bits: floating(t, math.Inf(1), x).Bits | cmp.Or(payload, quietBit>>1)}
}

// exactForm serves fabs, copysign, fmin and fmax: the library's function, or its value for constants.
func exactForm(name string, t *types.Type, n arity) form {
	return spelledFor(t, n, func(f *formula, args []typed.Expr) typed.Expr {
		x, okX := args[0].(*typed.Const)
		y, okY := args[n-1].(*typed.Const)
		if !okX || !okY {
			return f.libraryCall(name, args...)
		}
		switch sign := uint64(1) << (t.Bits() - 1); name {
		case "fabs":
			return &typed.Const{Node: x.Node, Bits: x.Bits &^ sign}
		case "copysign":
			return &typed.Const{Node: x.Node, Bits: x.Bits&^sign | y.Bits&sign}
		case "fmin":
			return f.pick(f.op(f.op(x, token.Less, y), token.Pipe, f.op(y, token.NotEqual, y)), x, y)
		}
		return f.pick(f.op(f.op(x, token.Greater, y), token.Pipe, f.op(y, token.NotEqual, y)), x, y)
	})
}

// classForm serves the tests that take any floating-point scalar.
func classForm(name string) form {
	test := func(classes int64) form {
		return floatTest(1, 0, func(f *formula, args []typed.Expr) typed.Expr { return f.inClasses(args[0], classes) })
	}
	switch name {
	case "isnan":
		return test(anyNaN)
	case "issignaling":
		return test(signalingNaN)
	case "isinf":
		return test(anyInfinity)
	case "isfinite":
		return test(anyNormal | anyDenormal | anyZero)
	case "isnormal":
		return test(anyNormal)
	case "issubnormal":
		return test(anyDenormal)
	case "iszero":
		return test(anyZero)
	case "signbit":
		return floatTest(1, 0, (*formula).signBit)
	case "isinf_sign":
		return floatTest(1, 0, func(f *formula, args []typed.Expr) typed.Expr {
			return f.op(f.inClasses(args[0], positiveInfinity), token.Minus, f.inClasses(args[0], negativeInfinity))
		})
	case "isfpclass":
		return floatTest(2, 0, (*formula).isClass)
	case "fpclassify":
		return floatTest(6, 5, (*formula).classify)
	}
	return form{}
}

// floatTest is spelled for a built-in that examines the argument with the given index.
func floatTest(n arity, examined int, spell func(*formula, []typed.Expr) typed.Expr) form {
	return spelled(n, func(f *formula, args []typed.Expr) typed.Expr {
		if t := args[examined].Type(); !t.HasFloats() || t.IsVector() {
			return f.refuse("a floating-point scalar", args[examined])
		}
		return spell(f, args)
	})
}

func (f *formula) signBit(args []typed.Expr) typed.Expr {
	return f.op(f.as(bitsType(args[0].Type()), args[0]), token.Less, f.number(types.Int, 0))
}

func (f *formula) isClass(args []typed.Expr) typed.Expr {
	classes, ok := args[1].(*typed.Const)
	if !ok || !classes.T.IsInteger() || classes.Bits > anyClass {
		return f.fail(args[1], "the classes must be an integer constant from 0 to %d", anyClass)
	}
	return f.inClasses(args[0], classes.Int())
}

func (f *formula) classify(args []typed.Expr) typed.Expr {
	f.convertAll(args[:5], types.Int)
	result := args[4]
	for i, classes := range [...]int64{anyNaN, anyInfinity, anyNormal, anyDenormal} {
		result = f.pick(f.inClasses(args[5], classes), args[i], result)
	}
	return result
}

// inClasses gives 1 if x is in any of the classes. Each is a range of the bits of the magnitude.
func (f *formula) inClasses(x typed.Expr, classes int64) typed.Expr {
	t := bitsType(x.Type())
	largest, normal := int64(^uint64(0)>>(65-t.Bits())), int64(1)<<mantissaBits(x.Type())
	infinity := largest &^ (normal - 1)
	magnitude := f.emitWith(ir.OpAnd, f.as(t, x), largest)
	result := f.number(types.Int, 0)
	for _, class := range [...]struct{ negative, positive, first, last int64 }{
		{negativeZero, positiveZero, 0, 0}, {negativeDenormal, positiveDenormal, 1, normal - 1},
		{negativeNormal, positiveNormal, normal, infinity - 1}, {negativeInfinity, positiveInfinity, infinity, infinity},
		{signalingNaN, signalingNaN, infinity + 1, infinity + normal/2 - 1}, {quietNaN, quietNaN, infinity + normal/2, largest},
	} {
		negative, positive := classes&class.negative != 0, classes&class.positive != 0
		if !negative && !positive {
			continue
		}
		in := f.op(f.op(magnitude, token.GreaterEqual, f.number(t, class.first)), token.Amp, f.op(magnitude, token.LessEqual, f.number(t, class.last)))
		if negative != positive {
			in = f.op(in, token.Amp, f.op(f.signBit([]typed.Expr{x}), token.Equal, boolean(negative, f.at)))
		}
		result = f.op(result, token.Pipe, in)
	}
	return result
}

// relationForm serves the comparisons that C has as macros.
func relationForm(name string) form {
	var first, second token.Kind
	switch name {
	case "isgreater":
		first = token.Greater
	case "isgreaterequal":
		first = token.GreaterEqual
	case "isless":
		first = token.Less
	case "islessequal":
		first = token.LessEqual
	case "islessgreater":
		first, second = token.Less, token.Greater
	case "isunordered":
		first, second = token.Less, token.GreaterEqual
	default:
		return form{}
	}
	return spelled(2, func(f *formula, args []typed.Expr) typed.Expr {
		for _, arg := range args {
			if !arg.Type().IsArithmetic() {
				return f.refuse("scalars", arg)
			}
		}
		result := f.op(args[0], first, args[1])
		if second != token.EOF {
			result = f.op(result, token.Pipe, f.op(args[0], second, args[1]))
		}
		if name == "isunordered" {
			return f.emitWith(ir.OpXor, result, 1)
		}
		return result
	})
}
