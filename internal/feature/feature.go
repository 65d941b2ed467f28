// Package feature is the one table of what Weft offers. Extension strings, device queries, predefined
// macros and the table in the manual all derive from it.
package feature

// Names that the platform and the device report.
const (
	PlatformName = "Weft"
	Vendor       = "The Weft Authors"
	Release      = "0.1.0"
	Profile      = "FULL_PROFILE"
	APIVersion   = "OpenCL 3.1 " + PlatformName + " " + Release
	ICDSuffix    = "WEFT"
)

// Limits that the compiler, the engines and the runtime share.
const (
	MaxWorkGroupSize = 4096
	LocalMemorySize  = 256 << 10 // more than GPUs offer, and still within the second-level cache
	MaxVariableSize  = 1 << 28
	PrintfBufferSize = 4 << 20
	// These bound what a launch and all its descendants have enqueued and not yet completed.
	DeviceQueueSize = 16 << 20
	MaxDeviceEvents = 1 << 17
)

// Version is a version in the packed form of cl_version.
type Version uint32

// MakeVersion packs a version.
func MakeVersion(major, minor, patch int) Version { return Version(major<<22 | minor<<12 | patch) }

// Kind says where a feature is announced.
type Kind uint8

// The kinds.
const (
	// PlatformExtension is listed by the platform and by the device.
	PlatformExtension Kind = 1 << iota
	// HostExtension is listed by the device.
	HostExtension
	// LanguageExtension is listed by the device, and is a macro in kernels.
	LanguageExtension
	// LanguageFeature is an optional part of OpenCL C 3.0, and a macro in kernels of that version.
	LanguageFeature
)

// Feature is an extension or an optional part of the language.
type Feature struct {
	Name    string
	Kind    Kind
	Version Version
}

var (
	v1 = MakeVersion(1, 0, 0)
	v3 = MakeVersion(3, 0, 0)
)

