// Package induction replaces the addresses that step evenly through an innermost loop by pointers that
// are advanced, so that the loop no longer multiplies, adds and extends indexes. Many addresses with one
// step share one offset. It runs last, since other passes understand indexes better than pointers.
package induction

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Reduce rewrites the loops of f, whose blocks must all be reachable. What it makes unused stays behind.
func Reduce(f *ir.Func) {
	dom := ir.Dominators(f)
	nest := ir.Loops(dom)
	outer := make([]bool, len(nest.Loops))
	for _, l := range nest.Loops {
		if l.Parent != nil && !l.Header.Cold {
			outer[l.Parent.Index] = true
		}
		if !outer[l.Index] && !l.Header.Cold && len(l.Header.Preds) == 2 && len(l.Latches) == 1 {
			back := l.Header.PredIndex(l.Latches[0])
			r := &reducer{loop: l, nest: nest, back: back, Builder: ir.NewBuilder(l.Header.Preds[1-back])}
			r.findStreams(dom)
			r.rewrite()
		}
	}
}

// reducer works on one loop. Its builder adds to the block before the loop.
type reducer struct {
	*ir.Builder
	loop    *ir.Loop
	nest    *ir.LoopNest
	back    int // the latch's place among the header's predecessors
	streams map[*ir.Value]*stream
	groups  [][]*stream
}

// stream is an address, PtrAdd(invariant, index), that moves by the same distance in every iteration.
type stream struct {
	pointer *ir.Value
	step    step // of the index
	// wraps is set if the arithmetic of the index may wrap, and must be repeated in its own width.
	wraps    bool
	accesses []*ir.Value
}

const (
	maxGroups   = 6 // bounds the registers that a loop spends on offsets
	maxPointers = 3 // the largest group whose addresses each advance by themselves
)

func isAccess(v *ir.Value) bool {
	return v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op >= ir.OpLoadLanes && v.Op <= ir.OpScatter
}

// touchesItsPointer reports whether the access is sure to use the very address that it is given.
func touchesItsPointer(v *ir.Value) bool {
	return v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op <= ir.OpStoreLanes && v.Args[2].IsInt(1)
}

// undisplaced returns a pointer without its last constant offset.
func undisplaced(p *ir.Value) *ir.Value {
	if p.Op == ir.OpPtrAdd && p.Args[1].IsConst() {
		return p.Args[0]
	}
	return p
}

func (r *reducer) findStreams(dom *ir.DomTree) {
	for _, b := range r.loop.Blocks {
		everyTime := dom.Dominates(b, r.loop.Latches[0])
		for _, v := range b.Values {
			if !isAccess(v) || b.Cold {
				continue
			}
			p := undisplaced(v.Args[0])
			if r.streams[p] == nil && p.Op == ir.OpPtrAdd && r.isInvariant(p.Args[0]) {
				// An index into a small object cannot wrap between two accesses.
				cannotWrap := p.Flags&ir.InBounds != 0 && everyTime && touchesItsPointer(v)
				if step, exact, ok := r.stepOf(p.Args[1], maxDepth); ok && step.factor != 0 && (exact || cannotWrap) {
					r.add(&stream{pointer: p, step: step, wraps: !exact})
				}
			}
			if s := r.streams[p]; s != nil && (!s.wraps || everyTime) {
				s.accesses = append(s.accesses, v)
			}
		}
	}
}

func (r *reducer) add(s *stream) {
	i := slices.IndexFunc(r.groups, func(group []*stream) bool {
		first := group[0]
		return first.step == s.step && first.pointer.Aux == s.pointer.Aux && (first.wraps == s.wraps || s.step.isSmall())
	})
	if i < 0 {
		if i = len(r.groups); i == maxGroups {
			return
		}
		r.groups = append(r.groups, nil)
	}
	if r.streams == nil {
		r.streams = map[*ir.Value]*stream{}
	}
	r.groups[i], r.streams[s.pointer] = append(r.groups[i], s), s
}

// pays reports whether a group needs more than the loop's own counter can give it.
func pays(group []*stream) bool {
	return slices.ContainsFunc(group, func(s *stream) bool {
		index := s.pointer.Args[1]
		return index.Op != ir.OpPhi || s.pointer.Aux > 8 || len(group) == 1 && index.Type == ir.I32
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
	phi, latch := r.loop.Header.NewPhi(first.Type, first, first), ir.NewBuilder(r.loop.Latches[0])
	if first.Type.IsPtr() {
		phi.Args[r.back] = latch.PtrAdd(phi, bytes, 1)
	} else {
		phi.Args[r.back] = latch.Binary(ir.OpAdd, phi, bytes)
	}
	return phi
}

func (r *reducer) stepBytes(s *stream) *ir.Value {
	t, symbol := ir.I64, s.step.symbol
	if s.wraps {
		t = s.pointer.Args[1].Type
	}
	if symbol == nil {
		return r.ConstInt(ir.I64, t.Signed(uint64(s.step.factor))*int64(s.pointer.Aux))
	}
	elements := r.BinaryInt(ir.OpMul, r.Resize(ir.OpSExt, t, symbol), s.step.factor)
	return r.BinaryInt(ir.OpMul, r.Convert(ir.OpSExt, ir.I64, elements), int64(s.pointer.Aux))
}
