package cltest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/coverage"
	"github.com/weftcl/weft/runtime/cltest"
)

// Each comment gives its line's count, and then how often each condition is true and false, for work-items 0 to 3.
const annotated = `int half_of(int n) {                  // 2
    return n / 2;                     // 2
}

kernel void k(global int *out) {      // 4
    int id = get_global_id(0), sum;   // 4
    if (id < 2) {                     // 4 2/2
        if (id == 7) {                // 2 0/2
            out[id] = 7;              // 0
        }
        sum = 0;                      // 2
    } else {
        sum = half_of(id);            // 2
    }
    for (int i = 0; i < id; i++) {    // 9 6/3
        if (i == 2)                   // 6 1/5
            break;                    // 1
        if (i == 9)                   // 5 0/5
            continue;                 // 0
        sum += i > 0 ? 2 : 3;         // 5 2/3
    }
    if (id == 3 && out[id] == 0)      // 4 1/3 1/0
        return;                       // 1
    out[id] = sum;                    // 3
}                                     // 3

kernel void idle(global int *out) {   // 0
    if (*out)                         // 0 0/0
        *out = 0;                     // 0
}                                     // 0
`

// cover turns coverage on, in a new working folder, and returns a function that reads it.
func cover(t *testing.T) (read func() coverage.Report) {
	t.Chdir(t.TempDir())
	t.Setenv("WEFT_COVER", "k.lcov")
	return func() coverage.Report {
		text, err := os.ReadFile("k.lcov")
		require.NoError(t, err)
		report, err := coverage.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, string(text), string(report.LCOV()))
		return report
	}
}

func write(t *testing.T, name, text string) (path string) {
	path, err := filepath.Abs(name)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestCoverageCountsLinesAndBranches(t *testing.T) {
	read := cover(t)
	path := write(t, "k.cl", "\ufeff"+strings.ReplaceAll(annotated, "\n", "\r\n"))
	t.Run("k", func(t *testing.T) { cltest.BuildFile(t, "k.cl").Run(t, "k", cltest.Global(4), make([]int32, 4)) })

	file := read()[path]
	require.NotNil(t, file)
	for i, line := range strings.Split(annotated, "\n") {
		_, want, _ := strings.Cut(line, "// ")
		got := ""
		if count, ok := file.Lines[i+1]; ok {
			got = fmt.Sprint(count)
		}
		for _, branch := range file.SortedBranches() {
			if branch.Line == i+1 {
				got += fmt.Sprintf(" %d/%d", file.Branches[branch][0], file.Branches[branch][1])
			}
		}
		assert.Equal(t, want, got, line)
	}
	assert.Equal(t, map[coverage.Function]uint64{{Line: 1, Name: "half_of"}: 2, {Line: 5, Name: "k"}: 4, {Line: 27, Name: "idle"}: 0}, file.Functions)
}

func TestCoverageAddsUpUntilTheSourceChanges(t *testing.T) {
	read := cover(t)
	path := write(t, "k.cl", "kernel void k() {}")
	run := func(t *testing.T) { cltest.BuildFile(t, "k.cl").Run(t, "k", cltest.Global(3)) }
	var tests sync.WaitGroup
	for range 8 {
		tests.Go(func() { t.Run("at once", run) })
	}
	tests.Wait()
	assert.Equal(t, map[int]uint64{1: 24}, read()[path].Lines)

	write(t, "k.cl", "\nkernel void k() {}")
	t.Run("changed", run)
	assert.Equal(t, map[int]uint64{2: 3}, read()[path].Lines)
}

func TestCoverageFindsTheFilesOfAString(t *testing.T) {
	read := cover(t)
	const helper, kernel, literal = "int one() {\n  return 1; }\n", "kernel void k() { one(); two(); }\n", "kernel void k() {\n}"
	helperPath, kernelPath := write(t, "lib/one.cl", helper), write(t, "k.cl", kernel)
	goPath := write(t, "k.go", "package k\n\nconst source = `"+literal+"`\n")
	t.Run("joined", func(t *testing.T) { cltest.Build(t, "void two() {}\n"+helper+kernel).Run(t, "k", cltest.Global(1)) })
	t.Run("literal", func(t *testing.T) { cltest.Build(t, literal).Run(t, "k", cltest.Global(1)) })

	report := read()
	require.Len(t, report, 4)
	assert.Equal(t, map[int]uint64{2: 1}, report[helperPath].Lines)
	assert.Equal(t, map[int]uint64{1: 1}, report[kernelPath].Lines)
	assert.Equal(t, map[int]uint64{4: 1}, report[goPath].Lines)
	for path, file := range report {
		_, version, err := coverage.Read(path)
		require.NoError(t, err)
		assert.Equal(t, file.Version, version, path)
	}
}

func TestCoverageSparesAFileThatIsNotItsOwn(t *testing.T) {
	cover(t)
	const foreign = "SF:main.c\nDA:1,1\nend_of_record\n"
	write(t, "k.lcov", foreign)
	s := watch(t, func(t testing.TB) { cltest.Build(t, "") })
	assert.Contains(t, s.failures.String(), "k.lcov: line 2 is not part of a coverage file of Weft's")
	kept, err := os.ReadFile("k.lcov")
	require.NoError(t, err)
	assert.Equal(t, foreign, string(kept))
}
