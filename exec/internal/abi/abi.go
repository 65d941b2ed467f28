// Package abi fixes how a launch is laid out in memory for a group function: the IR function, made by
// the vectorizer, that runs whole work-groups.
//
// A group function is func(block, arena ptr, first, end i64). It runs the work-groups whose linear
// indexes, with dimension 0 varying fastest, lie in [first, end), which is never empty. The block is
// a Header followed by the arguments, and is only read. The arena belongs to the calling worker.
package abi

import (
	"unsafe"

	"github.com/weftcl/weft/internal/ir"
)

// Align is the alignment of the block, of the arena and of every local argument: that of a long16.
const Align = 128

// Header starts the block. Dimensions beyond WorkDim have size 1 and offset 0. NumGroups is rounded up.
type Header struct {
	GlobalOffset, GlobalSize, LocalSize, NumGroups [3]uint64
	WorkDim                                        uint64
	EnqueueLog                                     uint64
	// LocalArgBytes is the size of one group's local arguments, as a multiple of Align. The arena starts with the
	// kernel's local variables; the local arguments follow, and then what work-items keep across barriers.
	LocalArgBytes uint64
	// CacheRoom is how many bytes each work-item may touch if the caches are to hold those of the whole launch.
	CacheRoom uint64
}

// GroupSize returns the size of a work-group, which is below LocalSize where the range ends inside it.
func (h *Header) GroupSize(group [3]uint64) (size [3]uint64) {
	for d, full := range h.LocalSize {
		size[d] = min(full, h.GlobalSize[d]-group[d]*full)
	}
	return size
}

// ArgOffsets returns where each argument lies in the block, and the size of the block. Values,
// aggregates and samplers are stored as they are, buffers and images as an address, and a local
// argument as its 64-bit offset from the first of them. So the block is the same for every plan.
func ArgOffsets(kernel *ir.Kernel) (offsets []int64, size int64) {
	size = int64(unsafe.Sizeof(Header{}))
	for _, arg := range kernel.Args {
		bytes, align := int64(8), int64(8)
		if arg.Kind == ir.ArgValue || arg.Kind == ir.ArgAggregate {
			bytes, align = arg.Layout.Size, arg.Layout.Align
		}
		size = ir.AlignUp(size, align)
		offsets = append(offsets, size)
		size += bytes
	}
	return offsets, size
}
