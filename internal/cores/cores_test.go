package cores

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheSpareProcessorIsNoCore(t *testing.T) {
	before := Count()
	KeepSpareProcessor()
	KeepSpareProcessor()
	assert.Equal(t, before, Count())
	assert.Equal(t, before+1, runtime.GOMAXPROCS(0))
}
