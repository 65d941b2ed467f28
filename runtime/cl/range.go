package cl

import (
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Range is the set of work-items of a launch.
type Range struct{ global, local, offset []int }

// Global returns a range of one, two or three dimensions, whose work-groups Weft chooses.
func Global(sizes ...int) Range { return Range{global: sizes} }

// Local returns the range with work-groups of the given size. It must divide the range, unless the program
// is SPIR-V or is built with -cl-std=CL2.0 or later: then the last work-groups may be smaller.
func (r Range) Local(sizes ...int) Range {
	r.local = sizes
	return r
}

// Offset returns the range with global IDs that start at the given ones.
func (r Range) Offset(ids ...int) Range {
	r.offset = ids
	return r
}

func (r Range) convert() (opencl.Range, error) {
	var numbers [3][3]uint64
	var starts [3]*uint64
	for i, list := range [...][]int{r.global, r.local, r.offset} {
		if len(list) == 0 {
			continue
		}
		if len(list) != len(r.global) || len(list) > 3 {
			return opencl.Range{}, opencl.Errorf(khr.INVALID_WORK_DIMENSION,
				"global size %v, local size %v and offset %v must have the same 1 to 3 dimensions", r.global, r.local, r.offset)
		}
		for d, n := range list {
			if n < 0 {
				code := [...]int32{khr.INVALID_GLOBAL_WORK_SIZE, khr.INVALID_WORK_ITEM_SIZE, khr.INVALID_GLOBAL_OFFSET}[i]
				return opencl.Range{}, opencl.Errorf(code, "%v has a negative number", list)
			}
			numbers[i][d] = uint64(n)
		}
		starts[i] = &numbers[i][0]
	}
	return opencl.Range{Dims: uint32(len(r.global)), Global: starts[0], Local: starts[1], Offset: starts[2]}, nil
}
