package opencl

import "github.com/weftcl/weft/internal/khr"

// This file gives the answers that OpenCL 3.1 prescribes for optional features that the device lacks.

// Absent answers a call that belongs to a feature that the device lacks, such as "sharing with OpenGL". subject is
// the call's first argument.
func Absent(subject Object, feature string) error {
	if err := subject.check(); err != nil {
		return err
	}
	return Errorf(khr.INVALID_OPERATION, "the device does not support %s", feature)
}

// NewProgramWithBuiltInKernels is clCreateProgramWithBuiltInKernels.
func (c *Context) NewProgramWithBuiltInKernels(devices []*Device) (*Program, error) {
	if err := c.checkDevices(devices); err != nil {
		return nil, err
	}
	return nil, invalidValue("the device has no built-in kernels")
}

func absentFeature(name uint32) any {
	switch name {
	case khr.DEVICE_BUILT_IN_KERNELS:
		return ""
	case khr.DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
		return []NameVersion{}
	case khr.DEVICE_PARTITION_AFFINITY_DOMAIN:
		return uint64(0)
	}
	return nil
}
