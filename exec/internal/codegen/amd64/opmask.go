package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// With AVX-512 each part of a mask lies in the low bits of a mask register, with anything above them.
const (
	opmaskBytes = 2
	allLanes    = 1<<(8*opmaskBytes) - 1
	wideLanes   = zmmBytes / split.Wide
)

func (s *selector) isOpmask(r mir.Value) bool { return s.Insts[r].Class == mir.Mask }

func (s *selector) opmask(lanes int) mir.Value {
	lanes &= allLanes
	o := operation(x86.KMOVW, opmaskBytes, int64(lanes), []mir.Value{mir.Memory})
	o.SetAddress(s.Image.Pool.Literal(mir.Literal{byte(lanes), byte(lanes >> 8)}))
	return s.Constant(o)
}

func (s *selector) UniformMask(v *ir.Value) mir.Value {
	if backend.IsConstant(v) {
		return s.opmask(-int(v.Aux))
	}
	return s.op(x86.KMOVWIn, opmaskBytes, s.op(x86.NEG, 4, s.Reg(v)))
}

func (s *selector) ReshapeMask(v *ir.Value, shape split.Shape) []mir.Value {
	switch {
	case backend.IsConstant(v) || !v.Type.IsVector():
		return s.Repeat(s.UniformMask(v), shape)
	case v.Op == ir.OpSplat:
		return s.Repeat(s.UniformMask(v.Args[0]), shape)
	}
	parts := s.Parts(v)
	return s.Each(shape, func(i int, _ uint8) mir.Value {
		switch {
		case shape.LaneBytes == split.Wide && i%2 == 0:
			return parts[i/2]
		case shape.LaneBytes == split.Wide:
			return s.opImm(x86.KSHIFTRW, opmaskBytes, wideLanes, parts[i/2])
		case shape.Len(i) <= wideLanes:
			return parts[2*i]
		}
		return s.op(x86.KUNPCKBW, opmaskBytes, parts[2*i+1], parts[2*i])
	})
}

// maskInLanes returns a part of a mask as a vector whose lanes are all ones or all zeros.
func (s *selector) maskInLanes(mask mir.Value, laneBytes int, size uint8) mir.Value {
	if !s.isOpmask(mask) {
		return mask
	}
	if o, ok := s.madeBy(mask, x86.VPMOVD2M); ok && laneBytes == split.Narrow {
		return o.Args[0]
	}
	return s.op(byLane(laneBytes, x86.VPMOVM2D, x86.VPMOVM2Q), size, mask)
}

func (s *selector) MaskToLanes(v *ir.Value, shape split.Shape) []mir.Value {
	masks := s.Shaped(v, shape)
	if !s.InMasks(v.Type) {
		return masks
	}
	return s.Each(shape, func(i int, size uint8) mir.Value { return s.maskInLanes(masks[i], shape.LaneBytes, size) })
}

func (s *selector) LanesToMask(x mir.Value, size uint8) mir.Value {
	if !s.evex {
		return x
	}
	if o, ok := s.madeBy(x, x86.VPMOVM2D); ok {
		return o.Args[0]
	}
	if l := s.LiteralOf(x); l != nil {
		lanes := 0
		for i := range maxWords {
			lanes |= int(l[i*wordBytes]&1) << i
		}
		return s.opmask(lanes)
	}
	return s.op(x86.VPMOVD2M, size, x)
}

func (s *selector) MaskLane(mask mir.Value, lane int) mir.Value {
	return s.opImm(x86.ANDI, 4, 1, s.opImm(x86.SHRI, 4, lane, s.op(x86.KMOVWOut, 4, mask)))
}

// trim turns off the lanes of an instruction that lie beyond the end of a part.
func (s *selector) trim(mask mir.Value, shape split.Shape, part int) mir.Value {
	if shape.Bytes(part) == int(backend.VectorSize(shape.Bytes(part))) {
		return mask
	}
	return s.and(mask, s.opmask(1<<shape.Len(part)-1), opmaskBytes)
}

// under emits an instruction for the lanes of a mask.
func (s *selector) under(mask mir.Value, o mir.Operation) mir.Value {
	o.Args[maskArg] = mask
	return s.Emit(o)
}

var comparisons = [...]struct {
	op        x86.Op
	predicate int
}{
	ir.OpEq: {x86.VPCMPD, x86.IfEqual}, ir.OpNe: {x86.VPCMPD, x86.IfNot | x86.IfEqual},
	ir.OpSLt: {x86.VPCMPD, x86.IfLess}, ir.OpSLe: {x86.VPCMPD, x86.IfLessOrEqual},
	ir.OpULt: {x86.VPCMPUD, x86.IfLess}, ir.OpULe: {x86.VPCMPUD, x86.IfLessOrEqual},
}

func (s *selector) compareToOpmask(v *ir.Value, part int, size uint8) mir.Value {
	left, right := backend.ConstantLast(v)
	x, y, t := s.Parts(left)[part], s.Parts(right)[part], left.Type
	if !v.Op.In(ir.ClassEquality) || !right.IsInt(0) {
		op := comparisons[v.Op].op
		return s.opImm(byWidth(t, op, op+1), size, comparisons[v.Op].predicate, x, y)
	}
	y = x
	if both, ok := s.absorbable(left, x); ok && x86.Op(both.Op) == x86.VPAND {
		x, y = both.Args[0], both.Args[1]
	}
	if v.Op == ir.OpEq {
		return s.op(byWidth(t, x86.VPTESTNMD, x86.VPTESTNMQ), size, x, y)
	}
	return s.op(byWidth(t, x86.VPTESTMD, x86.VPTESTMQ), size, x, y)
}

