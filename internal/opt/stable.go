package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Stable loads. Between two barriers the work-items of a group run one after another, a few lanes at a time, so two
// of them may find different values at one address. This pass marks as ir.Stable the loads of which that cannot
// happen. Only those may be kept once for the whole group.
//
// An interval is a set of code that control can pass through without a barrier. A load is stable if nothing in
// its interval may write its object. Other groups are anywhere in the kernel, so in global memory every write counts.
// There the host and other kernels may write too, which is seen by a volatile load or after a synchronization.
//
//	store (@tile + %id), %x
//	barrier
//	%a = load @tile              becomes load.stable, as nothing writes the tile until the next barrier
//	barrier
//	%b = load @tile              stays, as an earlier work-item may have made the store below
//	store (@tile + %id), %b

// interval is a node of a union-find forest. Its root holds the facts.
type interval struct {
	parent *interval
	// written has one location in each object.
	written []location
	// writesAnything is set by a call, and by more objects than are worth listing.
	writesAnything bool
	synchronizes   bool
}

func (in *interval) root() *interval {
	for in.parent != nil {
		if in.parent.parent != nil {
			in.parent = in.parent.parent
		}
		in = in.parent
	}
	return in
}

type stability struct {
	*aliases
	intervals []*interval // by the ID of a value
	kernel    interval
}

// markStableLoads also marks the calls that read nothing which others could write.
func markStableLoads(f *function) bool {
	if f.Kernel == nil {
		return false
	}
	s := stability{aliases: findAliases(f), intervals: findIntervals(f)}
	for v := range f.Values {
		if writesMemory(v) && v.Op != ir.OpBarrier {
			s.noteEffect(v, s.intervals[v.ID].root())
			s.noteEffect(v, &s.kernel)
		}
	}
	marked := false
	for v := range f.Values {
		isPrivateCall := v.Op == ir.OpCall && !f.EffectsOf(v).Has(beyondPrivate)
		if isPrivateCall || v.Op == ir.OpLoad && s.isStable(v) {
			v.Flags, marked = v.Flags|ir.Stable, true
		}
	}
	return marked
}

func findIntervals(f *function) []*interval {
	byValue, starts := make([]*interval, f.NumValues()), make([]interval, f.NumBlocks())
	for _, b := range f.Blocks {
		current := &starts[b.ID]
		for _, v := range b.Values {
			byValue[v.ID] = current
			if v.Op == ir.OpBarrier {
				current = &interval{}
			}
		}
		for _, succ := range b.Succs {
			if from, to := current.root(), starts[succ.ID].root(); from != to {
				to.parent = from
			}
		}
	}
	return byValue
}

// wholeObject returns a location that stands for all that a pointer may reach, in any work-item.
func (s *stability) wholeObject(pointer *ir.Value) location {
	object := s.pointers.Root(pointer)
	return location{object: object, base: object, size: 1}
}

func (s *stability) noteEffect(v *ir.Value, in *interval) {
	switch {
	case v.Op == ir.OpCall:
		in.writesAnything = in.writesAnything || s.EffectsOf(v).Has(beyondPrivate)
	case v.Op == ir.OpFence:
		in.synchronizes = true
	case len(v.Addresses()) == 0 || v.Args[0].Type.Space == ir.SpacePrivate:
	case v.Op == ir.OpLoad: // a volatile one
		in.synchronizes = in.synchronizes || v.Args[0].Type.Space != ir.SpaceLocal
	default:
		in.synchronizes = in.synchronizes || v.IsAtomic() && v.Args[0].Type.Space != ir.SpaceLocal
		if at := s.wholeObject(v.Args[0]); !in.writesAnything && !slices.Contains(in.written, at) {
			in.written = append(in.written, at)
			in.writesAnything = len(in.written) > maxRemembered
		}
	}
}

func (s *stability) isStable(load *ir.Value) bool {
	in, at := s.intervals[load.ID].root(), s.wholeObject(load.Args[0])
	switch arg := s.kernelArg(at.object); {
	case arg != nil && (arg.Kind == ir.ArgAggregate || arg.Kind == ir.ArgImage):
		return true
	case at.object.Type.Space == ir.SpaceConstant, at.object.Type.Space == ir.SpacePrivate:
		return true
	case at.object.Type.Space == ir.SpaceLocal:
		return !s.mayBeWritten(at, in)
	}
	return !in.synchronizes && !s.mayBeWritten(at, &s.kernel)
}

func (s *stability) mayBeWritten(at location, in *interval) bool {
	return in.writesAnything || slices.ContainsFunc(in.written, func(other location) bool { return s.mayOverlap(at, other) })
}
