package inspect

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestQuarantineIsBounded(t *testing.T) {
	var memory Memory
	var freed []int
	retire := func(size int) { memory.Retire(make([]byte, size), func() { freed = append(freed, size) }) }
	for size := range maxRetiredBlocks + 2 {
		retire(size + 1)
	}
	assert.Equal(t, []int{1, 2}, freed)
	retire(maxRetiredBytes + 1)
	assert.Len(t, memory.Retired(), 1)
}
