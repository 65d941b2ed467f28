package examples

import (
	"strings"
	"testing"

	"github.com/weftcl/weft/runtime/cltest"
)

func TestHistogram(t *testing.T) {
	p := cltest.BuildFile(t, "histogram.cl")
	letters, counts := []byte{0, 1, 0, 2}, make([]int32, 3)
	p.Run(t, "histogram", cltest.Global(len(letters)), letters, counts)
	cltest.Equal(t, counts, []int32{2, 1, 1})
}

// With Run in place of Try, this test would fail with the report that it logs. Try go test -v.
func TestRaceIsCaught(t *testing.T) {
	p := cltest.BuildFile(t, "histogram.cl")
	letters, counts := []byte{0, 1, 0, 2}, make([]int32, 3)
	err := p.Try(t, "racy", cltest.Global(len(letters)), letters, counts)
	if err == nil || !strings.HasPrefix(err.Error(), "histogram.cl:8:") || !strings.Contains(err.Error(), "[data-race]") {
		t.Fatalf("got %v, want a data race on line 8", err)
	}
	t.Logf("\n%v", err)
}
