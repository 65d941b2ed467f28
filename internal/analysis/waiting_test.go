package analysis_test

import (
	"testing"

	"github.com/weftcl/weft/internal/analysis"
)

// Each kernel is annotated with its answer, and then with that which its loop could get in any kernel.
func TestWaiting(t *testing.T) {
	names := map[analysis.Waiting]string{
		analysis.NeverWaits: "never", analysis.Retries: "retries", analysis.MayWait: "may", analysis.AwaitsSignal: "awaits",
	}
	checkAnnotations(t, "testdata/waiting.ir", &analysis.Program{}, func(a annotated) string {
		return words(names[a.Waits(true).Worst()], names[a.WaitsInAnyKernel(a.Loops().Loops[0])], wordIf(!a.ObservesInCycle(analysis.Observes), "blind"))
	})
}
