package pool

import "sync/atomic"

// chunksPerThread bounds a chunk, and so what one thread can be left with when the cost is uneven.
const chunksPerThread = 16

// Job is a range of work that several threads share. It may be reused once Pool.Do has returned.
type Job[S any] struct {
	// Work runs on each thread that takes part, with that thread's state, and calls Claim until it fails.
	Work func(state *S)

	First, End uint64
	// Chunks shrink towards MinChunk as the work runs out. Each is a multiple of the first grain that fits.
	MinChunk uint64
	Grains   [2]uint64
	Threads  int // at most this many take part

	vacancies int           // guarded by Pool.mu
	busy      atomic.Int32  // threads that have joined and not left
	done      chan struct{} // tells the caller that a worker left last

	_    [64]byte // keeps the cursor on a cache line of its own
	next atomic.Uint64
	_    [64]byte
}

// Claim returns the next chunk. Chunks are dealt in order, so work may wait for work before it.
func (j *Job[S]) Claim() (first, end uint64, ok bool) {
	for {
		first = j.next.Load()
		if first >= j.End {
			return 0, 0, false
		}
		end = first + j.chunk(j.End-first)
		if j.next.CompareAndSwap(first, end) {
			return first, end, true
		}
	}
}

func (j *Job[S]) chunk(left uint64) uint64 {
	if j.Threads == 1 {
		return left
	}
	threads := uint64(j.Threads)
	size := max(min(left/(2*threads), (j.End-j.First)/(chunksPerThread*threads)), j.MinChunk, 1)
	for _, grain := range j.Grains {
		if grain > 1 && size >= grain {
			return min(size-size%grain, left)
		}
	}
	return min(size, left)
}

// Abandon drops the chunks that nobody has claimed.
func (j *Job[S]) Abandon() { j.next.Store(j.End) }
