package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/compare"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// Under WEFT_DEBUG=compare a launch first runs on the JIT, as it always does, and that alone is what the
// application sees. The interpreter then repeats it, with all that it enqueues, in a copy of its memory.

// Why a launch is not compared.
const (
	excuseNoJIT      = "it does not run on the JIT"
	excuseHostMemory = "it works on host memory of unknown extent"
	excuseClock      = "it reads the clock"
	excuseWaits      = "it seems to wait for the host or for another launch"
	excuseHostAtomic = "it shares atomics with the running host"
	excuseDisturbed  = "another launch used its memory at the same time"
	excuseCopy       = "its memory cannot be copied: "
)

// comparison is a launch that runs on both engines.
type comparison struct {
	*run          // planned for the JIT, and never executed
	launch Launch // for the interpreter
	views  []*compare.View
	traits compare.Traits
	entry  *compare.Launch
}

// runOnBothEngines returns what the JIT's run does.
func (k *Kernel) runOnBothEngines(ctx context.Context, l *Launch) error {
	c := comparison{run: k.executor.takeRun(), launch: *l}
	defer k.executor.returnRun(c.run)
	if err := c.plan(ctx, k, l); err != nil || c.groups == 0 {
		return err
	}
	usual := *l
	usual.compared = true
	if s := k.survey(); !s.findsPointers && !s.enqueues {
		c.launch.Shared = nil // out of reach, and so not worth copying
	}
	c.views, c.traits = k.views(&c.launch), k.traits()
	c.entry = k.executor.comparisons.Begin(k.source.Name, &k.history, c.views)
	defer c.entry.End()
	if excuse := c.excuseBeforehand(); excuse != "" {
		c.entry.Skip(excuse)
		return k.Run(ctx, &usual)
	}
	snapshot, copyErr := compare.Take(c.views)
	defer snapshot.Free()
	err := k.Run(ctx, &usual)
	if copyErr == nil {
		copyErr = snapshot.KeepResults()
	}
	switch disturbed := c.entry.End(); {
	case err != nil && !isFault(err): // refused or cancelled, which the application hears of
	case copyErr != nil:
		c.entry.Skip(excuseCopy + copyErr.Error())
	default:
		c.check(ctx, snapshot, err, disturbed)
	}
	return err
}

func isFault(err error) bool {
	_, is := errors.AsType[*Fault](err)
	return is
}

func (c *comparison) excuseBeforehand() string {
	switch {
	case c.variant.code == nil:
		return excuseNoJIT
	case slices.ContainsFunc(c.launch.Args, Arg.isUnbounded):
		return excuseHostMemory
	case c.traits.ReadsClock:
		return excuseClock
	case c.entry.IsAbandoned():
		return excuseWaits
	}
	return ""
}

// check runs the interpreter, and gives the launch's outcome to the log.
func (c *comparison) check(ctx context.Context, snapshot *compare.Snapshot, jitErr error, disturbed bool) {
	excuse, err := c.repeat(ctx, snapshot)
	var details []string
	switch {
	case ctx.Err() != nil:
		excuse = "it was cancelled"
	case excuse != "", jitErr != nil && isFault(err):
	case err != nil && !isFault(err):
		excuse = "the interpreter cannot run it: " + err.Error()
	case jitErr != nil:
		details = []string{"only the JIT faults: " + jitErr.Error()}
	case err != nil:
		details = []string{"only the interpreter faults: " + err.Error()}
	default:
		details = snapshot.Differences(c.views)
	}
	switch {
	case excuse != "":
		c.entry.Skip(excuse)
	case details == nil:
		c.entry.Agree()
	case disturbed:
		c.entry.Skip(excuseDisturbed)
	case c.traits.SynchronizesWithHost && c.sharesMemory():
		c.entry.Skip(excuseHostAtomic)
	default:
		c.entry.Differ(c.describeRange(), append(details, c.hints()...))
	}
}

