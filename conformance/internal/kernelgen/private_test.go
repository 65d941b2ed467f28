package kernelgen

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/pass"
)

func TestProgramsReachTheRulesOfPrivateMemory(t *testing.T) {
	const programs, enough = 6000, 2
	// Only the programs with some text are compiled, to save time.
	for name, text := range map[string]string{
		"select-rows": "m.stack", "own-slots": "m.stack", "run-untested": "m.stack", "share-accesses": "m.stack", "pack-words": "s.b[",
		"spare-bytes": "Frame", "whole-records": "Frame", "carry": "row[j - 1]", "narrow": "[j].y",
	} {
		count := 0
		for seed := uint64(0); seed < programs && count < enough; seed++ {
			if p := Generate(seed); strings.Contains(p.body.String(), text) && needsPass(t, p, name) {
				count++
			}
		}
		assert.Equal(t, enough, count, name)
	}
}

// needsPass reports whether a program in lanes comes out otherwise without a pass or a rule.
func needsPass(t *testing.T, p *Program, name string) bool {
	with := kerneltest.Mode{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Vectorized, Target: "avx2", Width: 8}, Listing: &exec.Listing{}}
	without := with
	without.Listing, without.Instruments = &exec.Listing{}, &pass.Instruments{Skip: []string{name}}
	_, err := Trial{Modes: []kerneltest.Mode{with, without}}.Run(p)
	if errors.Is(err, ErrNoRoom) {
		return false
	}
	require.NoError(t, err, p.Source())
	return with.Listing.Vector != without.Listing.Vector
}
