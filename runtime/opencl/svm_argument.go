package opencl

import (
	"slices"
	"unsafe"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

// indirect is what a kernel may reach through pointers that it finds in memory.
type indirect struct {
	pointers []unsafe.Pointer // into allocations; replaced, never changed
	system   bool             // any memory of the process, as it is by default
}

// SetSVMPointer is clSetKernelArgSVMPointer.
func (k *Kernel) SetSVMPointer(index uint32, pointer unsafe.Pointer) error {
	p, err := k.parameter(index)
	if err != nil {
		return err
	}
	if p.Kind != ir.ArgBuffer || p.Pipe {
		return k.ArgError(khr.INVALID_ARG_VALUE, index, "is not a pointer to global or constant memory")
	}
	k.arguments[index] = argument{set: true, pointer: pointer}
	return nil
}

// SetSVMPointers names the allocations that the kernel reaches other than through its arguments.
func (k *Kernel) SetSVMPointers(pointers []unsafe.Pointer) {
	k.indirect.pointers = slices.Clone(pointers)
}

// SetExecInfo is clSetKernelExecInfo.
func (k *Kernel) SetExecInfo(name uint32, size uint64, value unsafe.Pointer) error {
	const boolSize = 4
	if err := k.check(); err != nil {
		return err
	}
	switch {
	case value == nil && size != 0:
		return missing("the value")
	case name == khr.KERNEL_EXEC_INFO_SVM_PTRS && size%pointerSize == 0:
		k.SetSVMPointers(unsafe.Slice((*unsafe.Pointer)(value), size/pointerSize))
	case name == khr.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && size == boolSize:
		k.indirect.system = *(*uint32)(value) != khr.FALSE
	default:
		return invalidValue("%#x is not a setting of a kernel that takes %d bytes", name, size)
	}
	return nil
}

// captureIndirect gives the launch all that its kernel reaches indirectly. Hosts need not name that where
// the system's memory is shared, so the interpreter, which checks bounds, hears of every allocation.
func (c *command) captureIndirect(k *Kernel) {
	l, context, first := c.launch, k.owner(), len(c.mems)
	l.SystemMemory = k.indirect.system
	for _, p := range k.indirect.pointers {
		l.SystemMemory = c.useShared(context, p) == nil && p != nil || l.SystemMemory
	}
	if l.Inspection != nil || context.platform.executor.Engine() == exec.Interpreter || context.platform.config.Compare {
		first = len(c.mems)
		c.mems = context.shared.holdAll(c.mems)
	}
	for _, m := range c.mems[first:] {
		l.Shared = append(l.Shared, m.memory)
	}
}

// pointerArg returns the value of a pointer to global or constant memory.
func (c *command) pointerArg(k *Kernel, a *argument) exec.Arg {
	switch {
	case a.pointer != nil:
		if m := c.useShared(k.owner(), a.pointer); m != nil {
			return exec.PointerArg(a.pointer, m.memory)
		}
		return exec.PointerArg(a.pointer, nil)
	case a.mem == nil:
		return exec.BufferArg(nil)
	case a.mem.allocation() != nil:
		return exec.PointerArg(a.mem.start(), a.mem.allocation().memory)
	}
	return exec.BufferArg(a.mem.memory)
}
