package opencl

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/google/btree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftcl/weft/internal/khr"
)

// graph builds commands behind a gate, so that all of them are queued before any runs.
type graph struct {
	*fixture
	flags  uint64
	gate   *Event
	queues []*Queue
}

func (g *graph) newQueue() *Queue {
	g.queues = append(g.queues, must(g.context.NewQueue(g.device, g.flags)))
	return g.queues[len(g.queues)-1]
}

func (g *graph) open() { require.NoError(g, g.gate.SetStatus(khr.COMPLETE)) }

// chain returns the last of n commands that alternate between two queues.
func (g *graph) chain(n int) *Event {
	queues, last := []*Queue{g.newQueue(), g.newQueue()}, g.gate
	for i := range n {
		last = must(queues[i%2].Marker(after(last)))
	}
	return last
}

// gated returns n commands, and the user event that each waits for.
func (g *graph) gated(q *Queue, n int) (commands, gates []*Event) {
	for i := range n {
		gates = append(gates, must(g.context.NewUserEvent()))
		commands = append(commands, must(q.Marker(after(gates[i]))))
	}
	return commands, gates
}

func (g *graph) openShuffled(gates []*Event) {
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(gates)) {
		require.NoError(g, gates[i].SetStatus(khr.COMPLETE))
	}
}

// sleepers reports whether n goals have a thread that sleeps on them.
func (g *graph) sleepers(q *Queue, n int) bool {
	g.context.scheduler.mu.Lock()
	defer g.context.scheduler.mu.Unlock()
	for c := q.first; c != nil; c = c.next {
		if c.event.done != nil {
			n--
		}
	}
	return n == len(q.checkpoints)
}

var shapes = map[string]func(g *graph, n int){
	"chain across queues": func(g *graph, n int) {
		last := g.chain(n)
		g.open()
		require.NoError(g, last.Wait(context.Background()))
	},
	"failure along a chain": func(g *graph, n int) {
		last := g.chain(n)
		require.NoError(g, g.gate.SetStatus(-5))
		require.ErrorContains(g, last.Wait(context.Background()), "the host set this status")
	},
	"many commands wait for one event": func(g *graph, n int) {
		q := g.newQueue()
		for range n {
			must(q.Marker(after(g.gate)))
			require.NoError(g, q.Flush())
		}
		g.open()
	},
	"many queues wait for one event": func(g *graph, n int) {
		for range n {
			must(g.newQueue().Marker(after(g.gate)))
		}
		g.open()
	},
	"one command waits for many": func(g *graph, n int) {
		commands, gates := g.gated(g.newQueue(), n)
		must(g.newQueue().Marker(after(commands...)))
		g.openShuffled(gates)
		require.NoError(g, WaitForEvents(commands))
	},
	"barriers and markers": func(g *graph, n int) {
		q := g.newQueue()
		for range n / 3 {
			must(q.Marker(after(g.gate)))
			must(q.Marker(Order{}))
			must(q.Barrier(Order{}))
		}
		g.open()
	},
	"faults before markers": func(g *graph, n int) {
		q := g.newQueue()
		for range n / 2 {
			call(q, after(g.gate), func() { panic("broken") })
			must(q.Marker(Order{}))
		}
		last := must(q.Barrier(withEvent))
		g.open()
		require.ErrorContains(g, last.Wait(context.Background()), "broken")
		_ = q.Finish(context.Background()) // out of order, it tells of a later fault
	},
	"many threads wait": func(g *graph, n int) {
		q := g.newQueue()
		var threads sync.WaitGroup
		commands, gates := g.gated(q, n)
		for i, e := range commands {
			threads.Go(func() { assert.NoError(g, e.Wait(context.Background())) })
			threads.Go(func() { // as Finish does, had it been called just after this command
				s := &g.context.scheduler
				s.mu.Lock()
				defer s.mu.Unlock()
				assert.NoError(g, s.await(context.Background(), goal{queue: q, serial: uint64(i + 1)}))
			})
		}
		require.Eventually(g, func() bool { return g.sleepers(q, 2*n) }, patience, time.Millisecond)
		for i, gate := range gates {
			require.NoError(g, gate.SetStatus(khr.COMPLETE))
			require.NoError(g, commands[i].Wait(context.Background()))
		}
		threads.Wait()
	},
}

