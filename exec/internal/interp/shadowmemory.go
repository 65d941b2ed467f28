package interp

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

// This file has the memory operations of an observed machine. Beside each byte of memory stands one whose
// set bits are the defined ones. Private and local memory also remember the origin of each word.

const (
	originGrain = 4
	// maxStrays is how many invalid accesses a work-group survives: a search through zeros might never end.
	maxStrays = 1 << 22
)

// locatedAccess is an access with the memory that it reaches.
type locatedAccess struct {
	Access
	bytes  []byte
	known  []byte // nil if all is defined
	stored int    // its place in the machine's storage, or -1
	shared bool   // it is valid, and the observer wants to hear of it
}

// watchMemory runs in if it accesses memory.
func (m *Machine) watchMemory(in *inst) bool {
	switch op := in.op; {
	case !op.In(ir.ClassAccess | ir.ClassAtomic):
		return false
	case op == ir.OpMemCopy, op == ir.OpMemZero:
		m.watchOverwrite(in)
	case in.value.IsAtomic():
		m.watchAtomic(in)
	case op == ir.OpLoad:
		m.watchLoad(in)
	default:
		m.watchStore(in)
	}
	return true
}

// pointers returns the row of an address operand, and the lanes in which it is undefined.
func (m *Machine) pointers(in *inst, operand int) (*row, uint64) {
	s, space := [...]slot{in.a, in.b}[operand], in.value.Args[operand].Type.Space
	isTable := in.frame.builtIn && (space == ir.SpaceConstant || space == ir.SpacePrivate)
	return m.row(s), m.requireDefined(in, s, UsedAsAddress, isTable)
}

// locate points t, whose kind, size and alignment are set, at a lane's address. Nothing more is said of
// an address that is undefined.
func (m *Machine) locate(t *locatedAccess, lane uint8, address uint64, undefined bool) {
	address, size := m.virtual(address), uint64(t.Size)
	t.Item, t.Changes = m.item(lane), false
	if id := idOf(address); id < len(m.objects) {
		o := &m.objects[id]
		offset, limit := address-o.address, o.writable
		if t.Kind == Read {
			limit = o.size
		}
		if offset < limit && size <= limit-offset {
			t.Object, t.Offset, t.shared = ObjectID(id), int64(offset), o.Space != ir.SpacePrivate && o.writable != 0
			at := offset + m.copyOf(o, lane)
			t.bytes, t.known, t.stored = o.bytes[at:][:size], nil, -1
			switch {
			case o.stored >= 0:
				t.stored = o.stored + int(at)
				t.known = m.known[t.stored:][:size]
			case o.Known != nil:
				t.known = o.Known[at:][:size]
			}
			if t.Offset&(t.Align-1) != 0 && !undefined {
				m.observer.Violation(Misaligned, &t.Access)
			}
			return
		}
	}
	m.stray(t, lane, address, undefined)
}

// stray gives an access that fits no object some bytes that do no harm.
func (m *Machine) stray(t *locatedAccess, lane uint8, address uint64, undefined bool) {
	t.known, t.stored, t.shared = nil, -1, false
	t.Object, t.Offset = m.Resolve(address)
	if t.Object == 0 {
		t.bytes = m.hostBytes(t.Kind, address, uint64(t.Size))
		if t.bytes != nil {
			return
		}
	}
	violation, o := OutOfBounds, &m.objects[t.Object]
	switch {
	case t.Object == 0 && isNull(address):
		violation = NullPointer
	case t.Object == 0:
		violation = WildPointer
	case o.Freed:
		violation = UseAfterFree
	case t.Kind != Read && o.Space == ir.SpaceConstant:
		violation = ConstantWritten
	}
	if !undefined {
		m.observer.Violation(violation, &t.Access)
	}
	m.strays++
	if m.strays > maxStrays {
		m.fail(lane, address, fmt.Sprintf("more than %d invalid accesses in one work-group", maxStrays))
	}
	t.bytes = m.padWithZeros(o, lane, t.Offset, t.Size)
}

