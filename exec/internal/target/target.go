// Package target describes the processors that the JIT makes code for: their registers, what instructions cost, and
// their caches. The vectorizer and the back end both decide by it.
package target

import (
	"runtime"

	"github.com/weftcl/weft/internal/ir"
)

// Architecture names the back end that makes the code for a target, as GOARCH does.
type Architecture string

// The architectures.
const (
	AMD64 Architecture = "amd64"
	ARM64 Architecture = "arm64"
)

// Target is an instruction set on a plain out-of-order core, much like any of the last ten years.
type Target struct {
	Name                         string
	Architecture                 Architecture
	VectorBytes, VectorRegisters int
	MaskRegisters                int // if there are none, masks take vector registers
	// CheapMasks is set if a masked load, store or operation costs no more than a plain one.
	CheapMasks bool
	Core       Core
	Costs      Costs
	Caches     Caches
}

// Core says how fast instructions start.
type Core struct {
	// VectorIssue is the number of vector operations that start in a cycle, and WideVectorIssue the number on
	// registers of more than FullRateBytes.
	VectorIssue, WideVectorIssue, FullRateBytes int
	// HiddenSpills is the number of operations behind which one spill hides, on ports of its own.
	HiddenSpills int
}

// Costs are in issue slots, of which a plain vector operation takes one, and are for eight lanes.
type Costs struct {
	Gather, Scatter float64
	Mask            float64 // on top of either
	Transpose       float64 // for each component of a record
	ConsecutiveTest float64 // that lanes' indexes follow each other
	Serial          float64 // an operation that takes its lanes one by one
	Call            float64
	// LongMultiply is the factor on a 64-bit product or quotient, which has no instruction.
	LongMultiply float64
	// Branch is for one work-item, and allows for mispredictions where work-items go different ways.
	Branch float64
}

// Caches describes the way to memory, in bytes.
type Caches struct {
	Line int64
	// PrivateRoom is how much of the first level the private variables of all lanes may take.
	PrivateRoom int64
	// FarStride is a distance between accesses that hardware prefetchers do not follow.
	FarStride int64
	// StreamDistance is how far ahead a stream asks for memory.
	StreamDistance int64
}

var (
	core   = Core{VectorIssue: 3, WideVectorIssue: 2, FullRateBytes: 32, HiddenSpills: 6}
	costs  = Costs{Gather: 14, Scatter: 24, Mask: 8, Transpose: 4, ConsecutiveTest: 5, Serial: 24, Call: 30, LongMultiply: 4, Branch: 4}
	caches = Caches{Line: 64, PrivateRoom: 8 << 10, FarStride: 1024, StreamDistance: 2048}
)

// The targets.
var (
	AVX2   = &Target{Name: "avx2", Architecture: AMD64, VectorBytes: 32, VectorRegisters: 16, Core: core, Costs: costs, Caches: caches}
	AVX512 = &Target{Name: "avx512", Architecture: AMD64, MaskRegisters: 7, VectorBytes: 64, VectorRegisters: 32, CheapMasks: true, Core: core, Costs: costs, Caches: caches}
	NEON   = &Target{Name: "neon", Architecture: ARM64, VectorBytes: 16, VectorRegisters: 32, Core: core, Costs: costs, Caches: caches}

	All = []*Target{AVX2, AVX512, NEON}
)

// Baseline returns the target that the JIT needs at least on this architecture.
func Baseline() *Target {
	if Architecture(runtime.GOARCH) == ARM64 {
		return NEON
	}
	return AVX2
}

func (t *Target) String() string { return t.Name }

// Lanes returns the number of 32-bit lanes in a register.
func (t *Target) Lanes() int { return t.VectorBytes / 4 }

// Latency returns the cycles from the operands of an operation to its result.
func (t *Target) Latency(op ir.Op, result ir.Type) int {
	switch {
	case op == ir.OpMul, op == ir.OpFDiv, op == ir.OpSqrt:
		return 10
	case result.IsFloat() && op != ir.OpLoad:
		return 4
	}
	return 1
}
