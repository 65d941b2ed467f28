package opencl

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/khr"
)

// The device is the host's own processor, so all shared virtual memory is fine-grained and has atomics,
// and any pointer of the process will do. An allocation adds only what the system cannot tell: its bounds.

// SVMCapabilities are not offered through C to a NarrowHost, where a structure with a pointer in it would mean one
// thing to the host and another to a kernel.
const SVMCapabilities = khr.DEVICE_SVM_COARSE_GRAIN_BUFFER | khr.DEVICE_SVM_FINE_GRAIN_BUFFER |
	khr.DEVICE_SVM_FINE_GRAIN_SYSTEM | khr.DEVICE_SVM_ATOMICS

func (m *Mem) start() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(m.bytes())) }

// offsetOf is beyond the size for a pointer before the memory.
func (m *Mem) offsetOf(p unsafe.Pointer) uint64 { return uint64(uintptr(p) - uintptr(m.start())) }

// SVMAlloc is clSVMAlloc.
func (c *Context) SVMAlloc(flags, size uint64, alignment uint32) (unsafe.Pointer, error) {
	const sharing = khr.MEM_SVM_FINE_GRAIN_BUFFER | khr.MEM_SVM_ATOMICS
	if err := c.check(); err != nil {
		return nil, err
	}
	switch {
	case flags&^(kernelAccessFlags|sharing) != 0:
		return nil, invalidValue("%#x is not a set of flags for shared memory", flags)
	case flags&sharing == khr.MEM_SVM_ATOMICS:
		return nil, invalidValue("CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER")
	case bits.OnesCount32(alignment) > 1 || alignment > exec.Alignment:
		return nil, invalidValue("the alignment is %d bytes; it must be a power of two up to %d", alignment, exec.Alignment)
	}
	m, err := c.NewBuffer(nil, flags&^sharing, size, nil)
	if err != nil {
		return nil, err
	}
	c.memory().Written(m.bytes()) // the host writes to it unseen
	m.isAllocation = true
	c.shared.add(m)
	return m.start(), nil
}

// SVMFree is clSVMFree. The memory outlives the commands and the buffers that use it.
func (c *Context) SVMFree(p unsafe.Pointer) error {
	if err := c.check(); err != nil || p == nil {
		return err
	}
	m := c.shared.remove(p)
	if m == nil {
		return invalidValue("%p is not the start of an allocation of shared memory in this context", p)
	}
	drop(m)
	return nil
}

// borrow makes the host's memory that of m, and holds the allocation if it is shared memory.
func (m *Mem) borrow(host unsafe.Pointer, size uint64) error {
	if m.svm = m.context.shared.hold(host); m.svm == nil {
		m.memory = exec.Borrow(hostBytes(host, size))
		return nil
	}
	offset := m.svm.offsetOf(host)
	if left := m.svm.size() - offset; size > left {
		drop(m.svm)
		return Errorf(khr.INVALID_BUFFER_SIZE, "the size is %d bytes, but the shared memory has only %d left", size, left)
	}
	m.memory = m.svm.memory.Slice(int64(offset), int64(size))
	return nil
}

// allocation returns the shared memory that m lies in, or nil.
func (m *Mem) allocation() *Mem {
	root, _ := m.root()
	return root.svm
}

// useShared keeps alive the allocation that p points into, and returns it. It is nil for other memory.
func (c *command) useShared(context *Context, p unsafe.Pointer) *Mem {
	m := context.shared.hold(p)
	if m != nil {
		c.mems = append(c.mems, m)
	}
	return m
}

// A span is a part of the process's memory.
type span struct {
	start unsafe.Pointer
	size  uint64
}

func (s span) bytes() []byte { return hostBytes(s.start, s.size) }

// enqueueShared submits a command on spans, which must not run out of an allocation that they start in.
func (q *Queue) enqueueShared(kind uint32, o Order, work func(), spans ...span) (*Event, error) {
	c := newCommand(kind)
	c.work = work
	for _, s := range spans {
		var err error
		switch m := c.useShared(q.context, s.start); {
		case s.start == nil:
			err = missing("the pointer")
		case s.size > maxHostSpan:
			err = invalidValue("%d bytes reach beyond all memory", s.size)
		case m != nil:
			err = m.checkRange(m.offsetOf(s.start), s.size)
		}
		if err != nil {
			c.discard()
			return nil, err
		}
	}
	return q.submit(c, o)
}

