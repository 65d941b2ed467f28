package lower_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc/internal/check"
	"github.com/weftcl/weft/clc/internal/lower"
	"github.com/weftcl/weft/clc/internal/preprocess"
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/internal/ir"
)

// translate runs the front end with no guard against panics. What it accepts must be well formed.
func translate(t *testing.T, text string) {
	log, names := source.NewLog(), token.NewTable()
	syntax.Reserve(names)
	preprocessor := preprocess.New(log, names, preprocess.Config{Version: 300})
	stream := preprocessor.Run("fuzz.cl", []byte(text))
	unit := check.Check(log, names, stream, check.Options{Version: 300, Separate: true, Snippet: preprocessor.Snippet})
	if log.Failed() {
		require.Contains(t, log.String(), "error: ")
		return
	}
	module := lower.Lower(log, unit, lower.Options{})
	for _, f := range module.Funcs {
		if !log.Failed() && len(f.Blocks) > 0 {
			require.NoError(t, ir.Verify(f))
		}
	}
}

// FuzzFrontEnd starts from the paragraphs of the tests of diagnostics and of running programs.
func FuzzFrontEnd(f *testing.F) {
	noise := regexp.MustCompile(`/\*.*?\*/|#include.*|CHECK|SAME|RUN`)
	for _, pattern := range []string{"testdata/*.cl", "../check/testdata/*.cl"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(f, err)
		for _, path := range paths {
			file, err := os.ReadFile(path)
			require.NoError(f, err)
			text := strings.ReplaceAll(noise.ReplaceAllString(string(file), ""), "TEST", "kernel void test(int zero)")
			f.Add(text)
			for paragraph := range strings.SplitSeq(text, "\n\n") {
				f.Add(paragraph)
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "#") {
			t.Skip("directives have a fuzz target of their own, and can read files")
		}
		translate(t, text)
	})
}
