package opencl

import (
	"sync"
	"unsafe"

	"github.com/google/btree"
)

// allocations are a context's shared memory, by address. Each is a buffer that has no handle, so that
// commands keep it alive as they do any other.
type allocations struct {
	mu   sync.RWMutex
	tree *btree.BTreeG[allocation]
}

type allocation struct {
	start uintptr
	mem   *Mem
}

const allocationTreeDegree = 32

func newAllocationTree() *btree.BTreeG[allocation] {
	return btree.NewG(allocationTreeDegree, func(a, b allocation) bool { return a.start < b.start })
}

func (a *allocations) add(m *Mem) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tree.ReplaceOrInsert(allocation{uintptr(m.start()), m})
}

// remove returns the allocation that starts at p, or nil.
func (a *allocations) remove(p unsafe.Pointer) *Mem {
	a.mu.Lock()
	defer a.mu.Unlock()
	removed, _ := a.tree.Delete(allocation{start: uintptr(p)})
	return removed.mem
}

// hold returns the allocation that p points into or just past, which the caller must drop, or nil.
func (a *allocations) hold(p unsafe.Pointer) (m *Mem) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	a.tree.DescendLessOrEqual(allocation{start: uintptr(p)}, func(nearest allocation) bool {
		m = nearest.mem
		return false
	})
	if m == nil || m.offsetOf(p) > m.size() {
		return nil
	}
	m.hold()
	return m
}

// holdAll appends all the allocations, which the caller must drop.
func (a *allocations) holdAll(to []*Mem) []*Mem {
	a.mu.RLock()
	defer a.mu.RUnlock()
	a.tree.Ascend(func(each allocation) bool {
		each.mem.hold()
		to = append(to, each.mem)
		return true
	})
	return to
}
