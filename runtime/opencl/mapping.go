package opencl

import (
	"sync"
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
)

// mappings count the host's maps of one object, from the call that enqueues the map to the call that
// enqueues the unmap. A map is the memory itself, so maps may overlap, even for writing.
type mappings struct {
	mu       sync.Mutex
	byOffset map[uint64]uint32
	total    uint32
}

func (t *mappings) add(offset uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byOffset == nil {
		t.byOffset = map[uint64]uint32{}
	}
	t.byOffset[offset]++
	t.total++
}

// remove reports whether there was a map at the offset.
func (t *mappings) remove(offset uint64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch t.byOffset[offset] {
	case 0:
		return false
	case 1:
		delete(t.byOffset, offset)
	default:
		t.byOffset[offset]--
	}
	t.total--
	return true
}

func (t *mappings) count() uint32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.total
}

func (p part) address() unsafe.Pointer { return unsafe.Pointer(&p.mem.bytes()[p.offset]) }

// MapBuffer is clEnqueueMapBuffer.
func (q *Queue) MapBuffer(m *Mem, flags, offset, size uint64, o Order) (unsafe.Pointer, *Event, error) {
	if err := q.admit((*Mem).checkBuffer, m); err != nil {
		return nil, nil, err
	}
	if size == 0 {
		return nil, nil, invalidValue("the region is empty")
	}
	if err := m.checkRange(offset, size); err != nil {
		return nil, nil, err
	}
	return q.mapPart(khr.COMMAND_MAP_BUFFER, part{m, linearRegion(offset, size)}, flags, o)
}

// MapImage is clEnqueueMapImage.
func (q *Queue) MapImage(m *Mem, flags uint64, origin, size *[3]uint64, rowPitch, slicePitch *uintptr, o Order) (unsafe.Pointer, *Event, error) {
	pixels, err := q.admitPixels(m, origin, size)
	if err != nil {
		return nil, nil, err
	}
	switch {
	case rowPitch == nil:
		return nil, nil, missing("the row pitch's address")
	case slicePitch == nil && m.image.hasSlices():
		return nil, nil, missing("the slice pitch's address")
	case slicePitch != nil:
		*slicePitch = m.image.reportedSlicePitch()
	}
	*rowPitch = uintptr(m.image.RowPitch)
	return q.mapPart(khr.COMMAND_MAP_IMAGE, pixels, flags, o)
}

// checkMapFlags lets CL_MAP_WRITE_INVALIDATE_REGION go with the others, since a map always keeps the contents.
func checkMapFlags(flags uint64) error {
	if flags&^(khr.MAP_READ|khr.MAP_WRITE|khr.MAP_WRITE_INVALIDATE_REGION) != 0 {
		return invalidValue("%#x is not a set of map flags", flags)
	}
	return nil
}

func (q *Queue) mapPart(kind uint32, p part, flags uint64, o Order) (unsafe.Pointer, *Event, error) {
	if err := checkMapFlags(flags); err != nil {
		return nil, nil, err
	}
	var access direction
	if flags&khr.MAP_READ != 0 {
		access |= hostReads
	}
	if flags&^khr.MAP_READ != 0 {
		access |= hostWrites
	}
	if err := p.mem.checkHostAccess(access); err != nil {
		return nil, nil, err
	}
	p.mem.mappings.add(p.offset)
	var work func()
	if memory := q.context.memory(); memory != nil && flags != khr.MAP_READ {
		work = func() { p.view().eachRun(memory.Written) } // what the host does with it is out of sight
	}
	event, err := q.enqueue(kind, o, work, p.mem)
	if err != nil {
		p.mem.mappings.remove(p.offset)
		return nil, nil, err
	}
	return p.address(), event, nil
}

// Unmap is clEnqueueUnmapMemObject.
func (q *Queue) Unmap(m *Mem, address unsafe.Pointer, o Order) (*Event, error) {
	if err := q.admit((*Mem).check, m); err != nil {
		return nil, err
	}
	if err := q.checkWaitList(o.Wait); err != nil {
		return nil, err
	}
	if !m.mappings.remove(m.offsetOf(address)) {
		return nil, invalidValue("the pointer is not that of a mapping of this object")
	}
	return q.enqueue(khr.COMMAND_UNMAP_MEM_OBJECT, o, nil, m)
}
