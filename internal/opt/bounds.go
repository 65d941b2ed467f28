package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Bounded steps. Index arithmetic wraps like any other, but an access that is valid lies inside its object. If
// the object is small, its index is then far from the ends of the 32-bit range. This pass marks as ir.InBounds the
// pointer arithmetic of which that is known, so that later passes may narrow the index, take constants out of
// it, and give it a stride:
//
//	%at  = ptradd %a, %i        becomes ptradd.inbounds, as it is only loaded from
//	%end = ptradd %a, %length   stays, as it is compared, and so may point anywhere
//
// Three facts flow forward, from the objects: whether a pointer may lead into a large one, and whether it may have
// been moved far behind it, or far ahead. Three flow backward, from the uses: whether its value is observed, and
// whether a later step moves it far on, or far back. They matter because `(a - first)[i]` and `a + i - first` are
// valid for any first, though the pointer in between is far from the object.

// pointerFacts is a set of those facts. Each starts out false.
type pointerFacts uint8

const (
	mayBeLarge pointerFacts = 1 << iota
	mayBeBehind
	mayBeAhead

	isObserved
	isMovedOn
	isMovedBack

	forwardFacts = mayBeLarge | mayBeBehind | mayBeAhead
)

type boundsFinder struct {
	*folder
	found   []pointerFacts // by value ID
	changed bool
}

func markInBounds(f *function) bool {
	var derived []*ir.Value
	for v := range f.Values {
		if analysis.IsDerived(v) {
			derived = append(derived, v)
		}
	}
	if !slices.ContainsFunc(derived, isUnmarkedStep) {
		return false
	}
	b := boundsFinder{folder: f.startFolding(nil), found: make([]pointerFacts, f.NumValues())}
	for v := range f.Values {
		b.noteUses(v)
	}
	for b.changed = true; b.changed; {
		b.changed = false
		for _, v := range derived {
			b.flowForward(v)
		}
		for _, v := range slices.Backward(derived) {
			b.flowBackward(v)
		}
	}
	marked := false
	for _, v := range derived {
		if isUnmarkedStep(v) && b.staysInBounds(v) {
			v.Flags, marked = v.Flags|ir.InBounds, true
		}
	}
	return marked
}

func isUnmarkedStep(v *ir.Value) bool {
	return v.Op == ir.OpPtrAdd && !v.Args[1].IsConst() && v.Flags&ir.InBounds == 0
}

func (b *boundsFinder) add(v *ir.Value, facts pointerFacts) {
	if facts&^b.found[v.ID] != 0 {
		b.found[v.ID], b.changed = b.found[v.ID]|facts, true
	}
}

// noteUses gives the pointers among the arguments of v their first facts.
func (b *boundsFinder) noteUses(v *ir.Value) {
	for i, arg := range v.Args {
		if !arg.Type.IsPtr() {
			continue
		}
		if !analysis.IsDerived(arg) && !b.isSmallObject(arg) {
			b.add(arg, mayBeLarge)
		}
		switch {
		case analysis.IsDerived(v):
		case v.Op == ir.OpCall && !b.Program.Of(v.Callee()).Effects().Has(analysis.ObservesPointers):
			b.add(arg, isMovedOn|isMovedBack)
		case analysis.ObservesPointer(v, i):
			b.add(arg, isObserved)
		}
	}
}

// isSmallObject reports whether a pointer that is not computed from another leads into a small object. One that
// comes out of memory, an integer or a call may lead anywhere in the process.
func (b *boundsFinder) isSmallObject(pointer *ir.Value) bool {
	switch space := pointer.Type.Space; {
	case space == ir.SpacePrivate, space == ir.SpaceLocal:
		return true
	case pointer.Op == ir.OpGlobal:
		return pointer.Global().Size <= ir.MaxSmallObject
	case pointer.Op == ir.OpLoad:
		holder := b.kernelArg(b.Root(pointer.Args[0]))
		return holder != nil && holder.Kind == ir.ArgImage && b.program.launch.SmallObjects
	}
	isSmallArgument := b.kernelArg(pointer) != nil && b.program.launch.SmallObjects
	return isSmallArgument || isLiteral(pointer) || pointer.Op.Is(ir.Query)
}

func (b *boundsFinder) flowForward(v *ir.Value) {
	for _, arg := range v.Args {
		if arg.Type.IsPtr() {
			b.add(v, b.found[arg.ID]&forwardFacts)
		}
	}
	if v.Op == ir.OpPtrAdd && isLiteral(v.Args[0]) { // the index is the address
		b.add(v, mayBeLarge)
	}
	back, on := b.reach(v)
	b.add(v, pick(back, mayBeBehind, 0)|pick(on, mayBeAhead, 0))
}

func (b *boundsFinder) flowBackward(v *ir.Value) {
	back, on := b.reach(v)
	facts := b.found[v.ID]&^forwardFacts | pick(back, isMovedBack, 0) | pick(on, isMovedOn, 0)
	for _, arg := range v.Args {
		if arg.Type.IsPtr() {
			b.add(arg, facts)
		}
	}
}

// reach reports whether v is a step that may go far back, or far on.
func (b *boundsFinder) reach(v *ir.Value) (back, on bool) {
	if v.Op != ir.OpPtrAdd {
		return false, false
	}
	index, near := b.ranges.Of(v.Args[1]), maxSplitOffset/int64(v.Aux)
	return index.Low < -near, index.High > near
}

// staysInBounds reports whether an access leaves the index of a step small, since no other step can undo a long one.
func (b *boundsFinder) staysInBounds(step *ir.Value) bool {
	earlier, later := b.found[step.Args[0].ID], b.found[step.ID]
	back, on := b.reach(step)
	othersGoBack, othersGoOn := earlier&mayBeBehind != 0 || later&isMovedBack != 0, earlier&mayBeAhead != 0 || later&isMovedOn != 0
	isUndone := on && othersGoBack || back && othersGoOn
	return later&(mayBeLarge|isObserved) == 0 && !isUndone
}

// maxSafeAddend is what may be taken from an index that is in bounds, with room to spare for constant offsets.
const maxSafeAddend = (1<<31 - ir.MaxSmallObject) / 2

// markIndexSums finds the sums that could wrap only by putting an access outside its object: those that serve as
// nothing but indexes in bounds, and of which one term is small. It comes last, as a new use would spoil that.
//
//	%j  = add i32 %i, %lid            becomes add.nsw
//	%at = ptradd.inbounds %a, %j
func markIndexSums(f *function) bool {
	s, uses, marked := f.startFolding(f.Dominators()), f.countUses(), false
	isSmall := func(v *ir.Value) bool {
		r := s.ranges.Of(v)
		return -maxSafeAddend <= r.Low && r.High <= maxSafeAddend
	}
	for step := range f.Values {
		if step.Flags&ir.InBounds == 0 {
			continue
		}
		sum := step.Args[1]
		uses[sum.ID]--
		isUnprovedSum := sum.Op == ir.OpAdd && sum.Flags == 0
		if isUnprovedSum && uses[sum.ID] == 0 && slices.ContainsFunc(sum.Args, isSmall) {
			sum.Flags, marked = ir.NoSignedWrap, true
		}
	}
	return marked
}
