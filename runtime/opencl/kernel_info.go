package opencl

import (
	"cmp"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

// Info is clGetKernelInfo.
func (k *Kernel) Info(name uint32) (any, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	switch name {
	case khr.KERNEL_FUNCTION_NAME:
		return k.name, nil
	case khr.KERNEL_NUM_ARGS:
		return uint32(len(k.Args)), nil
	case khr.KERNEL_REFERENCE_COUNT:
		return k.referenceCount(), nil
	case khr.KERNEL_CONTEXT:
		return k.program.context, nil
	case khr.KERNEL_PROGRAM:
		return k.program, nil
	case khr.KERNEL_ATTRIBUTES:
		if k.program.origin == fromBinary || k.program.origin == fromIL { // as the specification has it
			return "", nil
		}
		return k.Attributes, nil
	}
	return nil, unknownQuery(name)
}

// WorkGroupInfo is clGetKernelWorkGroupInfo. hasDevice is false for a null handle.
func (k *Kernel) WorkGroupInfo(device *Device, hasDevice bool, name uint32) (any, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	if !hasDevice && len(k.program.devices) == 1 {
		device = k.program.devices[0]
	}
	i, err := device.findIn(k.program.devices, "kernel")
	if err != nil {
		return nil, err
	}
	e := k.entries[i]
	if e.code == nil {
		return nil, Errorf(khr.INVALID_DEVICE, "the kernel is not built for this device")
	}
	switch name {
	case khr.KERNEL_WORK_GROUP_SIZE:
		if size := k.requiredLocalSize(); size[0] != 0 {
			return uintptr(min(size[0]*size[1]*size[2], feature.MaxWorkGroupSize)), nil
		}
		return uintptr(cmp.Or(k.RequiredSubGroups*ir.SubGroupSize, feature.MaxWorkGroupSize)), nil
	case khr.KERNEL_COMPILE_WORK_GROUP_SIZE:
		return narrow(k.requiredLocalSize()), nil
	case khr.KERNEL_LOCAL_MEM_SIZE:
		return k.localMemory(e), nil
	case khr.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return uintptr(preferredGroupMultiple), nil
	case khr.KERNEL_PRIVATE_MEM_SIZE:
		return uint64(e.kernel.PrivateMemory()), nil
	case khr.KERNEL_GLOBAL_WORK_SIZE:
		return nil, invalidValue("only a built-in kernel has a largest global size")
	}
	return nil, unknownQuery(name)
}

func (k *Kernel) requiredLocalSize() [3]uint64 {
	size := k.RequiredLocalSize
	return [3]uint64{uint64(size[0]), uint64(size[1]), uint64(size[2])}
}

// ArgInfo is clGetKernelArgInfo.
func (k *Kernel) ArgInfo(index, name uint32) (any, error) {
	p, err := k.parameter(index)
	if err != nil {
		return nil, err
	}
	if !k.program.hasArgInfo() {
		return nil, Errorf(khr.KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without %s", argInfoOption)
	}
	switch name {
	case khr.KERNEL_ARG_ADDRESS_QUALIFIER:
		return addressQualifier(p), nil
	case khr.KERNEL_ARG_ACCESS_QUALIFIER:
		return [...]uint32{
			ir.AccessNone: khr.KERNEL_ARG_ACCESS_NONE, ir.AccessReadOnly: khr.KERNEL_ARG_ACCESS_READ_ONLY,
			ir.AccessWriteOnly: khr.KERNEL_ARG_ACCESS_WRITE_ONLY, ir.AccessReadWrite: khr.KERNEL_ARG_ACCESS_READ_WRITE,
		}[p.Access], nil
	case khr.KERNEL_ARG_TYPE_NAME:
		return p.TypeName, nil
	case khr.KERNEL_ARG_TYPE_QUALIFIER:
		return typeQualifier(p), nil
	case khr.KERNEL_ARG_NAME:
		return p.Name, nil
	}
	return nil, unknownQuery(name)
}

func addressQualifier(p *ir.Arg) uint32 {
	switch {
	case p.Kind == ir.ArgLocal:
		return khr.KERNEL_ARG_ADDRESS_LOCAL
	case p.Kind == ir.ArgBuffer && p.Space == ir.SpaceConstant:
		return khr.KERNEL_ARG_ADDRESS_CONSTANT
	case p.Kind == ir.ArgBuffer, p.Kind == ir.ArgImage:
		return khr.KERNEL_ARG_ADDRESS_GLOBAL
	}
	return khr.KERNEL_ARG_ADDRESS_PRIVATE
}

func typeQualifier(p *ir.Arg) uint64 {
	if p.Pipe {
		return khr.KERNEL_ARG_TYPE_PIPE
	}
	if p.Kind != ir.ArgBuffer && p.Kind != ir.ArgLocal {
		return khr.KERNEL_ARG_TYPE_NONE
	}
	return uint64(toBit(p.Const || p.Space == ir.SpaceConstant)*khr.KERNEL_ARG_TYPE_CONST |
		toBit(p.Restrict)*khr.KERNEL_ARG_TYPE_RESTRICT | toBit(p.Volatile)*khr.KERNEL_ARG_TYPE_VOLATILE)
}
