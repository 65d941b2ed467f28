package opencl

import (
	"math/bits"
	"unsafe"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/khr"
)

// The groups of memory flags.
const (
	kernelAccessFlags = khr.MEM_READ_WRITE | khr.MEM_WRITE_ONLY | khr.MEM_READ_ONLY
	hostAccessFlags   = khr.MEM_HOST_WRITE_ONLY | khr.MEM_HOST_READ_ONLY | khr.MEM_HOST_NO_ACCESS
	hostPointerFlags  = khr.MEM_USE_HOST_PTR | khr.MEM_ALLOC_HOST_PTR | khr.MEM_COPY_HOST_PTR
)

// Mem is a buffer, an image or a pipe. The host and the device share its one copy, so mapping and migration
// move nothing.
type Mem struct {
	object
	context      *Context
	flags        uint64
	properties   properties
	memory       *exec.Memory
	parent       *Mem   // whose memory this one shares
	offset       uint64 // in the parent
	image        *image // nil for any other kind
	pipe         *pipe  // likewise
	svm          *Mem   // the allocation of shared memory that the host's pointer lies in, if any
	isAllocation bool   // it is shared virtual memory
	destructors  destructors
	mappings     mappings
}

// NewBuffer is clCreateBufferWithProperties.
func (c *Context) NewBuffer(list *uint64, flags, size uint64, host unsafe.Pointer) (*Mem, error) {
	m, err := c.describeMem(list, flags)
	if err != nil {
		return nil, err
	}
	if size == 0 || !allocatable(size) {
		return nil, Errorf(khr.INVALID_BUFFER_SIZE, "the size is %d bytes; it must be from 1 to %d", size, maxAllocation())
	}
	if err := checkHostPointer(flags, host); err != nil {
		return nil, err
	}
	if err := m.allocate(size, host); err != nil {
		return nil, err
	}
	if flags&khr.MEM_COPY_HOST_PTR != 0 {
		c.platform.executor.Copy(m.bytes(), hostBytes(host, size))
	}
	return m, nil
}

// describeMem returns a memory object that has no memory yet.
func (c *Context) describeMem(list *uint64, flags uint64) (*Mem, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	properties, err := readProperties(list, khr.INVALID_PROPERTY)
	if err != nil {
		return nil, err
	}
	if err := checkMemFlags(flags); err != nil {
		return nil, err
	}
	return &Mem{context: c, flags: flags, properties: properties}, nil
}

func checkMemFlags(flags uint64) error {
	switch {
	case flags&^(kernelAccessFlags|hostAccessFlags|hostPointerFlags|khr.MEM_KERNEL_READ_AND_WRITE) != 0:
		return invalidValue("%#x is not a set of memory flags", flags)
	case bits.OnesCount64(flags&kernelAccessFlags) > 1:
		return invalidValue("CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY exclude each other")
	case bits.OnesCount64(flags&hostAccessFlags) > 1:
		return invalidValue("CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY and CL_MEM_HOST_NO_ACCESS exclude each other")
	case flags&khr.MEM_USE_HOST_PTR != 0 && flags&hostPointerFlags != khr.MEM_USE_HOST_PTR:
		return invalidValue("CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR")
	}
	return nil
}

func checkHostPointer(flags uint64, host unsafe.Pointer) error {
	needed := flags&(khr.MEM_USE_HOST_PTR|khr.MEM_COPY_HOST_PTR) != 0
	switch {
	case needed && host == nil:
		return Errorf(khr.INVALID_HOST_PTR, "CL_MEM_USE_HOST_PTR and CL_MEM_COPY_HOST_PTR need a host pointer")
	case !needed && host != nil:
		return Errorf(khr.INVALID_HOST_PTR, "a host pointer needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR")
	}
	return nil
}