// absorbable returns the instruction that makes r, a part of v, if the only user of v may take its place.
func (s *selector) absorbable(v *ir.Value, r mir.Value) (mir.Operation, bool) {
	in := &s.Insts[r]
	isPlain := in.Op < mir.Opcode(x86.NumOps) && in.Area == mir.NoArea && in.Args[maskArg] == mir.None
	return in.Operation, s.Uses(v) == 1 && in.Block == s.Block.Index && isPlain
}

// opmaskLogic is logic for mask registers. A comparison can negate its result, or apply a mask, for nothing.
func (s *selector) opmaskLogic(v *ir.Value, shape split.Shape) []mir.Value {
	left, right := backend.ConstantLast(v)
	x, y := s.Shaped(left, shape), s.Shaped(right, shape)
	comparison := func(v *ir.Value, r mir.Value) (mir.Operation, bool) {
		o, ok := s.absorbable(v, r)
		return o, ok && x86.Op(o.Op) >= x86.VCMPPSMask && x86.Op(o.Op) <= x86.VPTESTNMQ
	}
	return s.Each(shape, func(i int, size uint8) mir.Value {
		first, firstCompares := comparison(left, x[i])
		second, secondCompares := comparison(right, y[i])
		switch {
		case v.Op == ir.OpAnd && secondCompares:
			return s.under(x[i], second)
		case v.Op == ir.OpAnd && firstCompares:
			return s.under(y[i], first)
		case v.Op == ir.OpAnd:
			return s.and(x[i], y[i], size)
		case v.Op == ir.OpOr:
			return s.or(x[i], y[i], size)
		case !right.IsInt(1):
			return s.op(x86.KXORW, opmaskBytes, x[i], y[i])
		case firstCompares && x86.Op(first.Op).Is(x86.Predicated):
			first.Imm ^= x86.IfNot
			return s.Emit(first)
		}
		return s.not(x[i], size)
	})
}

// selectByOpmask lets the operation that makes the first choice obey the mask itself, if the second is
// zero or one of its arguments.
func (s *selector) selectByOpmask(v *ir.Value, shape split.Shape) []mir.Value {
	masks, x, y := s.Shaped(v.Args[0], shape), s.Shaped(v.Args[1], shape), s.Shaped(v.Args[2], shape)
	return s.Each(shape, func(i int, size uint8) mir.Value {
		if v.Type.IsBool() {
			return s.or(s.and(masks[i], x[i], size), s.and(s.not(masks[i], size), y[i], size), size)
		}
		o, ok := s.absorbable(v.Args[1], x[i])
		switch op := x86.Op(o.Op); {
		case !ok || op.LaneBytes() != shape.LaneBytes || o.Size != size:
		case s.IsLiteral(y[i], backend.AllZeros):
			o.Op += zeroing
			return s.under(masks[i], o)
		case op.Is(x86.Fused) && o.Args[2] == y[i]:
			o.Op += merging
			return s.under(masks[i], o)
		case !op.Is(x86.Tied) && (o.Args[0] == y[i] || o.Args[1] == y[i]):
			o.Op, o.Args[0], o.Args[1], o.Args[2] = o.Op+merging, y[i], o.Args[0], o.Args[1]
			return s.under(masks[i], o)
		}
		return s.blendByOpmask(masks[i], x[i], y[i], shape.LaneBytes, size)
	})
}

// blendByOpmask returns mask ? x : y.
func (s *selector) blendByOpmask(mask, x, y mir.Value, laneBytes int, size uint8) mir.Value {
	if inverse, ok := s.inverseOf(mask); ok && !s.IsLiteral(y, backend.AllZeros) {
		mask, x, y = inverse, y, x
	}
	if !s.IsLiteral(y, backend.AllZeros) {
		return s.under(mask, operation(byLane(laneBytes, x86.VBLENDMPS, x86.VBLENDMPD), size, 0, []mir.Value{y, x}))
	}
	move := byLane(laneBytes, x86.VMOVUPS, x86.VMOVUPD) + zeroing
	if o, ok := s.madeBy(x, move); ok && o.Args[maskArg] == mask {
		return x
	}
	return s.under(mask, operation(move, size, 0, []mir.Value{x}))
}

// testOpmask sets the flags from 8 or 16 lanes, and returns what holds if any is on, or if all are.
func (s *selector) testOpmask(mask mir.Value, all bool, lanes int) x86.Cond {
	op, x, y := x86.KORTESTW, mask, mask
	if lanes <= wideLanes {
		op = x86.KORTESTB
	}
	if either, ok := s.madeBy(mask, x86.KORW); ok && s.Insts[mask].Block == s.Block.Index {
		x, y = either.Args[0], either.Args[1]
	}
	s.op(op, opmaskBytes, x, y)
	if all {
		return x86.Below
	}
	return x86.NotEqual
}

// padOpmask gives a mask of some lanes more of them, which do not change whether any is on, or all are.
func (s *selector) padOpmask(mask mir.Value, lanes int, all bool) mir.Value {
	if all {
		return s.op(x86.KORW, opmaskBytes, mask, s.opmask(-1<<lanes))
	}
	return s.op(x86.KANDW, opmaskBytes, mask, s.opmask(1<<lanes-1))
}
