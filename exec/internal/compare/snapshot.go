// Package compare finds where a launch on the JIT and the same launch on the interpreter part ways.
//
// The application's memory is only ever read. It is copied before the JIT runs in it, and again just after.
// The interpreter then runs in the first copy, at the same addresses. Where the copies differ, the
// types of the arguments tell results from padding, and give the elements their names.
package compare

import (
	"cmp"
	"errors"
	"hash/maphash"
	"runtime/debug"
	"slices"
	"sort"
	"unsafe"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/heap"
)

// Snapshot holds two copies of the memory of a launch.
type Snapshot struct {
	regions []region // disjoint, by address
}

// region is a stretch of the application's memory. Arguments that overlap share one, so they overlap in the copy too.
type region struct {
	original    []byte
	jit, interp heap.Block
	views       []*View
	initialHash uint64 // if the region is indirect
}

func end(bytes []byte) uint64 { return abi.Address(bytes) + uint64(len(bytes)) }

var seed = maphash.MakeSeed()

// Take copies the memory of the views, before the JIT runs. The caller must Free the result, even on an error.
func Take(views []*View) (s *Snapshot, err error) {
	s = &Snapshot{regions: regionsOf(views)}
	for i := range s.regions {
		r := &s.regions[i]
		if r.interp, err = clone(r.original); err != nil {
			return s, err
		}
		if r.isIndirect() {
			r.initialHash = maphash.Bytes(seed, r.interp.Bytes)
		}
	}
	return s, nil
}

func regionsOf(views []*View) (regions []region) {
	views = slices.DeleteFunc(slices.Clone(views), func(v *View) bool { return len(v.memory) == 0 })
	slices.SortStableFunc(views, func(a, b *View) int { return cmp.Compare(abi.Address(a.memory), abi.Address(b.memory)) })
	for _, v := range views {
		if len(regions) == 0 || end(regions[len(regions)-1].original) <= abi.Address(v.memory) {
			regions = append(regions, region{original: v.memory})
		}
		r := &regions[len(regions)-1]
		r.original = unsafe.Slice(unsafe.SliceData(r.original), max(end(r.original), end(v.memory))-abi.Address(r.original))
		r.views = append(r.views, v)
	}
	return regions
}

func (r *region) isIndirect() bool {
	return !slices.ContainsFunc(r.views, func(v *View) bool { return !v.indirect })
}

// isBystander reports whether r is memory that the kernel might have reached, and that the interpreter has left alone.
// The host is free to write that while the kernel runs.
func (r *region) isBystander() bool {
	return r.isIndirect() && maphash.Bytes(seed, r.interp.Bytes) == r.initialHash
}

var errUnreadable = errors.New("a part of it cannot be read")

// clone survives the host's having unmapped or protected a part of its memory that the kernel does not use.
func clone(memory []byte) (block heap.Block, err error) {
	if block, err = heap.Allocate(int64(len(memory))); err != nil {
		return block, err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errUnreadable
		}
	}()
	copy(block.Bytes, memory)
	return block, nil
}

// KeepResults copies the memory again, as soon as the JIT has ended.
func (s *Snapshot) KeepResults() (err error) {
	for i := 0; i < len(s.regions) && err == nil; i++ {
		s.regions[i].jit, err = clone(s.regions[i].original)
	}
	return err
}

// CopyOf returns what the interpreter is to use in place of memory, which must lie within the views.
func (s *Snapshot) CopyOf(memory []byte) []byte {
	if len(memory) == 0 {
		return nil
	}
	start := abi.Address(memory)
	r := &s.regions[sort.Search(len(s.regions), func(i int) bool { return end(s.regions[i].original) > start })]
	return r.interp.Bytes[start-abi.Address(r.original):][:len(memory)]
}

// Free releases the copies.
func (s *Snapshot) Free() {
	for i := range s.regions {
		s.regions[i].jit.Free()
		s.regions[i].interp.Free()
	}
}