// repeat runs the launch on the interpreter, in the snapshot. An excuse says why the result means nothing.
func (c *comparison) repeat(ctx context.Context, snapshot *compare.Snapshot) (excuse string, err error) {
	k, l := c.kernel, c.launch
	defer k.catch(&err)
	l.Local, l.Output, l.BeforeChildren, l.isolation = c.header.LocalSize, nil, nil, &interp.Isolation{}
	l.Tuning, l.Meter = Tuning{Stage: Source}, nil
	r := k.executor.takeRun()
	defer k.executor.returnRun(r)
	if err := r.plan(ctx, k, &l); err != nil {
		return "", err
	}
	if err := r.bind(&l); err != nil {
		return "", err
	}
	r.moveInto(snapshot)
	if err = r.execute(ctx, &l); err == nil && r.schedule != nil {
		err = r.runChildren(ctx, &l)
	}
	switch {
	case l.isolation.NeedsHostMemory.Load():
		excuse = excuseHostMemory
	case l.isolation.Stalled.Load():
		excuse = excuseWaits
		c.entry.Abandon() // finding out again would take as long
	case r.schedule != nil && r.schedule.DroppedTimes:
		excuse = excuseClock
	}
	return excuse, err
}

// moveInto keeps a run of the interpreter from the application's memory, all of which it has pinned.
func (r *run) moveInto(snapshot *compare.Snapshot) {
	for i := range r.objects {
		if o := &r.objects[i]; o.Pinned && !o.Internal {
			o.Original, o.Bytes = abi.Address(o.Bytes), snapshot.CopyOf(o.Bytes)
		}
	}
	if r.schedule != nil {
		r.schedule.DropTimes = true
	}
}

// views lists all the memory that a launch is known to reach. The kernel must have a variant in use.
func (k *Kernel) views(l *Launch) (views []*compare.View) {
	for i := range l.Args {
		switch arg, param := &l.Args[i], &k.source.Kernel.Args[i]; {
		case len(arg.memory()) == 0:
		case arg.kind == ir.ArgImage:
			views = append(views, compare.Image(i, param, arg.memory(), arg.image.descriptor()))
		case param.Pipe && len(arg.bytes) > pipeHeaderSize:
			views = append(views, compare.Pipe(i, param, arg.bytes, pipeHeaderSize))
		default:
			views = append(views, compare.Buffer(i, param, arg.bytes, uint64(uintptr(arg.pointer))))
		}
	}
	for i, g := range k.variables.globals {
		views = append(views, compare.Variable(g, k.variables.objects[i].Bytes))
	}
	for _, m := range l.Shared {
		views = append(views, compare.Indirect(m.Bytes()))
	}
	return views
}

func (k *Kernel) traits() compare.Traits {
	kernels := []*ir.Func{k.source}
	if k.survey().enqueues {
		for _, child := range k.children {
			kernels = append(kernels, child.source)
		}
	}
	return compare.TraitsOf(kernels...)
}

// sharesMemory reports whether the host is allowed to use the launch's memory while it runs.
func (c *comparison) sharesMemory() bool {
	isShared := func(arg Arg) bool { return arg.pointer != nil }
	return len(c.launch.Shared) > 0 || slices.ContainsFunc(c.launch.Args, isShared)
}

func (c *comparison) hints() (hints []string) {
	if c.traits.DependsOnOrder {
		where := ""
		if c.traits.OrderPos != nil {
			where = ", as at " + c.traits.OrderPos.String()
		}
		hints = append(hints, "hint: the kernel has atomic or volatile accesses"+where+", so the order of its work-items may explain this")
	}
	if c.sharesMemory() {
		hints = append(hints, "hint: a host that writes shared memory while the kernel runs would explain this")
	}
	if compare.DiffersInBytes(c.views) {
		hints = append(hints, "hint: if the kernel stores structs or 3-vectors there through a cast, these bytes may be only their padding")
	}
	return append(hints, "hint: WEFT_CHECK=1 finds races, stray accesses and undefined values; if there are none, suspect Weft")
}

func (c *comparison) describeRange() string {
	h := &c.header
	text := fmt.Sprintf("global size %s and local size %s", inspect.Tuple(h.GlobalSize[:h.WorkDim]), inspect.Tuple(h.LocalSize[:h.WorkDim]))
	if h.GlobalOffset != [3]uint64{} {
		text = fmt.Sprintf("offset %s, %s", inspect.Tuple(h.GlobalOffset[:h.WorkDim]), text)
	}
	return text
}
