package analysis

import (
	"math"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Offset is a pointer as a sum of bytes: Base + Constant + the Steps, each of which adds its index times its scale.
//
//	&m.rows[i].cells[j + 1]      Base &m, Constant 4, Steps (i, 64) and (j, 4)
type Offset struct {
	Base     *ir.Value // the first pointer that is no step from another
	Constant int64
	Steps    []*ir.Value // the PtrAdds whose index is no constant
}

// OffsetOf takes a pointer apart.
func OffsetOf(pointer *ir.Value) (o Offset) {
	for ; pointer.Op.IsPointerStep(); pointer = pointer.Args[0] {
		switch {
		case pointer.Op != ir.OpPtrAdd:
		case pointer.Args[1].IsConst():
			o.Constant += pointer.Args[1].Int() * int64(pointer.Aux)
		default:
			o.Steps = append(o.Steps, pointer)
		}
	}
	o.Base = pointer
	return o
}

// Bounds returns the least and the greatest distance from the base. Both are extreme if the sum could wrap.
func (o Offset) Bounds(ranges *Ranges) (low, high int64) {
	const near = 1 << 28
	areNear := func(numbers ...int64) bool { return -near < slices.Min(numbers) && slices.Max(numbers) < near }
	low, high = o.Constant, o.Constant
	known := areNear(o.Constant)
	for _, step := range o.Steps {
		index, scale := ranges.Of(step.Args[1]), int64(step.Aux)
		low, high = low+index.Low*scale, high+index.High*scale
		known = known && areNear(scale, index.Low, index.High, low, high)
	}
	if !known {
		return math.MinInt64, math.MaxInt64
	}
	return low, high
}
