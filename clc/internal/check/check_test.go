package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/clc/internal/check"
	"github.com/weftcl/weft/clc/internal/preprocess"
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
)

func checkSource(text string, version int) (*typed.Unit, *source.Log) {
	log, names := source.NewLog(), token.NewTable()
	syntax.Reserve(names, version)
	preprocessor := preprocess.New(log, names, preprocess.Config{Version: version})
	stream := preprocessor.Run("test.cl", []byte(text))
	return check.Check(log, names, stream, check.Options{Version: version, Separate: true, Snippet: preprocessor.Snippet}), log
}

var mark = regexp.MustCompile(`/\* (error|warning): (.*?) \*/`)

type expectation struct {
	offset            int
	severity, message string
}

// unmark takes the marks out of a file. Each expects a diagnostic, with the given words, just where it stood.
func unmark(marked string) (text string, expected []expectation) {
	from := 0
	for _, m := range mark.FindAllStringSubmatchIndex(marked, -1) {
		text, from = text+marked[from:m[0]], m[1]
		expected = append(expected, expectation{len(text), marked[m[2]:m[3]], marked[m[4]:m[5]]})
	}
	return text + marked[from:], expected
}

// TestDiagnostics checks each paragraph of a file after the first one, which they may all use: a log holds
// only so many errors. Files that end in _2 are OpenCL C 2.0.
func TestDiagnostics(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.cl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := os.ReadFile(path)
			require.NoError(t, err)
			version := 120
			if strings.HasSuffix(path, "_2.cl") {
				version = 200
			}
			shared, rest, _ := strings.Cut(string(file), "\n\n")
			for paragraph := range strings.SplitSeq(rest, "\n\n") {
				matchDiagnostics(t, shared+"\n"+paragraph, version)
			}
		})
	}
}

func matchDiagnostics(t *testing.T, marked string, version int) {
	text, expected := unmark(marked)
	_, log := checkSource(text, version)
	where := func(offset int) string {
		line, _, _ := strings.Cut(text[offset:], "\n")
		return text[strings.LastIndex(text[:offset], "\n")+1:offset] + "^" + line
	}
	for _, d := range log.Diagnostics {
		_, offset := log.Set.Locate(d.Pos)
		i := slices.IndexFunc(expected, func(e expectation) bool {
			return e.offset == offset && e.severity == d.Severity.String() && strings.Contains(d.Message, e.message)
		})
		if i < 0 {
			t.Errorf("unexpected %s: %s\n%s", d.Severity, d.Message, where(offset))
			continue
		}
		expected = slices.Delete(expected, i, i+1)
	}
	for _, e := range expected {
		t.Errorf("missing %s: %s\n%s", e.severity, e.message, where(e.offset))
	}
}

func TestLogIsInSourceOrderWithNotes(t *testing.T) {
	_, log := checkSource("#define ROOT(x) sqrt(x)\nvoid f(int i) {\n  ROOT(i);\n  i = ;\n}\n", 120)
	assert.Equal(t, `test.cl:3:3: error: the call to 'sqrt' with (int) is ambiguous
  ROOT(i);
  ^
test.cl:1:17: note: expanded from macro 'ROOT'
#define ROOT(x) sqrt(x)
                ^
note: candidate: float sqrt(float)
note: candidate: double sqrt(double)
note: candidate: half sqrt(half)
test.cl:4:7: error: expected an expression
  i = ;
      ^
`, log.String())
}

func TestVersionDecidesPredeclaredNames(t *testing.T) {
	const text = "kernel void k(global atomic_int *p, read_write image2d_t image, global int *global *table) {" +
		"atomic_store_explicit(p, 1, memory_order_relaxed, memory_scope_work_group); }"
	_, log := checkSource(text, 300)
	assert.Empty(t, log.String())
	_, log = checkSource(text, 120)
	assert.Contains(t, log.String(), "unknown type name 'atomic_int'")
}

func TestLimits(t *testing.T) {
	const many = 100_000
	repeat := func(text string) string { return strings.Repeat(text, many) }
	chain := func(format string) (text string) {
		for i := range 2 * check.MaxTypeDepth {
			text += fmt.Sprintf(format, i, i+1)
		}
		return "typedef int t0;" + text
	}
	for name, c := range map[string]struct{ body, message string }{
		"parentheses": {repeat("(") + "x" + repeat(")") + ";", "source nests more than"},
		"blocks":      {repeat("{") + repeat("}"), "source nests more than"},
		"signs":       {repeat("- ") + "x;", "source nests more than"},
		"assignments": {repeat("x = ") + "x;", "source nests more than"},
		"choices":     {repeat("x ? x : ") + "x;", "source nests more than"},
		"loops":       {repeat("while (x) ") + ";", "source nests more than"},
		"braces":      {"int y = " + repeat("{") + repeat("}") + ";", "source nests more than"},
		"declarators": {"int " + repeat("(") + "y" + repeat(")") + ";", "source nests more than"},
		"structs":     {repeat("struct { ") + repeat("} y;"), "source nests more than"},
		"typeof":      {repeat("typeof(") + "x" + repeat(")") + " y;", "source nests more than"},
		"attributes":  {repeat("int __attribute__((aligned("), "source nests more than"},
		"terms":       {repeat("x + ") + "x;", "operators deep"},
		"stars":       {"int " + repeat("*") + "y;", "type nests more than"},
		"members":     {chain("typedef struct { t%d a; } t%d;"), "type nests more than"},
		"doubling":    {chain("typedef struct { t%d a, b; } t%d;"), "is too large"},
		"range":       {"char y[] = {[0 ... 1 << 27] = 1};", "ranges of elements"},
		"designator":  {"char y[] = {[1L << 40] = 1};", "and the limit is"},
	} {
		t.Run(name, func(t *testing.T) {
			_, log := checkSource("void f(int x) { "+c.body+" }", 120)
			assert.Contains(t, log.String(), c.message)
			assert.False(t, log.Full(), "one fault should not flood the log")
		})
	}
}
