package kernelgen

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/pass"
)

func TestProgramsReachDotProducts(t *testing.T) {
	executor := exec.New(exec.Config{})
	defer executor.Close()
	if executor.VectorBytes() < 32 {
		t.Skip("only x86-64 is sure to have them")
	}
	const programs, enough = 1000, 2
	counts := census{"dotss": 0, "dotus": 0, "dotuu": 0, "dothalves": 0, "bytedistances": 0}
	for seed := range uint64(programs) {
		p, dump := Generate(seed), &strings.Builder{}
		if !p.features.has(packedIntegers) || slices.Min(slices.Collect(maps.Values(counts))) >= enough {
			continue
		}
		instruments := &pass.Instruments{Dump: []string{"dotproducts"}, Output: dump}
		_, err := Trial{Modes: []kerneltest.Mode{{Engine: exec.JIT, Tuning: exec.Tuning{Width: 16}, Instruments: instruments}}}.Run(p)
		if !errors.Is(err, ErrNoRoom) {
			require.NoError(t, err, p.Source())
		}
		for op := range counts {
			counts[op] += min(strings.Count(dump.String(), " = "+op), 1)
		}
	}
	for op, count := range counts {
		assert.GreaterOrEqual(t, count, enough, op)
	}
}

func TestProgramsReachSumsOfBytes(t *testing.T) {
	const programs, enough = 1000, 3
	count := 0
	for seed := uint64(0); seed < programs && count < enough; seed++ {
		p, listing := Generate(seed), &exec.Listing{}
		if !strings.Contains(p.Source(), "global const char *q") {
			continue
		}
		mode := kerneltest.Mode{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Vectorized, Target: "avx2"}, Listing: listing}
		_, err := Trial{Modes: []kerneltest.Mode{mode}}.Run(p)
		if errors.Is(err, ErrNoRoom) {
			continue
		}
		require.NoError(t, err, p.Source())
		if dependsOnPass(t, p, listing, "bytesums") {
			count++
		}
	}
	assert.Equal(t, enough, count)
}
