package kernelgen

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

func TestProgramsReachTheRulesOfPrivateMemory(t *testing.T) {
	const programs, enough = 400, 3
	counts := census{"select-rows": 0, "spare-bytes": 0, "pack-words": 0, "whole-records": 0, "own-slots": 0, "run-untested": 0, "share-accesses": 0, "carry": 0, "narrow": 0}
	for seed := range uint64(programs) {
		p, listing := Generate(seed), &exec.Listing{}
		var wanted []string
		for name, count := range counts {
			if count < enough {
				wanted = append(wanted, name)
			}
		}
		if wanted == nil || !p.features.has(privateMemory) {
			continue
		}
		mode := kerneltest.Mode{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Vectorized, Target: "avx2"}, Listing: listing}
		_, err := Trial{Modes: []kerneltest.Mode{mode}}.Run(p)
		if errors.Is(err, ErrNoRoom) {
			continue
		}
		require.NoError(t, err, p.Source())
		for _, name := range wanted {
			if dependsOnPass(t, p, listing, name) {
				counts[name]++
			}
		}
	}
	for name, count := range counts {
		assert.Equal(t, enough, count, name)
	}
}