func (m *Machine) reportAccess(t *locatedAccess) {
	if t.shared {
		m.observer.Access(&t.Access)
	}
}

func (m *Machine) newAccess(i int, kind AccessKind, size int, align uint64) *locatedAccess {
	t := &m.accesses[i]
	t.Kind, t.Size, t.Align = kind, int64(size), int64(max(align, 1))
	return t
}

func (m *Machine) watchLoad(in *inst) {
	if in.value.Flags&ir.Volatile != 0 {
		m.spins++
	}
	pointer, undefined := m.pointers(in, 0)
	t, d, elem, components := m.newAccess(0, Read, in.t.Size(), in.aux), m.row(in.dst), in.t.ElemSize(), in.t.Len()
	m.define(in.dst, components)
	for _, i := range m.lanes {
		m.locate(t, i, pointer[i], undefined>>i&1 != 0)
		d[i] = abi.Decode(t.bytes, elem)
		for k := 1; k < components; k++ {
			m.row(in.dst.at(k))[i] = abi.Decode(t.bytes[k*elem:], elem)
		}
		if !allKnown(t.known) {
			m.joinShadows(in.dst, in.t, i, m.loadShadows(t))
		}
		m.reportAccess(t)
	}
}

func (m *Machine) watchStore(in *inst) {
	pointer, undefined := m.pointers(in, 0)
	t, elem, components := m.newAccess(0, Write, in.t.Size(), in.aux), in.t.ElemSize(), in.t.Len()
	poisoned := m.poisonedLanes(in.b, components)
	for _, i := range m.lanes {
		m.locate(t, i, pointer[i], undefined>>i&1 != 0)
		for k := range components {
			b, x := t.bytes[k*elem:], m.row(in.b.at(k))[i]
			t.Changes = t.Changes || abi.Decode(b, elem) != x
			abi.Encode(b, elem, x)
		}
		if poisoned>>i&1 == 0 {
			setKnown(t.known)
		} else {
			m.storeShadows(t, m.splitShadows(in.b, in.t, i))
		}
		m.reportAccess(t)
	}
}

func (m *Machine) watchOverwrite(in *inst) {
	if in.aux == 0 {
		return
	}
	to, undefined := m.pointers(in, 0)
	source, t := m.newAccess(0, Read, int(in.aux), 1), m.newAccess(1, Write, int(in.aux), 1)
	if in.op == ir.OpMemZero {
		for _, i := range m.lanes {
			m.locate(t, i, to[i], undefined>>i&1 != 0)
			t.Changes = bytes.Count(t.bytes, []byte{0}) < len(t.bytes)
			clear(t.bytes)
			setKnown(t.known)
			m.reportAccess(t)
		}
		return
	}
	from, undefinedSource := m.pointers(in, 1)
	for _, i := range m.lanes {
		m.locate(source, i, from[i], undefinedSource>>i&1 != 0)
		m.reportAccess(source)
		m.locate(t, i, to[i], undefined>>i&1 != 0)
		t.Changes = !bytes.Equal(t.bytes, source.bytes)
		copy(t.bytes, source.bytes)
		if allKnown(source.known) {
			setKnown(t.known)
		} else {
			m.storeShadows(t, m.loadShadows(source))
		}
		m.reportAccess(t)
	}
}

func (m *Machine) watchAtomic(in *inst) {
	m.spins++
	pointer, undefined := m.pointers(in, 0)
	kind, operand := atomicKind(in.op), in.b
	if in.op == ir.OpCmpXchg {
		operand = in.c
	}
	replaces := in.op != ir.OpAtomic || ir.AtomicOp(in.aux) == ir.AtomicXchg
	for _, i := range m.lanes {
		t := m.newAccess(0, kind, in.t.Size(), uint64(in.t.Size()))
		m.locate(t, i, pointer[i], undefined>>i&1 != 0)
		old := update(t.bytes, func(old uint64) uint64 { return m.updated(in, i, old) })
		t.Changes = m.updated(in, i, old) != old
		if in.op == ir.OpCmpXchg && old != m.row(in.b)[i] {
			t.Kind = Read
		}
		if kind != Write {
			m.row(in.dst)[i] = old
			m.setShadow(in.dst, i, shadow{})
			if !allKnown(t.known) {
				m.joinShadows(in.dst, in.t, i, m.loadShadows(t))
			}
		}
		switch {
		case t.Kind == Read:
		case m.shadowOf(operand, i).bits != 0:
			m.storeShadows(t, m.splitShadows(operand, in.t, i))
		case replaces:
			setKnown(t.known)
		case m.shadowOf(in.dst, i).bits != 0:
			m.storeShadows(t, m.splitShadows(in.dst, in.t, i))
		}
		m.reportAccess(t)
	}
}

