package opencl

import (
	"math"
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
)

// maxHostSpan is more than one object of the host can span, and less than would overflow a slice.
const maxHostSpan = min(1<<47, math.MaxInt)

// A part is a region of a memory object.
type part struct {
	mem *Mem
	region
}

func (p part) view() view         { return view{p.region, p.mem.bytes()} }
func (p part) checkBounds() error { return p.mem.checkRange(p.offset, p.span()) }

func (p part) overlaps(other part) bool {
	root, base := p.mem.root()
	otherRoot, otherBase := other.mem.root()
	p.offset += base
	other.offset += otherBase
	return root == otherRoot && p.region.overlaps(other.region)
}

// transfer enqueues a copy between a memory object and a region of the host's memory.
func (q *Queue) transfer(kind uint32, d direction, device part, host region, base unsafe.Pointer, o Order) (*Event, error) {
	if err := device.checkBounds(); err != nil {
		return nil, err
	}
	if base == nil {
		return nil, missing("the host pointer")
	}
	if host.end() > maxHostSpan {
		return nil, invalidValue("the host's origin and pitches reach beyond all memory")
	}
	if err := device.mem.checkHostAccess(d); err != nil {
		return nil, err
	}
	to, from := view{host, hostBytes(base, host.end())}, device.view()
	if d == hostWrites {
		to, from = from, to
	}
	return q.enqueue(kind, o, func() { to.copyFrom(q.context, from) }, device.mem)
}

// copy enqueues a copy between memory objects.
func (q *Queue) copy(kind uint32, to, from part, o Order) (*Event, error) {
	if err := from.checkBounds(); err != nil {
		return nil, err
	}
	if err := to.checkBounds(); err != nil {
		return nil, err
	}
	if to.overlaps(from) && !isMove(kind, to.mem, from.mem) {
		return nil, Errorf(khr.MEM_COPY_OVERLAP, "the source and the destination share memory")
	}
	return q.enqueue(kind, o, func() { to.view().copyFrom(q.context, from.view()) }, to.mem, from.mem)
}

// isMove reports whether a copy may overlap, and then works as memmove does. The specification forbids
// that within one buffer and between two sub-buffers, but not between a buffer and its own sub-buffer.
func isMove(kind uint32, a, b *Mem) bool {
	return kind == khr.COMMAND_COPY_BUFFER && (a.parent == b || b.parent == a)
}

// fill enqueues the repetition of a pattern, which it keeps.
func (q *Queue) fill(kind uint32, to part, pattern []byte, o Order) (*Event, error) {
	if err := to.checkBounds(); err != nil {
		return nil, err
	}
	return q.enqueue(kind, o, func() { to.view().fill(q.context, pattern) }, to.mem)
}

// Migrate is clEnqueueMigrateMemObjects.
func (q *Queue) Migrate(mems []*Mem, flags uint64, o Order) (*Event, error) {
	if err := q.admit((*Mem).check, mems...); err != nil {
		return nil, err
	}
	if len(mems) == 0 {
		return nil, invalidValue("the list of memory objects is empty")
	}
	if err := checkMigrationFlags(flags); err != nil {
		return nil, err
	}
	return q.enqueue(khr.COMMAND_MIGRATE_MEM_OBJECTS, o, nil, mems...)
}

func checkMigrationFlags(flags uint64) error {
	if flags&^(khr.MIGRATE_MEM_OBJECT_HOST|khr.MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0 {
		return invalidValue("%#x is not a set of migration flags", flags)
	}
	return nil
}
