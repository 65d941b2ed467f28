package lull

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEachLullIsNoticedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lulls atomic.Int32
		w := Watch{Then: func() { lulls.Add(1) }}
		for round := range int32(3) {
			for range 20 {
				w.NoteActivity()
				time.Sleep(Length * 9 / 10)
			}
			assert.Equal(t, round, lulls.Load())
			time.Sleep(10 * Length)
			assert.Equal(t, round+1, lulls.Load())
		}
	})
}
