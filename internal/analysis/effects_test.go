package analysis_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

const effectNames = `ReadsShared WritesShared ReadsCallers WritesCallers Volatile VolatileShared Updates Swaps Claims Observes
	ObservesGlobal SynchronizesHost Fences WaitsAtBarrier NeedsLockstep QueriesLaunch Enqueues TestsSpace UsesLocalVariable
	ReadsImageFormat ReadsClock Prints Polls ObservesPointers`

func TestEffects(t *testing.T) {
	checkAnnotations(t, "testdata/effects.ir", &analysis.Program{}, func(line annotated) string {
		if line.value == nil {
			return flagNames(uint64(line.Effects()), effectNames)
		}
		return flagNames(uint64(line.EffectsOf(line.value)), effectNames)
	})
}

func TestChangeOfACalleeReachesTheEffectsOfItsCallers(t *testing.T) {
	leaf := ir.NewBuilder(ir.NewFunc("leaf", ir.Void).NewBlock())
	leaf.Return()
	top := leaf.Func
	for range 2 {
		caller := ir.NewBuilder(ir.NewFunc("caller", ir.Void).NewBlock())
		caller.Call(top)
		caller.Return()
		top = caller.Func
	}
	var program analysis.Program
	require.Zero(t, program.Of(top).Effects())
	leaf.Emit(ir.OpPoll, ir.Void)
	program.Of(leaf.Func).ValuesChanged()
	assert.Equal(t, analysis.Polls, program.Of(top).Effects())
}
