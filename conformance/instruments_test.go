package conformance

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/conformance/internal/kernelgen"
	"github.com/weftcl/weft/conformance/internal/kerneltest"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/pass"
)

var skipPrograms = flag.Uint64("skip-programs", 2, "how many random kernels to try for each pass that may be skipped")

// requireRightWith runs a random kernel on the JIT, under instruments that also verify.
func requireRightWith(t *testing.T, seed uint64, instruments *pass.Instruments) {
	t.Helper()
	instruments.Verify = true
	_, err := kernelgen.Trial{Modes: []kerneltest.Mode{{Instruments: instruments}}}.Run(kernelgen.Generate(seed))
	if !errors.Is(err, kernelgen.ErrNoRoom) {
		require.NoError(t, err, "seed %d", seed)
	}
}

func TestAnyOptionalPassMayBeSkipped(t *testing.T) {
	for i, p := range exec.Passes() {
		if !p.Optional {
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			for n := range *skipPrograms {
				requireRightWith(t, uint64(i)**skipPrograms+n, &pass.Instruments{Skip: []string{p.Name}})
			}
		})
	}
}

func TestBisectionMayStopAnywhere(t *testing.T) {
	for i, limit := range []int64{0, 1, 3, 9, 27, 54, 81, 243} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			for n := range *skipPrograms {
				requireRightWith(t, uint64(i)**skipPrograms+n, &pass.Instruments{Bisect: true, Limit: limit, Output: io.Discard})
			}
		})
	}
}
