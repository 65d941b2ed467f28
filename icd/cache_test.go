//go:build linux

package icd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheNextStartFindsItsCode(t *testing.T) {
	home := t.TempDir()
	restored := func(variables ...string) int {
		host := scenario(t, "costly_kernels").with("HOME="+home, "XDG_CACHE_HOME=", "WEFT_ENGINE=", "WEFT_REMARKS=1")
		_, remarks := host.with(variables...).run()
		return strings.Count(remarks, "comes from the cache")
	}
	assert.Zero(t, restored("WEFT_CACHE=off"))
	require.NoDirExists(t, filepath.Join(home, ".cache"))
	assert.Zero(t, restored())
	entries, err := filepath.Glob(filepath.Join(home, ".cache/weft/machine-code/*"))
	require.NoError(t, err)
	for _, entry := range entries {
		if info, err := os.Stat(entry); err == nil && info.Size() > 1000 {
			require.NoError(t, os.Truncate(entry, 1000))
			break
		}
	}
	assert.Equal(t, 7, restored())
	assert.Equal(t, 8, restored("HOME=/", "WEFT_CACHE="+filepath.Join(home, ".cache/weft")))
}
