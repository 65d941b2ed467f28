package spirv

import (
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/internal/ir"
)

func comparisons() []rule[expression] {
	integers := func(s sign, op token.Kind) expression { return comparison(kindInt, s, op) }
	floats := func(op token.Kind) expression { return comparison(kindFloat, signed, op) }
	lessOrGreater := inC("s", "islessgreater(a, b)")
	return []rule[expression]{
		{154, "Any", inC("s", "any(a)")},
		{155, "All", inC("s", "all(a)")},
		{156, "IsNan", inC("s", "isnan(a)")},
		{157, "IsInf", inC("s", "isinf(a)")},
		{158, "IsFinite", inC("s", "isfinite(a)")},
		{159, "IsNormal", inC("s", "isnormal(a)")},
		{160, "SignBitSet", inC("s", "signbit(a)")},
		{161, "LessOrGreater", lessOrGreater},
		{162, "Ordered", inC("s", "isordered(a, b)")},
		{163, "Unordered", inC("s", "isunordered(a, b)")},
		{opSelect, "Select", (*function).selection},
		{170, "IEqual", integers(signed, token.Equal)},
		{171, "INotEqual", integers(signed, token.NotEqual)},
		{172, "UGreaterThan", integers(unsigned, token.Greater)},
		{173, "SGreaterThan", integers(signed, token.Greater)},
		{174, "UGreaterThanEqual", integers(unsigned, token.GreaterEqual)},
		{175, "SGreaterThanEqual", integers(signed, token.GreaterEqual)},
		{176, "ULessThan", integers(unsigned, token.Less)},
		{177, "SLessThan", integers(signed, token.Less)},
		{178, "ULessThanEqual", integers(unsigned, token.LessEqual)},
		{179, "SLessThanEqual", integers(signed, token.LessEqual)},
		{180, "FOrdEqual", floats(token.Equal)},
		{181, "FUnordEqual", inverted(lessOrGreater)},
		{182, "FOrdNotEqual", lessOrGreater},
		{183, "FUnordNotEqual", floats(token.NotEqual)},
		{184, "FOrdLessThan", floats(token.Less)},
		{185, "FUnordLessThan", inverted(floats(token.GreaterEqual))},
		{186, "FOrdGreaterThan", floats(token.Greater)},
		{187, "FUnordGreaterThan", inverted(floats(token.LessEqual))},
		{188, "FOrdLessThanEqual", floats(token.LessEqual)},
		{189, "FUnordLessThanEqual", inverted(floats(token.Greater))},
		{190, "FOrdGreaterThanEqual", floats(token.GreaterEqual)},
		{191, "FUnordGreaterThanEqual", inverted(floats(token.Less))},
		{401, "PtrEqual", (*function).samePointer},
		{402, "PtrNotEqual", inverted((*function).samePointer)},
	}
}

func comparison(k kinds, s sign, op token.Kind) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.expect(t, kindBool)
		x := f.operandLike(t, k)
		return f.Convert(ir.OpSExt, t.ir, typed.Operate(f.machine(), op, x.t.number(s), x.Value, f.operandOf(x.t).Value))
	}
}

func (f *function) samePointer(*dataType) *ir.Value {
	x := f.operand(kindPointer)
	return f.Binary(ir.OpEq, x.Value, f.operandOf(x.t).Value)
}

func (f *function) selection(t *dataType) *ir.Value {
	condition, x, y := f.operand(kindBool), f.operandOf(t).Value, f.operandOf(t).Value
	switch {
	case !condition.t.isVector() && t.is(aggregates):
		anywhere := ir.Ptr(ir.SpaceGeneric)
		return f.Select(condition.Value, f.Convert(ir.OpBitcast, anywhere, x), f.Convert(ir.OpBitcast, anywhere, y))
	case !condition.t.isVector():
		return f.Select(condition.Value, x, y)
	case condition.Type.Lanes != t.ir.Lanes:
		f.failf("the types %s and %s differ in length", condition.t, t)
	}
	return f.Select(f.BinaryInt(ir.OpSLt, condition.Value, 0), x, y)
}
