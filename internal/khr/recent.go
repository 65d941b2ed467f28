package khr

// The constants of extensions that are newer than the headers of stable Linux distributions.
const (
	DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR     = 0x1076
	DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR     = 1
	DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR = 2
	DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR  = 4
)
