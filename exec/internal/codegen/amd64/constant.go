package amd64

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

func (s *selector) integer(bits uint64) mir.Value {
	return s.Constant(operation(x86.MOVI, 8, int64(bits), nil))
}

// immediate returns v if it is a constant that an instruction can hold.
func immediate(v *ir.Value) (int, bool) {
	if !isConstant(v) {
		return 0, false
	}
	if v.Type.IsBool() {
		return int(v.Aux), true
	}
	return int(v.Int()), v.Int() >= math.MinInt32 && v.Int() <= math.MaxInt32
}

func isSmall(v *ir.Value) bool {
	_, ok := immediate(v)
	return ok
}

// The Imm of a vector constant that can be made without a load.
const (
	allZeros = 1 + iota
	allOnes
)

func (s *selector) literal(l mir.Literal) mir.Value {
	o := operation(x86.VMOVUPS, xmmBytes, 0, []mir.Value{mir.Memory})
	switch used := l[:s.vectorBytes]; len(used) {
	case bytes.Count(used, []byte{0}):
		o.Imm = allZeros
	case bytes.Count(used, []byte{math.MaxUint8}):
		o.Imm = allOnes
	}
	o.SetAddress(s.image.pool.Literal(l))
	return s.Constant(o)
}

// sizeLiterals makes each literal as wide as its widest user. Touching a whole register of AVX-512 would
// slow down code that has no other need of them.
func (s *selector) sizeLiterals() {
	fit := func(args []mir.Value, size uint8) {
		for _, arg := range args {
			if arg > mir.None && s.Insts[arg].Is(mir.Constant) && s.Insts[arg].Class == mir.Vector {
				s.Insts[arg].Size = max(s.Insts[arg].Size, size)
			}
		}
	}
	for i := range s.Insts {
		fit(s.Insts[i].Args[:], s.Insts[i].Size)
	}
	for _, b := range s.Blocks {
		for _, phi := range b.Phis {
			fit(phi.Args, s.Insts[phi.Value].Size)
		}
	}
}

func fill(bits uint64) (l mir.Literal) {
	for i := 0; i < len(l); i += 8 {
		binary.LittleEndian.PutUint64(l[i:], bits)
	}
	return l
}

// repeated returns the vector with bits in every lane.
func (s *selector) repeated(bits uint64, laneBytes int) mir.Value {
	if laneBytes == split.Narrow {
		bits = bits<<32 | bits&math.MaxUint32
	}
	return s.literal(fill(bits))
}

func (s *selector) zeros() mir.Value { return s.literal(mir.Literal{}) }

func (s *selector) ones() mir.Value { return s.literal(fill(math.MaxUint64)) }

func (s *selector) signBits(laneBytes int) mir.Value {
	return s.repeated(1<<(8*laneBytes-1), laneBytes)
}

// literalOf returns the contents of r, or nil unless it is a vector constant.
func (s *selector) literalOf(r mir.Value) []byte {
	if in := &s.Insts[r]; in.Is(mir.Constant) && in.Class == mir.Vector {
		return s.image.pool.LiteralAt(in.Disp)
	}
	return nil
}

func (s *selector) isLiteral(r mir.Value, kind int64) bool {
	in := &s.Insts[r]
	return in.Is(mir.Constant) && in.Class == mir.Vector && in.Imm == kind
}
