package codegen

import "github.com/weftcl/weft/exec/internal/codegen/amd64"

// ISA is an instruction set that code can be generated for.
type ISA uint8

// The instruction sets.
const (
	AVX2   ISA = iota // with FMA, F16C, BMI1, BMI2 and LZCNT
	AVX512            // those, and the parts F, CD, VL, BW and DQ
)

// Vectors describes the vector registers of an instruction set.
type Vectors struct {
	Bytes, Registers int
	// CheapMasks is set if a masked load, store or operation costs no more than a plain one.
	CheapMasks bool
}

var isas = [...]struct {
	name    string
	vectors Vectors
	level   amd64.Level
}{
	AVX2:   {"avx2", Vectors{Bytes: 32, Registers: 16}, amd64.AVX2},
	AVX512: {"avx512", Vectors{Bytes: 64, Registers: 32, CheapMasks: true}, amd64.AVX512},
}

func (isa ISA) String() string { return isas[isa].name }

// Vectors returns the vector registers that generated code uses.
func (isa ISA) Vectors() Vectors { return isas[isa].vectors }
