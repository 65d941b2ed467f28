package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// A register consists of blocks of sixteen bytes, and most shuffles stay within them.

// piece divides x into pieces of 16 bytes or more, and returns one at the start of a register.
func (s *selector) piece(x mir.Value, which, bytes int) mir.Value {
	o, start := s.Insts[x].Operation, which*bytes
	switch op := x86.Op(o.Op); op {
	case x86.VINSERTF128, x86.VINSERTF64X4:
		inserted := op.MemoryBytes(o.Size)
		switch at := int(o.Imm) * inserted; {
		case start+bytes <= at:
			return s.piece(o.Args[0], which, bytes)
		case start >= at && start+bytes <= at+inserted:
			return s.piece(o.Args[1], (start-at)/bytes, bytes)
		}
	case x86.VBROADCASTSS, x86.VPBROADCASTQ, x86.VPBROADCASTDIn, x86.VPBROADCASTQIn:
		return x
	}
	if which == 0 {
		return x
	}
	if l := s.LiteralOf(x); l != nil {
		var moved mir.Literal
		for i := 0; i < len(moved); i += bytes {
			copy(moved[i:], l[start:][:bytes])
		}
		return s.Literal(moved)
	}
	if bytes == ymmBytes {
		return s.opImm(x86.VEXTRACTF64X4, zmmBytes, which, x)
	}
	return s.opImm(x86.VEXTRACTF128, backend.VectorSize(start+bytes), which, x)
}

// block returns one of the blocks of x.
func (s *selector) block(x mir.Value, which int) mir.Value { return s.piece(x, which, xmmBytes) }

// join makes a register of the given size from two halves.
func (s *selector) join(low, high mir.Value, size uint8) mir.Value {
	if size == zmmBytes {
		return s.opImm(x86.VINSERTF64X4, size, 1, low, high)
	}
	return s.opImm(x86.VINSERTF128, size, 1, low, high)
}

// joinBlocks makes a register from n blocks.
func (s *selector) joinBlocks(n int, block func(i int) mir.Value) mir.Value {
	r := block(0)
	for i := 1; i < n; i++ {
		r = s.opImm(x86.VINSERTF128, backend.VectorSize((i+1)*xmmBytes), i, r, block(i))
	}
	return r
}
