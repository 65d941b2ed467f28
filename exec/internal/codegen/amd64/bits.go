package amd64

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
)

// laneSignificantBits returns a number of bits above which every lane is known to be zero.
func (s *selector) laneSignificantBits(r mir.Value, laneBytes int) int {
	in, wide := &s.Insts[r], laneBytes == split.Wide
	if l := s.LiteralOf(r); l != nil {
		var all uint64
		for i := 0; i < len(l); i += 8 {
			all |= binary.LittleEndian.Uint64(l[i:])
		}
		if !wide {
			all = all>>32 | all&math.MaxUint32
		}
		return bits.Len64(all)
	}
	switch op := s.plainOp(r); {
	case op == x86.VPMOVZXBD && !wide:
		return 8
	case op == x86.VPMOVZXWD && !wide:
		return 16
	case op == x86.VPMOVZXDQ:
		return 32
	case op == x86.VPSRLD && !wide || op == x86.VPSRLQ && wide:
		return 8*laneBytes - int(in.Imm)
	case op == x86.VPSHUFB:
		bytes := 0
		for i, from := range s.LiteralOf(in.Args[1]) {
			if from != zeroByte {
				bytes = max(bytes, i%laneBytes+1)
			}
		}
		return 8 * bytes
	case op == x86.VPAND && s.LiteralOf(in.Args[1]) != nil:
		return s.laneSignificantBits(in.Args[1], laneBytes)
	}
	return 8 * laneBytes
}

// plainOp returns the instruction that makes r, whether or not a mask clears some of its lanes.
func (s *selector) plainOp(r mir.Value) x86.Op {
	op := x86.Op(s.Insts[r].Op)
	if op >= zeroing && op < merging {
		return op - zeroing
	}
	return op
}

// lowBits clears all but the lowest n bits of each lane.
func (s *selector) lowBits(x mir.Value, n, laneBytes int, size uint8) mir.Value {
	if s.laneSignificantBits(x, laneBytes) <= n {
		return x
	}
	return s.and(x, s.Repeated(1<<n-1, laneBytes), size)
}

// pickBytes returns x & mask as one shuffle if x is a shift by whole bytes and mask keeps whole bytes.
// Otherwise it returns None.
func (s *selector) pickBytes(x, mask mir.Value, size uint8) mir.Value {
	shift, kept, laneBytes := s.Insts[x].Operation, s.LiteralOf(mask), split.Narrow
	op, distance := x86.Op(shift.Op), int(shift.Imm/8)
	if kept == nil || op < x86.VPSLLD || op > x86.VPSRLQ || shift.Imm%8 != 0 {
		return mir.None
	}
	if op == x86.VPSLLQ || op == x86.VPSRLQ {
		laneBytes = split.Wide
	}
	if op == x86.VPSLLD || op == x86.VPSLLQ {
		distance = -distance
	}
	var pattern mir.Literal
	for i, keep := range kept {
		switch from := i%laneBytes + distance; {
		case keep == 0 || from < 0 || from >= laneBytes:
			pattern[i] = zeroByte
		case keep == math.MaxUint8:
			pattern[i] = byte(i%xmmBytes + distance)
		default:
			return mir.None
		}
	}
	return s.op(x86.VPSHUFB, size, shift.Args[0], s.Literal(pattern))
}

// zeroByte in the pattern of a VPSHUFB gives zero.
const zeroByte = 0x80
