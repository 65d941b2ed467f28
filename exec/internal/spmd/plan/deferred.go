package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Deferred sums. A kernel that only adds to a buffer, atomically, and never looks at the results, cannot tell when each
// sum arrives. Integers give the same total in any grouping, so a thread may collect its sums, and add them when its
// work-groups are done. A histogram then needs few atomics, and few cache lines change cores.

const (
	// maxDeferred bounds the atomics of a kernel that are deferred, since each takes more code.
	maxDeferred = 64
	// fewBins is the bytes within which sums are sure to meet often. Whether others do, only a race can tell.
	fewBins = 16 << 10
)

// ChooseDeferred returns the atomics whose sums are to be deferred. All have one type.
func (p *Planner) ChooseDeferred() []*ir.Value {
	if !p.k.Has(p.k.Func, analysis.Updates) || !p.k.Rules.Has(rule.DeferSums) {
		return nil
	}
	sums := p.findBlindSums()
	p.mayDefer = len(sums) > 0 && len(sums) <= maxDeferred && p.keepsSumsToItself(sums)
	isWanted := p.mayDefer && !slices.ContainsFunc(sums, p.spreadsFar)
	if p.given != nil {
		isWanted = p.mayDefer && p.given.Deferred
	}
	if !isWanted {
		return nil
	}
	p.Plan.Deferred = true
	return sums
}

// spreadsFar reports whether the addresses of an atomic may be more than fewBins apart.
func (p *Planner) spreadsFar(atomic *ir.Value) bool {
	ranges, pointer, room := p.k.Analyses(p.k.Func).Ranges(), atomic.Args[0], uint64(fewBins)
	for ; pointer.Op == ir.OpPtrAdd; pointer = pointer.Args[0] {
		index := ranges.Of(pointer.Args[1])
		span := uint64(index.High - index.Low)
		if span > room/pointer.Aux {
			return true
		}
		room -= span * pointer.Aux
	}
	return pointer.Op != ir.OpParam
}

// findBlindSums returns the atomic sums into the buffers that the kernel uses for nothing else.
func (p *Planner) findBlindSums() (sums []*ir.Value) {
	f, isSeen := p.k.Analyses(p.k.Func), map[*ir.Value]bool{} // by root
	isSum := func(v *ir.Value) bool {
		return v.Op == ir.OpAtomic && ir.AtomicOp(v.Aux) == ir.AtomicAdd && v.Args[0].Type.Space == ir.SpaceGlobal
	}
	for v := range f.Values {
		if isSum(v) {
			sums = append(sums, v)
			root := f.Root(v.Args[0])
			isSeen[root] = isSeen[root] || v.Type != sums[0].Type
		}
		for _, arg := range v.Args {
			staysWithRoot := analysis.IsDerived(v) && f.Root(v) == f.Root(arg)
			switch {
			case isSum(arg):
				isSeen[f.Root(arg.Args[0])] = true
			case arg.Type.IsPtr() && !isSum(v) && !staysWithRoot:
				isSeen[f.Root(arg)] = true
			}
		}
	}
	return slices.DeleteFunc(sums, func(v *ir.Value) bool {
		root := f.Root(v.Args[0])
		return isSeen[root] || root.Op != ir.OpParam || root.Aux >= uint64(p.k.NumArgs)
	})
}

// keepsSumsToItself reports whether no other pointer leads to those buffers, and nothing tells the world outside the
// kernel that a sum has been made.
func (p *Planner) keepsSumsToItself(sums []*ir.Value) bool {
	k := p.k
	if !k.Disjoint || p.scalarOnly || k.Has(k.Func, analysis.Fences|analysis.SynchronizesHost|analysis.Enqueues) {
		return false
	}
	classes := k.Analyses(k.Func).PointerClasses()
	mayLeadAnywhere := func(pointer *ir.Value) bool {
		space := pointer.Type.Space
		return space != ir.SpaceLocal && space != ir.SpacePrivate && classes.Of(pointer).Foreign
	}
	return !p.anyValue(func(v *ir.Value) bool {
		ordering, isNamed := v.Ordering()
		publishes := isNamed && ordering.Order != ir.OrderRelaxed && ordering.Scope.SpansGroups() && !slices.Contains(sums, v)
		return publishes || slices.ContainsFunc(v.Addresses(), mayLeadAnywhere)
	})
}

func (p *Planner) otherDeferring(rival *Plan) bool {
	rival.Deferred = !rival.Deferred
	return p.mayDefer
}
