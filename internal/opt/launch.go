package opt

import (
	"math"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
)

// foldQuery answers what the launch decides, and asks the rest in 32 bits where they suffice.
func (s *folder) foldQuery(v *ir.Value) *ir.Value {
	launch := &s.program.launch
	switch v.Op {
	case ir.OpEnqueueLog, ir.OpWorkDim, ir.OpLane:
		return nil
	case ir.OpImageFormat:
		return s.knownFormat(v.Args[0], maxImageChoices)
	}
	k := s.queryFacts(v)
	switch {
	case k.lo == k.hi:
		return s.ConstInt(v.Type, k.lo)
	case v.Type == ir.I64 && (launch.SmallRange || k.fits(ir.I32)):
		return s.Emit(ir.OpSExt, ir.I64, s.EmitLike(v, ir.I32))
	}
	return nil
}

// maxImageChoices bounds the depth of the selects that knownFormat looks through.
const maxImageChoices = 4

// knownFormat returns the format of an image argument, or the one that all images of a choice share.
func (s *folder) knownFormat(image *ir.Value, depth int) *ir.Value {
	if image.Op != ir.OpSelect || depth == 0 {
		return s.knownArg(image, ir.ArgImage)
	}
	if x, y := s.knownFormat(image.Args[1], depth-1), s.knownFormat(image.Args[2], depth-1); x != nil && y != nil && x.Aux == y.Aux {
		return x
	}
	return nil
}

// knownArg returns the bits that the launch gives for v, if that is a kernel parameter of the given kind.
func (s *folder) knownArg(v *ir.Value, kind ir.ArgKind) *ir.Value {
	if arg := s.kernelArg(v); arg != nil && arg.Kind == kind {
		for _, known := range s.program.launch.Known {
			if known.Index == int(v.Aux) {
				return s.Const(ir.I32, uint64(known.Bits))
			}
		}
	}
	return nil
}

// kernelArg describes v if it is a parameter of the kernel being launched.
func (f *function) kernelArg(v *ir.Value) *ir.Arg {
	if v.Op != ir.OpParam || f.Kernel == nil || int(v.Aux) >= len(f.Kernel.Args) {
		return nil
	}
	return &f.Kernel.Args[v.Aux]
}

func (s *folder) queryFacts(v *ir.Value) facts {
	launch, t := &s.program.launch, v.Type
	smallest, largest := int64(1), int64(feature.MaxWorkGroupSize)
	if size := int64(launch.LocalSize[v.Aux]); size != 0 {
		smallest, largest = size, size
	}
	switch {
	case v.Op == ir.OpWorkDim:
		return between(t, 1, 3)
	case v.Op == ir.OpLocalID:
		return between(t, 0, largest-1)
	case v.Op == ir.OpLocalSize, v.Op == ir.OpEnqueuedSize:
		return between(t, smallest, largest)
	case v.Op == ir.OpGlobalOffset && launch.ZeroOffset:
		return between(t, 0, 0)
	case t == ir.I64 && !launch.SmallRange:
		return anything(t)
	case v.Op == ir.OpGroupID && launch.SmallRange:
		return between(t, 0, MaxSmallRange/smallest-1)
	case v.Op == ir.OpNumGroups && launch.SmallRange:
		return between(t, 1, MaxSmallRange/smallest)
	}
	return between(t, pick[int64](v.Op == ir.OpGlobalSize, 1, 0), pick[int64](launch.SmallRange, MaxSmallRange, math.MaxInt32))
}
