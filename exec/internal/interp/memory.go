package interp

import (
	"fmt"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

// Object is what a pointer may point into.
type Object struct {
	ir.Variable
	// Each work-item has its own copy of a private object, and each machine of a local one.
	// An object in constant space is read-only.
	Space ir.Space
	Bytes []byte // of an object in any other space; its length counts, not Size
	// Pinned lets pointers hold the real address of Bytes, which means the same in every launch.
	Pinned bool
	// Original, unless zero, is the address that pointers hold instead: Bytes is a copy of what lies there.
	Original uint64

	// These are for an observer.
	Known    []byte              // a set bit for each defined bit of Bytes; nil if all are
	Param    *ir.Arg             // the parameter through which the kernel got it, if any
	Image    *ir.ImageDescriptor // if Bytes holds the texels of one
	Access   ir.Access           // what the host's flags allow
	Freed    bool                // its Bytes must not be touched
	Internal bool                // it is the runtime's, like the record of a printf

	offset int64 // of a private object in a work-item's memory
	inRows bool  // it is private, and needs no memory
}

// ObjectID numbers the objects of a launch densely, from 1.
type ObjectID int32

// An address is a marker bit, a tag and an offset. The offset starts in the middle of its range, so that
// a pointer before its object keeps the tag. Tags are scrambled IDs, so that a pointer that strays
// into the next tag is far from every object.
const (
	offsetBits = 40
	tagMask    = 1<<22 - 1
	marker     = 1 << 62
	unscramble = 2592223 // the range of tags over the golden ratio
	scramble   = 28191   // its inverse
)

func addressOf(id int) uint64 {
	return marker | uint64(id)*scramble&tagMask<<offsetBits | 1<<(offsetBits-1)
}

func idOf(address uint64) int { return int(address >> offsetBits * unscramble & tagMask) }

// padded keeps the next object aligned for atomics.
func padded(size int64) int64 { return ir.AlignUp(size, 8) }

// mapping is an object on one machine.
type mapping struct {
	*Object
	address, size uint64
	writable      uint64 // size, or 0
	bytes         []byte
	stride        uint64 // between the copies of a private object
	stored        int    // where bytes starts in the machine's storage, or -1
}

// copyOf returns where in its bytes a lane finds an object.
func (m *Machine) copyOf(o *mapping, lane uint8) uint64 {
	return o.stride * uint64(m.warp.resident+int(lane))
}

func (m *Machine) mapObjects(residents int) {
	p := m.launch.Program
	m.objects = resize(m.objects, len(p.objects)+len(m.launch.Objects))
	localStart := p.entry.private * int64(residents)
	size := localStart
	for id := range m.objects {
		o := &m.objects[id]
		if id < len(p.objects) {
			o.Object = &p.objects[id]
		} else {
			o.Object = &m.launch.Objects[id-len(p.objects)]
		}
		if o.Space == ir.SpaceLocal {
			size += padded(o.Size)
		}
	}
	m.storage = resize(m.storage, int(size))
	m.localStart = int(localStart)
	nextLocal := m.localStart
	for id := range m.objects {
		o := &m.objects[id]
		o.address, o.size, o.stride, o.stored = addressOf(id), uint64(o.Size), 0, -1
		switch {
		case o.inRows, o.Freed:
			o.bytes, o.size = nil, 0
		case o.Space == ir.SpacePrivate:
			o.bytes, o.stored, o.stride = m.storage[o.offset:], int(o.offset), uint64(p.entry.private)
		case o.Space == ir.SpaceLocal:
			o.bytes, o.stored = m.storage[nextLocal:], nextLocal
			nextLocal += int(padded(o.Size))
		default:
			o.bytes, o.size = o.Bytes, uint64(len(o.Bytes))
		}
		o.writable = o.size
		if o.Space == ir.SpaceConstant {
			o.writable = 0
		}
	}
	m.findPins()
}

// access returns the bytes at an address for one lane. Those of a read may be a copy.
func (m *Machine) access(kind AccessKind, lane uint8, address, size uint64) []byte {
	if id := idOf(address); id < len(m.objects) {
		o := &m.objects[id]
		offset, limit := address-o.address, o.writable
		if kind == Read {
			limit = o.size
		}
		if offset < limit && size <= limit-offset {
			return o.bytes[offset+m.copyOf(o, lane):][:size]
		}
	}
	return m.accessSlowly(kind, lane, address, size)
}

func (m *Machine) accessSlowly(kind AccessKind, lane uint8, address, size uint64) []byte {
	id, start := m.Resolve(address)
	o, end := &m.objects[id], start+int64(size)
	if id == 0 {
		if bytes := m.hostBytes(kind, address, size); bytes != nil {
			return bytes
		}
	}
	switch {
	case id == 0 && isNull(address):
		m.fail(lane, address, fmt.Sprintf("%v of %d bytes through a null pointer", kind, size))
	case id == 0:
		m.fail(lane, address, fmt.Sprintf("%v of %d bytes through a wild pointer", kind, size))
	case kind != Read && o.Space == ir.SpaceConstant:
		m.fail(lane, address, fmt.Sprintf("%v of %s, which is constant", kind, o.Name))
	case start >= 0 && end <= int64(o.size):
		return o.bytes[m.copyOf(o, lane):][start:end]
	case kind != Read || start < -abi.Slack || end > int64(o.size)+abi.Slack:
		m.fail(lane, address, fmt.Sprintf("%v of %d bytes at offset %d of %s, which has %d", kind, size, start, o.Name, o.size))
	}
	return m.padWithZeros(o, lane, start, int64(size))
}

// padWithZeros returns a copy of bytes that lie at least partly outside an object, with zeros for that part.
func (m *Machine) padWithZeros(o *mapping, lane uint8, start, size int64) []byte {
	m.spare = resize(m.spare, int(size))
	clear(m.spare)
	if o.size > 0 && start+size > 0 && start < int64(o.size) {
		copy(m.spare[max(-start, 0):], o.bytes[m.copyOf(o, lane):][max(start, 0):o.size])
	}
	return m.spare
}

func isNull(address uint64) bool { return address+abi.Slack < 1<<24 }
