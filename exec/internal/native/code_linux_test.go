//go:build amd64 || arm64

package native

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestManyPiecesOfCodeShareMappings(t *testing.T) {
	mappings := func() int {
		text, err := os.ReadFile("/proc/self/maps")
		require.NoError(t, err)
		return bytes.Count(text, []byte("\n"))
	}
	before := mappings()
	for i := range 4000 {
		if code := mustLoad(t, ret); i%3 == 0 {
			code.Free()
		}
	}
	assert.Less(t, mappings()-before, 50)
}

// The ban lasts as long as the process, so the test runs in one of its own.
func TestABanOnExecutableMemoryIsReported(t *testing.T) {
	if _, err := unix.PrctlRetInt(unix.PR_GET_MDWE, 0, 0, 0, 0); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs Linux 6.3, without emulation")
	}
	if os.Getenv("BAN_EXECUTABLE_MEMORY") != "" {
		require.NoError(t, unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0))
		assert.Equal(t, "the system forbids executable memory: making code executable: permission denied", Unsupported())
		return
	}
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "BAN_EXECUTABLE_MEMORY=1")
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "--- PASS")
}
