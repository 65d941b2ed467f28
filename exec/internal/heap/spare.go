package heap

import (
	"slices"
	"sync"
	"time"
)

// Applications often make and release the same large buffers on every step. Fresh pages cost several
// times as much as clearing used ones, so freed blocks wait a moment for another request of their size.
const (
	spareTime     = time.Second
	maxSpareBytes = 512 << 20
	maxSpares     = 16
)

type spareList struct {
	mu     sync.Mutex
	blocks []Block // oldest first
	bytes  int
	expiry *time.Timer
}

var spares spareList

func (s *spareList) take(size int64) (block Block, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, block := range slices.Backward(s.blocks) {
		if int64(len(block.Bytes)) == size {
			s.blocks, s.bytes = slices.Delete(s.blocks, i, i+1), s.bytes-len(block.Bytes)
			return block, true
		}
	}
	return Block{}, false
}

func (s *spareList) give(block Block) {
	if len(block.Bytes) <= largestSmall || len(block.Bytes) > maxSpareBytes {
		unmap(block.whole)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks, s.bytes = append(s.blocks, block), s.bytes+len(block.Bytes)
	for len(s.blocks) > maxSpares || s.bytes > maxSpareBytes {
		s.dropOldest()
	}
	if s.expiry == nil {
		s.expiry = time.AfterFunc(spareTime, func() { s.dropAll() })
	}
}

func (s *spareList) dropOldest() {
	unmap(s.blocks[0].whole)
	s.bytes -= len(s.blocks[0].Bytes)
	s.blocks = slices.Delete(s.blocks, 0, 1)
}

// dropAll returns the spare blocks to the system, and reports whether there were any.
func (s *spareList) dropAll() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	had := len(s.blocks) > 0
	for len(s.blocks) > 0 {
		s.dropOldest()
	}
	s.expiry = nil
	return had
}
