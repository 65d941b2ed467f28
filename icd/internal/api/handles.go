package api

import (
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// cell is what a handle points to. The loader reads it before we can check the handle, so it stays readable
// when its object is gone.
type cell struct{ dispatch, reserved uintptr }

const (
	cellSize  = Word(unsafe.Sizeof(cell{}))
	maxCells  = min(1<<24, math.MaxInt>>10+1) // a 32-bit process has few addresses to spare
	pageCells = 1 << 12
	// A cell is reused only after this many others were freed, so that a released handle stays invalid.
	quarantine = 1 << 12

	// HandleMemory is the size of the address range that handles point into.
	HandleMemory = maxCells * int(cellSize)
)

// handle ties an object to its address.
type handle struct {
	object  opencl.Object
	address Word
}

func (h *handle) Address() uintptr { return uintptr(h.address) }
func (h *handle) Free()            { handles.free(h) }

type page [pageCells]atomic.Pointer[handle]

// table finds an object by its handle's position in one range of cells. So it never follows a pointer from
// the host, any word can be looked up, and a lookup takes no lock.
type table struct {
	cells    []cell
	base     Word
	dispatch uintptr
	fixed    [2]handle // the platform's and the root device's, which are in the front
	pages    [maxCells / pageCells]atomic.Pointer[page]

	mu    sync.Mutex
	used  int   // cells that were ever given out
	freed []int // oldest first
}

var handles table

func (t *table) open(memory []byte, platformHandle, deviceHandle unsafe.Pointer) {
	start := unsafe.Pointer(unsafe.SliceData(memory))
	t.cells, t.base = unsafe.Slice((*cell)(start), len(memory)/int(cellSize)), address(start)
	t.dispatch = (*cell)(platformHandle).dispatch
	t.fixed = [...]handle{{platform, address(platformHandle)}, {platform.Device(), address(deviceHandle)}}
	for i := range t.fixed {
		t.fixed[i].object.Bind(&t.fixed[i])
	}
}

// lookup returns nil for a word that is not the handle of a living object.
func (t *table) lookup(w Word) opencl.Object {
	if offset := w - t.base; offset < Word(len(t.cells))*cellSize && offset%cellSize == 0 {
		index := offset / cellSize
		if p := t.pages[index/pageCells].Load(); p != nil {
			if h := p[index%pageCells].Load(); h != nil {
				return h.object
			}
		}
		return nil
	}
	for i := range t.fixed {
		if t.fixed[i].address == w {
			return t.fixed[i].object
		}
	}
	return nil
}

// bind gives a new object its handle, or else releases it.
func (t *table) bind(o opencl.Object) (Word, error) {
	index, ok := t.takeCell()
	if !ok {
		_ = opencl.Release(o) // cannot fail: the reference is the first
		return 0, opencl.Errorf(khr.OUT_OF_HOST_MEMORY, "all %d handles are in use", len(t.cells))
	}
	h := &handle{o, t.base + Word(index)*cellSize}
	o.Bind(h)
	t.entry(index).Store(h)
	return h.address, nil
}

func (t *table) entry(index int) *atomic.Pointer[handle] {
	return &t.pages[index/pageCells].Load()[index%pageCells]
}

func (t *table) takeCell() (index int, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	full := t.used == len(t.cells)
	switch {
	case len(t.freed) > quarantine, full && len(t.freed) > 0:
		index, t.freed = t.freed[0], t.freed[1:]
		return index, true
	case full:
		return 0, false
	}
	index = t.used
	t.used++
	if index%pageCells == 0 {
		t.pages[index/pageCells].Store(new(page))
	}
	t.cells[index].dispatch = t.dispatch
	return index, true
}

func (t *table) free(h *handle) {
	index := int((h.address - t.base) / cellSize)
	t.entry(index).Store(nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.freed = append(t.freed, index)
}

func handleOf(o opencl.Object) Word { return Word(o.Handle().Address()) }
