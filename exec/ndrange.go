package exec

import (
	"math"
	"math/bits"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
)

// setRange checks the launch's range, and fills in the header and the number of work-groups.
func (r *run) setRange(l *Launch) error {
	k, h, ones := r.kernel, &r.header, [3]uint64{1, 1, 1}
	if l.Dims < 1 || l.Dims > 3 {
		return k.errorf(ErrInvalidLaunch, "%d dimensions", l.Dims)
	}
	demands := k.source.Kernel
	if err := demands.CheckSubGroups(); err != nil {
		return k.errorf(ErrInvalidLaunch, "%v", err)
	}
	*h = abi.Header{GlobalSize: ones, LocalSize: ones, WorkDim: uint64(l.Dims)}
	items, given := uint64(1), false
	for d := range l.Dims {
		h.GlobalOffset[d], h.GlobalSize[d], h.LocalSize[d] = l.Offset[d], l.Global[d], l.Local[d]
		given = given || l.Local[d] != 0
		var overflow uint64
		if overflow, items = bits.Mul64(items, l.Global[d]); overflow != 0 || items > math.MaxInt64 || l.Offset[d] > ^l.Global[d] {
			return k.errorf(ErrInvalidLaunch, "the range overflows in dimension %d", d)
		}
	}
	if r.groups = 0; items == 0 {
		return nil
	}
	required := demands.DefaultLocalSize(h.GlobalSize)
	r.chosenSize = !given && required[0] == 0
	switch r.sizeVaries = r.chosenSize; {
	case r.chosenSize && r.hasFewItems() && k.survey().loopsAlone():
		h.LocalSize = ones // so that every thread gets some
	case r.chosenSize:
		h.LocalSize = chooseLocalSize(h.GlobalSize, k.survey().cooperates, r.plannedThreads())
	case !given:
		h.LocalSize = required
	case demands.RequiredLocalSize[0] != 0 && required != h.LocalSize:
		return k.errorf(ErrInvalidLaunch, "local size %v is not the required %v", h.LocalSize, required)
	}
	for d, size := range h.LocalSize {
		if size == 0 {
			return k.errorf(ErrInvalidLaunch, "the local size is zero in dimension %d", d)
		}
		h.NumGroups[d] = (h.GlobalSize[d]-1)/size + 1
		r.sizeVaries = r.sizeVaries || h.NumGroups[d]*size != h.GlobalSize[d]
	}
	if max(volume(h.LocalSize), h.LocalSize[0], h.LocalSize[1], h.LocalSize[2]) > feature.MaxWorkGroupSize {
		return k.errorf(ErrInvalidLaunch, "local size %v has more than %d work-items", h.LocalSize, feature.MaxWorkGroupSize)
	}
	if !demands.AllowsGroupsOf(volume(h.LocalSize)) {
		return k.errorf(ErrInvalidLaunch, "local size %v does not make the required %d sub-groups", h.LocalSize, demands.RequiredSubGroups)
	}
	r.groups = volume(h.NumGroups)
	return nil
}

// reshapeGroups chooses the local size again, as the variant wants: with dimensions 0 and 1 in each other's roles, or with
// a multiple of some number of rows, or both.
func (r *run) reshapeGroups() {
	h, rows := &r.header, max(r.variant.wantsRows, 1)
	turn := func(size [3]uint64) [3]uint64 {
		if r.variant.wantsColumns {
			size[0], size[1] = size[1], size[0]
		}
		return size
	}
	bands := turn(h.GlobalSize)
	bands[1] = (bands[1]-1)/rows + 1
	local := chooseLocalSize(bands, false, r.plannedThreads())
	local[1] *= rows
	h.LocalSize = turn(local)
	for d, size := range h.LocalSize {
		h.NumGroups[d] = (h.GlobalSize[d]-1)/size + 1
	}
	r.groups = volume(h.NumGroups)
}

func volume(size [3]uint64) uint64 { return size[0] * size[1] * size[2] }

const (
	widestVector   = 64 // in work-items
	shortestColumn = 8
	shortestBundle = 8  // in groups
	groupOverhead  = 16 // the cost of starting a group, in work-items

	largestChoice = 1024
	// Kernels that cooperate often size their local arrays for what a GPU would choose.
	largestCooperatingChoice = 256
)

// chooseLocalSize picks the divisor along dimension 0 that best fills the vectors and the threads.
// A group that is still small then grows along the other dimensions.
func chooseLocalSize(global [3]uint64, cooperates bool, threads int) [3]uint64 {
	limit, items := uint64(largestChoice), volume(global)
	if cooperates {
		limit = largestCooperatingChoice
	}
	local, best := [3]uint64{1, 1, 1}, 0.0
	consider := func(size uint64) {
		groups := float64(items / size)
		lanes := float64(ir.AlignUp(int64(size), widestVector) + groupOverhead)
		if score := float64(size) / lanes * groups / (groups + float64(threads)); size <= limit && score > best {
			local[0], best = size, score
		}
	}
	step := uint64(1)
	if global[0]%widestVector == 0 {
		step = widestVector
	}
	steps := global[0] / step
	for n := uint64(1); n*step <= limit && n*n <= steps; n++ {
		if steps%n == 0 {
			consider(n * step)
			consider(steps / n * step)
		}
	}
	for d := 1; d < len(local); d++ {
		for global[d]%(2*local[d]) == 0 && volume(local) < widestVector && items/volume(local) >= 4*uint64(threads) {
			local[d] *= 2
		}
	}
	return local
}
