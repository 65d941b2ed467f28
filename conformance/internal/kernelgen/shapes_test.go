package kernelgen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestProgramsReachTheRulesOfShapes(t *testing.T) {
	const programs, enough = 4000, 2
	// Only the programs with some text are compiled, to save time.
	for name, text := range map[string]string{
		"cyclic": "i += 8)", "dealt-loops": "fuse--", "swaps": "SWAP(", "permutes": "ring[", "fields-apart": "bodies[",
		"counters": "% 12]++", "defer-sums": "atomic_inc(totals + 3)",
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
