package kernelgen

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/inspect"
)

var programs = flag.Uint64("programs", 300, "how many programs to give to the checker")

func TestSeedDecidesTheProgram(t *testing.T) {
	for seed := range uint64(50) {
		assert.Equal(t, Generate(seed).Source(), Generate(seed).Source())
		assert.NotEqual(t, Generate(seed).body.String(), Generate(seed+1).body.String())
	}
}

func TestEveryFormIsUsed(t *testing.T) {
	uses := map[*production]int{}
	for seed := range uint64(5000) {
		for _, p := range Generate(seed).productions {
			uses[p]++
		}
	}
	for name, c := range theGrammar().classes {
		for _, p := range append(c.leaves[:len(c.leaves):len(c.leaves)], c.compounds...) {
			assert.True(t, uses[p] > 0 || p.weight == 0, "<%s>: %s", name, p.form)
		}
	}
}

// The checker knows nothing of the generator's rules, so it is a second opinion on them.
func TestProgramsAreDefined(t *testing.T) {
	for seed := range *programs {
		p := Generate(seed)
		if p.FarBytes > 0 {
			continue // the checker would shadow gigabytes
		}
		session := inspect.NewSession(inspect.Options{Check: true, Seed: seed})
		_, err := Trial{Session: session}.Run(p)
		require.NoError(t, err, p.Source())
		for _, finding := range session.Findings() {
			require.True(t, isIntended(p, finding), "%v\n%s", finding, p.Source())
		}
	}
}

// isIntended reports whether a finding is about something that Weft defines, and that the program does on purpose.
func isIntended(p *Program, f inspect.Finding) bool {
	switch f.Kind {
	case inspect.BarrierDivergence:
		return p.features.hasAny(earlyReturns | subGroups)
	case inspect.Uninitialized: // a shuffle from an inactive work-item
		return p.features.has(subGroups)
	case inspect.DataRace:
		return f.Object.Name == "racy" || f.Object.Name == "noise"
	}
	return false
}

func TestLedgerHoldsOnManyThreads(t *testing.T) {
	checked := 0
	for seed := uint64(0); checked < 100; seed++ {
		p := Generate(seed)
		if p.Threads = 8; !strings.Contains(p.body.String(), "debits") {
			continue
		}
		if _, err := (Trial{}).Run(p); !errors.Is(err, ErrNoRoom) {
			require.NoError(t, err, p.Source())
			checked++
		}
	}
}

func TestLedgerOutOfBalanceIsAnError(t *testing.T) {
	p := &Program{Launch: Launch{Global: [3]uint64{4, 1, 1}}, body: &node{text: "debits[8 + gid] = gid; credits[8 + gid] = gid & 1;\n"}}
	_, err := Trial{}.Run(p)
	assert.EqualError(t, err, "account 10 has credits of 0x0, but debits of 0x2")
}

func TestReduceKeepsOnlyWhatMatters(t *testing.T) {
	const wanted = "popcount("
	runsAndHasIt := func(p *Program) bool {
		if !strings.Contains(p.Source(), wanted) {
			return false
		}
		_, err := Trial{}.Run(p)
		return err == nil
	}
	for seed, reduced := uint64(0), 0; reduced < 10; seed++ {
		p := Generate(seed)
		if before := len(p.body.String()); before > 1000 && runsAndHasIt(p) {
			p.Reduce(runsAndHasIt)
			assert.True(t, runsAndHasIt(p), p.Source())
			assert.Less(t, len(p.body.String()), before/2, p.Source())
			assert.Zero(t, p.Offset)
			reduced++
		}
	}
}
