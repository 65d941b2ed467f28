package spirv

import (
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/internal/ir"
)

func arithmeticExpressions() []rule[expression] {
	return []rule[expression]{
		{126, "SNegate", negation(kindInt, token.Minus)},
		{127, "FNegate", negation(kindFloat, token.Minus)},
		{128, "IAdd", bitwise(kindInt, ir.OpAdd)},
		{129, "FAdd", floating(token.Plus)},
		{130, "ISub", bitwise(kindInt, ir.OpSub)},
		{131, "FSub", floating(token.Minus)},
		{132, "IMul", bitwise(kindInt, ir.OpMul)},
		{133, "FMul", floating(token.Star)},
		{134, "UDiv", bitwise(kindInt, ir.OpUDiv)},
		{135, "SDiv", bitwise(kindInt, ir.OpSDiv)},
		{136, "FDiv", floating(token.Slash)},
		{137, "UMod", bitwise(kindInt, ir.OpURem)},
		{138, "SRem", bitwise(kindInt, ir.OpSRem)},
		{139, "SMod", (*function).signedModulo},
		{140, "FRem", inC("s", "fmod(a, b)")},
		{141, "FMod", inC("s", "$T r = fmod(a, b); copysign(r != ($T)0 && signbit(r) != signbit(b) ? r + b : r, b)")},
		{142, "VectorTimesScalar", (*function).vectorTimesScalar},
		{148, "Dot", (*function).dot},
		{149, "IAddCarry", withCarry(ir.OpAdd)},
		{150, "ISubBorrow", withCarry(ir.OpSub)},
		{151, "UMulExtended", withHighHalf(ir.OpUMulHi)},
		{152, "SMulExtended", withHighHalf(ir.OpSMulHi)},
		{164, "LogicalEqual", inverted(bitwise(kindBool, ir.OpXor))},
		{165, "LogicalNotEqual", bitwise(kindBool, ir.OpXor)},
		{166, "LogicalOr", bitwise(kindBool, ir.OpOr)},
		{167, "LogicalAnd", bitwise(kindBool, ir.OpAnd)},
		{168, "LogicalNot", negation(kindBool, token.Tilde)},
		{194, "ShiftRightLogical", shift(ir.OpLShr)},
		{195, "ShiftRightArithmetic", shift(ir.OpAShr)},
		{196, "ShiftLeftLogical", shift(ir.OpShl)},
		{197, "BitwiseOr", bitwise(kindInt, ir.OpOr)},
		{198, "BitwiseXor", bitwise(kindInt, ir.OpXor)},
		{199, "BitwiseAnd", bitwise(kindInt, ir.OpAnd)},
		{opNot, "Not", negation(kindInt, token.Tilde)},
		{201, "BitFieldInsert", inC("u", "bitfield_insert(a, b, (uint)c, (uint)d)")},
		{202, "BitFieldSExtract", inC("u", "bitfield_extract_signed(a, (uint)b, (uint)c)")},
		{203, "BitFieldUExtract", inC("u", "bitfield_extract_unsigned(a, (uint)b, (uint)c)")},
		{204, "BitReverse", inC("u", "bit_reverse(a)")},
		{205, "BitCount", inC("u", "popcount(a)")},
		{4450, "SDot", integerDot(2, "dot(as_char4(a), as_char4(b))")},
		{4451, "UDot", integerDot(2, "dot(as_uchar4(a), as_uchar4(b))")},
		{4452, "SUDot", integerDot(2, "dot(as_char4(a), as_uchar4(b))")},
		{4453, "SDotAccSat", integerDot(3, "add_sat(($T)dot(as_char4(a), as_char4(b)), c)")},
		{4454, "UDotAccSat", integerDot(3, "add_sat(($U)dot(as_uchar4(a), as_uchar4(b)), ($U)c)")},
		{4455, "SUDotAccSat", integerDot(3, "add_sat(($T)dot(as_char4(a), as_uchar4(b)), c)")},
	}
}

// bitwise is the rule for an operation of the IR on integers or truth values.
func bitwise(k kinds, op ir.Op) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.expect(t, k)
		return f.integerOperation(op, f.operandOf(t).Value, f.operandOf(t).Value)
	}
}

