package shape

import (
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// wrapFlag returns the flag under which an extension keeps a stride.
func wrapFlag(extend ir.Op) ir.Flags {
	if extend == ir.OpSExt {
		return ir.NoSignedWrap
	}
	return ir.NoUnsignedWrap
}

// deriveStride returns the shape of a pure operation whose arguments are affine, and not all uniform.
func (a *Analysis) deriveStride(v *ir.Value) Shape {
	if v.Type.IsVector() || v.Type.Bits() < 32 {
		return Varying
	}
	x := a.Arg(v, 0)
	switch v.Op {
	case ir.OpAdd, ir.OpSub:
		y := a.Arg(v, 1)
		if v.Op == ir.OpSub {
			y.Stride = -y.Stride
		}
		return Affine(v.Type, x.Stride+y.Stride, x.Exact&y.Exact&v.Flags)
	case ir.OpMul, ir.OpShl, ir.OpOr, ir.OpXor:
		if v.Args[1].IsConst() {
			return strideWithConstant(v, x, v.Args[1].Int())
		}
	case ir.OpTrunc:
		return Affine(v.Type, x.Stride, 0)
	case ir.OpSExt, ir.OpZExt:
		if x.IsIndex() && x.Exact&wrapFlag(v.Op) != 0 {
			return Affine(v.Type, x.Stride, wrapFlag(v.Op))
		}
	case ir.OpPtrToInt, ir.OpIntToPtr:
		return x
	case ir.OpBitcast:
		if v.Type.IsPtr() {
			return x
		}
	case ir.OpPtrAdd:
		if index := a.Arg(v, 1); indexKeepsStride(v, index) {
			return Affine(v.Type, x.Stride+index.Stride*int64(v.Aux), 0)
		}
	case ir.OpSelect:
		if x.IsUniform() {
			return a.Arg(v, 1).Join(a.Arg(v, 2))
		}
	}
	return Varying
}

func strideWithConstant(v *ir.Value, x Shape, c int64) Shape {
	exact := x.Exact & v.Flags
	switch {
	case v.Op == ir.OpMul && c < 0:
		return Affine(v.Type, x.Stride*c, exact&ir.NoSignedWrap)
	case v.Op == ir.OpMul:
		return Affine(v.Type, x.Stride*c, exact)
	case v.Op == ir.OpShl:
		return Affine(v.Type, x.Stride<<(c&int64(v.Type.Bits()-1)), exact)
	case v.Op == ir.OpXor && c == -1:
		return Affine(v.Type, -x.Stride, 0)
	case bits.Len64(uint64(c)) <= bits.TrailingZeros64(uint64(x.Stride)):
		// The constant touches only low bits, which are the same in every lane.
		return Affine(v.Type, x.Stride, 0)
	}
	return Varying
}

// indexKeepsStride reports whether the index of a PtrAdd is still affine once it is extended to 64 bits. One
// that is in bounds is far from wrapping, and so are those of its neighbouring lanes.
func indexKeepsStride(step *ir.Value, index Shape) bool {
	if step.Args[1].Type == ir.I64 {
		return !index.IsVarying()
	}
	return index.IsIndex() && (step.Flags&ir.InBounds != 0 || index.Exact&ir.NoSignedWrap != 0)
}
