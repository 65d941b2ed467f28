package opt

import "github.com/weftcl/weft/internal/ir"

// foldQuery answers what the launch decides, and asks the rest in 32 bits where they suffice.
func (s *folder) foldQuery(v *ir.Value) *ir.Value {
	r := s.ranges.OfDraft(v)
	switch {
	case r.Low == r.High:
		return s.ConstInt(v.Type, r.Low)
	case v.Type == ir.I64 && r.Fits(ir.I32):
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
