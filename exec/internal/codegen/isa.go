package codegen

import (
	"runtime"

	"github.com/weftcl/weft/exec/internal/codegen/amd64"
	"github.com/weftcl/weft/exec/internal/codegen/arm64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// ISA is an instruction set that code can be generated for.
type ISA uint8

// The instruction sets.
const (
	AVX2   ISA = iota // with the other features that x86.Needs gives
	AVX512            // likewise
	NEON              // of Armv8.0
)

// Baseline returns the instruction set that the JIT needs at least on this architecture.
func Baseline() ISA {
	if runtime.GOARCH == "arm64" {
		return NEON
	}
	return AVX2
}

// Vectors describes the vector registers of an instruction set.
type Vectors struct {
	Bytes, Registers int
	// CheapMasks is set if a masked load, store or operation costs no more than a plain one.
	CheapMasks bool
}

var isas = [...]struct {
	name    string
	vectors Vectors
}{
	AVX2:   {"avx2", Vectors{Bytes: 32, Registers: 16}},
	AVX512: {"avx512", Vectors{Bytes: 64, Registers: 32, CheapMasks: true}},
	NEON:   {"neon", Vectors{Bytes: 16, Registers: 32}},
}

func (isa ISA) String() string { return isas[isa].name }

// Vectors returns the vector registers that generated code uses.
func (isa ISA) Vectors() Vectors { return isas[isa].vectors }

// Target returns the description of the processors that have the instruction set.
func (isa ISA) Target() *target.Target { return target.All[isa] }

// image is the code for one instruction set, while it is being made.
type image interface {
	Locate(addresses map[*ir.Global]uint64)
	Select(f *ir.Func) (*mir.Func, error)
	Emit(index int, f *mir.Func)
	Finish() *backend.Code
}

func (isa ISA) newImage(funcs []*ir.Func) image {
	switch isa {
	case NEON:
		return arm64.NewImage(funcs)
	case AVX512:
		return amd64.NewImage(funcs, amd64.AVX512)
	}
	return amd64.NewImage(funcs, amd64.AVX2)
}
