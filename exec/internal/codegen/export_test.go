package codegen

import (
	"testing"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// Inspect shows each function to a test after the named pass, until the test ends.
func Inspect(t *testing.T, name string, inspect func(*mir.Func)) {
	original := passes
	t.Cleanup(func() { passes = original })
	for i, p := range original {
		if p.name == name {
			passes[i].run = func(f *function) {
				p.run(f)
				inspect(f.machine)
			}
		}
	}
}
