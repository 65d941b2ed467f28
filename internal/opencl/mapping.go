package opencl

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
)

// mappings are the parts of one memory that the host has mapped, counted from the call that enqueues
// the map to the call that enqueues the unmap.
type mappings struct {
	mu   sync.Mutex
	list []*mapping
}

type mapping struct {
	part
	writable bool
}

func (p part) address() unsafe.Pointer { return unsafe.Pointer(&p.mem.bytes()[p.offset]) }

// lockMappings returns the locked table that has the object's mappings.
func (m *Mem) lockMappings() *mappings {
	root, _ := m.root()
	root.mappings.mu.Lock()
	return &root.mappings
}

func (m *mapping) register() error {
	table := m.mem.lockMappings()
	defer table.mu.Unlock()
	if m.writable && slices.ContainsFunc(table.list, func(other *mapping) bool { return other.writable && other.overlaps(m.part) }) {
		return Errorf(khr.INVALID_OPERATION, "the region overlaps one that is mapped for writing")
	}
	table.list = append(table.list, m)
	return nil
}

// takeMapping removes and returns the newest of the object's mappings that matches, or nil.
func (m *Mem) takeMapping(matches func(*mapping) bool) *mapping {
	table := m.lockMappings()
	defer table.mu.Unlock()
	for i, candidate := range slices.Backward(table.list) {
		if candidate.mem == m && matches(candidate) {
			table.list = slices.Delete(table.list, i, i+1)
			return candidate
		}
	}
	return nil
}

func (m *Mem) forgetMappings() {
	table := m.lockMappings()
	defer table.mu.Unlock()
	table.list = slices.DeleteFunc(table.list, func(other *mapping) bool { return other.mem == m })
}

func (m *Mem) mapCount() (count uint32) {
	table := m.lockMappings()
	defer table.mu.Unlock()
	for _, other := range table.list {
		count += toBit(other.mem == m)
	}
	return count
}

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
func (q *Queue) MapImage(m *Mem, flags uint64, origin, size *[3]uint64, rowPitch, slicePitch *uint64, o Order) (unsafe.Pointer, *Event, error) {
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
	*rowPitch = uint64(m.image.RowPitch)
	return q.mapPart(khr.COMMAND_MAP_IMAGE, pixels, flags, o)
}

func checkMapFlags(flags uint64) error {
	if flags&^(khr.MAP_READ|khr.MAP_WRITE) != 0 && flags != khr.MAP_WRITE_INVALIDATE_REGION {
		return invalidValue("%#x is not a set of map flags that go together", flags)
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
	if err := q.checkWaitList(o.Wait); err != nil {
		return nil, nil, err
	}
	mapped := &mapping{p, access&hostWrites != 0}
	if err := mapped.register(); err != nil {
		return nil, nil, err
	}
	var work func()
	if memory := q.context.memory(); memory != nil && flags != khr.MAP_READ {
		work = func() { p.view().eachRun(memory.Written) } // what the host does with it is out of sight
	}
	event, err := q.enqueue(kind, o, work, p.mem)
	if err != nil {
		p.mem.takeMapping(func(other *mapping) bool { return other == mapped })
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
	if m.takeMapping(func(other *mapping) bool { return other.address() == address }) == nil {
		return nil, invalidValue("the pointer is not that of a mapping of this object")
	}
	return q.enqueue(khr.COMMAND_UNMAP_MEM_OBJECT, o, nil, m)
}
