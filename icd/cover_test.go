//go:build linux

package icd

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/coverage"
)

func TestExecMergesTheCoverageOfProcesses(t *testing.T) {
	host, weft, folder := scenario(t, "").Path, filepath.Join(scratch, "weft"), t.TempDir()
	require.NoError(t, build("make", "-C", "..", weft, "BUILD="+scratch))
	const script = `mkdir elsewhere; cd elsewhere; for n in 1 2 3 4; do "$0" fill_four $n 0 & done; wait`
	run := application(t, weft, "exec", "--cover", "k.lcov", "--", "sh", "-c", script, host)
	run.Dir = folder
	run.output()

	text, err := os.ReadFile(filepath.Join(folder, "k.lcov"))
	require.NoError(t, err)
	report, err := coverage.Parse(text)
	require.NoError(t, err)
	require.Len(t, report, 1)
	path := report.Paths()[0]
	assert.Equal(t, map[int]uint64{1: 3 * (1 + 2 + 3 + 4)}, report[path].Lines)
	source, _, err := coverage.Read(path)
	require.NoError(t, err)
	assert.Contains(t, string(source), "out[get_global_id(0)] = 1;")
}
