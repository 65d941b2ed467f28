package backend

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/internal/ir"
)

// IsConstant reports whether the Aux of v holds its bits.
func IsConstant(v *ir.Value) bool { return v.Op == ir.OpConst || v.Op == ir.OpUndef }

// ConstantLast returns the arguments of a binary operation, with a constant second if they commute.
func ConstantLast(v *ir.Value) (x, y *ir.Value) {
	if v.Op.Is(ir.Commutative) && IsConstant(v.Args[0]) {
		return v.Args[1], v.Args[0]
	}
	return v.Args[0], v.Args[1]
}

// LaneBits returns a constant's lane as it is in a vector register.
func LaneBits(v *ir.Value) uint64 {
	if v.Type.IsBool() {
		return -v.Aux
	}
	return v.Aux
}

// Integer returns a general register with the given bits.
func (s *Selector) Integer(bits uint64) mir.Value {
	return s.Constant(Operation(s.Image.Target.Integer, pointerBytes, int64(bits)))
}

// The Imm of a vector constant that can be made without a load.
const (
	AllZeros = 1 + iota
	AllOnes
)

// Literal returns a vector register with the given bytes. Its Size is the smallest, and a target with
// wider registers raises that afterwards to what its users need.
func (s *Selector) Literal(l mir.Literal) mir.Value {
	o := Operation(s.Image.Target.Literal, mir.MinVectorBytes, 0, mir.Memory)
	switch used := l[:s.Image.Target.VectorBytes]; len(used) {
	case bytes.Count(used, []byte{0}):
		o.Imm = AllZeros
	case bytes.Count(used, []byte{math.MaxUint8}):
		o.Imm = AllOnes
	}
	o.SetAddress(s.Image.Pool.Literal(l))
	return s.Constant(o)
}

func fill(bits uint64) (l mir.Literal) {
	for i := 0; i < len(l); i += 8 {
		binary.LittleEndian.PutUint64(l[i:], bits)
	}
	return l
}

// Repeated returns the vector with bits in every lane.
func (s *Selector) Repeated(bits uint64, laneBytes int) mir.Value {
	if laneBytes == split.Narrow {
		bits = bits<<32 | bits&math.MaxUint32
	}
	return s.Literal(fill(bits))
}

// Zeros returns the vector with no bit set.
func (s *Selector) Zeros() mir.Value { return s.Literal(mir.Literal{}) }

// LiteralOf returns the contents of r, or nil unless it is a vector constant.
func (s *Selector) LiteralOf(r mir.Value) []byte {
	if in := &s.Insts[r]; in.Is(mir.Constant) && in.Class == mir.Vector {
		return s.Image.Pool.LiteralAt(in.Disp)
	}
	return nil
}

// IsLiteral reports whether r is AllZeros, or whether it is AllOnes.
func (s *Selector) IsLiteral(r mir.Value, kind int64) bool {
	in := &s.Insts[r]
	return in.Is(mir.Constant) && in.Class == mir.Vector && in.Imm == kind
}
