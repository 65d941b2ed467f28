package shape

import "github.com/weftcl/weft/internal/ir"

// Likely strides. An index that is clamped, or replaced at a border, has lost its shape, though nearly all its
// lanes still follow each other:
//
//	%left = select %atBorder, %n, %idMinusOne       varying, but likely of stride 1
//
// Where it is too late for a guess, as behind a barrier or a store, an access with such an index compares its lanes
// itself, and goes lane by lane only if they are out of step.

// LikelyDenseAccesses returns the loads and stores whose addresses are likely to be consecutive.
func (a *Analysis) LikelyDenseAccesses() (accesses []*ir.Value) {
	likely := make([]Shape, len(a.shapes))
	likelyShape := func(v *ir.Value) Shape {
		if v.Block == nil {
			return a.At(v, nil)
		}
		return likely[v.ID]
	}
	for changed := true; changed; {
		changed = false
		for _, b := range a.Order.Blocks {
			for _, v := range b.Values {
				s := a.Of(v)
				if s.IsVarying() {
					s = likely[v.ID].Join(deriveLikely(v, likelyShape))
				}
				if s != likely[v.ID] {
					likely[v.ID], changed = s, true
				}
			}
		}
	}
	for v := range a.Func.Values {
		isScalarAccess := (v.Op == ir.OpLoad || v.Op == ir.OpStore) && !v.DataType().IsVector()
		if isScalarAccess && likelyShape(v.Args[0]).Stride == int64(v.DataType().Size()) {
			accesses = append(accesses, v)
		}
	}
	return accesses
}

// longPeriod is a divisor whose remainders are consecutive in most runs of lanes.
const longPeriod = 64

// deriveLikely returns the stride that most lanes of a varying value have, or varying.
func deriveLikely(v *ir.Value, likelyShape func(*ir.Value) Shape) Shape {
	along := func(stride int64, from ...Shape) Shape {
		for _, s := range from {
			if s.kind != kindAffine {
				return s
			}
		}
		return Shape{kind: kindAffine, Stride: stride}
	}
	// A choice between a moving value and a fixed one, such as a border, mostly takes the first.
	mostly := func(choices []*ir.Value) (likely Shape) {
		for _, choice := range choices {
			if s := likelyShape(choice); !s.IsUniform() {
				likely = likely.Join(along(s.Stride, s))
			}
		}
		if likely.kind == kindUnknown {
			return Varying
		}
		return likely
	}
	switch v.Op {
	case ir.OpPhi, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return mostly(v.Args)
	case ir.OpSelect:
		return mostly(v.Args[1:])
	case ir.OpSExt, ir.OpZExt, ir.OpTrunc:
		x := likelyShape(v.Args[0])
		return along(x.Stride, x)
	case ir.OpAdd, ir.OpPtrAdd:
		x, y := likelyShape(v.Args[0]), likelyShape(v.Args[1])
		return along(x.Stride+y.Stride*max(int64(v.Aux), 1), x, y)
	case ir.OpSub:
		x, y := likelyShape(v.Args[0]), likelyShape(v.Args[1])
		return along(x.Stride-y.Stride, x, y)
	case ir.OpSRem, ir.OpURem:
		x, divisor := likelyShape(v.Args[0]), v.Args[1]
		if likelyShape(divisor).IsUniform() && (!divisor.IsConst() || divisor.Int() >= longPeriod) {
			return along(x.Stride, x)
		}
	}
	return Varying
}
