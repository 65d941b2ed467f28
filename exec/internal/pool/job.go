package pool

import "sync/atomic"

// chunksPerThread bounds a chunk, and so what one thread can be left with when the cost is uneven.
const chunksPerThread = 16

// Job is a range of work that several threads share. It may be reused once Pool.Do has returned.
type Job[S any] struct {
	// Work runs on each thread that takes part, with that thread's state, and calls Claim until it fails.
	Work func(state *S, seat *Seat[S])

	First, End uint64
	// Chunks shrink towards MinChunk as the work runs out. Each ends at a multiple of the first grain that fits.
	MinChunk uint64
	Grains   [2]uint64
	Threads  int // at most this many take part
	// InOrder deals all chunks from one place, first to last, so that work may wait for work before it.
	InOrder bool

	pool      *Pool[S]
	seats     []Seat[S]
	maxChunk  uint64
	abandoned atomic.Bool
	done      chan struct{} // tells the caller that a worker left last
}

// arrange sets out the seats, and divides the range between them.
func (j *Job[S]) arrange(p *Pool[S], threads int) {
	if cap(j.seats) < threads {
		j.seats, j.done = make([]Seat[S], threads), make(chan struct{}, 1)
	}
	j.pool, j.seats = p, j.seats[:threads]
	j.maxChunk = (j.End - j.First) / (chunksPerThread * uint64(threads))
	j.abandoned.Store(false)
	next := j.First
	for i := range j.seats {
		seat, end := &j.seats[i], j.End
		if !j.InOrder && i < threads-1 {
			end = j.cut(next, (j.End-next)/uint64(threads-i))
		}
		seat.Index, seat.job = i, j
		seat.part.set(next, end)
		next = end
	}
}

// cut returns the end of a piece of about the given size.
func (j *Job[S]) cut(first, size uint64) uint64 {
	end := first + size
	for _, grain := range j.Grains {
		if grain > 1 && size >= grain {
			return end - end%grain
		}
	}
	return end
}

// Abandon drops the chunks that nobody has claimed.
func (j *Job[S]) Abandon() { j.abandoned.Store(true) }
