package opencl

import (
	"unsafe"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

func subGroupsIn(items uint64) uintptr {
	return uintptr((items + ir.SubGroupSize - 1) / ir.SubGroupSize)
}

// SubGroupQuery is a question to clGetKernelSubGroupInfo.
type SubGroupQuery struct {
	Name      uint32
	Input     unsafe.Pointer
	InputSize uint64
	Room      uint64 // for the answer, which decides the dimensions of a local size
}

// SubGroupInfo is clGetKernelSubGroupInfo. hasDevice is false for a null handle.
func (k *Kernel) SubGroupInfo(device *Device, hasDevice bool, q SubGroupQuery) (any, error) {
	limit, err := k.WorkGroupInfo(device, hasDevice, khr.KERNEL_WORK_GROUP_SIZE)
	if err != nil {
		return nil, err
	}
	largest := uint64(limit.(uintptr))
	switch q.Name {
	case khr.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, khr.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		local, err := q.sizes(3)
		if err != nil {
			return nil, err
		}
		if q.Name == khr.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE {
			return uintptr(ir.SubGroupSize), nil
		}
		return subGroupsIn(local[0] * local[1] * local[2]), nil
	case khr.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
		count, err := q.sizes(1)
		if err != nil {
			return nil, err
		}
		local := [3]uint64{count[0] * ir.SubGroupSize, 1, 1}
		required := k.requiredLocalSize()
		allowed := k.AllowsGroupsOf(local[0]) && (required[0] == 0 || required == local)
		if count[0] == 0 || count[0] > largest/ir.SubGroupSize || !allowed {
			local = [3]uint64{}
		}
		sizes := narrow(local)
		return sizes[:min(max(q.Room/pointerSize, 1), 3)], nil
	case khr.KERNEL_MAX_NUM_SUB_GROUPS:
		return subGroupsIn(largest), nil
	case khr.KERNEL_COMPILE_NUM_SUB_GROUPS:
		return uintptr(k.RequiredSubGroups), nil
	}
	return nil, unknownQuery(q.Name)
}

// sizes reads an input of at most so many sizes, and pads it with ones.
func (q SubGroupQuery) sizes(most uint64) ([3]uint64, error) {
	sizes, count := [3]uint64{1, 1, 1}, q.InputSize/pointerSize
	switch {
	case q.Input == nil:
		return sizes, missing("the query's input")
	case q.InputSize%pointerSize != 0 || count < 1 || count > most:
		return sizes, invalidValue("the query's input has %d bytes; it must be 1 to %d sizes of %d bytes", q.InputSize, most, pointerSize)
	}
	for i, size := range unsafe.Slice((*uintptr)(q.Input), count) {
		sizes[i] = uint64(size)
	}
	return sizes, nil
}

// groupFeature answers the device's queries about sub-groups and collectives.
func groupFeature(name uint32) any {
	switch name {
	case khr.DEVICE_MAX_NUM_SUB_GROUPS:
		return uint32(subGroupsIn(feature.MaxWorkGroupSize))
	case khr.DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: // those of a work-group share one thread
		return false
	case khr.DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
		return true
	}
	return nil
}
