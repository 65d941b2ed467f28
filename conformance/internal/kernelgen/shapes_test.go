package kernelgen

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
)

func TestProgramsReachTheRulesOfShapes(t *testing.T) {
	const programs, enough = 4000, 2
	// Only the programs with some text are compiled, to save time.
	for name, text := range map[string]string{
		"cyclic": "i += 8)", "dealt-loops": "fuse--", "swaps": "SWAP(", "permutes": "ring[", "fields-apart": "bodies[",
		"counters": "% 12]++",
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

func TestProgramsReachDeferredSums(t *testing.T) {
	const programs, enough = 4000, 2
	count := 0
	for seed := uint64(0); seed < programs && count < enough; seed++ {
		p := Generate(seed)
		if !strings.Contains(p.body.String(), "atomic_inc(totals + 3)") {
			continue
		}
		mode := kerneltest.Mode{Engine: exec.Interpreter, Tuning: exec.Tuning{Stage: exec.Vectorized, Target: "avx2"}, Listing: &exec.Listing{}}
		if _, err := (Trial{Modes: []kerneltest.Mode{mode}}).Run(p); !errors.Is(err, ErrNoRoom) {
			require.NoError(t, err, p.Source())
		}
		count += strings.Count(mode.Listing.Plan, " deferred")
	}
	assert.Equal(t, enough, count)
}
