package typed

import (
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// Machine performs IR operations on values of type V. C's arithmetic is defined once over it, so a
// constant that the checker folds cannot differ from what the lowered code computes.
type Machine[V any] interface {
	Const(t ir.Type, bits uint64) V
	Unary(op ir.Op, x V) V
	Binary(op ir.Op, x, y V) V
	Select(condition, x, y V) V
	// Convert returns x itself if it already has type t.
	Convert(op ir.Op, t ir.Type, x V) V
}

// IsComparison reports whether op is one of <, >, <=, >=, == and !=.
func IsComparison(op token.Kind) bool { return op >= token.Less && op <= token.NotEqual }

// IsLogical reports whether op is && or ||.
func IsLogical(op token.Kind) bool { return op == token.AndAnd || op == token.OrOr }

var operations = [token.NotEqual + 1]struct{ signed, unsigned, float ir.Op }{
	token.Plus:      {ir.OpAdd, ir.OpAdd, ir.OpFAdd},
	token.Minus:     {ir.OpSub, ir.OpSub, ir.OpFSub},
	token.Star:      {ir.OpMul, ir.OpMul, ir.OpFMul},
	token.Slash:     {ir.OpSDiv, ir.OpUDiv, ir.OpFDiv},
	token.Percent:   {signed: ir.OpSRem, unsigned: ir.OpURem},
	token.Amp:       {signed: ir.OpAnd, unsigned: ir.OpAnd},
	token.Pipe:      {signed: ir.OpOr, unsigned: ir.OpOr},
	token.Caret:     {signed: ir.OpXor, unsigned: ir.OpXor},
	token.Shl:       {signed: ir.OpShl, unsigned: ir.OpShl},
	token.Shr:       {signed: ir.OpAShr, unsigned: ir.OpLShr},
	token.Less:      {ir.OpSLt, ir.OpULt, ir.OpFLt},
	token.LessEqual: {ir.OpSLe, ir.OpULe, ir.OpFLe},
	token.Equal:     {ir.OpEq, ir.OpEq, ir.OpFEq},
	token.NotEqual:  {ir.OpNe, ir.OpNe, ir.OpFNe},
}

// Operate applies an arithmetic operator to two values of type t, or compares them to give a Bool.
// Halves are computed as floats, which have bits enough to make the second rounding harmless.
func Operate[V any](m Machine[V], op token.Kind, t *types.Type, x, y V) V {
	switch op {
	case token.Greater:
		op, x, y = token.Less, y, x
	case token.GreaterEqual:
		op, x, y = token.LessEqual, y, x
	}
	switch {
	case t.Kind == types.KindHalf:
		wide := types.Float.Like(t)
		result := m.Binary(operations[op].float, ConvertValue(m, x, t, wide), ConvertValue(m, y, t, wide))
		if IsComparison(op) {
			return result
		}
		return ConvertValue(m, result, wide, t)
	case t.HasFloats():
		return m.Binary(operations[op].float, x, y)
	case t.IsSigned():
		return m.Binary(operations[op].signed, x, y)
	}
	return m.Binary(operations[op].unsigned, x, y)
}

// Negate applies - or ~ to a value of type t.
func Negate[V any](m Machine[V], op token.Kind, t *types.Type, x V) V {
	const halfSign = 0x8000
	switch {
	case op == token.Tilde:
		return m.Binary(ir.OpXor, x, m.Const(t.IR(), ^uint64(0)))
	case t.Kind == types.KindHalf:
		return m.Binary(ir.OpXor, x, m.Const(t.IR(), halfSign))
	case t.HasFloats():
		return m.Unary(ir.OpFNeg, x)
	}
	return m.Binary(ir.OpSub, m.Const(t.IR(), 0), x)
}

// NonZero gives the Bool that says which lanes of x, of type t, count as true.
func NonZero[V any](m Machine[V], t *types.Type, x V) V {
	if t.Kind == types.KindBool {
		return x
	}
	return Operate(m, token.NotEqual, t, x, m.Const(t.IR(), 0))
}

// FromTruth turns a Bool into the result of a comparison, of type t: 1 in a scalar, all ones in a vector.
func FromTruth[V any](m Machine[V], t *types.Type, truth V) V {
	if t.IsVector() {
		return m.Convert(ir.OpSExt, t.IR(), truth)
	}
	return m.Convert(ir.OpZExt, t.IR(), truth)
}

// ConvertValue converts between scalars, or between vectors of one length, rounding at most once.
func ConvertValue[V any](m Machine[V], x V, from, to *types.Type) V {
	switch {
	case from.IsPointer() && to.IsPointer():
		return m.Convert(ir.OpBitcast, to.IR(), x)
	case from.Kind == to.Kind:
		return x
	case to.Kind == types.KindBool:
		return NonZero(m, from, x)
	case from.IsPointer():
		return ConvertValue(m, m.Convert(ir.OpPtrToInt, ir.I64, x), types.ULong, to)
	case to.IsPointer():
		return m.Convert(ir.OpIntToPtr, to.IR(), ConvertValue(m, x, from, types.Long))
	case from.Kind == types.KindHalf:
		wide := types.Float.Like(from)
		return ConvertValue(m, m.Convert(ir.OpHalfToF, wide.IR(), x), wide, to)
	case to.Kind == types.KindHalf && from.Kind == types.KindDouble:
		return m.Convert(ir.OpFToHalf, to.IR(), narrowToOdd(m, x, from.IR()))
	case to.Kind == types.KindHalf:
		return m.Convert(ir.OpFToHalf, to.IR(), ConvertValue(m, x, from, types.Float.Like(from)))
	case from.HasFloats() != to.HasFloats() && min(from.Kind, to.Kind) < types.KindInt:
		middle := types.Int.Like(from)
		return ConvertValue(m, ConvertValue(m, x, from, middle), middle, to)
	}
	return m.Convert(conversion(from, to), to.IR(), x)
}

func conversion(from, to *types.Type) ir.Op {
	switch {
	case from.Kind == types.KindFloat && to.Kind == types.KindDouble:
		return ir.OpFExt
	case from.HasFloats() && to.HasFloats():
		return ir.OpFNarrow
	case from.HasFloats() && to.IsSigned():
		return ir.OpFToSI
	case from.HasFloats():
		return ir.OpFToUI
	case to.HasFloats() && from.IsSigned():
		return ir.OpSIToF
	case to.HasFloats():
		return ir.OpUIToF
	case to.IR().Bits() < from.IR().Bits():
		return ir.OpTrunc
	case from.IsSigned():
		return ir.OpSExt
	}
	return ir.OpZExt
}

// narrowToOdd rounds doubles of type t toward zero to floats, and sets the last bit of those that are
// inexact. Rounding such a float to a half gives what rounding the double would.
func narrowToOdd[V any](m Machine[V], x V, t ir.Type) V {
	floats, words := ir.F32.Like(t), ir.I32.Like(t)
	nearest := m.Convert(ir.OpFNarrow, floats, x)
	back := m.Convert(ir.OpFExt, t, nearest)
	bits, one := m.Convert(ir.OpBitcast, words, nearest), m.Const(words, 1)
	grew := m.Binary(ir.OpFLt, m.Unary(ir.OpFAbs, x), m.Unary(ir.OpFAbs, back))
	odd := m.Binary(ir.OpOr, m.Select(grew, m.Binary(ir.OpSub, bits, one), bits), one)
	return m.Convert(ir.OpBitcast, floats, m.Select(m.Binary(ir.OpFNe, back, x), odd, bits))
}