// allocate brings the object to life with memory of its own, or the host's.
func (m *Mem) allocate(size uint64, host unsafe.Pointer) (err error) {
	if m.flags&khr.MEM_USE_HOST_PTR != 0 {
		if err := m.borrow(host, size); err != nil {
			return err
		}
	} else if m.memory, err = exec.Allocate(int64(size)); err != nil {
		return &Error{Code: khr.MEM_OBJECT_ALLOCATION_FAILURE, Reason: err}
	}
	if m.flags&(khr.MEM_USE_HOST_PTR|khr.MEM_COPY_HOST_PTR) == 0 {
		m.context.memory().Allocated(m.bytes())
	}
	m.context.hold()
	m.create()
	return nil
}

// share brings the object to life on a part of its parent's memory.
func (m *Mem) share(parent *Mem, offset, size uint64) {
	m.parent, m.offset = parent, offset
	m.memory = parent.memory.Slice(int64(offset), int64(size))
	parent.hold()
	m.context.hold()
	m.create()
}

// inheritFlags completes the flags of an object that will share its parent's memory.
func (m *Mem) inheritFlags(parent *Mem) error {
	kernel, host := m.flags&kernelAccessFlags, m.flags&hostAccessFlags
	switch {
	case m.flags&hostPointerFlags != 0:
		return invalidValue("an object that shares another's memory takes no CL_MEM_*_HOST_PTR flag")
	case kernel != 0 && parent.flags&(khr.MEM_READ_ONLY|khr.MEM_WRITE_ONLY)&^kernel != 0:
		return invalidValue("the flags give kernels access that the parent object denies")
	case host != 0 && host != khr.MEM_HOST_NO_ACCESS && parent.flags&hostAccessFlags&^host != 0:
		return invalidValue("the flags give the host access that the parent object denies")
	}
	m.flags |= parent.flags & hostPointerFlags
	if kernel == 0 {
		m.flags |= parent.flags & kernelAccessFlags
	}
	if host == 0 {
		m.flags |= parent.flags & hostAccessFlags
	}
	return nil
}

// BufferRegion is a part of a buffer, in bytes.
type BufferRegion struct{ Origin, Size uint64 }

