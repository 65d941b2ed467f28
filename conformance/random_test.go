package conformance

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/conformance/internal/kernelgen"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/kerneltest"
)

var (
	programs  = flag.Uint64("programs", 500, "how many random kernels to try")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random kernel")
	modesEach = flag.Uint64("modes", 3, "in how many of the JIT's modes to run each random kernel")
)

const maxFailures = 3

// TestRandomKernels compares the JIT with the interpreter on the unoptimized IR: at the width that the
// cost model chooses, and in other modes, which take turns. It reduces a kernel that fails, and names the
// earliest stage of the compiler that gets it wrong.
func TestRandomKernels(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // the heap is tiny, and collecting it would take a third of the time
	all, usual := kerneltest.Modes(), kerneltest.Mode{Engine: exec.JIT}
	others := slices.DeleteFunc(slices.Clone(all), func(m kerneltest.Mode) bool { return m.Engine != exec.JIT || m == usual })
	for seed, failures := *firstSeed, 0; seed < *firstSeed+*programs && failures < maxFailures; seed++ {
		program, modes := kernelgen.Generate(seed), []kerneltest.Mode{usual}
		for i := uint64(1); i < min(*modesEach, uint64(len(others)+1)); i++ {
			modes = append(modes, others[(seed+i)%uint64(len(others))])
		}
		if mode, err := firstMismatch(program, modes); err != nil {
			failures++
			t.Errorf("seed %d, %v: %v\n%s", seed, mode, err, explain(program, all))
		}
	}
}

// explain shrinks a program that has failed, and says how it fails then.
func explain(program *kernelgen.Program, modes []kerneltest.Mode) string {
	mode, err := firstMismatch(program, modes)
	if err == nil {
		return "It did not fail again.\n" + program.Source()
	}
	program.Reduce(func(p *kernelgen.Program) bool {
		failed, err := firstMismatch(p, []kerneltest.Mode{mode})
		return err != nil && failed == mode
	})
	mode, err = firstMismatch(program, modes)
	return fmt.Sprintf("Reduced, it fails first in %v: %v\n%s", mode, err, program.Source())
}

// firstMismatch returns the first mode that fails or differs. A program that does not build, or that
// faults on the interpreter, fails on the reference.
func firstMismatch(p *kernelgen.Program, modes []kerneltest.Mode) (kerneltest.Mode, error) {
	built, err := clc.Build([]byte(p.Source()), "-w")
	if err != nil {
		return kerneltest.Reference, err
	}
	launch := kerneltest.Launch{Module: built.Module(), Global: p.Global[:], Local: p.Local[:], Offset: p.Offset[:]}
	input := p.Input()
	run := func(mode kerneltest.Mode) ([]uint32, error) {
		out, totals := make([]uint32, p.Items()*kernelgen.WordsPerItem), make([]uint32, kernelgen.TotalWords)
		_, err := launch.Try(mode, input, out, totals, p.N)
		return append(out, totals...), err
	}
	want, err := run(kerneltest.Reference)
	if err != nil {
		return kerneltest.Reference, err
	}
	for _, mode := range modes {
		got, err := run(mode)
		if err != nil {
			return mode, err
		}
		for i := range want {
			if got[i] != want[i] {
				return mode, fmt.Errorf("word %d of work-item %d is %#x, not %#x", i/p.Items(), i%p.Items(), got[i], want[i])
			}
		}
	}
	return kerneltest.Reference, nil
}
