package kernelgen

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

var longLoopPrograms = flag.Int("long-loops", 30, "how many programs with long loops to run with their iterations as lanes")

// TestLongLoopsRunInLanes also counts that the programs reach a serial part, and a guess that spares it.
func TestLongLoopsRunInLanes(t *testing.T) {
	const plan = "kernel width=1\nregion scalar iterations"
	counts := census{}
	for seed := uint64(0); counts["programs"] < *longLoopPrograms; seed++ {
		p := Generate(seed)
		if p.FarBytes > 0 || !strings.Contains(p.Source(), "float4 four") {
			continue
		}
		listing := &exec.Listing{}
		modes := []kerneltest.Mode{{Engine: exec.JIT, Tuning: exec.Tuning{Plan: plan}, Listing: listing}}
		if counts["programs"]%4 == 0 {
			tuning := exec.Tuning{Stage: exec.Vectorized, Target: kerneltest.Targets[seed%uint64(len(kerneltest.Targets))], Plan: plan}
			modes = append(modes, kerneltest.Mode{Engine: exec.Interpreter, Tuning: tuning})
		}
		_, err := Trial{Modes: modes}.Run(p)
		require.NoError(t, err, p.Source())
		counts["programs"]++
		for _, remark := range []string{
			"iterations of this loop", "runs in order", "guessed not to change", "keeps its bits", "running total", "active lanes follow",
		} {
			if counts[remark] += 0; slices.ContainsFunc(listing.Remarks, func(r string) bool { return strings.Contains(r, remark) }) {
				counts[remark]++
			}
		}
	}
	for what, count := range counts {
		t.Log(count, what)
		assert.GreaterOrEqual(t, count, 3, what)
	}
}
