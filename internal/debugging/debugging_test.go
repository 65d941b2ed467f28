package debugging

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFromEnv(t *testing.T) {
	for text, want := range map[string]bool{"": false, ",": false, "compare": true, " compare , compare,": true} {
		t.Setenv("WEFT_DEBUG", text)
		options, err := FromEnv()
		require.NoError(t, err, text)
		assert.Equal(t, want, options.Compare, text)
	}
	t.Setenv("WEFT_DEBUG", "compare,1")
	_, err := FromEnv()
	assert.EqualError(t, err, `WEFT_DEBUG has the word "1", but must list some of these, with commas between: compare, crash`)
}
