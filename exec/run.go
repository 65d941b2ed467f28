package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/enqueue"
	"github.com/weftcl/weft/exec/internal/heap"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/exec/internal/native"
	"github.com/weftcl/weft/exec/internal/pool"
	"github.com/weftcl/weft/exec/internal/printf"
	"github.com/weftcl/weft/exec/internal/race"
	"github.com/weftcl/weft/internal/clock"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/opt"
)

// workspace is what a thread needs to run work-groups. It serves one launch after another.
type workspace struct {
	thread  *native.Thread
	arena   heap.Block
	machine interp.Machine
	params  []uint64
	seat    int // in the run that it now serves
}

func (w *workspace) free() {
	if w.thread != nil {
		w.thread.Close()
	}
	w.arena.Free()
	*w = workspace{}
}

// run is a launch in progress. Runs are reused, so that a launch allocates nothing.
type run struct {
	kernel     *Kernel
	variant    *variant
	header     abi.Header
	groups     uint64
	chosenSize bool // the launch left the local size to us
	sizeVaries bool // the launch left the local size to us, or its last groups are smaller
	known      []opt.KnownArg

	block        heap.Block
	blockAddress uint64
	output       *printf.Stream // nil unless the kernel prints
	objects      []interp.Object
	params       []uint64
	hostMemory   bool // the kernel may use any address of the process
	isolation    *interp.Isolation

	logBlock heap.Block
	schedule *enqueue.Schedule // nil unless the kernel enqueues, and the host launched it

	job       pool.Job[workspace]
	workspace workspace      // the caller's
	statuses  []threadStatus // by seat in the job
	timed     bool
	meter     *Meter          // nil unless somebody watches
	inspected *inspect.Launch // nil unless a session does

	stopped atomic.Bool
	mu      sync.Mutex
	err     error  // the first fault
	stopPos string // where the interpreter was cancelled
}

// threadStatus is what one thread of a run shows to the others.
type threadStatus struct {
	mu     sync.Mutex
	thread *native.Thread // while at work, to be cancelled
	busy   time.Duration  // if the run is timed
	// unaccounted sums the laps of which the contest does not know yet.
	unaccounted race.Lap
	_           pool.Padding
}

func newRun(threads int) *run {
	r := &run{statuses: make([]threadStatus, threads)}
	r.job.Work = r.work
	return r
}

// reset lets go of the launch.
func (r *run) reset() {
	if r.variant != nil {
		r.variant.release()
	}
	clear(r.objects)
	r.kernel, r.variant, r.output, r.objects, r.params = nil, nil, nil, r.objects[:0], r.params[:0]
	r.inspected, r.schedule, r.err, r.stopPos = nil, nil, nil, ""
	r.stopped.Store(false)
}

func (r *run) free() {
	r.workspace.free()
	r.block.Free()
	r.logBlock.Free()
}

func (r *run) execute(ctx context.Context, l *Launch) error {
	if r.variant.code != nil {
		if !r.kernel.executor.admit(ctx) {
			return r.kernel.cancelled(ctx, "")
		}
		defer r.kernel.executor.dismiss()
	}
	if ctx.Done() != nil {
		defer r.watch(ctx)()
	}
	if calls := r.kernel.survey().prints; calls != nil {
		r.output = printf.NewStream(calls, l.Output, &r.stopped)
		defer r.output.Flush()
	}
	r.meter = l.Meter
	r.meter.begin(r.groups)
	if r.inspected == nil {
		r.share(l.Threads)
	} else if err := r.inspect(l.Args); err != nil {
		r.stop(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if errors.Is(r.err, native.ErrCancelled) {
		return r.kernel.cancelled(ctx, r.stopPos)
	}
	return r.err
}

// watch stops the run when ctx ends, until the function that it returns is called.
func (r *run) watch(ctx context.Context) (unwatch func()) {
	done := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		r.stop(native.ErrCancelled)
		close(done)
	})
	return func() {
		if !stop() {
			<-done
		}
	}
}

// stop ends the run on every thread. The first cause is the one reported.
func (r *run) stop(cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = cause
	}
	r.stopped.Store(true)
	for i := range r.statuses {
		r.statuses[i].cancel()
	}
}

func (r *run) work(w *workspace, seat *pool.Seat[workspace]) {
	if err := r.runChunks(w, seat); err != nil {
		r.stop(err)
	}
	if r.stopped.Load() {
		r.job.Abandon()
	}
}

