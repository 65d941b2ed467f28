//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"os"
	"runtime"
	"sync"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/pages"
)

const slabSize = 16 << 20

// Unsupported returns why generated code cannot run here, or "" if it can.
func Unsupported() string { return unsupported() }

var unsupported = sync.OnceValue(func() string {
	if runtime.GOOS == "android" {
		return noJIT
	}
	if feature := missingFeature(); feature != "" {
		return "this CPU lacks " + feature
	}
	// SELinux, seccomp filters and systemd's MemoryDenyWriteExecute may each refuse one of the steps.
	trial, err := Load(nil)
	if err != nil {
		return "the system forbids executable memory: " + err.Error()
	}
	trial.Free()
	return ""
})

// Code is machine code in executable memory.
type Code struct {
	pages []byte
	size  int
	kept  bool
}

// Load copies code to the start of a page, applies the relocations and makes it executable.
func Load(code []byte, relocs ...Reloc) (*Code, error) {
	pages, err := codePool.get(len(code))
	if err != nil {
		return nil, fmt.Errorf("mapping code: %w", err)
	}
	c := &Code{pages: pages, size: len(code)}
	if err := c.write(code, relocs); err != nil {
		c.Free()
		return nil, fmt.Errorf("making code executable: %w", err)
	}
	return c, nil
}

func (c *Code) write(code []byte, relocs []Reloc) error {
	if err := pages.Protect(c.pages, pages.Writable); err != nil {
		return err
	}
	copy(c.pages, code)
	for _, r := range relocs {
		binary.LittleEndian.PutUint64(c.pages[r.Offset:], abi.Address(c.pages)+uint64(r.Target))
	}
	publish(c.Bytes())
	return pages.Protect(c.pages, pages.Executable)
}

// Bytes returns the code where it lies. It is read-only.
func (c *Code) Bytes() []byte { return c.pages[:c.size] }

// Keep makes Free do nothing, so that no other code ever takes this one's place.
func (c *Code) Keep() { c.kept = true }

// Free releases the code, which no thread may be running.
func (c *Code) Free() {
	if c.pages != nil && !c.kept {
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

func sizeClass(size int) int { return bits.Len(uint(max(size, os.Getpagesize()) - 1)) }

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
		slab, err := pages.Reserve(max(size, slabSize), pages.Executable)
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
	pages.Discard(run)
	class := sizeClass(len(run))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free[class] = append(p.free[class], run)
}
