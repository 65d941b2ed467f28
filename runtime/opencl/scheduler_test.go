package opencl

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/weftcl/weft/internal/khr"
)

const patience = 30 * time.Second

func TestCommandRunsWithNoFurtherCall(t *testing.T) {
	f := newFixture(t)
	for range 3 { // the goroutine that starts commands ends in between
		ran := make(chan struct{})
		call(f.queue, Order{}, func() { close(ran) })
		select {
		case <-ran:
		case <-time.After(patience):
			t.Fatal("the command never started")
		}
		time.Sleep(20 * startDelay)
	}
}

func TestEnqueueAndFlushDoNotRunCommands(t *testing.T) {
	f := newFixture(t)
	release := make(chan struct{})
	event := call(f.queue, withEvent, func() { <-release })
	require.NoError(t, f.queue.Flush())
	require.Eventually(t, func() bool { return status(event) == khr.RUNNING }, patience, time.Millisecond)
	close(release)
	require.Eventually(t, func() bool { return status(event) == khr.COMPLETE }, patience, time.Millisecond)
}

func TestOutOfOrderQueuePassesWaitingCommandsButNotBarriers(t *testing.T) {
	f := newFixture(t)
	q := must(f.context.NewQueue(f.device, khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
	gate := must(f.context.NewUserEvent())
	var order []string
	call(q, after(gate), func() { order = append(order, "gated") })
	marker := must(q.Marker(withEvent))
	call(q, blocking, func() { order = append(order, "free") })
	must(q.Barrier(Order{}))
	last := call(q, withEvent, func() { order = append(order, "last") })
	assert.EqualValues(t, khr.SUBMITTED, status(marker))
	assert.EqualValues(t, khr.SUBMITTED, status(last))

	require.NoError(t, gate.SetStatus(khr.COMPLETE))
	require.NoError(t, q.Finish(context.Background()))
	assert.Equal(t, []string{"free", "gated", "last"}, order)
}

func TestFailedUserEventTerminatesOnlyItsDependents(t *testing.T) {
	f := newFixture(t)
	failing, never := must(f.context.NewUserEvent()), must(f.context.NewUserEvent())
	first := call(f.queue, after(never, failing), func() { t.Error("ran") })
	second := call(f.queue, after(first), func() { t.Error("ran") })
	unrelated := call(f.queue, withEvent, func() {})
	seen := make(chan int32, 1)
	require.NoError(t, second.OnStatus(khr.RUNNING, func(status int32) { seen <- status }))

	require.NoError(t, failing.SetStatus(-5))
	assertCode(t, khr.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, WaitForEvents([]*Event{unrelated, second}))
	assert.EqualValues(t, -5, status(failing))
	assert.EqualValues(t, khr.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, <-seen)
	assert.EqualValues(t, khr.COMPLETE, status(unrelated))
	assertCode(t, khr.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, errorOf(f.queue.Marker(Order{Wait: []*Event{first}, Blocking: true})))
}

func TestFaultFailsLaterCommandsUntilTheHostHearsOfIt(t *testing.T) {
	ways := map[string]func(f *fixture, fault *Event) error{
		"finish":   func(f *fixture, _ *Event) error { return f.queue.Finish(context.Background()) },
		"wait":     func(_ *fixture, fault *Event) error { return WaitForEvents([]*Event{fault}) },
		"blocking": func(f *fixture, _ *Event) error { return errorOf(f.queue.Marker(blocking)) },
	}
	for name, hear := range ways {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			var reports atomic.Int32
			require.NoError(t, f.context.OnError(func(*Error) { reports.Add(1) }))
			fault := call(f.queue, withEvent, func() { panic("broken") })
			later := call(f.queue, withEvent, func() { t.Error("ran") })
			assert.ErrorContains(t, hear(f, fault), "broken")
			assert.ErrorContains(t, later.Wait(context.Background()), "broken")
			assert.EqualValues(t, khr.OUT_OF_RESOURCES, status(fault))
			assert.EqualValues(t, 1, reports.Load())
			assert.NoError(t, errorOf(f.queue.Marker(blocking)))
		})
	}
}

