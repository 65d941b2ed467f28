package opencl

import (
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/khr"
)

// The limits that are the runtime's own.
const (
	maxImageSize       = 16384 // of one and two dimensions
	maxImage3DSize     = 2048
	maxImageLayers     = 2048
	maxImageBufferSize = 1 << 27 // pixels: the largest such image still spans no more than 2 GB
	maxParameterSize   = 4096

	// preferredGroupMultiple fills a vector of floats.
	preferredGroupMultiple = 8

	// LeastMaxAllocation is granted without asking the system how much memory there is.
	LeastMaxAllocation = 128 << 20

	hostQueueProperties = khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | khr.QUEUE_PROFILING_ENABLE
	deviceExtensions    = feature.PlatformExtension | feature.HostExtension | feature.LanguageExtension
)

func maxAllocation() uint64 { return machine().MaxAllocation }

func allocatable(size uint64) bool { return size <= LeastMaxAllocation || size <= maxAllocation() }

// Info is clGetDeviceInfo.
func (d *Device) Info(name uint32) (any, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	if name == khr.DEVICE_PARENT_DEVICE {
		return optional(d.parent), nil
	}
	for _, group := range [...]func(uint32) any{d.identity, d.execution, d.nativeWidth, arithmetic, memoryLimit, languageFeature, imageLimit, intermediateLanguage, groupFeature, extensionQuery, absentFeature, pipeLimit, enqueueLimit} {
		if value := group(name); value != nil {
			return value, nil
		}
	}
	return nil, unknownQuery(name)
}

func (d *Device) name() string {
	if given := d.platform.config.deviceName; given != "" {
		return given
	}
	name := feature.PlatformName + " CPU"
	if model := processorModel(); model != "" {
		name += " on " + model
	}
	if reason := d.platform.executor.EngineReason(); reason != "" {
		name += " (interpreter: " + reason + ")"
	}
	return name
}

func (d *Device) identity(name uint32) any {
	switch name {
	case khr.DEVICE_TYPE:
		return d.platform.config.DeviceType
	case khr.DEVICE_PLATFORM:
		return d.platform
	case khr.DEVICE_NAME:
		return d.name()
	case khr.DEVICE_VENDOR:
		return feature.Vendor
	case khr.DEVICE_VENDOR_ID: // Khronos has assigned none, and applications key workarounds on others' IDs
		return uint32(0)
	case khr.DRIVER_VERSION:
		return feature.Release
	case khr.DEVICE_PROFILE:
		return feature.Profile
	case khr.DEVICE_VERSION:
		return feature.APIVersion
	case khr.DEVICE_NUMERIC_VERSION:
		return apiVersion
	case khr.DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: // none: the earliest date that has the prescribed form
		return "v0000-01-01-00"
	case khr.DEVICE_OPENCL_C_VERSION: // later versions are for CL_DEVICE_OPENCL_C_ALL_VERSIONS to report
		return "OpenCL C 2.0 " + feature.PlatformName
	case khr.DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
		return feature.MakeVersion(2, 0, 0)
	case khr.DEVICE_OPENCL_C_ALL_VERSIONS:
		const language = "OpenCL C"
		return []NameVersion{
			nameVersion(language, feature.MakeVersion(1, 0, 0)), nameVersion(language, feature.MakeVersion(1, 1, 0)),
			nameVersion(language, feature.MakeVersion(1, 2, 0)), nameVersion(language, feature.MakeVersion(2, 0, 0)),
			nameVersion(language, feature.MakeVersion(3, 0, 0)), nameVersion(language, feature.MakeVersion(3, 1, 0)),
		}
	case khr.DEVICE_OPENCL_C_FEATURES:
		return featureVersions(feature.LanguageFeature)
	case khr.DEVICE_EXTENSIONS:
		return featureNames(deviceExtensions)
	case khr.DEVICE_EXTENSIONS_WITH_VERSION:
		return featureVersions(deviceExtensions)
	case khr.DEVICE_AVAILABLE, khr.DEVICE_COMPILER_AVAILABLE, khr.DEVICE_LINKER_AVAILABLE:
		return true
	case khr.DEVICE_REFERENCE_COUNT:
		return d.referenceCount()
	}
	return nil
}

func (d *Device) execution(name uint32) any {
	switch name {
	case khr.DEVICE_MAX_COMPUTE_UNITS, khr.DEVICE_PARTITION_MAX_SUB_DEVICES:
		return uint32(d.units)
	case khr.DEVICE_PARTITION_PROPERTIES:
		return []uintptr{khr.DEVICE_PARTITION_EQUALLY, khr.DEVICE_PARTITION_BY_COUNTS}
	case khr.DEVICE_PARTITION_TYPE:
		if d.parent == nil {
			return []uintptr{0}
		}
		return d.partition
	case khr.DEVICE_MAX_CLOCK_FREQUENCY:
		return machine().ClockMHz
	case khr.DEVICE_MAX_WORK_ITEM_DIMENSIONS:
		return uint32(3)
	case khr.DEVICE_MAX_WORK_GROUP_SIZE:
		return uintptr(feature.MaxWorkGroupSize)
	case khr.DEVICE_MAX_WORK_ITEM_SIZES:
		return [3]uintptr{feature.MaxWorkGroupSize, feature.MaxWorkGroupSize, feature.MaxWorkGroupSize}
	case khr.DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return uintptr(preferredGroupMultiple)
	case khr.DEVICE_MAX_PARAMETER_SIZE:
		return uintptr(maxParameterSize)
	case khr.DEVICE_PRINTF_BUFFER_SIZE:
		return uintptr(feature.PrintfBufferSize)
	case khr.DEVICE_EXECUTION_CAPABILITIES:
		return uint64(khr.EXEC_KERNEL | khr.EXEC_NATIVE_KERNEL)
	case khr.DEVICE_QUEUE_ON_HOST_PROPERTIES:
		return uint64(hostQueueProperties)
	case khr.DEVICE_PROFILING_TIMER_RESOLUTION:
		return uintptr(timerResolution)
	case khr.DEVICE_PREFERRED_INTEROP_USER_SYNC:
		return true
	}
	return nil
}

