package pool

import "sync/atomic"

// chunksPerThread bounds a chunk, and so what one thread can be left with when the cost is uneven.
const chunksPerThread = 16

// Job is a range of work that several threads share. It may be reused once Pool.Do has returned.
type Job[S any] struct {
	// Work runs on each thread that takes part, with that thread's state, and calls Claim until it fails.
	Work func(state *S)

	Total uint64
	// Chunks shrink towards MinChunk as the work runs out, and are multiples of Grain while they can be.
	MinChunk, Grain uint64
	Threads         int // at most this many take part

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
		if first >= j.Total {
			return 0, 0, false
		}
		end = first + j.chunk(j.Total-first)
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
	size := max(min(left/(2*threads), j.Total/(chunksPerThread*threads)), j.MinChunk, 1)
	if j.Grain > 1 && size > j.Grain {
		size -= size % j.Grain
	}
	return min(size, left)
}

// Abandon drops the chunks that nobody has claimed.
func (j *Job[S]) Abandon() { j.next.Store(j.Total) }