func shift(op ir.Op) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.expect(t, kindInt)
		return f.integerOperation(op, f.operandOf(t).Value, f.Resize(ir.OpZExt, t.ir, f.operandLike(t, kindInt).Value))
	}
}

func (f *function) integerOperation(op ir.Op, x, y *ir.Value) *ir.Value {
	if v := f.asExtension(op, x, y); v != nil {
		return v
	}
	return f.Binary(op, x, y)
}

func floating(op token.Kind) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.expect(t, kindFloat)
		return f.relaxed(typed.Operate(f.machine(), op, t.c, f.operandOf(t).Value, f.operandOf(t).Value))
	}
}

func negation(k kinds, op token.Kind) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.expect(t, k)
		return typed.Negate(f.machine(), op, t.c, f.operandOf(t).Value)
	}
}

func inverted(truth expression) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.expect(t, kindBool)
		return f.Not(truth(f, t))
	}
}

// machine returns f for the arithmetic that it shares with OpenCL C.
func (f *function) machine() typed.Machine[*ir.Value] { return f.Builder }

// relaxed does to a new value what the options or the instruction's decorations allow.
func (f *function) relaxed(v *ir.Value) *ir.Value {
	const fast = 0x10
	isFast := f.FastMath
	f.withDecoration(f.result, decorationFastMath, func() { isFast = isFast || f.word()&fast != 0 })
	if isFast {
		f.Relax(v)
	}
	return v
}

// signedModulo gives the remainder the sign of the divisor.
func (f *function) signedModulo(t *dataType) *ir.Value {
	remainder := bitwise(kindInt, ir.OpSRem)(f, t)
	divisor := remainder.Args[1]
	opposed := f.BinaryInt(ir.OpSLt, f.Binary(ir.OpXor, remainder, divisor), 0)
	mend := f.Binary(ir.OpAnd, opposed, f.BinaryInt(ir.OpNe, remainder, 0))
	return f.Select(mend, f.Binary(ir.OpAdd, remainder, divisor), remainder)
}

func (f *function) vectorTimesScalar(t *dataType) *ir.Value {
	f.expect(t, kindFloat)
	x, y := f.operandOf(t), f.operandOf(t.lane())
	return typed.Operate(f.machine(), token.Star, t.c, x.Value, f.Splat(y.Value, t.ir.Len()))
}

// dot halves vectors that are longer than those of the built-in.
func (f *function) dot(t *dataType) *ir.Value {
	var sum func(part string, length int) string
	sum = func(part string, length int) string {
		if length <= 4 {
			return "dot(a" + part + ", b" + part + ")"
		}
		return sum(part+".lo", length/2) + " + " + sum(part+".hi", length/2)
	}
	x := f.operand(kindFloat)
	return f.callLibrary(t, sum("", x.Type.Len()), x.as(signed), f.operandOf(x.t).as(signed))
}

// integerDot passes over the last operand, which says what the types show: that the vectors are packed.
func integerDot(operands int, code string) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.rest = f.rest[:min(len(f.rest), operands)]
		return inC("s", code)(f, t)
	}
}

// twoResults is the rule for an operation that gives a struct of two integers or vectors.
func twoResults(compute func(f *function, x, y *ir.Value) (first, second *ir.Value)) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.expect(t, kindStruct)
		low, high := f.part(t, 0), f.part(t, 1)
		f.expect(low.t, kindInt)
		f.expectFit(high.t, low.t)
		first, second := compute(f, f.operandOf(low.t).Value, f.operandOf(low.t).Value)
		pair := f.temporary(t)
		f.Store(pair, first)
		f.Store(f.Offset(pair, high.offset), second)
		return pair
	}
}

func withCarry(op ir.Op) expression {
	return twoResults(func(f *function, x, y *ir.Value) (_, _ *ir.Value) {
		result := f.Binary(op, x, y)
		if op == ir.OpAdd {
			x = result
		}
		return result, f.Convert(ir.OpZExt, x.Type, f.Binary(ir.OpULt, x, y))
	})
}

func withHighHalf(op ir.Op) expression {
	return twoResults(func(f *function, x, y *ir.Value) (_, _ *ir.Value) {
		return f.Binary(ir.OpMul, x, y), f.Binary(op, x, y)
	})
}