func TestSchedulingTakesFewStepsForEachCommand(t *testing.T) {
	const commands, stepsEach = 3000, 20
	for order, flags := range map[string]uint64{"in order": 0, "out of order": khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE} {
		for name, shape := range shapes {
			t.Run(order+"/"+name, func(t *testing.T) {
				g := &graph{fixture: newFixture(t), flags: flags}
				g.gate = must(g.context.NewUserEvent())
				shape(g, commands)
				for _, q := range g.queues {
					require.NoError(t, q.Finish(context.Background()))
				}
				s := &g.context.scheduler
				s.mu.Lock()
				defer s.mu.Unlock()
				assert.GreaterOrEqual(t, s.steps, uint64(commands))
				assert.Less(t, s.steps, uint64(commands*stepsEach))
			})
		}
	}
}

func TestQueueHoldsAMillionCommands(t *testing.T) {
	const commands, bytesEach = 1_000_000, 200
	heapSize := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	f := newFixture(t)
	q := must(f.context.NewQueue(f.device, khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
	gate := must(f.context.NewUserEvent())
	order, before, ran := Order{Wait: []*Event{gate}}, heapSize(), 0
	work := func() { ran++ }
	for range commands {
		must(q.enqueue(khr.COMMAND_NATIVE_KERNEL, order, work))
	}
	assert.Less(t, heapSize()-before, int64(commands*bytesEach))
	require.NoError(t, gate.SetStatus(khr.COMPLETE))
	require.NoError(t, q.Finish(context.Background()))
	assert.Equal(t, commands, ran)
}

func TestFailedCommandLeavesNothingOnItsOtherEvents(t *testing.T) {
	f := newFixture(t)
	failing, never := must(f.context.NewUserEvent()), must(f.context.NewUserEvent())
	doomed := must(f.queue.Marker(after(never, failing, never)))
	require.NoError(t, failing.SetStatus(-5))
	require.Error(t, doomed.Wait(context.Background()))
	assert.Nil(t, never.dependents)
}

func TestMapsEndInAnyOrder(t *testing.T) {
	const places = 50_000
	f := newFixture(t)
	b := f.buffer(0, places)
	for i := range uint64(2 * places) {
		require.NoError(t, mapError(f.queue.MapBuffer(b, khr.MAP_WRITE, i/2, places-i/2, blocking)))
	}
	assert.EqualValues(t, 2*places, must(b.Info(khr.MEM_MAP_COUNT)))
	assert.Len(t, b.mappings.byOffset, places)
	for _, i := range rand.Perm(2 * places) {
		must(f.queue.Unmap(b, pointer(b.bytes()[i/2:]), blocking))
	}
	assert.EqualValues(t, 0, must(b.Info(khr.MEM_MAP_COUNT)))
	assert.Empty(t, b.mappings.byOffset)
}

func TestSharedAllocationsAreFoundInFewSteps(t *testing.T) {
	const count, comparisonsEach = 20_000, 100
	f := newFixture(t)
	comparisons := 0
	f.context.shared.tree = btree.NewG(allocationTreeDegree, func(a, b allocation) bool {
		comparisons++
		return a.start < b.start
	})
	var pointers []unsafe.Pointer
	for range count {
		pointers = append(pointers, must(f.context.SVMAlloc(0, 16, 0)))
	}
	for _, i := range rand.Perm(count) {
		must(f.queue.SVMMap(khr.MAP_WRITE, unsafe.Add(pointers[i], 8), 8, blocking))
		require.Error(t, errorOf(f.queue.SVMMap(khr.MAP_WRITE, unsafe.Add(pointers[i], 8), 9, blocking)))
		require.NoError(t, f.context.SVMFree(pointers[i]))
	}
	assert.Less(t, comparisons, count*comparisonsEach)
}
