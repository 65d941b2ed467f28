package exec

import (
	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/heap"
	"github.com/weftcl/weft/exec/internal/pool"
	"github.com/weftcl/weft/internal/ir"
)

// Alignment is that of allocated memory, in bytes.
const Alignment = abi.Align

// Memory is bytes that kernels can address.
type Memory struct{ block heap.Block }

// Allocate returns zeroed memory outside the Go heap, which the caller must Free.
// A kernel that reads just outside it comes to no harm.
func Allocate(size int64) (*Memory, error) {
	block, err := heap.Allocate(size)
	if err != nil {
		return nil, err
	}
	return &Memory{block}, nil
}

// Borrow lets kernels use the caller's bytes in place, whatever their alignment.
func Borrow(host []byte) *Memory { return &Memory{heap.Block{Bytes: host}} }

// Slice borrows a part of m. Like a slice expression, it panics if the part is out of range.
func (m *Memory) Slice(offset, size int64) *Memory { return Borrow(m.Bytes()[offset:][:size:size]) }

// Bytes returns the memory itself.
func (m *Memory) Bytes() []byte { return m.block.Bytes }

// Free releases allocated memory, which nothing may use any longer. On borrowed memory it does nothing.
func (m *Memory) Free() {
	if m.block.Owned() {
		m.block.Free()
	}
}

// bulkUnit is the least that is worth handing to another core.
const bulkUnit = 256 << 10

// Copy is the built-in copy, on all cores if there is much to do.
func (e *Executor) Copy(to, from []byte) {
	size := min(len(to), len(from))
	if size < 2*bulkUnit || overlap(to[:size], from[:size]) {
		copy(to, from)
		return
	}
	e.inParallel(size, bulkUnit, func(start, end int) { copy(to[start:end], from[start:end]) })
}

// Fill repeats a pattern over to, on all cores if there is much to do.
func (e *Executor) Fill(to, pattern []byte) {
	if len(to) < 2*bulkUnit || len(pattern) == 0 {
		fill(to, pattern)
		return
	}
	unit := int(ir.AlignUp(bulkUnit, int64(len(pattern))))
	e.inParallel(len(to), unit, func(start, end int) { fill(to[start:end], pattern) })
}

// fill doubles what it has written, but no further than stays in the first-level cache.
func fill(to, pattern []byte) {
	const cached = 8 << 10
	source := copy(to, pattern)
	for done := source; done < len(to) && source > 0; {
		if done += copy(to[done:], to[:source]); source < cached {
			source = done
		}
	}
}

// inParallel covers [0, size) with pieces that start at multiples of unit.
func (e *Executor) inParallel(size, unit int, do func(start, end int)) {
	units := (size + unit - 1) / unit
	job := &pool.Job[workspace]{End: uint64(units), Threads: units}
	job.Work = func(_ *workspace, seat *pool.Seat[workspace]) {
		for first, end, ok := seat.Claim(); ok; first, end, ok = seat.Claim() {
			do(int(first)*unit, min(int(end)*unit, size))
		}
	}
	e.pool.Do(job, nil)
}

func overlap(a, b []byte) bool {
	return abi.Address(a) < abi.Address(b)+uint64(len(b)) && abi.Address(b) < abi.Address(a)+uint64(len(a))
}