func TestFaultPassesThroughBarriersOutOfOrder(t *testing.T) {
	f := newFixture(t)
	q := must(f.context.NewQueue(f.device, khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
	gate := must(f.context.NewUserEvent())
	call(q, after(gate), func() { panic("broken") })
	unrelated := call(q, after(gate), func() {})
	var last *Event
	for range 2 {
		must(q.Barrier(Order{}))
		last = call(q, withEvent, func() { t.Error("ran") })
	}
	require.NoError(t, gate.SetStatus(khr.COMPLETE))
	require.Eventually(t, last.ended, patience, time.Millisecond) // by which the host hears nothing
	assert.ErrorContains(t, errorOf(q.NativeKernel(func([]byte) { t.Error("ran") }, nil, nil, nil, blocking)), "broken")
	assert.EqualValues(t, khr.COMPLETE, status(unrelated))
	assert.NoError(t, errorOf(q.Marker(blocking)))
}

func TestCallbacksFollowTheStatusAndMayUseTheQueue(t *testing.T) {
	f := newFixture(t)
	gate := must(f.context.NewUserEvent())
	event := call(f.queue, after(gate), func() {})
	seen := make(chan int32, 3)
	for _, wanted := range []int32{khr.COMPLETE, khr.RUNNING, khr.SUBMITTED} {
		require.NoError(t, event.OnStatus(wanted, func(status int32) {
			if status == khr.COMPLETE {
				call(f.queue, blocking, func() {})
			}
			seen <- status
		}))
	}
	require.NoError(t, Release(event))
	require.NoError(t, gate.SetStatus(khr.COMPLETE))
	assert.Equal(t, []int32{khr.SUBMITTED, khr.RUNNING, khr.COMPLETE}, []int32{<-seen, <-seen, <-seen})
}

func TestProfile(t *testing.T) {
	f := newFixture(t)
	q := must(f.context.NewQueue(f.device, khr.QUEUE_PROFILING_ENABLE))
	var before, during uint64
	require.NoError(t, f.device.Timer(&before))
	gate := must(f.context.NewUserEvent())
	event := call(q, after(gate), func() { assert.NoError(t, f.device.Timer(&during)) })
	assertCode(t, khr.PROFILING_INFO_NOT_AVAILABLE, errorOf(event.ProfilingInfo(khr.PROFILING_COMMAND_END)))
	require.NoError(t, gate.SetStatus(khr.COMPLETE))
	require.NoError(t, q.Finish(context.Background()))

	at := func(stage uint32) uint64 { return must(event.ProfilingInfo(stage)).(uint64) }
	assert.IsNonDecreasing(t, []uint64{
		before, at(khr.PROFILING_COMMAND_QUEUED), at(khr.PROFILING_COMMAND_SUBMIT), at(khr.PROFILING_COMMAND_START),
		during, at(khr.PROFILING_COMMAND_END), at(khr.PROFILING_COMMAND_COMPLETE),
	})
}

// TestRandomGraphs builds a graph over several queues, and waits for it from several threads.
func TestRandomGraphs(t *testing.T) {
	f := newFixture(t)
	rapid.Check(t, func(t *rapid.T) {
		type node struct {
			event *Event
			ended atomic.Bool
		}
		var queues []*Queue
		for _, flags := range []uint64{0, 0, khr.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE} {
			queues = append(queues, must(f.context.NewQueue(f.device, flags)))
		}
		gate := &node{event: must(f.context.NewUserEvent())}
		nodes, newest := []*node{gate}, map[*Queue]*node{}
		var early atomic.Bool
		var waiters sync.WaitGroup
		for range rapid.IntRange(1, 40).Draw(t, "commands") {
			q := queues[rapid.IntRange(0, len(queues)-1).Draw(t, "queue")]
			var before []*node
			order := withEvent
			for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(nodes)-1), 0, 3).Draw(t, "waits") {
				before, order.Wait = append(before, nodes[i]), append(order.Wait, nodes[i].event)
			}
			if q.inOrder() && newest[q] != nil {
				before = append(before, newest[q])
			}
			n := &node{}
			n.event = call(q, order, func() {
				for _, b := range before {
					early.CompareAndSwap(false, !b.ended.Load())
				}
				n.ended.Store(true)
			})
			nodes, newest[q] = append(nodes, n), n
			switch rapid.IntRange(0, 5).Draw(t, "then") {
			case 0:
				waiters.Go(func() { early.CompareAndSwap(false, WaitForEvents([]*Event{n.event}) != nil || !n.ended.Load()) })
			case 1:
				waiters.Go(func() { early.CompareAndSwap(false, q.Finish(context.Background()) != nil || !n.ended.Load()) })
			case 2:
				require.NoError(t, q.Flush())
			}
		}
		gate.ended.Store(true)
		require.NoError(t, gate.event.SetStatus(khr.COMPLETE))
		waiters.Wait()
		for _, n := range nodes {
			require.NoError(t, WaitForEvents([]*Event{n.event}))
		}
		require.False(t, early.Load(), "something ran or returned before what it waits for")
	})
}

func (f *fixture) counter() (k *Kernel, r Range, count *Mem) {
	k, count = f.kernel("kernel void k(global int *count, int step) { *count += step; }"), f.buffer(0, 4)
	require.NoError(f, k.SetObject(0, count))
	require.NoError(f, k.SetValue(1, 4, pointer([]int32{1})))
	return k, Range{Dims: 1, Global: list(1), Local: list(1)}, count
}

func TestLaunchKeepsTheArgumentsOfItsTime(t *testing.T) {
	f := newFixture(t)
	k, r, count := f.counter()
	gate := must(f.context.NewUserEvent())
	for step := range int32(5) {
		require.NoError(t, k.SetValue(1, 4, pointer([]int32{1 << step})))
		must(f.queue.NDRange(k, r, Order{Wait: []*Event{gate}}))
	}
	require.NoError(t, Release(k))
	require.NoError(t, gate.SetStatus(khr.COMPLETE))
	got := []int32{0}
	must(f.queue.ReadBuffer(count, 0, 4, pointer(got), blocking))
	assert.EqualValues(t, 31, got[0])
}