// SubBuffer is clCreateSubBuffer.
func (m *Mem) SubBuffer(flags uint64, kind uint32, part *BufferRegion) (*Mem, error) {
	if err := m.checkBuffer(); err != nil {
		return nil, err
	}
	if m.parent != nil {
		return nil, Errorf(khr.INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers")
	}
	sub, err := m.context.describeMem(nil, flags)
	if err != nil {
		return nil, err
	}
	if err := sub.inheritFlags(m); err != nil {
		return nil, err
	}
	switch {
	case kind != khr.BUFFER_CREATE_TYPE_REGION:
		return nil, invalidValue("%#x is not a way to create a sub-buffer", kind)
	case part == nil:
		return nil, missing("the region")
	case part.Size == 0:
		return nil, Errorf(khr.INVALID_BUFFER_SIZE, "the region is empty")
	}
	if err := m.checkRange(part.Origin, part.Size); err != nil {
		return nil, err
	}
	if part.Origin%exec.Alignment != 0 {
		return nil, Errorf(khr.MISALIGNED_SUB_BUFFER_OFFSET, "offset %d is not a multiple of %d bytes", part.Origin, exec.Alignment)
	}
	sub.share(m, part.Origin, part.Size)
	return sub, nil
}

func (m *Mem) owner() *Context { return m.context }
func (m *Mem) bytes() []byte   { return m.memory.Bytes() }
func (m *Mem) size() uint64    { return uint64(len(m.bytes())) }

// root returns the object that owns the memory, and this one's offset in it.
func (m *Mem) root() (root *Mem, offset uint64) {
	for root = m; root.parent != nil; root = root.parent {
		offset += root.offset
	}
	return root, offset
}

func (*Mem) invalidCode() int32 { return khr.INVALID_MEM_OBJECT }

func (m *Mem) check() error {
	if m == nil || !m.alive() {
		return invalidHandle(m.invalidCode(), "memory object")
	}
	return nil
}

func (m *Mem) checkBuffer() error {
	if m.check() != nil || m.image != nil || m.pipe != nil {
		return invalidHandle(khr.INVALID_MEM_OBJECT, "buffer")
	}
	return nil
}

func (m *Mem) checkImage() error {
	if m.check() != nil || m.image == nil {
		return invalidHandle(khr.INVALID_MEM_OBJECT, "image")
	}
	return nil
}

func (m *Mem) checkRange(offset, size uint64) error {
	if offset > m.size() || size > m.size()-offset {
		return invalidValue("%d bytes at offset %d do not fit in a buffer of %d", size, offset, m.size())
	}
	return nil
}

// A direction says whether the host reads or writes a memory object.
type direction uint8

const (
	hostReads direction = 1 << iota
	hostWrites
)

func (m *Mem) checkHostAccess(d direction) error {
	switch {
	case d&hostReads != 0 && m.flags&(khr.MEM_HOST_WRITE_ONLY|khr.MEM_HOST_NO_ACCESS) != 0:
		return Errorf(khr.INVALID_OPERATION, "the object's flags do not let the host read it")
	case d&hostWrites != 0 && m.flags&(khr.MEM_HOST_READ_ONLY|khr.MEM_HOST_NO_ACCESS) != 0:
		return Errorf(khr.INVALID_OPERATION, "the object's flags do not let the host write it")
	}
	return nil
}

// admit checks the queue and the memory objects of a command; check is the test for their kind.
func (q *Queue) admit(check func(*Mem) error, mems ...*Mem) error {
	if err := q.checkOnHost(); err != nil {
		return err
	}
	for _, m := range mems {
		if err := check(m); err != nil {
			return err
		}
		if m.context != q.context {
			return foreign("the memory object")
		}
	}
	return nil
}

func (m *Mem) destroy() {
	m.destructors.run()
	if m.parent == nil && m.flags&khr.MEM_USE_HOST_PTR == 0 {
		m.context.memory().Freed(m.bytes())
	}
	if m.isAllocation {
		m.context.memory().Retire(m.bytes(), m.memory.Free)
	} else {
		m.memory.Free()
	}
	if m.parent != nil {
		drop(m.parent)
	}
	if m.svm != nil {
		drop(m.svm)
	}
	drop(m.context)
}

// OnDestroy is clSetMemObjectDestructorCallback.
func (m *Mem) OnDestroy(f func()) error {
	if err := m.check(); err != nil {
		return err
	}
	return m.destructors.add(f)
}

// Info is clGetMemObjectInfo.
func (m *Mem) Info(name uint32) (any, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	switch name {
	case khr.MEM_TYPE:
		if m.image != nil {
			return m.image.kind, nil
		}
		if m.pipe != nil {
			return uint32(khr.MEM_OBJECT_PIPE), nil
		}
		return uint32(khr.MEM_OBJECT_BUFFER), nil
	case khr.MEM_FLAGS:
		return m.flags, nil
	case khr.MEM_SIZE:
		return uintptr(m.size()), nil
	case khr.MEM_HOST_PTR:
		if m.flags&khr.MEM_USE_HOST_PTR == 0 {
			return nil, nil
		}
		return uintptr(m.start()), nil
	case khr.MEM_MAP_COUNT:
		return m.mappings.count(), nil
	case khr.MEM_REFERENCE_COUNT:
		return m.referenceCount(), nil
	case khr.MEM_CONTEXT:
		return m.context, nil
	case khr.MEM_ASSOCIATED_MEMOBJECT:
		return optional(m.parent), nil
	case khr.MEM_OFFSET:
		return uintptr(m.offset), nil
	case khr.MEM_USES_SVM_POINTER:
		return m.image == nil && m.allocation() != nil, nil
	case khr.MEM_PROPERTIES:
		return m.properties, nil
	}
	return nil, unknownQuery(name)
}
