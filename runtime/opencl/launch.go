package opencl

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

// launch is a kernel with a copy of its arguments.
type launch struct {
	entry
	exec.Launch
	values []byte
}

func (l *launch) reset() {
	*l = launch{Launch: exec.Launch{Args: emptied(l.Args), Shared: emptied(l.Shared)}, values: l.values[:0]}
}

// Range is an NDRange. Each pointer is null or points to one number for each dimension.
type Range struct {
	Dims                  uint32
	Offset, Global, Local *uint64
}

// NDRange is clEnqueueNDRangeKernel.
func (q *Queue) NDRange(k *Kernel, r Range, o Order) (*Event, error) {
	return q.enqueueKernel(khr.COMMAND_NDRANGE_KERNEL, k, r, o)
}

// Task is clEnqueueTask.
func (q *Queue) Task(k *Kernel, o Order) (*Event, error) {
	one := uint64(1)
	return q.enqueueKernel(khr.COMMAND_TASK, k, Range{Dims: 1, Global: &one, Local: &one}, o)
}

func (q *Queue) enqueueKernel(kind uint32, k *Kernel, r Range, o Order) (*Event, error) {
	c, err := q.kernelCommand(kind, k, r, o)
	if err != nil {
		return nil, err
	}
	return q.submit(c, o)
}

// kernelCommand checks and captures a launch, which the caller must submit or discard.
func (q *Queue) kernelCommand(kind uint32, k *Kernel, r Range, o Order) (*command, error) {
	if err := q.checkOnHost(); err != nil {
		return nil, err
	}
	if err := k.check(); err != nil {
		return nil, err
	}
	if k.owner() != q.context {
		return nil, foreign("the kernel")
	}
	e, err := k.entryFor(q.device)
	if err != nil {
		return nil, err
	}
	c := newCommand(kind)
	if c.launch == nil {
		c.launch = new(launch)
	}
	e.code.hold()
	c.launch.entry, c.launch.Output, c.launch.Threads = e, q.context.platform.config.Output, q.device.units
	c.launch.Enqueue = q.enqueueSettings(e.code)
	observers := cmp.Or(o.Observers, &q.context.platform.config.Observers)
	c.launch.Inspection, c.launch.Meter = k.inspection(observers.Session), observers.Meter
	if err = c.captureArguments(k); err == nil {
		err = c.launch.setRange(r, k.Kernel)
	}
	if needed := k.localMemory(e); err == nil && needed > feature.LocalMemorySize {
		err = Errorf(khr.OUT_OF_RESOURCES, "kernel %s needs %d bytes of local memory, and the device has %d", k.name, needed, feature.LocalMemorySize)
	}
	if err != nil {
		c.discard()
		return nil, err
	}
	inspect.NoteLaunch()
	return c, nil
}

func (c *command) captureArguments(k *Kernel) error {
	l := c.launch
	l.Args = slices.Grow(l.Args, len(k.arguments))
	l.values = append(l.values, k.values...)
	for i := range k.arguments {
		a := &k.arguments[i]
		if !a.set {
			return k.ArgError(khr.INVALID_KERNEL_ARGS, uint32(i), "is not set")
		}
		if a.mem != nil && !c.use(a.mem) {
			k.reportReleased(l.Inspection, i)
			return k.ArgError(khr.INVALID_MEM_OBJECT, uint32(i), "has been released since it was set")
		}
		var arg exec.Arg
		switch k.Args[i].Kind {
		case ir.ArgBuffer:
			arg = c.pointerArg(k, a)
		case ir.ArgImage:
			arg = exec.ImageArg(&a.mem.image.Image)
		case ir.ArgLocal:
			arg = exec.LocalArg(int64(a.localSize))
		case ir.ArgSampler:
			arg = exec.SamplerArg(a.sampler)
		default:
			arg = exec.ValueArg(l.values[k.offsets[i]:k.offsets[i+1]])
		}
		l.Args = append(l.Args, arg)
	}
	c.captureIndirect(k)
	return nil
}

