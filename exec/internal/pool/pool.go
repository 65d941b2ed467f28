// Package pool shares jobs between the goroutines that bring them and a set of workers.
//
// The caller always works on its own job, so a job never waits for a worker to wake, and it ends even
// while every worker is busy with another.
package pool

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// spinTime is how long a thread watches for news before it sleeps: about the cost of a wake-up.
	spinTime = 50 * time.Microsecond
	// fanOut is how many sleepers each thread wakes, so that no one thread pays for waking all.
	fanOut = 2
)

// Pool is a set of workers, each with a state of type S. They start when first needed.
type Pool[S any] struct {
	size    int
	spins   bool // each thread can have a core
	release func(*S)
	exited  sync.WaitGroup

	mu                          sync.Mutex
	news                        sync.Cond
	open                        []*Job[S] // those with vacancies, oldest first
	started, spinning, sleeping int
	closed                      bool
	posted                      atomic.Uint32 // counts jobs, for spinners
}

// New returns a pool of so many workers. Each passes its state to release when it stops.
func New[S any](workers int, release func(*S)) *Pool[S] {
	p := &Pool[S]{size: workers, spins: workers < runtime.GOMAXPROCS(0), release: release}
	p.news.L = &p.mu
	return p
}

// Close stops the workers once they are idle. Later jobs run on their callers alone.
func (p *Pool[S]) Close() {
	p.mu.Lock()
	p.closed = true
	p.news.Broadcast()
	p.mu.Unlock()
	p.exited.Wait()
}

// Do runs the job to its end. The caller takes part, with the given state.
func (p *Pool[S]) Do(j *Job[S], state *S) {
	j.next.Store(j.First)
	if j.Threads = min(j.Threads, p.size+1); j.Threads <= 1 {
		j.Threads = 1
		j.Work(state)
		return
	}
	if j.done == nil {
		j.done = make(chan struct{}, 1)
	}
	j.busy.Store(1)
	p.mu.Lock()
	j.vacancies = j.Threads - 1
	p.open = append(p.open, j)
	p.posted.Add(1)
	p.recruit(j)
	p.mu.Unlock()

	j.Work(state)

	p.mu.Lock()
	p.withdraw(j)
	p.mu.Unlock()
	if j.busy.Add(-1) > 0 {
		p.spin(func() bool { return len(j.done) > 0 })
		<-j.done
	}
}

// recruit wakes or starts some of the workers that j still needs. The lock is held.
func (p *Pool[S]) recruit(j *Job[S]) {
	for range min(j.vacancies-p.spinning, fanOut) {
		if p.sleeping > 0 {
			p.sleeping--
			p.news.Signal()
		} else if p.started < p.size && !p.closed {
			p.started++
			p.exited.Go(p.serve)
		}
	}
}

func (p *Pool[S]) withdraw(j *Job[S]) {
	if i := slices.Index(p.open, j); i >= 0 {
		p.open = slices.Delete(p.open, i, i+1)
	}
}

func (p *Pool[S]) serve() {
	var state S
	defer p.release(&state)
	for j := p.join(); j != nil; j = p.join() {
		j.Work(&state)
		if j.busy.Add(-1) == 0 {
			j.done <- struct{}{}
		}
	}
}

// join waits for a job with work left, and returns nil once the pool is closed.
func (p *Pool[S]) join() *Job[S] {
	p.mu.Lock()
	defer p.mu.Unlock()
	for rested := false; !p.closed; {
		switch {
		case len(p.open) > 0:
			j := p.open[0]
			if j.next.Load() >= j.End {
				p.withdraw(j)
				continue
			}
			if j.vacancies--; j.vacancies == 0 {
				p.withdraw(j)
			}
			j.busy.Add(1)
			if len(p.open) > 0 {
				p.recruit(p.open[0])
			}
			return j
		case !rested:
			seen := p.posted.Load()
			p.spinning++
			p.mu.Unlock()
			rested = !p.spin(func() bool { return p.posted.Load() != seen })
			p.mu.Lock()
			p.spinning--
		default:
			p.sleeping++
			p.news.Wait()
			rested = false
		}
	}
	return nil
}

// spin reports whether the condition came true within spinTime.
func (p *Pool[S]) spin(condition func() bool) bool {
	for start := time.Now(); p.spins && time.Since(start) < spinTime; {
		if condition() {
			return true
		}
	}
	return false
}
