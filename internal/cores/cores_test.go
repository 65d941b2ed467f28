package cores

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheSpareProcessorIsNoCore(t *testing.T) {
	before := Count()
	KeepSpareProcessors(1)
	KeepSpareProcessors(1)
	assert.Equal(t, before, Count())
	assert.Equal(t, before+1, runtime.GOMAXPROCS(0))
}
