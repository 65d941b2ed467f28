package native

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/weftcl/weft/exec/internal/abi"
)

const (
	pageSize = 4096
	slabSize = 16 << 20

	executable = unix.PROT_READ | unix.PROT_EXEC
	writable   = unix.PROT_READ | unix.PROT_WRITE
	anonymous  = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE
)

// Code is machine code in executable memory.
type Code struct {
	pages []byte
	size  int
}

// Load copies code to the start of a page, applies the relocations and makes it executable.
func Load(code []byte, relocs ...Reloc) (*Code, error) {
	pages, err := codePool.get(len(code))
	if err != nil {
		return nil, fmt.Errorf("mapping %d bytes of code: %w", len(code), err)
	}
	c := &Code{pages: pages, size: len(code)}
	if err := c.write(code, relocs); err != nil {
		c.Free()
		return nil, fmt.Errorf("making code executable: %w", err)
	}
	return c, nil
}

func (c *Code) write(code []byte, relocs []Reloc) error {
	if err := unix.Mprotect(c.pages, writable); err != nil {
		return err
	}
	copy(c.pages, code)
	for _, r := range relocs {
		binary.LittleEndian.PutUint64(c.pages[r.Offset:], abi.Address(c.pages)+uint64(r.Target))
	}
	return unix.Mprotect(c.pages, executable)
}

// Bytes returns the code where it lies. It is read-only.
func (c *Code) Bytes() []byte { return c.pages[:c.size] }

// Free releases the code, which no thread may be running.
func (c *Code) Free() {
	if c.pages != nil {
		codePool.put(c.pages)
		*c = Code{}
	}
}

// pagePool deals out runs of pages, a power of two long. A process gets only 65,530 mappings, so the
// runs are cut from slabs and stay executable while free, which lets the kernel keep a slab as one.
type pagePool struct {
	mu   sync.Mutex
	slab []byte // not yet dealt
	free [bits.UintSize][][]byte
}

var codePool pagePool

func sizeClass(size int) int { return bits.Len(uint(max(size, pageSize) - 1)) }

func (p *pagePool) get(size int) ([]byte, error) {
	class := sizeClass(size)
	size = 1 << class
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.free[class]); n > 0 {
		run := p.free[class][n-1]
		p.free[class] = p.free[class][:n-1]
		return run, nil
	}
	if len(p.slab) < size {
		slab, err := unix.Mmap(-1, 0, max(size, slabSize), executable, anonymous)
		if err != nil {
			return nil, err
		}
		p.slab = slab
	}
	run := p.slab[:size:size]
	p.slab = p.slab[size:]
	return run, nil
}

func (p *pagePool) put(run []byte) {
	_ = unix.Madvise(run, unix.MADV_DONTNEED) // if it fails, the pages merely stay resident
	class := sizeClass(len(run))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free[class] = append(p.free[class], run)
}
