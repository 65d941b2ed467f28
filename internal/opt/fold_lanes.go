package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

func (s *folder) foldLanes(v *ir.Value) *ir.Value {
	switch x := v.Args[0]; v.Op {
	case ir.OpSplat:
		return s.foldSplat(v.Type, x)
	case ir.OpConcat:
		return s.foldConcat(v)
	case ir.OpExtract:
		return s.foldExtract(v.Type, x, int(v.Aux))
	case ir.OpInsert:
		return s.foldInsert(x, v.Args[1], int(v.Aux))
	case ir.OpShuffle:
		return s.foldShuffle(x, v.Pattern())
	case ir.OpMaskBits:
		if isLiteral(x) {
			return s.Const(ir.I64, -x.Aux&lowBits(x.Type.Len()))
		}
		return nil
	default:
		return s.foldReduction(v.Op, x)
	}
}

func (s *folder) foldSplat(t ir.Type, x *ir.Value) *ir.Value {
	switch {
	case x.Op == ir.OpUndef:
		return s.Undef(t)
	case x.IsConst():
		return s.Const(t, x.Aux)
	}
	return nil
}

// foldReduction folds Any and All.
func (s *folder) foldReduction(op ir.Op, mask *ir.Value) *ir.Value {
	switch {
	case isLiteral(mask) || mask.Op == ir.OpSplat || !mask.Type.IsVector():
		return s.Extract(mask, 0, 1)
	case isLiteralVector(mask):
		decisive := pick[uint64](op == ir.OpAny, 1, 0)
		return s.truth(ir.Bool, slices.ContainsFunc(mask.Args, func(v *ir.Value) bool { return v.Aux == decisive }) == (op == ir.OpAny))
	case isNot(mask):
		return s.Not(s.Emit(pick(op == ir.OpAny, ir.OpAll, ir.OpAny), ir.Bool, mask.Args[0]))
	}
	return nil
}

func (s *folder) foldConcat(v *ir.Value) *ir.Value {
	first := v.Args[0]
	switch {
	case len(v.Args) == 1:
		return first
	case s.form == scalarsOnly:
		return nil
	case !first.Type.IsVector() || isLiteral(first) || first.Op == ir.OpSplat:
		if !slices.ContainsFunc(v.Args, func(part *ir.Value) bool { return part != first }) {
			return s.Splat(s.Extract(first, 0, 1), v.Type.Len())
		}
	}
	if first.Op != ir.OpExtract {
		return nil
	}
	next := int(first.Aux)
	for _, part := range v.Args {
		if part.Op != ir.OpExtract || part.Args[0] != first.Args[0] || int(part.Aux) != next {
			return nil
		}
		next += part.Type.Len()
	}
	return s.Extract(first.Args[0], int(first.Aux), v.Type.Len())
}

func (s *folder) foldExtract(t ir.Type, x *ir.Value, first int) *ir.Value {
	lanes := t.Len()
	if x.Type == t {
		return x
	}
	switch x.Op {
	case ir.OpConst, ir.OpUndef:
		return pick(x.IsConst(), s.Const(t, x.Aux), s.Undef(t))
	case ir.OpSplat:
		return s.Splat(x.Args[0], lanes)
	case ir.OpExtract:
		return s.Extract(x.Args[0], first+int(x.Aux), lanes)
	case ir.OpShuffle:
		return s.Shuffle(x.Args[0], x.Pattern()[first:first+lanes])
	case ir.OpConcat:
		return s.extractParts(x.Args, first, lanes)
	case ir.OpInsert:
		if lane := int(x.Aux) - first; lane < 0 || lane >= lanes {
			return s.Extract(x.Args[0], first, lanes)
		} else if lanes == 1 {
			return x.Args[1]
		}
	case ir.OpBitcast, ir.OpSExt, ir.OpZExt:
		// Look through the conversion for a lane that is already at hand as a scalar.
		from := x.Args[0]
		isFromScalars := from.Op == ir.OpConcat || from.Op == ir.OpSplat
		if isFromScalars && lanes == 1 && from.Type.Lanes == x.Type.Lanes {
			return s.Emit(x.Op, t, s.Extract(from, first, 1))
		}
	}
	return nil
}

