package interp

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

func (m *Machine) load(in *inst) {
	if in.value.Flags&ir.Volatile != 0 {
		m.spins++
	}
	if in.value.IsAtomic() {
		m.atomic(in)
		return
	}
	pointer, d, elem, size := m.row(in.a), m.row(in.dst), in.t.ElemSize(), in.t.Size()
	address := m.noteAccess(in, pointer)
	each(m.lanes, func(i uint8) {
		b := m.access(Read, i, pointer[i], uint64(size))
		d[i] = abi.Decode(b, elem)
		for k := 1; k*elem < size; k++ {
			m.row(in.dst.at(k))[i] = abi.Decode(b[k*elem:], elem)
		}
	})
	if in.value.Flags&ir.Volatile != 0 {
		m.noteRead(in, address)
	}
}

func (m *Machine) store(in *inst) {
	if in.value.IsAtomic() {
		m.atomic(in)
		return
	}
	pointer, x, elem, size := m.row(in.a), m.row(in.b), in.t.ElemSize(), in.t.Size()
	m.noteAccess(in, pointer)
	each(m.lanes, func(i uint8) {
		b := m.access(Write, i, pointer[i], uint64(size))
		abi.Encode(b, elem, x[i])
		for k := 1; k*elem < size; k++ {
			abi.Encode(b[k*elem:], elem, m.row(in.b.at(k))[i])
		}
	})
}

// overwrite copies or zeroes a block of memory.
func (m *Machine) overwrite(in *inst) {
	if in.aux == 0 {
		return
	}
	to, from := m.row(in.a), m.row(in.b)
	m.noteAccess(in, to)
	if in.op == ir.OpMemCopy {
		m.noteSource(in, from)
	}
	each(m.lanes, func(i uint8) {
		if in.op == ir.OpMemZero {
			clear(m.access(Write, i, to[i], in.aux))
			return
		}
		source := m.access(Read, i, from[i], in.aux)
		copy(m.access(Write, i, to[i], in.aux), source)
	})
}

// perComponent runs the vectorizer's masked operations, in which each component has its own address.
func (m *Machine) perComponent(in *inst) {
	count, elem := in.value.Args[2].Type.Len(), in.t.ElemSize()
	fields, indexType := in.t.Len()/count, in.value.Args[1].Type
	size := uint64(fields * elem)
	each(m.lanes, func(i uint8) {
		for k := range count {
			address, index := m.row(in.a)[i], m.row(in.b.at(k))[i]
			if in.op == ir.OpGather || in.op == ir.OpScatter {
				address += uint64(indexType.Signed(index)) * in.aux
			} else {
				address += uint64(k) * index
			}
			on := m.row(in.c.at(k))[i] != 0
			switch loads := in.op.Is(ir.Reads); {
			case on && loads:
				b := m.access(Read, i, address, size)
				for field := range fields {
					m.row(in.dst.at(field*count + k))[i] = abi.Decode(b[field*elem:], elem)
				}
			case loads:
				for field := range fields {
					m.row(in.dst.at(field*count + k))[i] = 0
				}
			case on:
				b := m.access(Write, i, address, size)
				for field := range fields {
					abi.Encode(b[field*elem:], elem, m.row(in.d.at(field*count + k))[i])
				}
			}
		}
	})
}

// atomic runs an update, or an atomic load or store. All are sequentially consistent.
func (m *Machine) atomic(in *inst) {
	m.spins++
	pointer, kind := m.row(in.a), atomicKind(in.op)
	address := m.noteAccess(in, pointer)
	each(m.lanes, func(i uint8) {
		old := update(m.access(kind, i, pointer[i], uint64(in.t.Size())), func(old uint64) uint64 { return m.updated(in, i, old) })
		if kind != Write {
			m.row(in.dst)[i] = old
		}
	})
	if kind != Write {
		m.noteRead(in, address)
	}
}

func atomicKind(op ir.Op) AccessKind {
	switch op {
	case ir.OpLoad:
		return Read
	case ir.OpStore:
		return Write
	}
	return Atomic
}

// updated returns what one lane's atomic operation leaves in a word.
func (m *Machine) updated(in *inst, lane uint8, old uint64) uint64 {
	switch x := m.row(in.b)[lane]; {
	case in.op == ir.OpAtomic:
		return ir.AtomicOp(in.aux).Eval(in.t, old, x)
	case in.op == ir.OpStore:
		return x
	case in.op == ir.OpCmpXchg && old == x:
		return m.row(in.c)[lane]
	}
	return old
}

// awkwardAtomics guards the words that sync/atomic cannot handle.
var awkwardAtomics sync.Mutex

// update replaces a word of 2, 4 or 8 bytes atomically, and returns its old value.
func update(b []byte, next func(old uint64) uint64) uint64 {
	word := unsafe.Pointer(&b[0])
	if cpu.IsBigEndian || len(b) == 2 || uintptr(word)%uintptr(len(b)) != 0 {
		awkwardAtomics.Lock()
		defer awkwardAtomics.Unlock()
		old := abi.Decode(b, len(b))
		abi.Encode(b, len(b), next(old))
		return old
	}
	for len(b) == 4 {
		old := atomic.LoadUint32((*uint32)(word))
		if atomic.CompareAndSwapUint32((*uint32)(word), old, uint32(next(uint64(old)))) {
			return uint64(old)
		}
	}
	for {
		old := atomic.LoadUint64((*uint64)(word))
		if atomic.CompareAndSwapUint64((*uint64)(word), old, next(old)) {
			return old
		}
	}
}

// fences orders plain accesses between machines: Go has no fence but an atomic operation.
var fences atomic.Uint32
