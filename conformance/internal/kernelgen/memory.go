package kernelgen

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"
	"unsafe"

	"github.com/weftcl/weft/exec"
)

// The buffer out has 72 rows of TOTAL words, and no word of it is used by two work-items.
//
//	0 to 2    the results of the kernel's variables
//	3 to 7    a word for each work-item; twin may be these rows, moved by up to two
//	8 to 15   other sizes and strides
//	16 to 55  40 words for each; stretch may be these rows, moved by up to three words
//	56 to 71  8 words for each, forwards and backwards
const (
	outRows      = 72
	twinRows     = 5
	stretchStart = 16
	stretchRows  = 40
	inputWords   = 4096
	totalWords   = 24
	// farWindow is how many bytes are in use on each side of a multiple of 2 GB.
	farWindow = 32 << 10
)

// ErrNoRoom means that the system cannot map the large object of a program.
var ErrNoRoom = errors.New("no room for an object of over 2 GB")

// farObjects last as long as the process, and so programs must run one at a time. Only their windows take memory.
var farObjects = map[int64]func() (*exec.Memory, error){
	1<<31 + farWindow: sync.OnceValues(func() (*exec.Memory, error) { return exec.Allocate(1<<31 + farWindow) }),
	1<<32 + farWindow: sync.OnceValues(func() (*exec.Memory, error) { return exec.Allocate(1<<32 + farWindow) }),
}

// region is a part of a launch's memory that overlaps no other.
type region struct {
	name string
	*exec.Memory
	initial []byte
	// expected is what the reference left. It stays nil if that depends on the schedule.
	expected []byte
	racy     bool
}

// memory is all that a launch can reach.
type memory struct {
	regions []*region
	buffers map[string]*exec.Memory // by the name of the parameter
}

func (p *Program) newMemory() (_ *memory, err error) {
	m, random, items := &memory{buffers: map[string]*exec.Memory{}}, newRandom(^p.Seed), p.Items()
	noise := func(words int) []byte { // small numbers, edge cases and random ones
		filled := make([]byte, 0, 4*words)
		for range words {
			bits := random.Uint64()
			word := uint32(bits) >> [...]int{0, 0, 0, 16, 24, 24, 29, 31}[bits>>32&7]
			if bits>>40&7 == 0 {
				word = ^word
			}
			filled = binary.LittleEndian.AppendUint32(filled, word)
		}
		return filled
	}
	if p.FarBytes > 0 {
		if m.buffers["far"], err = farObjects[p.FarBytes](); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoRoom, err)
		}
		for seam := int64(0); seam < p.FarBytes; seam += 1 << 31 {
			start := max(seam-farWindow, 0)
			window := m.buffers["far"].Slice(start, seam+farWindow-start)
			m.regions = append(m.regions, &region{name: fmt.Sprintf("far + %#x", start), Memory: window, initial: noise(len(window.Bytes()) / 4)})
		}
	}
	for _, r := range []*region{
		{name: "in", initial: noise(inputWords)}, {name: "out", initial: noise(outRows * items)}, {name: "twin", initial: noise(twinRows * items)},
		{name: "stretch", initial: noise(stretchRows * items)}, {name: "totals", initial: make([]byte, 4*totalWords)},
		{name: "debits", initial: make([]byte, 4*(8+4*items)), racy: true}, {name: "credits", initial: make([]byte, 4*(8+4*items)), racy: true},
		{name: "racy", initial: make([]byte, 4*(8+2*items)), racy: true},
	} {
		if r.Memory, err = exec.Allocate(int64(len(r.initial))); err != nil {
			m.free()
			return nil, err
		}
		m.regions, m.buffers[r.name] = append(m.regions, r), r.Memory
	}
	if out, row := m.buffers["out"], int64(4*items); p.Overlap > 0 {
		shift := int64(p.Overlap - 1)
		m.buffers["twin"], m.buffers["stretch"] = out.Slice(shift%3*row, twinRows*row), out.Slice(stretchStart*row+4*shift, stretchRows*row)
	}
	return m, nil
}

func (m *memory) free() {
	for _, r := range m.regions {
		r.Free()
	}
}

func (m *memory) reset() {
	for _, r := range m.regions {
		copy(r.Bytes(), r.initial)
	}
}

// arguments returns one for each of the kernel's parameters.
func (p *Program) arguments(m *memory) (args []any) {
	big := math.MaxInt32 - int32(p.Skew)
	values := map[string]any{"n": p.N, "big": big, "back": -big, "at": uint32(1<<31) - p.Skew}
	if far := m.buffers["far"]; far != nil {
		switch start := unsafe.Pointer(&far.Bytes()[0]); p.FarRoute {
		case AsPointer:
			values["far"] = exec.PointerArg(start, far)
		case AsSharedBlock, AsHostAddress:
			values["far"] = uint64(uintptr(start))
		case AsStoredPointer:
			values["far"] = []uint64{uint64(uintptr(start))}
		}
	}
	for _, d := range parameters {
		if value, ok := values[d.name]; ok {
			args = append(args, value)
		} else {
			args = append(args, exec.BufferArg(m.buffers[d.name]))
		}
	}
	return args
}

// check returns an error unless the ledger balances, and the results are those of the first check.
func (m *memory) check() error {
	if account, credit, debit, differ := firstDifference(m.buffers["credits"].Bytes(), m.buffers["debits"].Bytes()); differ {
		return fmt.Errorf("account %d has credits of %#x, but debits of %#x", account, credit, debit)
	}
	for _, r := range m.regions {
		if r.racy {
			continue
		}
		if r.expected == nil {
			r.expected = bytes.Clone(r.Bytes())
		}
		if word, got, want, differ := firstDifference(r.Bytes(), r.expected); differ {
			return fmt.Errorf("word %d of %s is %#x, not %#x", word, r.name, got, want)
		}
	}
	return nil
}

func firstDifference(a, b []byte) (word int, inA, inB uint32, differ bool) {
	if bytes.Equal(a, b) {
		return 0, 0, 0, false
	}
	for ; inA == inB; word++ {
		inA, inB = binary.LittleEndian.Uint32(a[4*word:]), binary.LittleEndian.Uint32(b[4*word:])
	}
	return word - 1, inA, inB, true
}
