// Package opt optimizes the IR of one work-item, and tidies the vectorizer's output.
//
// Everything that makes code goes through one folder, which simplifies and numbers each value before it
// enters a block. Inlining and unrolling copy through it, so code that is dead at its destination is never
// made. Passes that break SSA form send the values concerned through allocas, and promotion rebuilds the phis.
//
// No pass puts copies of a barrier on different paths, makes a graph irreducible, runs a load that might
// fault where the source would not, or changes a rounding. Functions come back swept,
// with their blocks all reachable and in reverse postorder.
package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// Launch is what is known when a kernel is launched. The zero value assumes nothing.
type Launch struct {
	LocalSize    [3]int // 0 where unknown, as it must be if the range ends inside a group
	ZeroOffset   bool   // every global offset is 0
	SmallRange   bool   // no global ID or size exceeds analysis.MaxSmallRange, so queries become I32 and a sign extension
	SmallObjects bool   // no argument points into more than ir.MaxSmallObject bytes
	Disjoint     bool   // no two buffer arguments overlap
	Known        []KnownArg
}

// KnownArg gives the value of a sampler argument or the format of an image argument.
type KnownArg struct {
	Index int
	Bits  uint32
}

// Kernel returns an optimized deep copy of kernel and of the functions that it still calls. It only reads
// its input. The kernel must not be among the Oversized.
func Kernel(kernel *ir.Func, launch Launch, instruments *pass.Instruments) *ir.Func {
	return newProgram(kernel, launch, instruments).optimize(kernel, paramTypes(kernel))
}

// MaxInlined is the most values that a kernel's calls may bring with them, where they must be inlined.
const MaxInlined = 1 << 21

// Oversized returns the kernels that are past MaxInlined. It takes linear time, so a build can ask.
func Oversized(m *ir.Module) []*ir.Func {
	var p program
	kernels := slices.Concat(m.Kernels(), m.Initializers(), m.Children)
	return slices.DeleteFunc(kernels, func(kernel *ir.Func) bool { return p.summary(kernel).forced <= MaxInlined })
}

// Promote turns the allocas that are only accessed at constant offsets into SSA values, and removes dead code.
func Promote(f *ir.Func, instruments *pass.Instruments) {
	tidied(f, explicitVectors, instruments).run(promotePasses)
}

// Scalarize splits explicit vectors into scalars. Vectors remain only as parameters, loads and results of
// calls, which are used by one-lane Extracts, and as a Concat of scalars before a store, call or return.
// It leaves the functions that f calls as they are.
func Scalarize(f *ir.Func, instruments *pass.Instruments) {
	tidied(f, scalarsOnly, instruments).run(scalarizePasses)
}

// Cleanup runs the cheap passes on the vectorizer's output. It keeps every branch that it cannot decide,
// and leaves the functions that f calls as they are.
func Cleanup(f *ir.Func, instruments *pass.Instruments) {
	tidied(f, vectorized, instruments).run(cleanupPasses)
}

func tidied(f *ir.Func, form form, instruments *pass.Instruments) *function {
	f.SortBlocks()
	f.Sweep()
	return newFunction(f, &program{instruments: instruments}, form)
}
