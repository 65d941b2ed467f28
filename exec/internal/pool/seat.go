package pool

import (
	"sync"
	"sync/atomic"
)

// fanOut is how many workers each thread invites, so that no one thread pays for waking all.
const fanOut = 2

// Seat is one thread's place in a job.
type Seat[S any] struct {
	Index int // the caller has seat 0
	job   *Job[S]
	part  part
	// guests are the workers to whom the seats below this one were offered.
	guests [fanOut]*worker[S]
	// staying counts this seat's thread and its guests, until each has left with all its own guests.
	staying atomic.Int32
	_       Padding
}

// part is the range that a seat has yet to run. It is changed under the lock, and glanced at without.
type part struct {
	mu        sync.Mutex
	next, end atomic.Uint64
}

func (p *part) set(next, end uint64) {
	p.next.Store(next)
	p.end.Store(end)
}

func (p *part) isEmpty() bool { return p.next.Load() >= p.end.Load() }

func (s *Seat[S]) occupy(state *S) {
	s.staying.Store(1)
	clear(s.guests[:])
	s.invite()
	s.job.Work(state, s)
	// A worker that is still waking has nothing to come for.
	for i, guest := range s.guests {
		if guest != nil && guest.offer.CompareAndSwap(s.below(i), nil) {
			s.staying.Add(-1)
		}
	}
}

// below returns the i-th seat under s in the tree, or nil.
func (s *Seat[S]) below(i int) *Seat[S] {
	if index := fanOut*s.Index + 1 + i; index < len(s.job.seats) {
		return &s.job.seats[index]
	}
	return nil
}

// invite offers the seats below s that are still vacant.
func (s *Seat[S]) invite() {
	for i := range s.guests {
		if seat := s.below(i); seat != nil && s.guests[i] == nil {
			s.staying.Add(1)
			if s.guests[i] = s.job.pool.offer(seat); s.guests[i] == nil {
				s.staying.Add(-1)
				return
			}
		}
	}
}

// leave is a worker's last touch of the job.
func (s *Seat[S]) leave() {
	for j := s.job; s.staying.Add(-1) == 0; s = &j.seats[(s.Index-1)/fanOut] {
		if s.Index == 0 {
			j.done <- struct{}{}
			return
		}
	}
}

// Claim returns the next chunk: from the seat's own part, or else from half of another's.
func (s *Seat[S]) Claim() (first, end uint64, ok bool) {
	j, own := s.job, &s.part
	if j.InOrder {
		own = &j.seats[0].part
	}
	for !j.abandoned.Load() {
		if first, end = j.takeChunk(own); first < end {
			s.invite() // a worker may have come free
			return first, end, true
		}
		if j.InOrder || !s.steal() {
			break
		}
	}
	return 0, 0, false
}

func (j *Job[S]) takeChunk(from *part) (first, end uint64) {
	from.mu.Lock()
	defer from.mu.Unlock()
	first, end = from.next.Load(), from.end.Load()
	sharers := uint64(2)
	if j.InOrder {
		sharers *= uint64(len(j.seats))
	}
	if size := max(min((end-first)/sharers, j.maxChunk), j.MinChunk, 1); len(j.seats) > 1 && size < end-first {
		end = j.cut(first, size)
	}
	from.next.Store(end)
	return first, end
}

// steal moves the far half of the nearest part that is not empty to this seat.
func (s *Seat[S]) steal() bool {
	seats := s.job.seats
	for distance := 1; distance < len(seats); distance++ {
		if victim := &seats[(s.Index+distance)%len(seats)].part; !victim.isEmpty() {
			if first, end := s.job.takeHalf(victim); first < end {
				s.part.mu.Lock()
				s.part.set(first, end)
				s.part.mu.Unlock()
				return true
			}
		}
	}
	return false
}

func (j *Job[S]) takeHalf(from *part) (first, end uint64) {
	from.mu.Lock()
	defer from.mu.Unlock()
	first, end = from.next.Load(), from.end.Load()
	if half := (end - first) / 2; half >= j.MinChunk {
		first = j.cut(first, half)
	}
	from.end.Store(first)
	return first, end
}
