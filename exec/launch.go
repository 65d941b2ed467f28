package exec

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"unsafe"

	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/inspect"
	"github.com/weftcl/weft/internal/ir"
)

// Arg is the value of a kernel's parameter. The zero Arg is not set.
type Arg struct {
	set     bool
	kind    ir.ArgKind
	bytes   []byte // of a value or a buffer
	number  int64  // a local size or a sampler
	image   *Image
	pointer unsafe.Pointer // of a PointerArg
}

// ValueArg is a scalar, a vector or a struct. The bytes are read by each launch, not copied now.
func ValueArg(bytes []byte) Arg { return Arg{set: true, kind: ir.ArgValue, bytes: bytes} }

// BufferArg is a global or constant pointer to m, or the null pointer if m is nil.
func BufferArg(m *Memory) Arg {
	arg := Arg{set: true, kind: ir.ArgBuffer}
	if m != nil {
		arg.bytes = m.Bytes()
	}
	return arg
}

// LocalArg is a pointer to so many bytes of local memory.
func LocalArg(size int64) Arg { return Arg{set: true, kind: ir.ArgLocal, number: size} }

// ImageArg is an image. It is read by each launch, not copied now.
func ImageArg(image *Image) Arg {
	return Arg{set: image != nil && image.Memory != nil, kind: ir.ArgImage, image: image}
}

// SamplerArg is a sampler, given as a union of OpenCL C's CLK_ constants.
func SamplerArg(bits uint32) Arg { return Arg{set: true, kind: ir.ArgSampler, number: int64(bits)} }

// memory returns what a buffer or an image lets the kernel reach.
func (a *Arg) memory() []byte {
	switch a.kind {
	case ir.ArgBuffer:
		return a.bytes
	case ir.ArgImage:
		return a.image.Memory.Bytes()
	}
	return nil
}

// Image describes texels in memory.
type Image struct {
	Memory *Memory
	// Format is OpenCL's channel order << 16 | its channel type.
	Format uint32
	// Dimensions that the image lacks are 1. Layers counts the images of an array.
	Width, Height, Depth, Layers int
	// Pitches are in bytes; SlicePitch also separates the layers of an array, even a 1D one.
	RowPitch, SlicePitch int64
}

// Launch is a range of work-items and their arguments.
type Launch struct {
	// Dims is 1, 2 or 3. Later entries of Offset, Global and Local are ignored.
	Dims int
	// If Local is all zero, it is the kernel's required size or else the executor's choice.
	// A Global with a zero in it runs nothing. Where it is no multiple of Local, the last work-groups are smaller.
	Offset, Global, Local [3]uint64
	Args                  []Arg
	// Output gets the text of printf when the launch ends, and before that whenever 4 MB have gathered. One
	// Write is made at a time, from any goroutine, and work-items that print wait for it. If nil, the text is dropped.
	Output io.Writer
	// Threads, unless zero, limits how many threads share the launch.
	Threads int
	// Shared lists the allocations that the kernel reaches only through pointers that it finds in memory.
	// SystemMemory says that those may lead anywhere in the process, as may a PointerArg with no allocation.
	Shared       []*Memory
	SystemMemory bool
	Enqueue

	// These three also hold for the kernels that run on the launch's behalf: constructors, and those that it enqueues.
	Tuning     Tuning
	Inspection *inspect.Launch // if not nil, the interpreter runs the launch under a session
	Meter      *Meter          // if not nil, it follows the launch

	inherited *inheritance      // of a launch that a kernel has enqueued
	compared  bool              // it is the JIT's run in a comparison
	isolation *interp.Isolation // of the interpreter's run, and of all that it enqueues
}

// derived returns a launch with no range or arguments, for a kernel that runs on behalf of l.
func (l *Launch) derived() Launch {
	d := Launch{Output: l.Output, Threads: l.Threads, Tuning: l.Tuning, Meter: l.Meter}
	if l.Inspection != nil {
		d.Inspection = &inspect.Launch{Session: l.Inspection.Session, Memory: l.Inspection.Memory} // the rest is about parameters
	}
	return d
}

