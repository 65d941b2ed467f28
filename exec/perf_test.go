package exec

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/exec/internal/abi"
)

func TestPerfLearnsWhereAKernelIs(t *testing.T) {
	_, k := loadForJIT(t, markSize)
	k.executor.perf = true
	require.NoError(t, k.Run(t.Context(), markLaunch(make([]byte, 8), 8, 0)))
	text, err := os.ReadFile(perfMap())
	require.NoError(t, err)
	require.NoError(t, os.Remove(perfMap()))
	v := k.loadVariants()[0]
	code := v.code.Bytes()[v.entry:]
	assert.Contains(t, string(text), fmt.Sprintf("%x %x k\n", abi.Address(code), len(code)))
	k.dropVariants()
	assert.NotEmpty(t, v.code.Bytes(), "its address must not be used again")
}

func TestPerfFromEnv(t *testing.T) {
	for value, want := range map[string]bool{"": false, "0": false, "1": true} {
		t.Setenv("WEFT_PERF", value)
		config, err := ConfigFromEnv()
		require.NoError(t, err)
		assert.Equal(t, want, config.Perf, value)
	}
	t.Setenv("WEFT_PERF", "yes")
	_, err := ConfigFromEnv()
	assert.EqualError(t, err, `WEFT_PERF is "yes", but must be 0 or 1`)
}
