package spirv

import (
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/internal/ir"
)

func conversions() []rule[expression] {
	// LLVM takes events, queues and reservations for pointers, and casts them so.
	const pointers = kindPointer | kindHandle
	return []rule[expression]{
		{opConvertFToU, "ConvertFToU", conversion(kindFloat, kindInt, unsigned)},
		{110, "ConvertFToS", conversion(kindFloat, kindInt, signed)},
		{111, "ConvertSToF", conversion(kindInt, kindFloat, signed)},
		{112, "ConvertUToF", conversion(kindInt, kindFloat, unsigned)},
		{113, "UConvert", conversion(kindInt, kindInt, unsigned)},
		{114, "SConvert", conversion(kindInt, kindInt, signed)},
		{115, "FConvert", conversion(kindFloat, kindFloat, signed)},
		{117, "ConvertPtrToU", func(f *function, t *dataType) *ir.Value {
			f.expect(t, kindInt)
			return f.Resize(ir.OpZExt, t.ir, f.reinterpret(f.operandLike(t, pointers).Value, ir.I64))
		}},
		{118, "SatConvertSToU", inC("s", "convert_$U_sat(a)")},
		{119, "SatConvertUToS", inC("u", "convert_$T_sat(a)")},
		{120, "ConvertUToPtr", func(f *function, t *dataType) *ir.Value {
			f.expect(t, pointers)
			return f.reinterpret(f.Resize(ir.OpZExt, ir.I64, f.scalarOperand(kindInt).Value), t.ir)
		}},
		{121, "PtrCastToGeneric", cast(pointers)},
		{122, "GenericCastToPtr", cast(pointers)},
		{123, "GenericCastToPtrExplicit", func(f *function, t *dataType) *ir.Value {
			x := f.operand(kindPointer)
			return f.callLibrary(t, "($T)to_"+f.space().String()+"(a)", x.as(signed))
		}},
		{124, "Bitcast", cast(pointers | numbers)},
	}
}

// conversion is the rule for one between numbers, whose integers have the given sign.
func conversion(from, to kinds, s sign) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.expect(t, to)
		x, suffix := f.operandLike(t, from), ""
		if f.result.has(decorationSaturated) {
			suffix = "_sat"
		}
		f.withDecoration(f.result, decorationRounding, func() { suffix += f.rounding() })
		if suffix != "" {
			return f.callLibrary(t, "convert_"+t.spelling(s)+suffix+"(a)", x.as(s))
		}
		return typed.ConvertValue(f.machine(), x.Value, x.t.number(s), t.number(s))
	}
}

// rounding reads a rounding mode, and returns its suffix in OpenCL C.
func (r *reader) rounding() string { return choose(r, "rounding mode", "_rte", "_rtz", "_rtp", "_rtn") }

func cast(k kinds) expression {
	return func(f *function, t *dataType) *ir.Value {
		f.expect(t, k)
		x := f.operand(k)
		if x.Type.Size() != t.ir.Size() {
			f.failf("the types %s and %s differ in size", x.t, t)
		}
		return f.reinterpret(x.Value, t.ir)
	}
}

// reinterpret gives the bits of x another type of the same size.
func (f *function) reinterpret(x *ir.Value, t ir.Type) *ir.Value {
	switch {
	case x.Type.IsPtr() && !t.IsPtr():
		x = f.Emit(ir.OpPtrToInt, ir.I64, x)
	case t.IsPtr() && !x.Type.IsPtr():
		return f.Emit(ir.OpIntToPtr, t, f.Convert(ir.OpBitcast, ir.I64, x))
	}
	return f.Convert(ir.OpBitcast, t, x)
}
