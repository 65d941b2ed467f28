package inspect

import "runtime"

// A quarantine keeps the last allocations that the host has freed, so that their addresses are not given
// out again while a kernel may still hold a pointer to one.
type quarantine struct {
	blocks []retiredBlock // the oldest first
	size   int
}

type retiredBlock struct {
	bytes []byte
	free  func()
}

const (
	maxRetiredBlocks = 256
	maxRetiredBytes  = 64 << 20
)

// shrink frees the oldest blocks.
func (q *quarantine) shrink(blocks, size int) {
	for len(q.blocks) > blocks || len(q.blocks) > 1 && q.size > size {
		q.blocks[0].free()
		q.blocks, q.size = q.blocks[1:], q.size-len(q.blocks[0].bytes)
	}
}

// Retire announces the end of memory that kernels know by its address, and calls free, perhaps much later.
func (m *Memory) Retire(bytes []byte, free func()) {
	if m == nil {
		free()
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.retired == nil {
		m.retired = &quarantine{}
		runtime.AddCleanup(m, func(q *quarantine) { q.shrink(0, 0) }, m.retired)
	}
	q := m.retired
	q.blocks, q.size = append(q.blocks, retiredBlock{bytes, free}), q.size+len(bytes)
	q.shrink(maxRetiredBlocks, maxRetiredBytes)
}

// Retired returns where that memory was. It must not be touched.
func (m *Memory) Retired() (blocks [][]byte) {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.retired != nil {
		for _, block := range m.retired.blocks {
			blocks = append(blocks, block.bytes)
		}
	}
	return blocks
}
