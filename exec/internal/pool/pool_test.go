package pool

import (
	"bytes"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type state struct{}

func newPool(t *testing.T, workers int) *Pool[state] {
	p := New(workers, func(*state) {})
	t.Cleanup(p.Close)
	return p
}

func TestChunksCoverTheRangeOnce(t *testing.T) {
	p := newPool(t, 5)
	rapid.Check(t, func(t *rapid.T) {
		var callers sync.WaitGroup
		for range 3 {
			job := &Job[state]{
				End: rapid.Uint64Range(0, 3000).Draw(t, "total"), Threads: rapid.IntRange(0, 9).Draw(t, "threads"),
				MinChunk: rapid.Uint64Range(0, 50).Draw(t, "chunk"), Grains: [2]uint64{rapid.Uint64Range(0, 9).Draw(t, "grain"), 2},
			}
			visits := make([]byte, job.End)
			job.Work = func(*state) {
				for first, end, ok := job.Claim(); ok; first, end, ok = job.Claim() {
					for i := first; i < end; i++ {
						visits[i]++
					}
					runtime.Gosched()
				}
			}
			callers.Go(func() {
				p.Do(job, nil)
				p.Do(job, nil)
				assert.Equal(t, bytes.Repeat([]byte{2}, len(visits)), visits)
			})
		}
		callers.Wait()
	})
}

// meet returns a job that ends only once so many threads work on it together.
func meet(threads int) *Job[state] {
	var arrived sync.WaitGroup
	arrived.Add(threads)
	return &Job[state]{End: 1, Threads: threads, Work: func(*state) {
		arrived.Done()
		arrived.Wait()
	}}
}

func TestAllWorkersWakeSleepAndStop(t *testing.T) {
	const workers = 20
	var released atomic.Int32
	p := New(workers, func(*state) { released.Add(1) })
	sleeping := func() int {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.sleeping
	}
	for round := range 100 {
		p.Do(meet(workers+1), nil)
		for round%2 == 0 && sleeping() < workers {
			runtime.Gosched()
		}
	}
	p.Close()
	assert.EqualValues(t, workers, released.Load())
}

func TestJobForOneThreadStartsNoWorker(t *testing.T) {
	p := newPool(t, 3)
	p.Do(meet(1), nil)
	assert.Zero(t, p.started)
}

func TestChunksShrinkTowardsTheEnd(t *testing.T) {
	job := &Job[state]{End: 6400, Threads: 4, Grains: [2]uint64{8}}
	var sizes []uint64
	for first, end, ok := job.Claim(); ok; first, end, ok = job.Claim() {
		sizes = append(sizes, end-first)
	}
	require.Less(t, len(sizes), 120)
	assert.EqualValues(t, 96, sizes[0])
	assert.EqualValues(t, 1, sizes[len(sizes)-1])
}
