package conformance

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcl/weft/conformance/internal/kernelgen"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

var (
	programs    = flag.Uint64("programs", 600, "how many random kernels to try")
	firstSeed   = flag.Uint64("seed", 0, "the seed of the first random kernel")
	modesEach   = flag.Uint64("modes", 3, "in how many of the JIT's modes to run each random kernel")
	rivalsEach  = flag.Int("rivals", 1, "by how many of the plans that would race its own to run each random kernel")
	maxFailures = flag.Int("failures", 3, "after how many failing random kernels to stop")
	timeLimit   = flag.Duration("limit", time.Minute, "how long a launch of a random kernel may take, since a wrongly compiled loop may never end")
	reduce      = flag.Bool("reduce", true, "shrink and print the random kernels that fail")
)

// TestRandomKernels compares the JIT with the interpreter on the unoptimized IR: at the width that the
// cost model chooses, in other modes, which take turns, by a random plan, and by the rivals of a race. It reduces a
// kernel that fails, and names the earliest stage of the compiler that gets it wrong.
func TestRandomKernels(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // the heap is tiny, and collecting it would take a third of the time
	failures, skipped := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*programs && failures < *maxFailures; seed++ {
		program := kernelgen.Generate(seed)
		switch mode, err := (kernelgen.Trial{Modes: modesFor(seed), Rivals: *rivalsEach, Timeout: *timeLimit}).Run(program); {
		case errors.Is(err, kernelgen.ErrNoRoom):
			skipped++
		case err != nil:
			failures++
			t.Errorf("seed %d, %v: %v", seed, mode, err)
			if *reduce {
				t.Log(explain(program))
			}
		}
	}
	if skipped > 0 {
		t.Logf("left out %d programs: %v", skipped, kernelgen.ErrNoRoom)
	}
}

func modesFor(seed uint64) []kerneltest.Mode {
	usual := kerneltest.Mode{Engine: exec.JIT}
	others := slices.DeleteFunc(kerneltest.Modes(), func(m kerneltest.Mode) bool { return m.Engine != exec.JIT || m == usual })
	modes := []kerneltest.Mode{usual}
	for i := uint64(1); i < min(*modesEach, uint64(len(others)+1)); i++ {
		modes = append(modes, others[(seed+i)%uint64(len(others))])
	}
	return append(modes, kerneltest.Mode{Engine: exec.JIT, Tuning: exec.Tuning{Plan: randomPlan(seed)}})
}

// randomPlan makes every choice by chance. The vectorizer follows it as far as the kernel allows.
func randomPlan(seed uint64) string {
	chance := rand.New(rand.NewPCG(seed, 0))
	oneOf := func(words ...string) string { return words[chance.IntN(len(words))] }
	line := func(words ...string) string {
		return strings.Join(words, " ") + fmt.Sprintf(" width=%d\n", 1<<(1+chance.IntN(7)))
	}
	if chance.IntN(4) == 0 {
		return "kernel width=1\nregion scalar iterations"
	}
	plan := line("kernel", oneOf("rows", "across", "flat", "bundles"), oneOf("lanes", "lanes", "lanes whole", ""), oneOf("transposed", ""),
		oneOf("strips", ""), oneOf("unrolled", ""), oneOf("fission", ""), oneOf("tiles", ""),
		oneOf("short-spans", ""), oneOf("deferred", ""))
	for range 4 {
		plan += line("region", oneOf("lanes", "lanes", "lanes", "interleaved", "interleaved", "once", "scalar"),
			oneOf("wide", "wide", ""), oneOf("bounded", ""), oneOf("columns", ""), oneOf("streams", ""), oneOf("ahead", ""), oneOf("bypass", ""),
			oneOf("rows=2", "rows=4", ""), oneOf("iterations", "iterations", ""))
	}
	return plan
}

// explain shrinks a program that has failed, and says how it fails then.
func explain(program *kernelgen.Program) string {
	everyMode := kernelgen.Trial{Modes: append(kerneltest.Modes(), modesFor(program.Seed)...), Rivals: math.MaxInt}
	everyMode.Timeout = min(*timeLimit, 5*time.Second)
	mode, err := everyMode.Run(program)
	if err == nil {
		return "It did not fail again.\n" + program.Source()
	}
	program.Reduce(func(p *kernelgen.Program) bool {
		failed, err := kernelgen.Trial{Modes: []kerneltest.Mode{mode}, Timeout: everyMode.Timeout}.Run(p)
		return err != nil && failed == mode
	})
	mode, err = everyMode.Run(program)
	return fmt.Sprintf("Reduced, it fails first in %v: %v\n%s", mode, err, program.Source())
}
