package opencl

import (
	"fmt"
	"unsafe"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

// argument is what the host has set for a parameter. As the specification demands, it keeps no object
// alive: a launch does.
type argument struct {
	set       bool
	sampler   uint32
	mem       *Mem
	pointer   unsafe.Pointer // to shared memory
	localSize uint64
}

// valueSize returns the size of a parameter that is passed by value, and 0 for any other.
func valueSize(parameter *ir.Arg) int {
	if parameter.Kind != ir.ArgValue && parameter.Kind != ir.ArgAggregate {
		return 0
	}
	return int(parameter.Layout.Size)
}

// ArgError returns an error that begins by naming a kernel's parameter.
func (k *Kernel) ArgError(code int32, index uint32, format string, args ...any) error {
	p := &k.Args[index]
	return Errorf(code, "argument %d of %s (%s %s) %s", index, k.name, p.TypeName, p.Name, fmt.Sprintf(format, args...))
}

func (k *Kernel) parameter(index uint32) (*ir.Arg, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	if uint64(index) >= uint64(len(k.Args)) {
		return nil, Errorf(khr.INVALID_ARG_INDEX, "there is no argument %d: kernel %s takes %d", index, k.name, len(k.Args))
	}
	return &k.Args[index], nil
}

// SetArg is clSetKernelArg. resolve returns the object of a handle that is not null, or nil if there is none.
func (k *Kernel) SetArg(index uint32, size uint64, value unsafe.Pointer, resolve func(handle uintptr) Object) error {
	p, err := k.parameter(index)
	if err != nil {
		return err
	}
	switch {
	case p.Kind == ir.ArgValue && !p.Queue, p.Kind == ir.ArgAggregate:
		return k.SetValue(index, size, value)
	case p.Kind == ir.ArgLocal:
		if value != nil {
			return k.ArgError(khr.INVALID_ARG_VALUE, index, "is local memory, and takes a size with no value")
		}
		k.SetLocal(index, size)
		return nil
	}
	if size != pointerSize {
		return k.ArgError(khr.INVALID_ARG_SIZE, index, "takes a handle of %d bytes, not %d", pointerSize, size)
	}
	var handle uintptr
	if value != nil {
		handle = *(*uintptr)(value)
	}
	if handle == 0 && p.Kind == ir.ArgBuffer && !p.Pipe {
		k.SetNull(index)
		return nil
	}
	var o Object
	if handle != 0 {
		o = resolve(handle)
	}
	return k.SetObject(index, o)
}

// The setters below take the index of a parameter of the right kind.

// SetValue sets a scalar, a vector or a struct.
func (k *Kernel) SetValue(index uint32, size uint64, value unsafe.Pointer) error {
	slot := k.values[k.offsets[index]:k.offsets[index+1]]
	switch {
	case value == nil:
		return k.ArgError(khr.INVALID_ARG_VALUE, index, "needs a value")
	case size != uint64(len(slot)):
		return k.ArgError(khr.INVALID_ARG_SIZE, index, "takes %d bytes, not %d", len(slot), size)
	}
	copy(slot, hostBytes(value, size))
	k.arguments[index] = argument{set: true}
	return nil
}

// SetLocal sets the size of a pointer to local memory, which may be 0.
func (k *Kernel) SetLocal(index uint32, size uint64) {
	k.arguments[index] = argument{set: true, localSize: size}
}

// SetNull sets a pointer to global or constant memory to null.
func (k *Kernel) SetNull(index uint32) { k.arguments[index] = argument{set: true} }

// SetObject sets a buffer, an image, a pipe, a sampler or a queue.
func (k *Kernel) SetObject(index uint32, o Object) error {
	if k.Args[index].Queue {
		return k.setQueue(index, o)
	}
	value := argument{set: true}
	if k.Args[index].Kind == ir.ArgSampler {
		s, _ := o.(*Sampler)
		if s.check() != nil {
			return k.ArgError(khr.INVALID_SAMPLER, index, "needs a sampler that has not been released")
		}
		value.sampler = s.bits()
	} else {
		value.mem, _ = o.(*Mem)
		if err := k.checkMemArg(index, value.mem); err != nil {
			return err
		}
	}
	if o.owner() != k.owner() {
		return k.ArgError(khr.INVALID_CONTEXT, index, "is given an object of another context")
	}
	k.arguments[index] = value
	return nil
}

func (k *Kernel) checkMemArg(index uint32, m *Mem) error {
	p := &k.Args[index]
	if p.Pipe {
		return k.checkPipeArg(index, m)
	}
	if p.Kind == ir.ArgBuffer {
		if m.checkBuffer() != nil {
			return k.ArgError(khr.INVALID_MEM_OBJECT, index, "needs a buffer that has not been released")
		}
		return nil
	}
	switch {
	case m.checkImage() != nil:
		return k.ArgError(khr.INVALID_MEM_OBJECT, index, "needs an image that has not been released")
	case m.image.geometry() != p.Image:
		return k.ArgError(khr.INVALID_MEM_OBJECT, index, "is given another kind of image")
	case p.Access != ir.AccessWriteOnly && m.flags&khr.MEM_WRITE_ONLY != 0:
		return k.ArgError(khr.INVALID_ARG_VALUE, index, "is read, but the image is CL_MEM_WRITE_ONLY")
	case p.Access != ir.AccessReadOnly && m.flags&khr.MEM_READ_ONLY != 0:
		return k.ArgError(khr.INVALID_ARG_VALUE, index, "is written, but the image is CL_MEM_READ_ONLY")
	}
	return nil
}
