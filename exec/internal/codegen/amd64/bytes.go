package amd64

import (
	"math"
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// Code that swaps or picks the bytes of a word has many spellings in shifts, rotations and masks. To find them all, a tree of
// those is evaluated on symbols: each byte of a value is the exclusive or of some bytes of the source, and perhaps inverted.
//
//	(rotl x, 8) & 0x00ff00ff | (rotl x, 24) & 0xff00ff00    =>    vpshufb x, [3 2 1 0 ...]

// byteSum has a bit for each byte of the source that goes into a byte, and inverted.
type byteSum uint16

const inverted byteSum = 1 << split.Wide

type byteSums [split.Wide]byteSum

// byteTrace follows one tree.
type byteTrace struct {
	source     *ir.Value
	operations int
}

const (
	maxTraced = 32
	// leastTraced is the number of operations from which a shuffle is the quicker, if logic takes three inputs.
	leastTraced = 3
)

// shuffledBytes returns nil unless v only moves and clears the bytes within each lane of some value.
func (s *selector) shuffledBytes(v *ir.Value, shape split.Shape) []mir.Value {
	if v.Type.Bits() < 32 || v.Op == ir.OpAnd {
		return nil
	}
	var trace byteTrace
	sums, ok := trace.of(v)
	if !ok || trace.source == nil || trace.operations < leastTraced {
		return nil
	}
	var pattern mir.Literal
	for i := range pattern {
		switch sum := sums[i%shape.LaneBytes]; {
		case sum == 0:
			pattern[i] = zeroByte
		case sum&(sum-1) != 0 || sum == inverted:
			return nil
		default:
			pattern[i] = byte(i%xmmBytes - i%shape.LaneBytes + bits.TrailingZeros16(uint16(sum)))
		}
	}
	return s.Each(shape, func(i int, size uint8) mir.Value {
		return s.op(x86.VPSHUFB, size, s.Parts(trace.source)[i], s.Literal(pattern))
	})
}

func (t *byteTrace) of(v *ir.Value) (sums byteSums, ok bool) {
	if v.IsConst() {
		return constantBytes(v)
	}
	movesBytes := v.Op.In(ir.ClassShift) && v.Op != ir.OpAShr && v.Args[1].IsConst() && v.Args[1].Aux%8 == 0
	// The source is whatever is not itself made by shifting and masking. There may be only one.
	isInner := movesBytes || isBitwise(v) && mayMoveBytes(v)
	if v == t.source || !isInner {
		for i := range v.Type.ElemSize() {
			sums[i] = 1 << i
		}
		ok, t.source = t.source == nil || t.source == v, v
		return sums, ok
	}
	t.operations++
	if t.operations > maxTraced {
		return sums, false
	}
	x, ok := t.of(v.Args[0])
	if !ok || movesBytes {
		return moveBytes(v, x), ok
	}
	y, ok := t.of(v.Args[1])
	for i := 0; ok && i < len(sums); i++ {
		sums[i], ok = combineBytes(v.Op, x[i], y[i])
	}
	return sums, ok
}

// mayMoveBytes looks a short way for a shift by whole bytes or a constant mask, without which a bitwise operation is a source.
func mayMoveBytes(v *ir.Value) bool {
	var within func(v *ir.Value, depth int) bool
	within = func(v *ir.Value, depth int) bool {
		switch {
		case v.Op.In(ir.ClassShift):
			return v.Args[1].IsConst() && v.Args[1].Aux%8 == 0
		case !isBitwise(v) || depth == 0:
			return false
		}
		return v.Op == ir.OpAnd && v.Args[1].IsConst() || within(v.Args[0], depth-1) && within(v.Args[1], depth-1)
	}
	return within(v, split.Wide)
}

func constantBytes(v *ir.Value) (sums byteSums, ok bool) {
	for i := range sums {
		switch uint8(v.Aux >> (8 * i)) {
		case 0:
		case math.MaxUint8:
			sums[i] = inverted
		default:
			return sums, false
		}
	}
	return sums, true
}

func moveBytes(shift *ir.Value, x byteSums) (moved byteSums) {
	size := shift.Type.ElemSize()
	distance := int(shift.Args[1].Aux/8) & (size - 1)
	if shift.Op == ir.OpLShr {
		distance = -distance
	}
	for i := range size {
		if from := i - distance; shift.Op == ir.OpRotL || from >= 0 && from < size {
			moved[i] = x[from&(size-1)]
		}
	}
	return moved
}

func combineBytes(op ir.Op, x, y byteSum) (sum byteSum, ok bool) {
	switch {
	case op == ir.OpXor:
		return x ^ y, true
	case op == ir.OpOr:
		return x | y, x == 0 || y == 0
	case x == inverted:
		return y, true
	case y == inverted:
		return x, true
	}
	return 0, x == 0 || y == 0
}

// funnelShift returns nil unless v joins the end of one value to the start of another, and an instruction can.
//
//	(shl x, 8) | (lshr y, 24)    =>    vpshldd x, y, 8
func (s *selector) funnelShift(v *ir.Value, shape split.Shape) []mir.Value {
	if !s.has(target.FunnelShifts) || v.Op == ir.OpAnd || v.Type.Bits() < 32 {
		return nil
	}
	left, right := v.Args[0], v.Args[1]
	if left.Op == ir.OpLShr {
		left, right = right, left
	}
	isShift := func(v *ir.Value, op ir.Op) bool {
		return v.Op == op && backend.IsConstant(v.Args[1]) && v.Args[1].Aux < uint64(v.Type.Bits())
	}
	if !isShift(left, ir.OpShl) || !isShift(right, ir.OpLShr) || left.Args[1].Aux+right.Args[1].Aux != uint64(v.Type.Bits()) {
		return nil
	}
	return s.Each(shape, func(i int, size uint8) mir.Value {
		x, y := s.Parts(left.Args[0])[i], s.Parts(right.Args[0])[i]
		return s.opImm(byWidth(v.Type, x86.VPSHLDD, x86.VPSHLDQ), size, int(left.Args[1].Aux), x, y)
	})
}
