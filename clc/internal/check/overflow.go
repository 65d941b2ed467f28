package check

import (
	"strings"

	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// overflowForm serves checked arithmetic: add_overflow, smull_overflow, addc, subcll and their kin.
func overflowForm(name string) form {
	for _, op := range [...]ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul} {
		sign, rest, found := strings.Cut(name, op.String())
		if !found {
			continue
		}
		if length, ok := strings.CutPrefix(rest, "c"); ok && sign == "" && op != ir.OpMul && unsignedOfLength(length) != nil {
			return carryForm(op, unsignedOfLength(length))
		}
		length, ok := strings.CutSuffix(rest, "_overflow")
		switch t := unsignedOfLength(length); {
		case !ok || t == nil || t.Kind < types.KindInt:
		case sign == "" && length == "":
			return checkedForm(op, nil)
		case sign == "u":
			return checkedForm(op, t)
		case sign == "s":
			return checkedForm(op, signedTwin(t))
		}
	}
	return form{}
}

// unsignedOfLength returns the type that the last letters of a built-in's name stand for, or nil.
func unsignedOfLength(length string) *types.Type {
	switch length {
	case "b":
		return types.Arithmetic(types.KindUChar, 1)
	case "s":
		return types.Arithmetic(types.KindUShort, 1)
	case "":
		return types.UInt
	case "l", "ll":
		return types.ULong
	}
	return nil
}

func signedTwin(unsigned *types.Type) *types.Type { return types.Arithmetic(unsigned.Kind-1, 1) }

// checkedForm stores the wrapped result, and says whether it differs from the exact one. A nil t allows any integers.
func checkedForm(op ir.Op, t *types.Type) form {
	return spelled(3, func(f *formula, args []typed.Expr) typed.Expr {
		operands := args[:2]
		if t != nil {
			f.convertAll(operands, t)
		}
		target := f.resultObject(args[2], t)
		if isInvalid(target) || anyInvalid(operands) {
			return invalid
		}
		for _, operand := range operands {
			if !operand.Type().IsInteger() {
				return f.refuse("integers", operand)
			}
		}
		to, x, y := target.Type().Scalar(), args[0], args[1]
		var result, overflows typed.Expr
		if holds(to, x) && holds(to, y) {
			result, overflows = f.checked(op, f.to(to, x), f.to(to, y))
		} else {
			result, overflows = f.checkedMixed(op, to, x, y)
		}
		f.assign(target, result)
		return f.to(types.Bool, overflows)
	})
}

func carryForm(op ir.Op, t *types.Type) form {
	return spelled(4, func(f *formula, args []typed.Expr) typed.Expr {
		f.convertAll(args[:3], t)
		carry := f.resultObject(args[3], t)
		if isInvalid(carry) || anyInvalid(args) {
			return invalid
		}
		partial, first := f.checked(op, args[0], args[1])
		result, second := f.checked(op, partial, args[2])
		f.assign(carry, f.to(carry.Type().Scalar(), f.op(first, token.Pipe, second)))
		return result
	})
}

// resultObject returns the integer that a pointer leads to, which has the size of t unless that is nil.
func (f *formula) resultObject(pointer typed.Expr, t *types.Type) typed.Expr {
	switch p := pointer.Type(); {
	case !p.IsPointer() || !p.Elem.IsInteger() || p.Elem.Kind == types.KindBool || isReadOnly(p.Elem):
		return f.refuse("a pointer to an integer that may change", pointer)
	case t != nil && p.Elem.Size() != t.Size():
		return f.refuse("a pointer to "+t.Quoted(), pointer)
	case t != nil:
		pointer = f.to(f.pointerTo(f.qualified(t, p.Elem.Quals, p.Elem.Space)), pointer)
	}
	return f.dereference(pointer, f.at)
}

// holds reports whether type t has every value that e may have.
func holds(t *types.Type, e typed.Expr) bool {
	if k, ok := e.(*typed.Const); ok && k.Int() >= 0 {
		return fits(t, k.Int())
	}
	from := e.Type()
	return from.Kind == t.Kind || from.Size() < t.Size() && (t.IsSigned() || !from.IsSigned())
}

// checked applies op to two integers of one type.
func (f *formula) checked(op ir.Op, x, y typed.Expr) (result, overflows typed.Expr) {
	t := x.Type()
	result = f.let(f.emit(op, x, y))
	switch signed := t.IsSigned(); {
	case op == ir.OpMul && signed:
		return result, f.op(f.emit(ir.OpSMulHi, x, y), token.NotEqual, f.emitWith(ir.OpAShr, result, int64(t.Bits()-1)))
	case op == ir.OpMul:
		return result, f.op(f.emit(ir.OpUMulHi, x, y), token.NotEqual, f.number(t, 0))
	case !signed && op == ir.OpAdd:
		return result, f.op(result, token.Less, x)
	case !signed:
		return result, f.op(x, token.Less, y)
	}
	// A sum overflows if its sign is that of neither term, and a difference is a sum seen from its other side.
	sum, term := result, x
	if op == ir.OpSub {
		sum, term = x, result
	}
	return result, f.op(f.emit(ir.OpAnd, f.emit(ir.OpXor, sum, term), f.emit(ir.OpXor, sum, y)), token.Less, f.number(t, 0))
}

// checkedMixed applies op to any two integers in 128 bits, and narrows the result to a t.
func (f *formula) checkedMixed(op ir.Op, t *types.Type, x, y typed.Expr) (result, overflows typed.Expr) {
	xLow, xHigh := f.halves(x)
	yLow, yHigh := f.halves(y)
	low, carry := f.checked(op, xLow, yLow)
	high := f.emit(op, f.emit(op, xHigh, yHigh), f.to(types.ULong, carry))
	if op == ir.OpMul {
		across := f.emit(ir.OpAdd, f.emit(ir.OpMul, xHigh, yLow), f.emit(ir.OpMul, xLow, yHigh))
		high = f.emit(ir.OpAdd, f.emit(ir.OpUMulHi, xLow, yLow), across)
	}
	result = f.to(t, low)
	keptLow, keptHigh := f.halves(result)
	return result, f.op(f.op(keptLow, token.NotEqual, low), token.Pipe, f.op(keptHigh, token.NotEqual, high))
}

// halves extends an integer to two ulongs.
func (f *formula) halves(e typed.Expr) (low, high typed.Expr) {
	if low = f.to(types.ULong, e); e.Type().IsSigned() {
		return low, f.emitWith(ir.OpAShr, low, 63)
	}
	return low, f.number(types.ULong, 0)
}
