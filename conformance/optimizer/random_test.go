// Package optimizer tests internal/opt on kernels from source and on random IR, which it runs before and after.
package optimizer

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
	"github.com/weftcl/weft/internal/pass"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random kernel")
	kernels   = flag.Uint64("kernels", 400, "how many random kernels to try")
)

var verifying = &pass.Instruments{Verify: true}

const items, groupSize = 16, 8

var fullKnowledge = opt.Launch{LocalSize: [3]int{groupSize, 1, 1}, ZeroOffset: true, SmallRange: true, SmallObjects: true, Disjoint: true}

// interpret runs kernel as it is, on two buffers of seeded bytes, and returns them.
func interpret(t *testing.T, kernel *ir.Func, globals []*ir.Global, seed uint64) [2][]byte {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 1))
	buffers := [2][]byte{randomBytes(r, items*slabSize), randomBytes(r, items*slabSize)}
	module := &ir.Module{Funcs: kernel.CallTree(), Globals: globals}
	kerneltest.Launch{Module: module, Kernel: kernel.Name, Global: []uint64{items}, Local: []uint64{groupSize}}.Run(t, buffers[0], buffers[1])
	return buffers
}

// compare checks that no entry point of the optimizer changes what kernel computes, and returns the result of opt.Kernel.
func compare(t *testing.T, kernel *ir.Func, globals []*ir.Global, launch opt.Launch, seed uint64) *ir.Func {
	t.Helper()
	return compareWith(t, verifying, kernel, globals, launch, seed)
}

func compareWith(t *testing.T, instruments *pass.Instruments, kernel *ir.Func, globals []*ir.Global, launch opt.Launch, seed uint64) *ir.Func {
	t.Helper()
	source := &ir.Module{Funcs: kernel.CallTree()}
	text, want := source.String(), interpret(t, kernel, globals, seed)
	check := func(stage string, f *ir.Func) {
		if got := interpret(t, f, globals, seed); !assert.ObjectsAreEqual(want, got) {
			t.Fatalf("the results differ after %s\n%s\n%s", stage, text, &ir.Module{Funcs: f.CallTree()})
		}
	}
	optimized := opt.Kernel(kernel, launch, instruments)
	require.Equal(t, text, source.String(), "the input must not change")
	check("Kernel", optimized)
	f := optimized.Clone()
	opt.Scalarize(f, instruments)
	check("Scalarize", f)
	requireScalarForm(t, f)
	f = kernel.Clone()
	opt.Promote(f, instruments)
	opt.Cleanup(f, instruments)
	check("Cleanup", f)
	return optimized
}

func requireScalarForm(t *testing.T, f *ir.Func) {
	t.Helper()
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			require.False(t, v.Type.IsVector() && v.Op != ir.OpConcat && v.Op != ir.OpLoad && v.Op != ir.OpCall, v)
			for _, arg := range v.Args {
				if arg.Type.IsVector() {
					require.True(t, (v.Op == ir.OpExtract) != (arg.Op == ir.OpConcat) && v.Op != ir.OpConcat, v)
				}
			}
		}
	}
}

func TestRandomKernelsKeepTheirResults(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*kernels; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			module := generate(seed)
			for _, f := range module.Funcs {
				require.NoError(t, ir.Verify(f))
			}
			launch, kernel := fullKnowledge, module.Kernels()[0]
			if seed%4 == 0 {
				launch = opt.Launch{}
			}
			optimized := compare(t, kernel, module.Globals, launch, seed)
			if !slices.ContainsFunc(module.Funcs, isIrreducible) {
				require.False(t, isIrreducible(optimized))
			}
		})
	}
}

// A bisection may stop anywhere, even before the first optional pass.
func TestOptionalPassesMayBeLeftOut(t *testing.T) {
	for seed := range uint64(40) {
		var log strings.Builder
		module, limit := generate(seed), int64(seed/2*3)
		instruments := &pass.Instruments{Verify: true, Bisect: true, Limit: limit, Output: &log}
		compareWith(t, instruments, module.Kernels()[0], module.Globals, fullKnowledge, seed)
		for _, p := range opt.Passes() {
			assert.True(t, p.Optional || !strings.Contains(log.String(), ": "+p.Name+" on "), p.Name)
		}
		assert.Contains(t, log.String(), "bisect 1: copies on ")
	}
}

func isIrreducible(f *ir.Func) bool { return ir.Loops(ir.Dominators(f)).Irreducible }
