// Package pool shares jobs between the goroutines that bring them and a set of workers.
//
// The caller always works on its own job, so a job never waits for a worker to wake, and it ends even
// while every worker is busy with another.
//
// No lock or cache line is written by all threads. A job has a seat for each, with its own part of the
// range. The seats form a tree: each invites the workers for those below it, and tells the one above
// when they have all left.
package pool

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftcl/weft/internal/clock"
	"github.com/weftcl/weft/internal/cores"
	"github.com/weftcl/weft/internal/process"
)

// spinTime is how long a thread watches for news before it sleeps: about the cost of a wake-up.
const spinTime = 50 * time.Microsecond

// Padding keeps what one thread writes from sharing a cache line, or its prefetched twin, with another's.
type Padding [128]byte

// Pool is a set of workers, each with a state of type S. They start when first needed.
type Pool[S any] struct {
	workers []worker[S]
	spins   bool // each thread can have a core
	release func(*S)
	// taken stands in a busy worker's offer.
	taken *Seat[S]

	starting sync.Mutex
	closed   atomic.Bool
	exited   sync.WaitGroup
}

type worker[S any] struct {
	offer  atomic.Pointer[Seat[S]] // nil while the worker is free
	start  sync.Once
	asleep atomic.Bool
	stale  atomic.Bool // its state is to be released
	alarm  chan struct{}
	_      Padding
}

// New returns a pool of so many workers. Each passes its state to release when it stops, or is trimmed.
func New[S any](workers int, release func(*S)) *Pool[S] {
	p := &Pool[S]{workers: make([]worker[S], workers), spins: workers < cores.Count(), release: release, taken: &Seat[S]{}}
	for i := range p.workers {
		p.workers[i].alarm = make(chan struct{}, 1)
	}
	return p
}

// Close stops the workers once they are idle. Later jobs run on their callers alone.
func (p *Pool[S]) Close() {
	p.starting.Lock()
	p.closed.Store(true)
	p.starting.Unlock()
	for i := range p.workers {
		p.workers[i].wake()
	}
	p.exited.Wait()
}

// Trim has each worker release its state when it is next idle.
func (p *Pool[S]) Trim() {
	for i := range p.workers {
		p.workers[i].stale.Store(true)
		p.workers[i].wake()
	}
}

// Do runs the job to its end. The caller takes part, with the given state.
func (p *Pool[S]) Do(j *Job[S], state *S) {
	j.arrange(p, max(min(j.Threads, len(p.workers)+1), 1))
	root := &j.seats[0]
	if len(j.seats) == 1 {
		j.Work(state, root)
		return
	}
	root.occupy(state)
	if root.staying.Add(-1) > 0 {
		p.spin(func() bool { return len(j.done) > 0 })
		<-j.done
	}
}

// offer gives a seat to a free worker, if there is one. The same seat goes to the same worker where it
// can, so that launches over the same data find it in that core's cache.
func (p *Pool[S]) offer(seat *Seat[S]) *worker[S] {
	for i := range p.workers {
		w := &p.workers[(seat.Index-1+i)%len(p.workers)]
		if w.offer.Load() == nil && w.offer.CompareAndSwap(nil, seat) {
			w.start.Do(func() { p.launch(w) })
			w.wake()
			return w
		}
	}
	return nil
}

func (p *Pool[S]) launch(w *worker[S]) {
	p.starting.Lock()
	defer p.starting.Unlock()
	if !p.closed.Load() {
		p.exited.Go(func() { p.serve(w) })
	}
}

func (w *worker[S]) wake() {
	if w.asleep.Load() {
		select {
		case w.alarm <- struct{}{}:
		default:
		}
	}
}

func (p *Pool[S]) serve(w *worker[S]) {
	var state S
	defer p.release(&state)
	hasNews := func() bool { return w.offer.Load() != nil || p.closed.Load() || w.stale.Load() }
	for !p.closed.Load() {
		if seat := w.offer.Load(); seat != nil && w.offer.CompareAndSwap(seat, p.taken) {
			seat.occupy(&state)
			w.offer.Store(nil)
			seat.leave()
		} else if w.stale.Swap(false) {
			p.release(&state)
		} else if !p.spin(func() bool { return hasNews() || makeWay() }) {
			w.asleep.Store(true)
			if !hasNews() {
				<-w.alarm
			}
			w.asleep.Store(false)
		}
	}
}

// makeWay is for a worker that has nothing to do. It is never news.
func makeWay() bool {
	if process.Yield != nil {
		process.Yield()
	}
	return false
}

// spin reports whether the condition came true within spinTime.
func (p *Pool[S]) spin(condition func() bool) bool {
	for start := clock.Now(); p.spins && clock.Now()-start < spinTime; {
		if condition() {
			return true
		}
	}
	return false
}
