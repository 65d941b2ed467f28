package spmd

import (
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// shape says how a value differs between the lanes that compute it together. An affine value is lane 0
// plus stride times the lane number, in wrapping arithmetic; with stride 0 it is uniform.
type shape struct {
	kind   shapeKind
	stride int64
	// exact holds NoSignedWrap and NoUnsignedWrap, if that sum does not wrap when read that way.
	exact ir.Flags
}

type shapeKind uint8

const (
	kindUnknown shapeKind = iota // not reached yet; joins as the other shape
	kindAffine
	kindVarying
)

const (
	noWrap = ir.NoSignedWrap | ir.NoUnsignedWrap
	// maxIndexStride is small enough that lanes around a valid index cannot wrap twice.
	maxIndexStride = 1 << 20
)

var (
	uniform     = shape{kind: kindAffine, exact: noWrap}
	consecutive = shape{kind: kindAffine, stride: 1, exact: noWrap}
	varying     = shape{kind: kindVarying}
)

func affine(t ir.Type, stride int64, exact ir.Flags) shape {
	if stride = t.Signed(uint64(stride)); stride == 0 {
		return uniform
	}
	return shape{kind: kindAffine, stride: stride, exact: exact}
}

func (s shape) isUniform() bool { return s.kind != kindVarying && s.stride == 0 }
func (s shape) isVarying() bool { return s.kind == kindVarying }

// isIndex reports whether s is affine with a stride that an array index might have.
func (s shape) isIndex() bool {
	return !s.isVarying() && -maxIndexStride < s.stride && s.stride < maxIndexStride
}

func (s shape) join(other shape) shape {
	switch {
	case s.kind == kindUnknown:
		return other
	case other.kind == kindUnknown:
		return s
	case s.isVarying() || other.isVarying() || s.stride != other.stride:
		return varying
	}
	s.exact &= other.exact
	return s
}

// wrapFlag returns the flag under which an extension keeps a stride.
func wrapFlag(extend ir.Op) ir.Flags {
	if extend == ir.OpSExt {
		return ir.NoSignedWrap
	}
	return ir.NoUnsignedWrap
}

// strideOf returns the shape of a pure operation whose arguments are affine, and not all uniform.
func (a *analysis) strideOf(v *ir.Value) shape {
	if v.Type.IsVector() || v.Type.Bits() < 32 {
		return varying
	}
	x := a.argShape(v, 0)
	switch v.Op {
	case ir.OpAdd, ir.OpSub:
		y := a.argShape(v, 1)
		if v.Op == ir.OpSub {
			y.stride = -y.stride
		}
		return affine(v.Type, x.stride+y.stride, x.exact&y.exact&v.Flags)
	case ir.OpMul, ir.OpShl, ir.OpOr, ir.OpXor:
		if v.Args[1].IsConst() {
			return strideWithConstant(v, x, v.Args[1].Int())
		}
	case ir.OpTrunc:
		return affine(v.Type, x.stride, 0)
	case ir.OpSExt, ir.OpZExt:
		if x.isIndex() && x.exact&wrapFlag(v.Op) != 0 {
			return affine(v.Type, x.stride, wrapFlag(v.Op))
		}
	case ir.OpPtrToInt, ir.OpIntToPtr:
		return x
	case ir.OpBitcast:
		if v.Type.IsPtr() {
			return x
		}
	case ir.OpPtrAdd:
		if index := a.argShape(v, 1); indexKeepsStride(v, index) {
			return affine(v.Type, x.stride+index.stride*int64(v.Aux), 0)
		}
	case ir.OpSelect:
		if x.isUniform() {
			return a.argShape(v, 1).join(a.argShape(v, 2))
		}
	}
	return varying
}

func strideWithConstant(v *ir.Value, x shape, c int64) shape {
	exact := x.exact & v.Flags
	switch {
	case v.Op == ir.OpMul && c < 0:
		return affine(v.Type, x.stride*c, exact&ir.NoSignedWrap)
	case v.Op == ir.OpMul:
		return affine(v.Type, x.stride*c, exact)
	case v.Op == ir.OpShl:
		return affine(v.Type, x.stride<<(c&int64(v.Type.Bits()-1)), exact)
	case v.Op == ir.OpXor && c == -1:
		return affine(v.Type, -x.stride, 0)
	case bits.Len64(uint64(c)) <= bits.TrailingZeros64(uint64(x.stride)):
		// The constant touches only low bits, which are the same in every lane.
		return affine(v.Type, x.stride, 0)
	}
	return varying
}

// indexKeepsStride reports whether the index of a PtrAdd is still affine once it is extended to 64 bits. One
// that is in bounds is far from wrapping, and so are those of its neighbouring lanes.
func indexKeepsStride(step *ir.Value, index shape) bool {
	if step.Args[1].Type == ir.I64 {
		return !index.isVarying()
	}
	return index.isIndex() && (step.Flags&ir.InBounds != 0 || index.exact&ir.NoSignedWrap != 0)
}
