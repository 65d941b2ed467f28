package cl

import (
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Limits are what a device refuses to exceed. Sizes are in bytes.
type Limits struct {
	GroupSize      int   // the work-items of a work-group
	LocalMemory    int64 // a work-group's local variables and arguments together
	ConstantBuffer int64 // an argument in constant memory
	BufferSize     int64 // a buffer, or a slice that is an argument
}

// lower returns the lesser of a limit and a wish, where a wish of zero is none.
func lower[T int | int64](limit, wish T) T {
	if wish == 0 {
		return limit
	}
	return min(limit, wish)
}

func (l Limits) within(device Limits) Limits {
	return Limits{
		GroupSize: lower(device.GroupSize, l.GroupSize), LocalMemory: lower(device.LocalMemory, l.LocalMemory),
		ConstantBuffer: lower(device.ConstantBuffer, l.ConstantBuffer), BufferSize: lower(device.BufferSize, l.BufferSize),
	}
}

func exceeds(size uint64, limit int64) bool { return limit != 0 && size > uint64(limit) }

func (l Limits) checkBuffer(size uint64) error {
	if exceeds(size, l.BufferSize) {
		return opencl.Errorf(khr.INVALID_BUFFER_SIZE, "a buffer of %d bytes is above the device's limit of %d", size, l.BufferSize)
	}
	return nil
}

// fitRange checks the size of the work-groups, or chooses one within the limit.
func (l Limits) fitRange(r Range, k *Kernel) (Range, error) {
	if l.GroupSize == 0 || len(r.global) == 0 {
		return r, nil
	}
	local := r.local
	if required := k.requiredLocal(); len(local) == 0 && required[0] != 0 {
		local = required[:]
	}
	if len(local) == 0 {
		size := max(min(l.GroupSize, r.global[0]), 1)
		for r.global[0]%size != 0 {
			size--
		}
		return r.Local([]int{size, 1, 1}[:min(len(r.global), 3)]...), nil
	}
	items := 1
	for _, size := range local {
		items *= size
	}
	if items > l.GroupSize {
		return r, opencl.Errorf(khr.INVALID_WORK_GROUP_SIZE, "local size %v makes %d work-items, and the device's limit is %d", local, items, l.GroupSize)
	}
	return r, nil
}

// checkLocalMemory checks a kernel whose arguments are set.
func (l Limits) checkLocalMemory(bound *opencl.Kernel, device *opencl.Device) error {
	if l.LocalMemory == 0 {
		return nil
	}
	if needed := answer[uint64](bound.WorkGroupInfo(device, true, khr.KERNEL_LOCAL_MEM_SIZE)); exceeds(needed, l.LocalMemory) {
		return opencl.Errorf(khr.OUT_OF_RESOURCES, "kernel %s needs %d bytes of local memory, and the device has %d",
			answer[string](bound.Info(khr.KERNEL_FUNCTION_NAME)), needed, l.LocalMemory)
	}
	return nil
}
