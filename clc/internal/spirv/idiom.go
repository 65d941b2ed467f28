package spirv

import "github.com/weftcl/weft/internal/ir"

// LLVM computes an int that comes from a size_t in 64 bits, and extends it by a mask or a pair of shifts.
// The vectorizer follows strides through extensions, so the reader puts those back.

const (
	halfWidth     = 32
	maxIdiomDepth = 4
)

// asExtension returns the operation as the extension of one in 32 bits, or nil if it is none.
func (f *function) asExtension(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case x.Type != ir.I64 || !y.IsConst():
	case op == ir.OpAnd && y.Aux>>(halfWidth-2) != 0 && y.Aux>>halfWidth == 0:
		return f.Emit(ir.OpZExt, ir.I64, f.Binary(ir.OpAnd, f.lowHalf(x), f.lowHalf(y)))
	case op == ir.OpAShr && y.Aux == halfWidth && isInHighHalf(x, maxIdiomDepth):
		return f.Emit(ir.OpSExt, ir.I64, f.highHalf(x))
	}
	return nil
}

// isInHighHalf reports whether the form of x shows that its low half is zero.
func isInHighHalf(x *ir.Value, depth int) bool {
	switch {
	case x.IsConst():
		return uint32(x.Aux) == 0
	case depth == 0:
		return false
	case x.Op == ir.OpShl:
		return x.Args[1].IsConst() && x.Args[1].Aux/halfWidth == 1
	case x.Op == ir.OpMul:
		return isInHighHalf(x.Args[1], depth-1)
	case x.Op == ir.OpAdd, x.Op == ir.OpSub, x.Op == ir.OpOr, x.Op == ir.OpXor:
		return isInHighHalf(x.Args[0], depth-1) && isInHighHalf(x.Args[1], depth-1)
	}
	return false
}

// highHalf computes that of an x for which isInHighHalf holds.
func (f *function) highHalf(x *ir.Value) *ir.Value {
	switch x.Op {
	case ir.OpConst:
		return f.Const(ir.I32, x.Aux>>halfWidth)
	case ir.OpShl:
		return f.Binary(ir.OpShl, f.lowHalf(x.Args[0]), f.Const(ir.I32, x.Args[1].Aux-halfWidth))
	case ir.OpMul:
		return f.Binary(ir.OpMul, f.lowHalf(x.Args[0]), f.highHalf(x.Args[1]))
	}
	return f.Binary(x.Op, f.highHalf(x.Args[0]), f.highHalf(x.Args[1]))
}

func (f *function) lowHalf(x *ir.Value) *ir.Value { return f.Emit(ir.OpTrunc, ir.I32, x) }
