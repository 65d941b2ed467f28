package opencl

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/weftcl/weft/internal/khr"
)

// backlog is a queue's unfinished commands, oldest first. The scheduler's lock guards it.
//
// Nothing searches it. In order, only the first command can run. Out of order, a command enters a heap
// when its wait list has ended, and the oldest of the heap can run unless it is behind a barrier.
type backlog struct {
	first, last *command
	serial      uint64 // of the newest command

	// These stay empty in a queue that is in order.
	unblocked commandHeap
	barriers  []*command // oldest first, which is also the order in which they end
	afterAll  []*command // likewise, those that wait for all older commands, until a fault dooms them

	running     bool         // some thread is inside one of the commands
	starting    bool         // a goroutine is on its way to run them
	deferred    bool         // the queue is in the scheduler's list of that name
	checkpoints []checkpoint // by serial

	// fault is the failure of a kernel that the host has not heard of. Until it has, the commands that
	// are ordered after that kernel fail too, so that no result is silently wrong.
	fault  *Error
	fenced bool // the newest barrier has failed since then, so every new command is ordered after the fault
}

// commandHeap has the oldest command on top.
type commandHeap []*command

func (h *commandHeap) Len() int           { return len(*h) }
func (h *commandHeap) Less(i, j int) bool { return (*h)[i].serial < (*h)[j].serial }
func (h *commandHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *commandHeap) Push(c any)         { *h = append(*h, c.(*command)) }
func (h *commandHeap) Pop() any           { return popBack((*[]*command)(h)) }

func popBack[T any](list *[]T) T {
	n := len(*list) - 1
	last := (*list)[n]
	*list = slices.Delete(*list, n, n+1)
	return last
}

func popFront[T any](list *[]T) T {
	first := (*list)[0]
	clear((*list)[:1])
	*list = (*list)[1:]
	return first
}

// push appends a command that waits for some events.
func (q *Queue) push(c *command, waits []*Event) {
	q.serial++
	c.queue, c.serial, c.previous = q, q.serial, q.last
	if q.last == nil {
		q.first = c
	} else {
		q.last.next = c
	}
	q.last = c
	if !q.inOrder() && c.kind == khr.COMMAND_BARRIER {
		q.barriers = append(q.barriers, c)
	}
	if q.fault != nil && (q.inOrder() || c.afterAll || q.fenced) {
		c.failure = dependentFailure(q.fault)
	} else if !q.inOrder() && c.afterAll {
		q.afterAll = append(q.afterAll, c)
	}
	if len(waits) > 0 {
		c.dependOn(waits)
	}
	if c.blockers == 0 {
		q.unblock(c)
	}
}

// unblock notes that a command waits for no event any longer.
func (q *Queue) unblock(c *command) {
	if !q.inOrder() && !c.afterAll {
		heap.Push(&q.unblocked, c)
	}
}

// ready returns the oldest command that may run now, or nil. A queue runs one command at a time, even
// out of order, since a command spreads over all cores by itself.
func (q *Queue) ready() *command {
	q.context.scheduler.steps++
	switch {
	case q.running || q.first == nil:
		return nil
	case q.first.blockers == 0:
		return q.first
	case len(q.unblocked) == 0, len(q.barriers) > 0 && q.barriers[0].serial < q.unblocked[0].serial:
		return nil
	}
	return q.unblocked[0]
}

// take reserves the command that ready has just returned.
func (q *Queue) take(c *command) {
	q.running = true
	if len(q.unblocked) > 0 && q.unblocked[0] == c {
		heap.Pop(&q.unblocked)
	}
}

// retire removes the command that was taken. fault is the failure of its own work, if any.
func (q *Queue) retire(c *command, fault *Error) {
	q.running = false
	if len(q.afterAll) > 0 && q.afterAll[0] == c {
		popFront(&q.afterAll)
	}
	if fault != nil {
		q.fault = fault
		q.spreadFault(c)
	}
	if len(q.barriers) > 0 && q.barriers[0] == c {
		popFront(&q.barriers)
		if c.failure != nil && q.fault != nil {
			q.fenced = !q.doomUntilBarrier(c.next, c.failure)
		}
	}
	q.unlink(c)
	for len(q.checkpoints) > 0 && q.passed(q.checkpoints[0].serial) {
		close(popFront(&q.checkpoints).passed)
	}
}

func (b *backlog) unlink(c *command) {
	if c.previous == nil {
		b.first = c.next
	} else {
		c.previous.next = c.next
	}
	if c.next == nil {
		b.last = c.previous
	} else {
		c.next.previous = c.previous
	}
}

// spreadFault dooms what waits for a faulty command through the order of the queue. A barrier passes
// the failure on when it retires.
func (q *Queue) spreadFault(faulty *command) {
	failure := dependentFailure(q.fault)
	if q.inOrder() {
		for c := faulty.next; c != nil; c = c.next {
			c.doom(failure)
		}
	}
	for len(q.afterAll) > 0 && q.afterAll[len(q.afterAll)-1].serial > faulty.serial {
		popBack(&q.afterAll).doom(failure)
	}
}

// doomUntilBarrier dooms the commands from c to the next barrier, and reports whether there is one.
func (q *Queue) doomUntilBarrier(c *command, failure *Error) bool {
	for ; c != nil; c = c.next {
		c.doom(failure)
		if c.kind == khr.COMMAND_BARRIER {
			return true
		}
	}
	return false
}

// forgetFault notes that the host has heard of the fault.
func (b *backlog) forgetFault() { b.fault, b.fenced = nil, false }

// passed reports whether all commands up to a serial have ended.
func (b *backlog) passed(serial uint64) bool { return b.first == nil || b.first.serial > serial }

// A checkpoint is where threads sleep until the commands up to a serial have ended.
type checkpoint struct {
	serial uint64
	passed chan struct{}
}

// whenPassed returns a channel that is closed once a serial has passed, which it has not yet.
func (b *backlog) whenPassed(serial uint64) <-chan struct{} {
	i, found := slices.BinarySearchFunc(b.checkpoints, serial, func(c checkpoint, serial uint64) int { return cmp.Compare(c.serial, serial) })
	if !found {
		b.checkpoints = slices.Insert(b.checkpoints, i, checkpoint{serial, make(chan struct{})})
	}
	return b.checkpoints[i].passed
}