// extractParts takes lanes from the parts of a Concat.
func (s *folder) extractParts(parts []*ir.Value, first, lanes int) *ir.Value {
	var taken []*ir.Value
	for _, part := range parts {
		if size := part.Type.Len(); first >= size {
			first -= size
		} else if first+lanes <= size {
			return s.Concat(append(taken, s.Extract(part, first, lanes))...)
		} else {
			taken = append(taken, s.Extract(part, first, size-first))
			first, lanes = 0, lanes-(size-first)
		}
	}
	return nil
}

// foldInsert turns a vector whose lanes are all at hand into a Concat.
func (s *folder) foldInsert(x, scalar *ir.Value, lane int) *ir.Value {
	lanes := x.Type.Len()
	isOfScalars := isLiteral(x) || x.Op == ir.OpConcat && len(x.Args) == lanes
	switch {
	case scalar.Op == ir.OpUndef, scalar.Op == ir.OpExtract && scalar.Args[0] == x && int(scalar.Aux) == lane:
		return x
	case x.Op == ir.OpInsert && int(x.Aux) == lane:
		return s.EmitAux(ir.OpInsert, x.Type, x.Aux, x.Args[0], scalar)
	case s.form == explicitVectors && completesPrefix(x, scalar, lane):
		return s.Concat(scalar.Args[0], s.Extract(x, lane+1, lanes-lane-1))
	case s.form != vectorized && (isOfScalars || overwritesAll(x, lane)):
		parts := make([]*ir.Value, lanes)
		for i := range parts {
			parts[i] = scalar
			if i != lane {
				parts[i] = s.Extract(x, i, 1)
			}
		}
		return s.Concat(parts...)
	}
	return nil
}

// completesPrefix reports whether an Insert is the last of those that copy a shorter vector to the start of x, as in x.xyz = y.
func completesPrefix(x, scalar *ir.Value, lane int) bool {
	if scalar.Op != ir.OpExtract || scalar.Args[0].Type.Len() != lane+1 || lane+1 == x.Type.Len() {
		return false
	}
	from := scalar.Args[0]
	for ; scalar.Op == ir.OpExtract && scalar.Args[0] == from && int(scalar.Aux) == lane; lane-- {
		if lane == 0 || x.Op != ir.OpInsert || int(x.Aux) != lane-1 {
			return lane == 0
		}
		x, scalar = x.Args[0], x.Args[1]
	}
	return false
}

// overwritesAll reports whether x is a chain of Inserts that sets every lane but the given one.
func overwritesAll(x *ir.Value, lane int) bool {
	lanes, set := x.Type.Len(), uint64(1)<<lane
	for n := 1; n < lanes && x.Op == ir.OpInsert; n, x = n+1, x.Args[0] {
		set |= 1 << x.Aux
	}
	return lanes < 64 && set == lowBits(lanes)
}

func (s *folder) foldShuffle(x *ir.Value, pattern ir.Pattern) *ir.Value {
	adjacent := true
	for i, lane := range pattern {
		adjacent = adjacent && int(lane) == int(pattern[0])+i
	}
	switch {
	case adjacent:
		return s.Extract(x, int(pattern[0]), len(pattern))
	case isLiteral(x) || x.Op == ir.OpSplat || !x.Type.IsVector():
		return s.Splat(s.Extract(x, 0, 1), len(pattern))
	case x.Op == ir.OpShuffle && s.form != vectorized:
		composed := make(ir.Pattern, len(pattern))
		for i, lane := range pattern {
			composed[i] = x.Pattern()[lane]
		}
		return s.Shuffle(x.Args[0], composed)
	case x.Op == ir.OpConcat && len(x.Args) == x.Type.Len():
		parts := make([]*ir.Value, len(pattern))
		for i, lane := range pattern {
			parts[i] = x.Args[lane]
		}
		return s.Concat(parts...)
	}
	return nil
}
