// Package kerneltest holds kernel tests for weft exec --check to run, one at a time.
package kerneltest

import (
	"testing"

	"github.com/weftcl/weft/runtime/cltest"
)

const source = `kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }`

func TestBuildOnly(t *testing.T) { cltest.Build(t, source) }

func TestRefused(t *testing.T) {
	if cltest.Build(t, source).Try(t, "twice", cltest.Global(2).Local(1<<20), []int32{1, 2}) == nil {
		t.Error("the work-group is too large, but was accepted")
	}
}

func TestLaunch(t *testing.T) {
	x := []int32{1, 2}
	cltest.Build(t, source).Run(t, "twice", cltest.Global(2), x)
	cltest.Equal(t, x, []int32{2, 4})
}
