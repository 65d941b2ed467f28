package preprocess

// runtimeConstants are those of pipes and of device-side enqueue, with clang's values, on which SPIR-V
// modules rely. Before OpenCL C 2.0 the names are the program's.
var runtimeConstants = [...]entry[string]{
	{"CLK_NULL_RESERVE_ID", "(__builtin_astype(-1L, reserve_id_t))"},
	{"CLK_NULL_EVENT", "(__builtin_astype(-1L, clk_event_t))"}, {"CLK_NULL_QUEUE", "0"},
	{"CL_COMPLETE", "0"}, {"CL_RUNNING", "1"}, {"CL_SUBMITTED", "2"}, {"CL_QUEUED", "3"},
	{"CLK_ENQUEUE_FLAGS_NO_WAIT", "0"}, {"CLK_ENQUEUE_FLAGS_WAIT_KERNEL", "1"}, {"CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP", "2"},
	{"CLK_PROFILING_COMMAND_EXEC_TIME", "1"},
	{"CLK_SUCCESS", "0"}, {"CLK_OUT_OF_RESOURCES", "(-5)"}, {"CLK_INVALID_ARG_SIZE", "(-51)"},
	{"CLK_INVALID_EVENT_WAIT_LIST", "(-57)"}, {"CLK_EVENT_ALLOCATION_FAILURE", "(-100)"}, {"CLK_ENQUEUE_FAILURE", "(-101)"},
	{"CLK_INVALID_QUEUE", "(-102)"}, {"CLK_INVALID_NDRANGE", "(-160)"}, {"CLK_DEVICE_QUEUE_FULL", "(-161)"},
}
