package clock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestClockTakesSmallSteps(t *testing.T) {
	smallest := time.Hour
	for range 100 {
		start, next := Now(), Now()
		for next == start {
			next = Now()
		}
		smallest = min(smallest, next-start)
	}
	assert.Positive(t, smallest)
	assert.Less(t, smallest, 100*time.Microsecond)
}
