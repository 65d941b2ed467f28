// Package heap allocates memory for kernels outside the Go heap. Every block is zeroed, aligned to
// abi.Align, and can be read up to abi.Slack bytes beyond either end.
//
// A large block has a mapping of its own between guards. A process gets only 65,530 mappings, so
// small blocks share guarded slabs, each of one size class, in which neighbours serve as slack.
package heap

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/process"
)

const (
	largestSmall = 1 << 20
	minSlabSize  = 1 << 20
	minPerSlab   = 8
	// padding follows a small block, so that a write just past its end spoils no neighbour.
	padding = abi.Align
	// Each doubling of size is divided into 1<<classBits classes.
	classBits = 2
)

// ErrOutOfMemory means that the system refused an allocation.
var ErrOutOfMemory = process.ErrOutOfMemory

// Block is allocated memory. The zero value is empty, and may be freed.
type Block struct {
	Bytes []byte
	slab  *slab
	index int32  // in the slab
	whole []byte // the mapping of a large block
}

type slab struct {
	class        *class
	bytes, whole []byte
	free         []int32 // blocks that were used before
	fresh, live  int32   // blocks from fresh on are untouched
}

type class struct {
	mu   sync.Mutex
	open []*slab // those with room
}

var classes [24 << classBits]class

// classify rounds size up to its class.
func classify(size int) (c *class, rounded int) {
	units := (size + padding - 1) / abi.Align // one less than are needed
	shift := max(bits.Len(uint(units))-1-classBits, 0)
	return &classes[shift<<classBits+units>>shift], (units>>shift + 1) << shift * abi.Align
}

// Allocate returns size bytes.
func Allocate(size int64) (Block, error) {
	if size < 0 || size > largestSmall {
		return AllocateGuarded(size)
	}
	c, stride := classify(int(size))
	s, index, used, err := c.take(stride)
	if err != nil {
		return Block{}, err
	}
	block := s.bytes[int(index)*stride:][:stride]
	if used {
		clear(block)
	}
	return Block{Bytes: block[:size:size], slab: s, index: index}, nil
}

// AllocateGuarded returns size bytes that share their mapping with nothing.
func AllocateGuarded(size int64) (Block, error) {
	if size < 0 || size > math.MaxInt/2 {
		return Block{}, fmt.Errorf("%w: %d bytes is not a possible size", ErrOutOfMemory, size)
	}
	if block, ok := spares.take(size); ok {
		clear(block.Bytes)
		return block, nil
	}
	bytes, whole, err := mapGuarded(int(size))
	if err != nil && spares.dropAll() {
		bytes, whole, err = mapGuarded(int(size))
	}
	if err != nil {
		return Block{}, fmt.Errorf("%w: mapping %d bytes: %w", ErrOutOfMemory, size, err)
	}
	return Block{Bytes: bytes, whole: whole}, nil
}

func (c *class) take(stride int) (s *slab, index int32, used bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.open) == 0 {
		block, err := AllocateGuarded(int64(max(minSlabSize/stride, minPerSlab) * stride))
		if err != nil {
			return nil, 0, false, err
		}
		c.open = append(c.open, &slab{class: c, bytes: block.Bytes, whole: block.whole})
	}
	s = c.open[len(c.open)-1]
	if used = len(s.free) > 0; used {
		index, s.free = s.free[len(s.free)-1], s.free[:len(s.free)-1]
	} else {
		index = s.fresh
		s.fresh++
	}
	s.live++
	if s.full(stride) {
		c.open = c.open[:len(c.open)-1]
	}
	return s, index, used, nil
}

func (s *slab) full(stride int) bool { return int(s.live)*stride == len(s.bytes) }

// Free releases the block and empties b.
func (b *Block) Free() {
	if b.slab != nil {
		_, stride := classify(len(b.Bytes))
		b.slab.give(b.index, stride)
	} else if b.whole != nil {
		spares.give(*b)
	}
	*b = Block{}
}

// give takes a block back. An empty slab returns to the system, unless it is the only one with room.
func (s *slab) give(index int32, stride int) {
	c := s.class
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.full(stride) {
		c.open = append(c.open, s)
	}
	s.free = append(s.free, index)
	s.live--
	if s.live == 0 && len(c.open) > 1 {
		c.open = slices.DeleteFunc(c.open, func(other *slab) bool { return other == s })
		unmap(s.whole)
	}
}

// Reserve makes b a guarded block of at least size bytes, with any contents and with abi.InterleavedSlack around them,
// and returns that many.
func (b *Block) Reserve(size int64) (bytes []byte, err error) {
	const step = 64 << 10
	if b.Bytes == nil || size > int64(len(b.Bytes)) {
		b.Free()
		room := ir.AlignUp(size, step)
		*b, err = AllocateGuarded(room + 2*abi.InterleavedSlack)
		if err != nil {
			return nil, err
		}
		b.Bytes = b.Bytes[abi.InterleavedSlack:][:room:room]
		// Masked loads often start just before a local array, and take hundreds of cycles while that page is absent.
		if lead := abi.Address(b.Bytes) - abi.Address(b.whole); size > 0 && lead > 0 {
			b.whole[lead-1] = 0
		}
	}
	return b.Bytes[:size], nil
}

// Owned reports whether b came from this package.
func (b *Block) Owned() bool { return b.slab != nil || b.whole != nil }
