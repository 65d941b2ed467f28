package shape

import "github.com/weftcl/weft/internal/ir"

// Shape says how a value differs between the lanes that compute it together. An affine value is lane 0
// plus stride times the lane number, in wrapping arithmetic; with stride 0 it is uniform.
type Shape struct {
	kind   kind
	Stride int64
	// Exact holds NoSignedWrap and NoUnsignedWrap, if that sum does not wrap when read that way.
	Exact ir.Flags
}

type kind uint8

const (
	kindUnknown kind = iota // not reached yet; joins as the other shape
	kindAffine
	kindVarying
)

const (
	// NoWrap is both flags of a sum that does not wrap.
	NoWrap = ir.NoSignedWrap | ir.NoUnsignedWrap
	// maxIndexStride is small enough that lanes around a valid index cannot wrap twice.
	maxIndexStride = 1 << 20
)

// The common shapes.
var (
	Uniform     = Shape{kind: kindAffine, Exact: NoWrap}
	Consecutive = Shape{kind: kindAffine, Stride: 1, Exact: NoWrap}
	Varying     = Shape{kind: kindVarying}
)

// Affine returns the shape of a value of type t that has a stride.
func Affine(t ir.Type, stride int64, exact ir.Flags) Shape {
	stride = t.Signed(uint64(stride))
	if stride == 0 {
		return Uniform
	}
	return Shape{kind: kindAffine, Stride: stride, Exact: exact}
}

// IsUniform reports whether all lanes are equal.
func (s Shape) IsUniform() bool { return s.kind != kindVarying && s.Stride == 0 }

// IsVarying reports whether nothing is known of the lanes.
func (s Shape) IsVarying() bool { return s.kind == kindVarying }

// IsIndex reports whether s is affine with a stride that an array index might have.
func (s Shape) IsIndex() bool {
	return !s.IsVarying() && -maxIndexStride < s.Stride && s.Stride < maxIndexStride
}

// Join returns the shape of a value that may have either.
func (s Shape) Join(other Shape) Shape {
	switch {
	case s.kind == kindUnknown:
		return other
	case other.kind == kindUnknown:
		return s
	case s.IsVarying() || other.IsVarying() || s.Stride != other.Stride:
		return Varying
	}
	s.Exact &= other.Exact
	return s
}
