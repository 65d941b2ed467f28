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
	Name         string
	Architecture Architecture
	VectorBytes  int
	// The registers that hold values. Where there are none for masks, those take vector registers.
	GeneralRegisters, VectorRegisters, MaskRegisters int
	// CheapMasks is set if a masked load, store or operation costs no more than a plain one.
	CheapMasks bool
	// PicksWords is set if a gather from a table of two registers is a shuffle.
	PicksWords bool
	// Prefetches is set if the code acts on an ir.OpPrefetch. Otherwise the back end drops it.
	Prefetches bool
	// BypassesCaches is set if the code acts on ir.NonTemporal.
	BypassesCaches bool
	Core           Core
	Latencies      Latencies
	Costs          Costs
	Caches         Caches
	// Features are those of the optional ones that the processor has. The targets in All have none: see With.
	Features, optional Features
}

// Core says how fast instructions start.
type Core struct {
	Issue int // the instructions that start in a cycle
	// VectorIssue is the number of vector operations among them, and WideVectorIssue the number on
	// registers of more than FullRateBytes.
	VectorIssue, WideVectorIssue, FullRateBytes int
	Window                                      int // the instructions that may be waiting for their arguments
	// HiddenSpills is the number of operations behind which one spill hides, on ports of its own.
	HiddenSpills int
	// SpillSlots and ReloadSlots are the shares of Issue that such a store and load take where nothing hides them.
	SpillSlots, ReloadSlots int
}

// Latencies are the cycles from the operands of an instruction to its result. Plain scalar arithmetic takes one.
type Latencies struct {
	Vector                   int // plain arithmetic on integers
	Multiply, VectorMultiply int // of integers
	Float                    int
	Divide                   int // and square root
	Transfer                 int // between distant lanes, or registers of different kinds
	Load                     int // from the first level of cache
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

// Caches describes the way to memory. Sizes are in bytes.
type Caches struct {
	Line int64
	// Instructions is how many the core keeps decoded.
	Instructions int
	// PrivateRoom is how much of the first level the private variables of all lanes may take.
	PrivateRoom int64
	// FarStride is a distance between accesses that hardware prefetchers do not follow.
	FarStride int64
	// StreamDistance is how far ahead a stream asks for memory.
	StreamDistance int64
}

var (
	core = Core{
		Issue: 4, VectorIssue: 3, WideVectorIssue: 2, FullRateBytes: 32, Window: 64,
		HiddenSpills: 6, SpillSlots: 3, ReloadSlots: 1,
	}
	amd64Latencies = Latencies{Vector: 1, Multiply: 3, VectorMultiply: 10, Float: 4, Divide: 10, Transfer: 3, Load: 5}
	arm64Latencies = Latencies{Vector: 2, Multiply: 2, VectorMultiply: 4, Float: 4, Divide: 12, Transfer: 4, Load: 5}

	costs  = Costs{Gather: 14, Scatter: 24, Mask: 8, Transpose: 4, ConsecutiveTest: 5, Serial: 24, Call: 30, LongMultiply: 4, Branch: 4}
	caches = Caches{Line: 64, Instructions: 4096, PrivateRoom: 8 << 10, FarStride: 1024, StreamDistance: 2048}
)

// The targets.
var (
	AVX2 = &Target{
		Name: "avx2", Architecture: AMD64, VectorBytes: 32, GeneralRegisters: 14, VectorRegisters: 16,
		PicksWords: true, Prefetches: true, BypassesCaches: true,
		Core: core, Latencies: amd64Latencies, Costs: costs, Caches: caches,
		optional: DotProducts | BitFields,
	}
	AVX512 = &Target{
		Name: "avx512", Architecture: AMD64, VectorBytes: 64, GeneralRegisters: 14, VectorRegisters: 32, MaskRegisters: 7,
		CheapMasks: true, PicksWords: true, Prefetches: true, BypassesCaches: true,
		Core: core, Latencies: amd64Latencies, Costs: costs, Caches: caches,
		optional: AllFeatures,
	}
	NEON = &Target{
		Name: "neon", Architecture: ARM64, VectorBytes: 16, GeneralRegisters: 23, VectorRegisters: 32,
		Core: core, Latencies: arm64Latencies, Costs: costs, Caches: caches,
		optional: DotProducts,
	}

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

// VectorRate returns how many operations on vectors of some bytes start in a cycle.
func (c *Core) VectorRate(bytes int) int {
	if bytes > c.FullRateBytes {
		return c.WideVectorIssue
	}
	return c.VectorIssue
}

// Latency returns the cycles from the operands of an operation on vectors to its result. A load counts as plain
// arithmetic, since its address is mostly known long before.
func (t *Target) Latency(op ir.Op, result ir.Type) int {
	switch {
	case op == ir.OpMul:
		return t.Latencies.VectorMultiply
	case op == ir.OpFDiv, op == ir.OpSqrt:
		return t.Latencies.Divide
	case result.IsFloat() && op != ir.OpLoad:
		return t.Latencies.Float
	}
	return t.Latencies.Vector
}
