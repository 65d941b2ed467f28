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
				InOrder: rapid.Bool().Draw(t, "in order"),
			}
			visits := make([]byte, job.End)
			job.Work = func(_ *state, seat *Seat[state]) {
				for first, end, ok := seat.Claim(); ok; first, end, ok = seat.Claim() {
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
	return &Job[state]{End: 1, Threads: threads, Work: func(*state, *Seat[state]) {
		arrived.Done()
		arrived.Wait()
	}}
}

func TestAllWorkersWakeSleepAndStop(t *testing.T) {
	const workers = 20
	var released atomic.Int32
	p := New(workers, func(*state) { released.Add(1) })
	sleeping := func() (n int) {
		for i := range p.workers {
			if p.workers[i].asleep.Load() {
				n++
			}
		}
		return n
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
	p := New(3, func(*state) { t.Error("a worker has run") })
	p.Do(meet(1), nil)
	p.Close()
}

func TestClosedPoolStillDoesJobs(t *testing.T) {
	p, done := newPool(t, 3), uint64(0)
	p.Close()
	p.Do(&Job[state]{End: 1000, Threads: 4, Work: func(_ *state, seat *Seat[state]) {
		for first, end, ok := seat.Claim(); ok; first, end, ok = seat.Claim() {
			done += end - first
		}
	}}, nil)
	assert.EqualValues(t, 1000, done)
}

func TestWorkInOrderMayWaitForEarlierWork(t *testing.T) {
	var done atomic.Uint64
	newPool(t, 6).Do(&Job[state]{End: 500, Threads: 7, InOrder: true, Work: func(_ *state, seat *Seat[state]) {
		for first, end, ok := seat.Claim(); ok; first, end, ok = seat.Claim() {
			for !done.CompareAndSwap(first, end) {
				runtime.Gosched()
			}
		}
	}}, nil)
	assert.EqualValues(t, 500, done.Load())
}

func TestWorkerThatComesFreeJoinsAJobInProgress(t *testing.T) {
	p, busy, release := newPool(t, 1), make(chan struct{}), make(chan struct{})
	go p.Do(&Job[state]{End: 1, Threads: 2, Work: func(*state, *Seat[state]) {
		busy <- struct{}{}
		<-release
	}}, nil)
	<-busy
	<-busy
	var joined atomic.Bool
	p.Do(&Job[state]{End: 1 << 20, Threads: 2, Work: func(_ *state, seat *Seat[state]) {
		if seat.Index > 0 {
			joined.Store(true)
			return
		}
		close(release)
		for p.workers[0].offer.Load() != nil {
			runtime.Gosched()
		}
		for seat.Claim(); !joined.Load(); {
			runtime.Gosched()
		}
	}}, nil)
	assert.True(t, joined.Load())
}

func TestSeatsStartApartAndChunksShrink(t *testing.T) {
	p := newPool(t, 3)
	p.Close()
	job := &Job[state]{End: 6400, Grains: [2]uint64{8}}
	job.arrange(p, 4)
	for i := range job.seats {
		first, end, ok := job.seats[i].Claim()
		require.True(t, ok)
		assert.Equal(t, [2]uint64{1600 * uint64(i), 96}, [2]uint64{first, end - first})
	}
	var last uint64
	for range 1600 / 96 * 2 {
		if first, end := job.takeChunk(&job.seats[0].part); first < end {
			last = end - first
		}
	}
	assert.EqualValues(t, 1, last)
}