func (r *run) runChunks(w *workspace, seat *pool.Seat[workspace]) (err error) {
	defer r.kernel.catch(&err)
	runChunk, status := (*run).interpret, &r.statuses[seat.Index]
	if r.variant.code != nil {
		status.attach(w)
		defer status.detach()
		if r.output != nil {
			w.thread.Host = r.printFromCode
		}
		runChunk, w.seat = (*run).runChampion, seat.Index
	}
	if c := r.variant.contest; c != nil && !c.isOver.Load() {
		runChunk = (*run).runContested
		defer r.settle(status)
	}
	if r.timed {
		defer status.addBusyTime(clock.Now())
	}
	for err == nil && !r.stopped.Load() {
		first, end, ok := seat.Claim()
		if !ok {
			break
		}
		if r.meter != nil {
			err = r.runMetered(runChunk, w, first, end)
		} else {
			err = runChunk(r, w, first, end)
		}
	}
	return err
}

func (s *threadStatus) addBusyTime(start time.Duration) { s.busy += clock.Now() - start }

func (s *threadStatus) attach(w *workspace) {
	if w.thread == nil {
		w.thread = native.NewThread()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.thread = w.thread
}

func (s *threadStatus) cancel() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.thread != nil {
		s.thread.Cancel()
	}
}

func (s *threadStatus) detach() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.thread.Resume()
	s.thread.Host, s.thread = nil, nil
}

func (r *run) runChampion(w *workspace, first, end uint64) error {
	if c := r.variant.contest; c != nil {
		return r.call(c.champion.Load(), w, first, end)
	}
	return r.call(r.variant, w, first, end)
}

// call runs groups in the machine code of the run's variant, or of one of its rivals.
func (r *run) call(v *variant, w *workspace, first, end uint64) error {
	if _, err := w.arena.Reserve(v.arena.Size(&r.header)); err != nil {
		return err
	}
	_, err := w.thread.Call(v.code, v.entry, v.stackSize, [4]uint64{r.blockAddress, abi.Address(w.arena.Bytes), first, end})
	if err == nil || errors.Is(err, native.ErrCancelled) {
		return err
	}
	cause, ok := errors.AsType[*native.Fault](err)
	if !ok {
		return r.kernel.errorf(ErrResources, "%v", err)
	}
	fault := &Fault{Kernel: r.kernel.source.Name, Address: cause.Address}
	switch {
	case cause.StackOverflow:
		fault.Reason = "stack overflow"
	case cause.Offset < 0:
		fault.Reason = "a write outside a private variable has spoilt the stack"
	default:
		fault.Reason = fmt.Sprintf("%v at address %#x", cause.Signal, cause.Address)
	}
	if cause.Offset >= 0 {
		fault.Position = position(v.position(cause.Offset))
	}
	return fault
}

func (r *run) printFromCode(record uint64) uint64 {
	return uint64(r.output.Print(record, abi.Process{}))
}

func (r *run) interpreterLaunch() interp.Launch {
	l := interp.Launch{
		Program: r.variant.program, Header: &r.header, Params: r.params, Objects: r.objects,
		Cancel: &r.stopped, HostMemory: r.hostMemory, Isolation: r.isolation,
	}
	if r.output != nil {
		l.Print = r.output.Print
	}
	return l
}

func (r *run) interpret(w *workspace, first, end uint64) error {
	l := r.interpreterLaunch()
	if r.variant.runsGroups() {
		w.params = append(append(w.params[:0], r.params...), first, end)
		l.Header, l.Params, first, end = nil, w.params, 0, 1
	}
	return r.explain(w.machine.Run(&l, first, end))
}

// explain turns the interpreter's error into ours. Of a cancellation it only notes the place.
func (r *run) explain(err error) error {
	cause, ok := errors.AsType[*interp.Fault](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return r.kernel.errorf(ErrResources, "%v", err)
	}
	if !cause.Cancelled {
		reason := fmt.Sprintf("%s, by work-item %v", cause.Reason, cause.GlobalID[:r.header.WorkDim])
		return &Fault{Kernel: r.kernel.source.Name, Position: position(cause.Pos), Address: cause.Address, Reason: reason}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if pos := cmp.Or(cause.Pos, r.kernel.source.Pos); r.stopPos == "" && pos != nil {
		r.stopPos = fmt.Sprintf("%v, in work-item %s", pos, inspect.Tuple(cause.GlobalID[:r.header.WorkDim]))
	}
	return nil
}