var table = []Feature{
	{"cl_khr_icd", PlatformExtension, v1},
	{"cl_khr_extended_versioning", PlatformExtension, v1},
	{"cl_khr_byte_addressable_store", LanguageExtension, v1},
	{"cl_khr_global_int32_base_atomics", LanguageExtension, v1},
	{"cl_khr_global_int32_extended_atomics", LanguageExtension, v1},
	{"cl_khr_local_int32_base_atomics", LanguageExtension, v1},
	{"cl_khr_local_int32_extended_atomics", LanguageExtension, v1},
	{"cl_khr_int64_base_atomics", LanguageExtension, v1},
	{"cl_khr_int64_extended_atomics", LanguageExtension, v1},
	{"cl_khr_fp16", LanguageExtension, v1},
	{"cl_khr_fp64", LanguageExtension, v1},
	{"cl_khr_3d_image_writes", LanguageExtension, v1},
	{"cl_khr_device_enqueue_local_arg_types", LanguageExtension, v1},
	{"cl_khr_depth_images", LanguageExtension, v1},
	{"cl_ext_float_atomics", LanguageExtension, v1},
	{"cl_khr_image2d_from_buffer", HostExtension, v1},
	{"cl_khr_il_program", HostExtension, v1},
	{"cl_khr_spirv_queries", HostExtension, v1},
	{"cl_khr_spirv_no_integer_wrap_decoration", HostExtension, v1},
	{"cl_khr_spirv_linkonce_odr", HostExtension, v1},
	{"cl_khr_expect_assume", HostExtension, v1},
	{"cl_khr_subgroup_extended_types", LanguageExtension, v1},
	{"cl_khr_subgroup_shuffle", LanguageExtension, v1},
	{"cl_khr_subgroup_shuffle_relative", LanguageExtension, v1},
	{"cl_khr_subgroup_rotate", LanguageExtension, v1},
	{"cl_khr_subgroup_non_uniform_vote", LanguageExtension, v1},
	{"cl_khr_subgroup_ballot", LanguageExtension, v1},
	{"cl_khr_subgroup_non_uniform_arithmetic", LanguageExtension, v1},
	{"cl_khr_subgroup_clustered_reduce", LanguageExtension, v1},
	{"cl_khr_extended_bit_ops", LanguageExtension, v1},
	{"cl_khr_integer_dot_product", LanguageExtension, MakeVersion(2, 0, 0)},
	{"cl_khr_kernel_clock", LanguageExtension, v1},
	{"cl_khr_device_uuid", HostExtension, v1},
	{"cl_khr_suggested_local_work_size", HostExtension, v1},
	{"__opencl_c_int64", LanguageFeature, v3},
	{"__opencl_c_fp64", LanguageFeature, v3},
	{"__opencl_c_images", LanguageFeature, v3},
	{"__opencl_c_3d_image_writes", LanguageFeature, v3},
	{"__opencl_c_read_write_images", LanguageFeature, v3},
	{"__opencl_c_generic_address_space", LanguageFeature, v3},
	{"__opencl_c_program_scope_global_variables", LanguageFeature, v3},
	{"__opencl_c_pipes", LanguageFeature, v3},
	{"__opencl_c_device_enqueue", LanguageFeature, v3},
	{"__opencl_c_atomic_order_acq_rel", LanguageFeature, v3},
	{"__opencl_c_atomic_order_seq_cst", LanguageFeature, v3},
	{"__opencl_c_atomic_scope_device", LanguageFeature, v3},
	{"__opencl_c_atomic_scope_all_devices", LanguageFeature, v3},
	{"__opencl_c_ext_fp16_global_atomic_load_store", LanguageFeature, v3},
	{"__opencl_c_ext_fp16_local_atomic_load_store", LanguageFeature, v3},
	{"__opencl_c_ext_fp16_global_atomic_add", LanguageFeature, v3},
	{"__opencl_c_ext_fp16_global_atomic_min_max", LanguageFeature, v3},
	{"__opencl_c_ext_fp16_local_atomic_add", LanguageFeature, v3},
	{"__opencl_c_ext_fp16_local_atomic_min_max", LanguageFeature, v3},
	{"__opencl_c_ext_fp32_global_atomic_add", LanguageFeature, v3},
	{"__opencl_c_ext_fp32_global_atomic_min_max", LanguageFeature, v3},
	{"__opencl_c_ext_fp32_local_atomic_add", LanguageFeature, v3},
	{"__opencl_c_ext_fp32_local_atomic_min_max", LanguageFeature, v3},
	{"__opencl_c_ext_fp64_global_atomic_add", LanguageFeature, v3},
	{"__opencl_c_ext_fp64_global_atomic_min_max", LanguageFeature, v3},
	{"__opencl_c_ext_fp64_local_atomic_add", LanguageFeature, v3},
	{"__opencl_c_ext_fp64_local_atomic_min_max", LanguageFeature, v3},
	{"__opencl_c_subgroups", LanguageFeature, v3},
	{"__opencl_c_work_group_collective_functions", LanguageFeature, v3},
	{"__opencl_c_integer_dot_product_input_4x8bit", LanguageFeature, v3},
	{"__opencl_c_integer_dot_product_input_4x8bit_packed", LanguageFeature, v3},
	{"__opencl_c_kernel_clock_scope_device", LanguageFeature, v3},
	{"__opencl_c_kernel_clock_scope_work_group", LanguageFeature, v3},
	{"__opencl_c_kernel_clock_scope_sub_group", LanguageFeature, v3},
}

// Of returns the features of any of the kinds.
func Of(kinds Kind) []Feature {
	var features []Feature
	for _, f := range table {
		if f.Kind&kinds != 0 {
			features = append(features, f)
		}
	}
	return features
}

// Has reports whether Weft offers the named feature.
func Has(name string) bool {
	for _, f := range table {
		if f.Name == name {
			return true
		}
	}
	return false
}
