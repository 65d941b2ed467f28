package khr

// The queries of cl_khr_spirv_queries, which is newer than the headers of stable Linux distributions.
const (
	DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS = 0x12b9
	DEVICE_SPIRV_EXTENSIONS                = 0x12ba
	DEVICE_SPIRV_CAPABILITIES              = 0x12bb
)