// Run runs a launch to its end, on the calling goroutine and as many workers as are worth waking.
// A kernel's bad access is a *Fault. If ctx ends first, the kernel stops and the error wraps the cause.
func (k *Kernel) Run(ctx context.Context, l *Launch) (err error) {
	defer k.catch(&err)
	if err := k.checkArgs(l.Args); err != nil {
		return err
	}
	if err := k.constructors.run(ctx, l); err != nil {
		return err
	}
	if k.executor.comparisons != nil && !l.compared && l.inherited == nil {
		return k.runOnBothEngines(ctx, l)
	}
	r := k.executor.takeRun()
	defer k.executor.returnRun(r)
	if err := r.plan(ctx, k, l); err != nil || r.groups == 0 {
		return err
	}
	if err := r.bind(l); err != nil {
		return err
	}
	err = r.execute(ctx, l)
	if err == nil && r.schedule != nil {
		err = r.runChildren(ctx, l)
	}
	runtime.KeepAlive(l) // generated code has only the addresses of borrowed memory
	return err
}

// LocalSize returns the local size that Run would use. That may depend on the kernel's code, so it compiles
// the kernel as Run would.
func (k *Kernel) LocalSize(ctx context.Context, l *Launch) (_ [3]uint64, err error) {
	defer k.catch(&err)
	if err := k.checkArgs(l.Args); err != nil {
		return [3]uint64{}, err
	}
	r := k.executor.takeRun()
	defer k.executor.returnRun(r)
	err = r.plan(ctx, k, l)
	return r.header.LocalSize, err
}

// plan settles the work-groups of a launch and, if there are any, the variant that runs them.
func (r *run) plan(ctx context.Context, k *Kernel, l *Launch) (err error) {
	r.kernel, r.inspected, r.isolation = k, l.Inspection, l.isolation
	r.hostMemory = l.SystemMemory && k.survey().findsPointers || slices.ContainsFunc(l.Args, Arg.isUnbounded)
	if err := r.setRange(l); err != nil || r.groups == 0 {
		return err
	}
	if ctx.Err() != nil {
		return k.cancelled(ctx, "")
	}
	r.variant, err = k.variantFor(r.keyFor(l))
	if err == nil && (r.variant.wantsColumns || r.variant.wantsRows > 0) {
		r.reshapeGroups()
	}
	return err
}

func (k *Kernel) cancelled(ctx context.Context, position string) error {
	if position != "" {
		position = " at " + position
	}
	return fmt.Errorf("kernel %s was stopped%s: %w", k.source.Name, position, context.Cause(ctx))
}

func (k *Kernel) checkArgs(args []Arg) error {
	params := k.source.Kernel.Args
	if len(args) != len(params) {
		return k.errorf(ErrInvalidLaunch, "%d arguments for %d parameters", len(args), len(params))
	}
	for i := range params {
		param, arg := &params[i], &args[i]
		kind := param.Kind
		if kind == ir.ArgAggregate {
			kind = ir.ArgValue
		}
		switch {
		case !arg.set:
			return k.errorf(ErrInvalidLaunch, "argument %d (%s) is not set", i, param.Name)
		case arg.kind != kind:
			return k.errorf(ErrInvalidLaunch, "argument %d (%s) is of the wrong kind", i, param.Name)
		case kind == ir.ArgValue && int64(len(arg.bytes)) != param.Layout.Size:
			return k.errorf(ErrInvalidLaunch, "argument %d (%s) has %d bytes, not %d", i, param.Name, len(arg.bytes), param.Layout.Size)
		case arg.number < 0:
			return k.errorf(ErrInvalidLaunch, "argument %d (%s) has a negative size", i, param.Name)
		}
	}
	return nil
}
