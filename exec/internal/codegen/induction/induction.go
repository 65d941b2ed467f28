// Package induction replaces the addresses that step evenly through an innermost loop by pointers that
// are advanced, so that the loop no longer multiplies, adds and extends indexes:
//
//	for (k = 0; k < n; k++)            for (k = 0, p = b + j; k < n; k++, p += n)
//		sum += b[k*n + j];      =>         sum += *p;
//
// It finds the step of each address, and groups those whose steps are equal. In a small group each address gets
// a pointer of its own, and a large one shares one offset. It runs last, since other passes understand indexes
// better than pointers.
package induction

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Reduce rewrites the loops of f, whose blocks must all be reachable. What it makes unused stays behind.
func Reduce(f *ir.Func) {
	analyses := new(analysis.Program).Of(f)
	loops := analyses.Loops().Loops
	holdsHotLoop := make([]bool, len(loops))
	for _, loop := range loops {
		if loop.Header.Cold {
			continue
		}
		if loop.Parent != nil {
			holdsHotLoop[loop.Parent.Index] = true
		}
		if !holdsHotLoop[loop.Index] && loop.IsSimple() {
			r := &reducer{Builder: ir.NewBuilder(loop.Preheader()), analyses: analyses, loop: loop}
			r.streams, r.copies = map[*ir.Value]*stream{}, map[*ir.Value]*ir.Value{}
			r.findStreams()
			r.hoistPoll()
			r.rewrite()
		}
	}
}

// reducer works on one loop. Its builder adds to the block before the loop.
type reducer struct {
	*ir.Builder
	analyses *analysis.Func
	loop     *ir.Loop
	streams  map[*ir.Value]*stream // by pointer
	groups   [][]*stream
	copies   map[*ir.Value]*ir.Value // of the loop's invariants, before it
	// sweeps is set if every iteration touches a small object a constant distance on from the last.
	sweeps bool
}

// stream is an address, PtrAdd(invariant, index), that moves by the same distance in every iteration.
type stream struct {
	pointer *ir.Value
	step    analysis.Step // of the index
	// wraps is set if the arithmetic of the index may wrap, and must be repeated in its own width.
	wraps    bool
	accesses []*ir.Value
}

const (
	maxGroups   = 6 // bounds the registers that a loop spends on offsets
	maxPointers = 3 // the largest group whose addresses each advance by themselves
)

func isAccess(v *ir.Value) bool {
	return v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op.In(ir.ClassLaneAccess)
}

// touchesItsPointer reports whether the access is sure to use the very address that it is given.
func touchesItsPointer(v *ir.Value) bool {
	if v.Op == ir.OpLoadLanes || v.Op == ir.OpStoreLanes {
		return v.Args[2].IsInt(1)
	}
	return v.Op == ir.OpLoad || v.Op == ir.OpStore
}

// undisplaced returns a pointer without its last constant offset.
func undisplaced(p *ir.Value) *ir.Value {
	if p.Op == ir.OpPtrAdd && p.Args[1].IsConst() {
		return p.Args[0]
	}
	return p
}

func (r *reducer) findStreams() {
	for _, b := range r.loop.Blocks {
		everyTime := r.analyses.Dominators().Dominates(b, r.loop.Latch())
		for _, v := range b.Values {
			if !isAccess(v) || b.Cold {
				continue
			}
			p := undisplaced(v.Args[0])
			if r.streams[p] == nil {
				r.consider(p, everyTime && touchesItsPointer(v))
			}
			if s := r.streams[p]; s != nil && (!s.wraps || everyTime) {
				s.accesses = append(s.accesses, v)
			}
		}
	}
}

