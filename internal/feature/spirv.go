package feature

// SPIRVMinorVersions counts the versions of SPIR-V that Weft reads, from 1.0 on.
const SPIRVMinorVersions = 7

// SPIRVItem is something that a SPIR-V module may declare.
type SPIRVItem struct {
	Name   string
	Number uint32 // of a capability
	// Needs is the feature that it comes with, if any.
	Needs string
}

// Offered reports whether Weft accepts a module that declares the item.
func (i SPIRVItem) Offered() bool { return i.Needs == "" || Has(i.Needs) }

// SPIRVInstructionSets lists the extended instruction sets.
var SPIRVInstructionSets = []SPIRVItem{
	{Name: "OpenCL.std"},
	{Name: "OpenCL.DebugInfo.100"},
}

// SPIRVExtensions lists the extensions of SPIR-V.
var SPIRVExtensions = []SPIRVItem{
	{Name: "SPV_KHR_non_semantic_info"},
	{Name: "SPV_KHR_no_integer_wrap_decoration", Needs: "cl_khr_spirv_no_integer_wrap_decoration"},
	{Name: "SPV_KHR_linkonce_odr", Needs: "cl_khr_spirv_linkonce_odr"},
	{Name: "SPV_KHR_expect_assume", Needs: "cl_khr_expect_assume"},
	{Name: "SPV_KHR_bit_instructions", Needs: "cl_khr_extended_bit_ops"},
	{Name: "SPV_KHR_integer_dot_product", Needs: "cl_khr_integer_dot_product"},
	{Name: "SPV_KHR_subgroup_rotate", Needs: "cl_khr_subgroup_rotate"},
	{Name: "SPV_KHR_shader_clock", Needs: "cl_khr_kernel_clock"},
	{Name: "SPV_EXT_shader_atomic_float_add", Needs: "cl_ext_float_atomics"},
	{Name: "SPV_EXT_shader_atomic_float16_add", Needs: "cl_ext_float_atomics"},
	{Name: "SPV_EXT_shader_atomic_float_min_max", Needs: "cl_ext_float_atomics"},
}

// SPIRVCapabilities lists the capabilities.
var SPIRVCapabilities = []SPIRVItem{
	{"Addresses", 4, ""},
	{"Linkage", 5, ""},
	{"Kernel", 6, ""},
	{"Vector16", 7, ""},
	{"Float16Buffer", 8, ""},
	{"Float16", 9, "cl_khr_fp16"},
	{"Float64", 10, "cl_khr_fp64"},
	{"Int64", 11, ""},
	{"Int64Atomics", 12, "cl_khr_int64_base_atomics"},
	{"ImageBasic", 13, "__opencl_c_images"},
	{"ImageReadWrite", 14, "__opencl_c_read_write_images"},
	{"Pipes", 17, "__opencl_c_pipes"},
	{"Groups", 18, "__opencl_c_subgroups"},
	{"DeviceEnqueue", 19, "__opencl_c_device_enqueue"},
	{"LiteralSampler", 20, "__opencl_c_images"},
	{"Int16", 22, ""},
	{"GenericPointer", 38, "__opencl_c_generic_address_space"},
	{"Int8", 39, ""},
	{"Sampled1D", 43, "__opencl_c_images"},
	{"Image1D", 44, "__opencl_c_images"},
	{"SampledBuffer", 46, "__opencl_c_images"},
	{"ImageBuffer", 47, "__opencl_c_images"},
	{"SubgroupDispatch", 58, "__opencl_c_subgroups"},
	{"GroupNonUniform", 61, "__opencl_c_subgroups"},
	{"GroupNonUniformVote", 62, "cl_khr_subgroup_non_uniform_vote"},
	{"GroupNonUniformArithmetic", 63, "cl_khr_subgroup_non_uniform_arithmetic"},
	{"GroupNonUniformBallot", 64, "cl_khr_subgroup_ballot"},
	{"GroupNonUniformShuffle", 65, "cl_khr_subgroup_shuffle"},
	{"GroupNonUniformShuffleRelative", 66, "cl_khr_subgroup_shuffle_relative"},
	{"GroupNonUniformClustered", 67, "cl_khr_subgroup_clustered_reduce"},
	{"UniformDecoration", 71, ""},
	{"ShaderClockKHR", 5055, "cl_khr_kernel_clock"},
	{"AtomicFloat32MinMaxEXT", 5612, "cl_ext_float_atomics"},
	{"AtomicFloat64MinMaxEXT", 5613, "cl_ext_float_atomics"},
	{"AtomicFloat16MinMaxEXT", 5616, "cl_ext_float_atomics"},
	{"ExpectAssumeKHR", 5629, "cl_khr_expect_assume"},
	{"DotProductInput4x8Bit", 6017, "cl_khr_integer_dot_product"},
	{"DotProductInput4x8BitPacked", 6018, "cl_khr_integer_dot_product"},
	{"DotProduct", 6019, "cl_khr_integer_dot_product"},
	{"BitInstructions", 6025, "cl_khr_extended_bit_ops"},
	{"GroupNonUniformRotateKHR", 6026, "cl_khr_subgroup_rotate"},
	{"AtomicFloat32AddEXT", 6033, "cl_ext_float_atomics"},
	{"AtomicFloat64AddEXT", 6034, "cl_ext_float_atomics"},
	{"AtomicFloat16AddEXT", 6095, "cl_ext_float_atomics"},
}