// SVMCopy is clEnqueueSVMMemcpy.
func (q *Queue) SVMCopy(to, from unsafe.Pointer, size uint64, o Order) (*Event, error) {
	if err := q.checkOnHost(); err != nil {
		return nil, err
	}
	distance := uint64(max(uintptr(to), uintptr(from)) - min(uintptr(to), uintptr(from)))
	if to != nil && from != nil && distance < size {
		return nil, Errorf(khr.MEM_COPY_OVERLAP, "the source and the destination share memory")
	}
	target, source := span{to, size}, span{from, size}
	work := func() { q.context.platform.executor.Copy(target.bytes(), source.bytes()) }
	return q.enqueueShared(khr.COMMAND_SVM_MEMCPY, o, work, target, source)
}

// SVMFill is clEnqueueSVMMemFill.
func (q *Queue) SVMFill(to, pattern unsafe.Pointer, patternSize, size uint64, o Order) (*Event, error) {
	if err := q.checkOnHost(); err != nil {
		return nil, err
	}
	if err := checkPattern(pattern, patternSize, uint64(uintptr(to)), size); err != nil {
		return nil, err
	}
	target, kept := span{to, size}, bytes.Clone(hostBytes(pattern, patternSize))
	return q.enqueueShared(khr.COMMAND_SVM_MEMFILL, o, func() { q.context.platform.executor.Fill(target.bytes(), kept) }, target)
}

// SVMMap is clEnqueueSVMMap.
func (q *Queue) SVMMap(flags uint64, p unsafe.Pointer, size uint64, o Order) (*Event, error) {
	if err := cmp.Or(q.checkOnHost(), checkMapFlags(flags)); err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, invalidValue("the region is empty")
	}
	return q.enqueueShared(khr.COMMAND_SVM_MAP, o, nil, span{p, size})
}

// SVMUnmap is clEnqueueSVMUnmap.
func (q *Queue) SVMUnmap(p unsafe.Pointer, o Order) (*Event, error) {
	if err := q.checkOnHost(); err != nil {
		return nil, err
	}
	return q.enqueueShared(khr.COMMAND_SVM_UNMAP, o, nil, span{start: p})
}

// SVMMigrate is clEnqueueSVMMigrateMem. sizes is nil, or as long as pointers.
func (q *Queue) SVMMigrate(pointers []unsafe.Pointer, sizes []uintptr, flags uint64, o Order) (*Event, error) {
	if err := cmp.Or(q.checkOnHost(), checkMigrationFlags(flags)); err != nil {
		return nil, err
	}
	if len(pointers) == 0 {
		return nil, invalidValue("the list of pointers is empty")
	}
	spans := make([]span, len(pointers))
	for i, p := range pointers {
		if spans[i].start = p; sizes != nil {
			spans[i].size = uint64(sizes[i])
		}
	}
	return q.enqueueShared(khr.COMMAND_SVM_MIGRATE_MEM, o, nil, spans...)
}

// SVMFree is clEnqueueSVMFree. free, unless nil, takes the place of Context.SVMFree.
func (q *Queue) SVMFree(pointers []unsafe.Pointer, free func([]unsafe.Pointer), o Order) (*Event, error) {
	if err := q.checkOnHost(); err != nil {
		return nil, err
	}
	if malformed(pointers) {
		return nil, malformedList(khr.INVALID_VALUE, "the list of pointers")
	}
	if free == nil {
		free = q.freeAll
	}
	kept := slices.Clone(pointers)
	return q.enqueue(khr.COMMAND_SVM_FREE, o, func() { free(kept) })
}

func (q *Queue) freeAll(pointers []unsafe.Pointer) {
	for _, p := range pointers {
		if err := q.context.SVMFree(p); err != nil {
			_ = Report("clEnqueueSVMFree", q, err) // like clSVMFree, the command cannot fail
		}
	}
}