// consider makes a stream of a pointer, if it steps evenly.
func (r *reducer) consider(p *ir.Value, alwaysAccessed bool) {
	if p.Op != ir.OpPtrAdd || r.loop.Defines(p.Args[0]) {
		return
	}
	step, precision := r.analyses.StepOf(p.Args[1], r.loop)
	// An index into a small object cannot wrap between two accesses.
	staysInObject := precision == analysis.Modular && p.Flags&ir.InBounds != 0 && alwaysAccessed
	_, isConstant := step.Constant()
	r.sweeps = r.sweeps || isConstant && movesInSmallObject(p, step, precision) && alwaysAccessed
	if len(step) > 0 && (precision == analysis.Exact || staysInObject) {
		r.add(&stream{pointer: p, step: step, wraps: precision != analysis.Exact})
	}
}

func (r *reducer) add(s *stream) {
	i := slices.IndexFunc(r.groups, func(group []*stream) bool { return s.movesWith(group[0]) })
	if i < 0 {
		if len(r.groups) == maxGroups {
			return
		}
		i, r.groups = len(r.groups), append(r.groups, nil)
	}
	r.groups[i], r.streams[s.pointer] = append(r.groups[i], s), s
}

// movesWith reports whether two streams move by the same number of bytes.
func (s *stream) movesWith(other *stream) bool {
	n, isConstant := s.step.Constant()
	sameInAnyWidth := isConstant && n == int64(int32(n))
	return s.step.Equal(other.step) && s.pointer.Aux == other.pointer.Aux && (s.wraps == other.wraps || sameInAnyWidth)
}

// pays reports whether a group needs more than the loop's own counter can give it.
func pays(group []*stream) bool {
	return slices.ContainsFunc(group, func(s *stream) bool {
		index := s.pointer.Args[1]
		isScaledCounter := index.Op == ir.OpPhi && s.pointer.Aux <= 8
		savesExtension := len(group) == 1 && index.Type == ir.I32
		return !isScaledCounter || savesExtension
	})
}

func (r *reducer) rewrite() {
	var added []*ir.Value
	offset := func(p, index *ir.Value, scale uint64) *ir.Value {
		v := r.NewValue(ir.OpPtrAdd, p.Type, p, index)
		v.Aux, v.Block = scale, r.loop.Header
		added = append(added, v)
		return v
	}
	for _, group := range r.groups {
		if !pays(group) {
			continue
		}
		bytes := r.stepBytes(group[0])
		var shared *ir.Value
		if len(group) > maxPointers {
			shared = r.counter(r.Const(ir.I64, 0), bytes)
		}
		for _, s := range group {
			p := r.PtrAdd(s.pointer.Args[0], r.start(s.pointer.Args[1], !s.wraps), int64(s.pointer.Aux))
			if shared != nil {
				p = offset(p, shared, 1)
			} else {
				p = r.counter(p, bytes)
			}
			for _, access := range s.accesses {
				if old := access.Args[0]; old == s.pointer {
					access.Args[0] = p
				} else {
					access.Args[0] = offset(p, old.Args[1], old.Aux)
				}
			}
		}
	}
	r.loop.Header.Values = slices.Insert(r.loop.Header.Values, len(r.loop.Header.Phis()), added...)
}

// counter returns a new integer or pointer that grows by bytes in each iteration.
func (r *reducer) counter(first, bytes *ir.Value) *ir.Value {
	phi, latch := r.loop.NewPhi(first), ir.NewBuilder(r.loop.Latch())
	if first.Type.IsPtr() {
		r.loop.SetNext(phi, latch.PtrAdd(phi, bytes, 1))
	} else {
		r.loop.SetNext(phi, latch.Binary(ir.OpAdd, phi, bytes))
	}
	return phi
}

func (r *reducer) stepBytes(s *stream) *ir.Value {
	t, size := ir.I64, int64(s.pointer.Aux)
	if s.wraps {
		t = s.pointer.Args[1].Type
	}
	if n, isConstant := s.step.Constant(); isConstant {
		return r.ConstInt(ir.I64, t.Signed(uint64(n))*size)
	}
	elements := s.step.Emit(r.Builder, t, r.hoisted)
	return r.BinaryInt(ir.OpMul, r.Convert(ir.OpSExt, ir.I64, elements), size)
}