// LaneBytes gives, for each query of a native vector width, the bytes that an element takes in a register.
var LaneBytes = map[uint32]int{
	khr.DEVICE_NATIVE_VECTOR_WIDTH_CHAR: 1, khr.DEVICE_NATIVE_VECTOR_WIDTH_SHORT: 2,
	khr.DEVICE_NATIVE_VECTOR_WIDTH_INT: 4, khr.DEVICE_NATIVE_VECTOR_WIDTH_LONG: 8,
	khr.DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: 4, khr.DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: 8,
	khr.DEVICE_NATIVE_VECTOR_WIDTH_HALF: 4, // its arithmetic is done in floats
}

func (d *Device) nativeWidth(name uint32) any {
	if bytes, ok := LaneBytes[name]; ok {
		return uint32(max(d.platform.executor.VectorBytes()/bytes, 1))
	}
	return nil
}

func arithmetic(name uint32) any {
	const (
		ieee     uint64 = khr.FP_DENORM | khr.FP_INF_NAN | khr.FP_ROUND_TO_NEAREST
		allModes        = ieee | khr.FP_ROUND_TO_ZERO | khr.FP_ROUND_TO_INF | khr.FP_FMA
	)
	switch name {
	// Work-items become vector lanes, as on a GPU, so a kernel gains nothing from vectors of its own.
	case khr.DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, khr.DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
		khr.DEVICE_PREFERRED_VECTOR_WIDTH_INT, khr.DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
		khr.DEVICE_PREFERRED_VECTOR_WIDTH_HALF, khr.DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
		khr.DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
		return uint32(1)
	case khr.DEVICE_HALF_FP_CONFIG:
		return ieee
	case khr.DEVICE_SINGLE_FP_CONFIG:
		return allModes | khr.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
	case khr.DEVICE_DOUBLE_FP_CONFIG:
		return allModes
	}
	return nil
}

func memoryLimit(name uint32) any {
	switch name {
	case khr.DEVICE_ADDRESS_BITS, khr.DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
		return uint32(64)
	case khr.DEVICE_ENDIAN_LITTLE, khr.DEVICE_HOST_UNIFIED_MEMORY:
		return true
	case khr.DEVICE_ERROR_CORRECTION_SUPPORT:
		return false
	case khr.DEVICE_GLOBAL_MEM_SIZE:
		return machine().GlobalMemory
	case khr.DEVICE_MAX_MEM_ALLOC_SIZE:
		return maxAllocation()
	case khr.DEVICE_GLOBAL_MEM_CACHE_TYPE:
		return uint32(khr.READ_WRITE_CACHE)
	case khr.DEVICE_GLOBAL_MEM_CACHE_SIZE:
		return machine().CacheSize
	case khr.DEVICE_MEM_BASE_ADDR_ALIGN:
		return uint32(8 * exec.Alignment)
	case khr.DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
		return uint32(exec.Alignment)
	case khr.DEVICE_MAX_CONSTANT_BUFFER_SIZE:
		return uint64(4 << 20)
	case khr.DEVICE_MAX_CONSTANT_ARGS:
		return uint32(64)
	case khr.DEVICE_LOCAL_MEM_TYPE:
		return uint32(khr.GLOBAL)
	case khr.DEVICE_LOCAL_MEM_SIZE:
		return uint64(feature.LocalMemorySize)
	case khr.DEVICE_SVM_CAPABILITIES:
		if NarrowHost {
			return uint64(0)
		}
		return uint64(SVMCapabilities)
	}
	return nil
}

func imageLimit(name uint32) any {
	switch name {
	case khr.DEVICE_IMAGE_SUPPORT:
		return true
	case khr.DEVICE_MAX_READ_IMAGE_ARGS, khr.DEVICE_MAX_WRITE_IMAGE_ARGS, khr.DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
		return uint32(128)
	case khr.DEVICE_MAX_SAMPLERS:
		return uint32(16)
	case khr.DEVICE_IMAGE2D_MAX_WIDTH, khr.DEVICE_IMAGE2D_MAX_HEIGHT:
		return uintptr(maxImageSize)
	case khr.DEVICE_IMAGE3D_MAX_WIDTH, khr.DEVICE_IMAGE3D_MAX_HEIGHT, khr.DEVICE_IMAGE3D_MAX_DEPTH:
		return uintptr(maxImage3DSize)
	case khr.DEVICE_IMAGE_MAX_BUFFER_SIZE:
		return uintptr(maxImageBufferSize)
	case khr.DEVICE_IMAGE_MAX_ARRAY_SIZE:
		return uintptr(maxImageLayers)
	case khr.DEVICE_IMAGE_PITCH_ALIGNMENT, khr.DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: // in pixels
		return uint32(1)
	}
	return nil
}
