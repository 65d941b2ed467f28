package analysis_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// annotated is a line of IR text that ends in an expectation, as in `%x = add i32 %a, 1 // => 1..256`.
type annotated struct {
	*analysis.Func
	value *ir.Value // nil on the line that opens a function
	names map[*ir.Value]string
}

var valueName = regexp.MustCompile(`%\w+`)

// checkAnnotations compares each expectation in a file with the answer for its line.
func checkAnnotations(t *testing.T, path string, program *analysis.Program, answer func(annotated) string) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	module, err := ir.Parse(string(text))
	require.NoError(t, err)
	funcs, names, wants := module.Funcs, map[*ir.Value]string{}, map[int]string{}
	var values []*ir.Value
	var lines []annotated
	here := annotated{names: names}
	for line := range strings.Lines(string(text)) {
		code, want, expects := strings.Cut(line, "// =>")
		switch {
		case strings.HasPrefix(code, "func") || strings.HasPrefix(code, "kernel"):
			here.Func, here.value, funcs = program.Of(funcs[0]), nil, funcs[1:]
			require.NoError(t, here.Verify())
			values = slices.Collect(here.Values)
			for i, name := range valueName.FindAllString(code, -1) {
				names[here.Params[i]] = name
			}
		case strings.HasPrefix(code, "  "):
			here.value, values = values[0], values[1:]
			names[here.value] = valueName.FindString(code)
		}
		if expects {
			wants[len(lines)] = strings.TrimSpace(want)
		}
		lines = append(lines, here)
	}
	require.NotEmpty(t, wants)
	for i, line := range lines {
		if want, expects := wants[i]; expects {
			assert.Equal(t, want, answer(line), "%s:%d", path, i+1)
		}
	}
}

func (a annotated) nameOf(v *ir.Value) string {
	if v.Op == ir.OpGlobal {
		return "@" + v.Global().Name
	}
	return a.names[v]
}

// flagNames spells a set, given the names of its bits from the lowest.
func flagNames(set uint64, names string) string {
	var held []string
	for bit, name := range strings.Fields(names) {
		if set>>bit&1 != 0 {
			held = append(held, name)
		}
	}
	if held == nil {
		return "none"
	}
	return strings.Join(held, " ")
}