func allKnown(known []byte) bool {
	if len(known) == 4 {
		return [4]byte(known) == [4]byte{0xff, 0xff, 0xff, 0xff}
	}
	return !slices.ContainsFunc(known, func(b byte) bool { return b != 0xff })
}

func setKnown(known []byte) {
	for i := range known {
		known[i] = 0xff
	}
}

// poisonStorage makes a part of the machine's storage undefined.
func (m *Machine) poisonStorage(start, size int) {
	clear(m.known[start:][:size])
	if m.origins != nil {
		clear(m.origins[start/originGrain : (start+size+originGrain-1)/originGrain])
	}
}

// The next four functions move shadows between rows and memory, as a list with one for each byte.
// Each list overwrites the last.

func (m *Machine) splitShadows(s slot, t ir.Type, lane uint8) []shadow {
	m.byteShadows = m.byteShadows[:0]
	for k := range t.Len() {
		d := m.shadowOf(s.at(k), lane)
		for i := range t.ElemSize() {
			m.byteShadows = append(m.byteShadows, shadow{d.bits >> (8 * i) & 0xff, d.origin})
		}
	}
	return m.byteShadows
}

func (m *Machine) joinShadows(s slot, t ir.Type, lane uint8, shadows []shadow) {
	for k := range t.Len() {
		var whole shadow
		for i, d := range slices.Backward(shadows[k*t.ElemSize():][:t.ElemSize()]) {
			if d.bits != 0 {
				whole = shadow{whole.bits | d.bits<<(8*i), d.origin}
			}
		}
		m.setShadow(s.at(k), lane, whole)
	}
}

func (m *Machine) loadShadows(t *locatedAccess) []shadow {
	m.byteShadows = resize(m.byteShadows, len(t.known))
	site := m.Site(t.Item)
	for i, known := range t.known {
		d := shadow{uint64(^known), Origin{site, t.Object, t.Offset + int64(i)}}
		if t.stored >= 0 && m.origins != nil && m.origins[(t.stored+i)/originGrain] != (Origin{}) {
			d.origin = m.origins[(t.stored+i)/originGrain]
		}
		m.byteShadows[i] = d
	}
	return m.byteShadows
}

// storeShadows keeps shadows in private and local memory. In global memory they are reported and dropped, so that
// one bug gives one report.
func (m *Machine) storeShadows(t *locatedAccess, shadows []shadow) {
	printed := t.stored >= 0 && m.objects[t.Object].Internal
	if printed || t.stored < 0 {
		if t.shared || printed {
			m.reportStoredShadows(t, shadows)
		}
		setKnown(t.known)
		return
	}
	if m.origins == nil {
		m.origins = make([]Origin, len(m.storage)/originGrain)
	}
	for i, d := range slices.Backward(shadows) {
		t.known[i] = ^byte(d.bits)
		if d.bits != 0 {
			m.origins[(t.stored+i)/originGrain] = d.origin
		}
	}
}

func (m *Machine) reportStoredShadows(t *locatedAccess, shadows []shadow) {
	use := Undefined{Use: StoredGlobally, Item: t.Item, Access: &t.Access}
	use.Partly = slices.ContainsFunc(shadows, func(d shadow) bool { return d.bits == 0 })
	for i, d := range shadows {
		use.Byte, use.Origin = int64(i), d.origin
		if d.bits != 0 && m.observer.Undefined(&use) {
			return
		}
	}
}
