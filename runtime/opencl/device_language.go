package opencl

import (
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/khr"
)

// languageFeature answers for the core of OpenCL C 2.0: address spaces, atomics and non-uniform work-groups.
func languageFeature(name uint32) any {
	const (
		orders uint64 = khr.DEVICE_ATOMIC_ORDER_RELAXED | khr.DEVICE_ATOMIC_ORDER_ACQ_REL | khr.DEVICE_ATOMIC_ORDER_SEQ_CST
		scopes uint64 = khr.DEVICE_ATOMIC_SCOPE_WORK_GROUP | khr.DEVICE_ATOMIC_SCOPE_DEVICE | khr.DEVICE_ATOMIC_SCOPE_ALL_DEVICES
	)
	switch name {
	case khr.DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, khr.DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
		return true
	case khr.DEVICE_MAX_GLOBAL_VARIABLE_SIZE, khr.DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
		return uintptr(feature.MaxVariableSize)
	case khr.DEVICE_ATOMIC_MEMORY_CAPABILITIES:
		return orders | scopes
	case khr.DEVICE_ATOMIC_FENCE_CAPABILITIES:
		return orders | scopes | khr.DEVICE_ATOMIC_SCOPE_WORK_ITEM
	case khr.DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, khr.DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, khr.DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:
		return uint64(khr.DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | khr.DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT | khr.DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT |
			khr.DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT | khr.DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | khr.DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT)
	case khr.DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, khr.DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,
		khr.DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: // that of the type
		return uint32(0)
	}
	return nil
}

// variableBytes returns the size of the program's variables in global memory.
func (b build) variableBytes() (total uint64) {
	if b.binary == nil {
		return 0
	}
	for _, g := range b.binary.Module().Globals {
		if g.IsProgramVariable() && !g.Declared {
			total += uint64(g.Size)
		}
	}
	return total
}
