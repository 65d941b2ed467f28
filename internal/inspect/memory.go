package inspect

import (
	"slices"
	"sort"
	"sync"
	"unsafe"
)

// Memory knows which bytes of the device's allocations have a value. It goes by address, so sub-buffers
// and images share the state of the memory under them. Bytes that it was never told of have a value.
// All methods do nothing on a nil Memory.
type Memory struct {
	mu      sync.Mutex
	partial []allocation // those that may have bytes without a value, by address
	retired *quarantine
}

type allocation struct {
	start uintptr
	known []byte
}

func addressOf(bytes []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(bytes))) }

// after returns the index of the first allocation that starts beyond the start of bytes.
func (m *Memory) after(bytes []byte) int {
	return sort.Search(len(m.partial), func(i int) bool { return m.partial[i].start > addressOf(bytes) })
}

// Allocated announces new memory, in which nothing has a value.
func (m *Memory) Allocated(bytes []byte) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.partial = slices.Insert(m.partial, m.after(bytes), allocation{addressOf(bytes), make([]byte, len(bytes))})
}

// Freed announces the end of an allocation.
func (m *Memory) Freed(bytes []byte) { m.forget(bytes) }

// forget drops the allocation that is exactly bytes, if there is one.
func (m *Memory) forget(bytes []byte) (found bool) {
	if m == nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	i := m.after(bytes) - 1
	if found = i >= 0 && m.partial[i].start == addressOf(bytes) && len(m.partial[i].known) == len(bytes); found {
		m.partial = slices.Delete(m.partial, i, i+1)
	}
	return found
}

// Known returns the state of a part of one allocation, in which a set bit stands for a bit with a value.
// The caller may update it. Nil means that all bits have a value.
func (m *Memory) Known(bytes []byte) []byte {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := m.after(bytes) - 1; i >= 0 {
		a := m.partial[i]
		if offset := addressOf(bytes) - a.start; offset+uintptr(len(bytes)) <= uintptr(len(a.known)) {
			return a.known[offset:][:len(bytes)]
		}
	}
	return nil
}

// Written announces that the host has given bytes a value, or may have.
func (m *Memory) Written(bytes []byte) {
	if m.forget(bytes) {
		return
	}
	known := m.Known(bytes)
	for i := range known {
		known[i] = 0xff
	}
}

// Copied announces a copy between bytes of the same length.
func (m *Memory) Copied(to, from []byte) {
	if source := m.Known(from); source != nil {
		copy(m.Known(to), source)
	} else {
		m.Written(to)
	}
}
