package plan

import (
	"fmt"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Accesses that cases share. An access at a varying index costs as much for one lane as for all, and the cases of a varying
// switch each have their own. But a lane takes only one case. So the stores with which cases end can be one store where
// they meet, and a load with which several begin can be one load where they part.

// Shared is a set of loads, or of stores, that becomes one.
type Shared struct {
	Slice
	// Fork is the terminator at which the cases part, and Join the block in which they meet.
	Fork     *ir.Value
	Join     *ir.Block
	Accesses []*ir.Value
}

// Slice is the elements of a private variable that an access may touch.
type Slice struct {
	Alloca     *ir.Value
	Type       ir.Type
	Start, End int64 // in bytes
}

func (s Slice) overlaps(other Slice) bool {
	return s.Alloca == other.Alloca && s.Start < other.End && other.Start < s.End
}

// sharingBudget bounds the blocks that the search visits in one function.
const sharingBudget = 1 << 16

type sharingSearch struct {
	shapes *shape.Analysis
	// touched has the slices of each access to a variable that does not escape, and accesses lists those by block.
	touched    map[*ir.Value][]Slice
	accesses   map[*ir.Block][]*ir.Value
	candidates map[*ir.Value]bool // those that may be shared, and are not yet
	found      []*Shared
}

// SharedAccesses finds them in a function whose variables are to have the given layouts.
func SharedAccesses(k *kernel.Kernel, f *ir.Func, layouts map[*ir.Value]Layout) []*Shared {
	if len(layouts) == 0 || len(f.Blocks) < 4 || !k.Rules.Has(rule.ShareAccesses) {
		return nil
	}
	s := &sharingSearch{
		shapes: shapesBeforeLayout(k, f), touched: map[*ir.Value][]Slice{},
		accesses: map[*ir.Block][]*ir.Value{}, candidates: map[*ir.Value]bool{},
	}
	for v := range f.Values {
		s.note(v, layouts)
	}
	order, budget := s.shapes.Order, sharingBudget
	for _, join := range slices.Backward(order.Blocks) { // outer ones first
		meetsOthers := func(pred *ir.Block) bool { return s.shapes.Joins(pred, join) }
		if len(s.candidates) < 2 || budget < 0 {
			break
		}
		if !s.shapes.Loops.IsHeader(join) && slices.ContainsFunc(join.Preds, meetsOthers) {
			budget -= s.search(order.Parent(join), join)
		}
	}
	return s.found
}

func (s *sharingSearch) note(v *ir.Value, layouts map[*ir.Value]Layout) {
	if !v.Op.In(ir.ClassAccess) {
		return
	}
	known := s.shapes.Func
	for _, pointer := range v.Addresses() {
		alloca := known.Root(pointer)
		if alloca.Op != ir.OpAlloca || known.Pointers().Uses(alloca).Has(analysis.Escapes|analysis.Volatilely) {
			continue
		}
		size := alloca.Variable().Size
		low, high := boundsWithin(known, pointer, alloca, size)
		s.touched[v] = append(s.touched[v], Slice{alloca, v.DataType(), low, min(high+v.AccessSize(), size)})
		s.accesses[v.Block] = append(s.accesses[v.Block], v)
		if isLoadOrStore(v) && layouts[alloca] != Apart && s.shapes.Arg(v, 0).IsVarying() && indexesElements(v, s.touched[v][0]) {
			s.candidates[v] = true
		}
	}
}

// indexesElements reports whether an access is to a whole scalar element of its slice.
func indexesElements(access *ir.Value, slice Slice) bool {
	offset, size := analysis.OffsetOf(access.Args[0]), access.AccessSize()
	bits := offset.Constant | slice.Start
	for _, step := range offset.Steps {
		bits |= int64(step.Aux)
	}
	return offset.Base == slice.Alloca && !slice.Type.IsVector() && bits%size == 0 && slice.End-slice.Start >= size
}

// search looks at the blocks between a fork and a join, and returns how many it visited.
func (s *sharingSearch) search(fork, join *ir.Block) (visited int) {
	type kind struct {
		Slice
		address string // empty for stores
	}
	order := s.shapes.Order
	cases := order.Blocks[order.Index(fork)+1 : order.Index(join)]
	var kinds []kind
	members := map[kind][]*ir.Value{}
	for _, b := range cases {
		for _, v := range s.accesses[b] {
			if !s.candidates[v] || v.Op == ir.OpLoad && !s.isAddressKnownAt(v, fork) {
				continue
			}
			k := kind{s.touched[v][0], loadedAddress(v)}
			if members[k] == nil {
				kinds = append(kinds, k)
			}
			members[k] = append(members[k], v)
		}
	}
	for _, k := range kinds {
		switch {
		case len(members[k]) < 2:
			continue
		case k.address == "":
			s.share(k.Slice, fork, join, members[k], s.lastAccesses(k.Slice, cases, join))
		default:
			s.share(k.Slice, fork, join, members[k], s.earlyAccesses(k.Slice, fork, cases))
		}
		visited += len(cases)
	}
	return visited + len(cases)
}

// loadedAddress returns a text that is the same for loads from the same place in a variable, and is empty for a store.
func loadedAddress(v *ir.Value) (text string) {
	if v.Op == ir.OpStore {
		return ""
	}
	offset := analysis.OffsetOf(v.Args[0])
	for _, step := range offset.Steps {
		text += fmt.Sprint(step.Args[1].ID, "*", step.Aux, "+")
	}
	return text + fmt.Sprint(offset.Constant)
}

func (s *sharingSearch) isAddressKnownAt(load *ir.Value, b *ir.Block) bool {
	return !slices.ContainsFunc(analysis.OffsetOf(load.Args[0]).Steps, func(step *ir.Value) bool {
		index := step.Args[1]
		return index.Block != nil && !s.shapes.Func.Dominators().Dominates(index.Block, b)
	})
}

func (s *sharingSearch) share(slice Slice, fork, join *ir.Block, accesses []*ir.Value, movable map[*ir.Value]bool) {
	accesses = slices.DeleteFunc(accesses, func(v *ir.Value) bool { return !movable[v] })
	if len(accesses) < 2 {
		return
	}
	for _, v := range accesses {
		delete(s.candidates, v)
	}
	s.found = append(s.found, &Shared{slice, fork.Terminator(), join, accesses})
}

func (s *sharingSearch) touches(v *ir.Value, slice Slice) bool {
	return slices.ContainsFunc(s.touched[v], slice.overlaps)
}

// lastAccesses returns the accesses to a slice from which every path leads to the join, and passes no other.
func (s *sharingSearch) lastAccesses(slice Slice, cases []*ir.Block, join *ir.Block) map[*ir.Value]bool {
	last, isClear := map[*ir.Value]bool{}, map[*ir.Block]bool{join: true}
	for _, b := range slices.Backward(cases) {
		isClear[b] = len(b.Succs) > 0 && !slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !isClear[succ] })
		for _, v := range slices.Backward(s.accesses[b]) {
			if isClear[b] && s.touches(v, slice) {
				last[v], isClear[b] = true, false
			}
		}
	}
	return last
}

// earlyAccesses returns the accesses that no write to a slice can precede, since the fork.
func (s *sharingSearch) earlyAccesses(slice Slice, fork *ir.Block, cases []*ir.Block) map[*ir.Value]bool {
	early, isClear := map[*ir.Value]bool{}, map[*ir.Block]bool{fork: true}
	for _, b := range cases {
		isClear[b] = !slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return !isClear[pred] })
		for _, v := range s.accesses[b] {
			early[v] = isClear[b]
			isClear[b] = isClear[b] && (v.Op == ir.OpLoad || !s.touches(v, slice))
		}
	}
	return early
}