// setRange checks and copies a range.
func (l *launch) setRange(r Range, k *ir.Kernel) error {
	if err := k.CheckSubGroups(); err != nil {
		return Errorf(khr.INVALID_OPERATION, "the kernel cannot run: %v", err)
	}
	if r.Dims < 1 || r.Dims > 3 {
		return Errorf(khr.INVALID_WORK_DIMENSION, "a range has 1 to 3 dimensions, not %d", r.Dims)
	}
	l.Dims = int(r.Dims)
	l.Offset, l.Global = readSizes(r.Offset, r.Dims, 0), readSizes(r.Global, r.Dims, 1)
	for d, size := range l.Global {
		if l.Offset[d] > math.MaxUint64-size {
			return Errorf(khr.INVALID_GLOBAL_OFFSET, "offset %d plus global size %d overflows in dimension %d", l.Offset[d], size, d)
		}
	}
	required := k.DefaultLocalSize(l.Global)
	switch {
	case r.Local != nil:
		l.Local = readSizes(r.Local, r.Dims, 1)
	case required[0] != 0:
		l.Local = required
	default:
		return nil
	}
	if k.RequiredLocalSize[0] != 0 && l.Local != required {
		return Errorf(khr.INVALID_WORK_GROUP_SIZE, "local size %v is not the kernel's reqd_work_group_size %v", l.Local, required)
	}
	if err := l.checkLocalSize(); err != nil || k.AllowsGroupsOf(l.Local[0]*l.Local[1]*l.Local[2]) {
		return err
	}
	return Errorf(khr.INVALID_WORK_GROUP_SIZE, "local size %v does not make the %d sub-groups of %d that the kernel requires", l.Local, k.RequiredSubGroups, ir.SubGroupSize)
}

// readSizes copies an array that may be null, and pads it to three dimensions.
func readSizes(array *uint64, dims uint32, padding uint64) (sizes [3]uint64) {
	if array != nil {
		copy(sizes[:], unsafe.Slice(array, dims))
	}
	for d := dims; d < 3; d++ {
		sizes[d] = padding
	}
	return sizes
}

func (l *launch) checkLocalSize() error {
	for d, size := range l.Local {
		if size > feature.MaxWorkGroupSize {
			return Errorf(khr.INVALID_WORK_ITEM_SIZE, "local size %d in dimension %d is above the limit of %d", size, d, feature.MaxWorkGroupSize)
		}
	}
	if items := l.Local[0] * l.Local[1] * l.Local[2]; items == 0 || items > feature.MaxWorkGroupSize {
		return Errorf(khr.INVALID_WORK_GROUP_SIZE, "local size %v makes %d work-items; it must make from 1 to %d", l.Local, items, feature.MaxWorkGroupSize)
	}
	for d, size := range l.Local {
		if l.code.enqueue.UniformGroups && l.Global[d]%size != 0 {
			return Errorf(khr.INVALID_WORK_GROUP_SIZE, "global size %d is not a multiple of local size %d in dimension %d", l.Global[d], size, d)
		}
	}
	return nil
}

// NativeKernel is clEnqueueNativeKernel. places holds the address in args of each buffer's handle. The
// function gets a copy of args with the buffers' addresses in those places.
func (q *Queue) NativeKernel(f func(args []byte), args []byte, buffers []*Mem, places []uintptr, o Order) (*Event, error) {
	if err := q.checkOnHost(); err != nil {
		return nil, err
	}
	switch {
	case f == nil:
		return nil, missing("the function")
	case malformed(args):
		return nil, malformedList(khr.INVALID_VALUE, "the arguments")
	case malformed(buffers) || malformed(places) || len(buffers) != len(places):
		return nil, malformedList(khr.INVALID_VALUE, "the buffers or their places")
	}
	copied := bytes.Clone(args)
	for i, place := range places {
		offset := place - uintptr(unsafe.Pointer(unsafe.SliceData(args)))
		if len(args) < pointerSize || offset > uintptr(len(args)-pointerSize) {
			return nil, invalidValue("the place of buffer %d is not within the arguments", i)
		}
		if err := q.admit((*Mem).checkBuffer, buffers[i]); err != nil {
			return nil, err
		}
		*(*uintptr)(unsafe.Pointer(&copied[offset])) = uintptr(part{mem: buffers[i]}.address())
	}
	for _, m := range buffers {
		q.context.memory().Written(m.bytes())
	}
	return q.enqueue(khr.COMMAND_NATIVE_KERNEL, o, func() { f(copied) }, buffers...)
}
