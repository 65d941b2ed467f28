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

// target is an access with the memory that it reaches.
type target struct {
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
	return m.row(s), m.demand(in, s, UsedAsAddress, isTable)
}

// locate points t, whose kind, size and alignment are set, at a lane's address. Nothing more is said of
// an address that is undefined.
func (m *Machine) locate(t *target, lane uint8, address uint64, undefined bool) {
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
			switch t.bytes, t.known, t.stored = o.bytes[at:][:size], nil, -1; {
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
func (m *Machine) stray(t *target, lane uint8, address uint64, undefined bool) {
	t.known, t.stored, t.shared = nil, -1, false
	if t.Object, t.Offset = m.Resolve(address); t.Object == 0 {
		if t.bytes = m.hostBytes(t.Kind, address, uint64(t.Size)); t.bytes != nil {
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
	if m.strays++; m.strays > maxStrays {
		m.fail(lane, address, fmt.Sprintf("more than %d invalid accesses in one work-group", maxStrays))
	}
	t.bytes = m.padWithZeros(o, lane, t.Offset, t.Size)
}

func (m *Machine) tell(t *target) {
	if t.shared {
		m.observer.Access(&t.Access)
	}
}

func (m *Machine) aim(i int, kind AccessKind, size int, align uint64) *target {
	t := &m.targets[i]
	t.Kind, t.Size, t.Align = kind, int64(size), int64(max(align, 1))
	return t
}

func (m *Machine) watchLoad(in *inst) {
	if in.value.Flags&ir.Volatile != 0 {
		m.spins++
	}
	pointer, undefined := m.pointers(in, 0)
	t, d, elem, components := m.aim(0, Read, in.t.Size(), in.aux), m.row(in.dst), in.t.ElemSize(), in.t.Len()
	m.define(in.dst, components)
	for _, i := range m.lanes {
		m.locate(t, i, pointer[i], undefined>>i&1 != 0)
		d[i] = abi.Decode(t.bytes, elem)
		for k := 1; k < components; k++ {
			m.row(in.dst.at(k))[i] = abi.Decode(t.bytes[k*elem:], elem)
		}
		if !allKnown(t.known) {
			m.unpack(in.dst, in.t, i, m.withdraw(t))
		}
		m.tell(t)
	}
}

func (m *Machine) watchStore(in *inst) {
	pointer, undefined := m.pointers(in, 0)
	t, elem, components := m.aim(0, Write, in.t.Size(), in.aux), in.t.ElemSize(), in.t.Len()
	doubtful := m.doubtfulLanes(in.b, components)
	for _, i := range m.lanes {
		m.locate(t, i, pointer[i], undefined>>i&1 != 0)
		for k := range components {
			b, x := t.bytes[k*elem:], m.row(in.b.at(k))[i]
			t.Changes = t.Changes || abi.Decode(b, elem) != x
			abi.Encode(b, elem, x)
		}
		if doubtful>>i&1 == 0 {
			setKnown(t.known)
		} else {
			m.deposit(t, m.pack(in.b, in.t, i))
		}
		m.tell(t)
	}
}

func (m *Machine) watchOverwrite(in *inst) {
	if in.aux == 0 {
		return
	}
	to, undefined := m.pointers(in, 0)
	source, t := m.aim(0, Read, int(in.aux), 1), m.aim(1, Write, int(in.aux), 1)
	if in.op == ir.OpMemZero {
		for _, i := range m.lanes {
			m.locate(t, i, to[i], undefined>>i&1 != 0)
			t.Changes = bytes.Count(t.bytes, []byte{0}) < len(t.bytes)
			clear(t.bytes)
			setKnown(t.known)
			m.tell(t)
		}
		return
	}
	from, undefinedSource := m.pointers(in, 1)
	for _, i := range m.lanes {
		m.locate(source, i, from[i], undefinedSource>>i&1 != 0)
		m.tell(source)
		m.locate(t, i, to[i], undefined>>i&1 != 0)
		t.Changes = !bytes.Equal(t.bytes, source.bytes)
		if copy(t.bytes, source.bytes); allKnown(source.known) {
			setKnown(t.known)
		} else {
			m.deposit(t, m.withdraw(source))
		}
		m.tell(t)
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
		t := m.aim(0, kind, in.t.Size(), uint64(in.t.Size()))
		m.locate(t, i, pointer[i], undefined>>i&1 != 0)
		old := update(t.bytes, func(old uint64) uint64 { return m.updated(in, i, old) })
		if t.Changes = m.updated(in, i, old) != old; in.op == ir.OpCmpXchg && old != m.row(in.b)[i] {
			t.Kind = Read
		}
		if kind != Write {
			m.row(in.dst)[i] = old
			if m.setDoubt(in.dst, i, doubt{}); !allKnown(t.known) {
				m.unpack(in.dst, in.t, i, m.withdraw(t))
			}
		}
		switch {
		case t.Kind == Read:
		case m.doubtOf(operand, i).bits != 0:
			m.deposit(t, m.pack(operand, in.t, i))
		case replaces:
			setKnown(t.known)
		case m.doubtOf(in.dst, i).bits != 0:
			m.deposit(t, m.pack(in.dst, in.t, i))
		}
		m.tell(t)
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

// forget makes a part of the machine's storage undefined.
func (m *Machine) forget(start, size int) {
	clear(m.known[start:][:size])
	if m.origins != nil {
		clear(m.origins[start/originGrain : (start+size+originGrain-1)/originGrain])
	}
}

// The next four functions move doubts between rows and memory, as a list with one for each byte.
// Each list overwrites the last.

func (m *Machine) pack(s slot, t ir.Type, lane uint8) []doubt {
	m.byteDoubts = m.byteDoubts[:0]
	for k := range t.Len() {
		d := m.doubtOf(s.at(k), lane)
		for i := range t.ElemSize() {
			m.byteDoubts = append(m.byteDoubts, doubt{d.bits >> (8 * i) & 0xff, d.origin})
		}
	}
	return m.byteDoubts
}

func (m *Machine) unpack(s slot, t ir.Type, lane uint8, doubts []doubt) {
	for k := range t.Len() {
		var whole doubt
		for i, d := range slices.Backward(doubts[k*t.ElemSize():][:t.ElemSize()]) {
			if d.bits != 0 {
				whole = doubt{whole.bits | d.bits<<(8*i), d.origin}
			}
		}
		m.setDoubt(s.at(k), lane, whole)
	}
}

func (m *Machine) withdraw(t *target) []doubt {
	m.byteDoubts = resize(m.byteDoubts, len(t.known))
	site := m.Site(t.Item)
	for i, known := range t.known {
		d := doubt{uint64(^known), Origin{site, t.Object, t.Offset + int64(i)}}
		if t.stored >= 0 && m.origins != nil && m.origins[(t.stored+i)/originGrain] != (Origin{}) {
			d.origin = m.origins[(t.stored+i)/originGrain]
		}
		m.byteDoubts[i] = d
	}
	return m.byteDoubts
}

// deposit keeps doubts in private and local memory. In global memory they are reported and dropped, so that
// one bug gives one report.
func (m *Machine) deposit(t *target, doubts []doubt) {
	if printed := t.stored >= 0 && m.objects[t.Object].Internal; printed || t.stored < 0 {
		use := Undefined{Use: StoredGlobally, Item: t.Item, Access: &t.Access}
		use.Partly = slices.ContainsFunc(doubts, func(d doubt) bool { return d.bits == 0 })
		for i, d := range doubts {
			if use.Byte, use.Origin = int64(i), d.origin; d.bits != 0 && (t.shared || printed) && m.observer.Undefined(&use) {
				break
			}
		}
		setKnown(t.known)
		return
	}
	if m.origins == nil {
		m.origins = make([]Origin, len(m.storage)/originGrain)
	}
	for i, d := range slices.Backward(doubts) {
		if t.known[i] = ^byte(d.bits); d.bits != 0 {
			m.origins[(t.stored+i)/originGrain] = d.origin
		}
	}
}
