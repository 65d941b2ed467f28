package debugging

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/pass"
	"github.com/weftcl/weft/internal/process"
)

func TestFromEnv(t *testing.T) {
	for text, want := range map[string]bool{"": false, ",": false, "compare": true, " compare , compare,": true} {
		t.Setenv("WEFT_DEBUG", text)
		options, err := FromEnv()
		require.NoError(t, err, text)
		assert.Equal(t, want, options.Compare, text)
		assert.Nil(t, options.Instruments, text)
	}
	t.Setenv("WEFT_DEBUG", "compare,1")
	_, err := FromEnv()
	assert.EqualError(t, err, `WEFT_DEBUG has the word "1", but must list some of these, with commas between: bisect=N, compare, crash, dump=PASS, skip=PASS, verify`)
}

func TestWordsFillTheInstruments(t *testing.T) {
	t.Setenv("WEFT_DEBUG", "dump=unroll, skip=hoist,dump=select,verify,bisect=0")
	options, err := FromEnv()
	require.NoError(t, err)
	assert.Equal(t, &pass.Instruments{
		Dump: []string{"unroll", "select"}, Skip: []string{"hoist"}, Verify: true, Bisect: true, Output: process.Stderr,
	}, options.Instruments)
	for _, word := range []string{"bisect", "bisect=-1", "bisect=half", "bisect=9223372036854775808", "verify=1"} {
		t.Setenv("WEFT_DEBUG", word)
		_, err := FromEnv()
		assert.ErrorContains(t, err, `WEFT_DEBUG has the word "`+word+`"`)
	}
}
