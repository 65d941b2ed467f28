package exec

import (
	"context"
	"errors"
	"slices"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/enqueue"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/ir"
)

// Enqueue says how a launch treats the kernels that it enqueues. They run when it has ended, one by one,
// before Run returns.
type Enqueue struct {
	// DefaultQueue is what get_default_queue returns. A queue is any number but 0, which stands for none.
	DefaultQueue uint64
	// UniformGroups refuses a global size that is no multiple of the local size.
	UniformGroups bool
	// ErrorCodes makes the built-ins say why they fail, as the option -g asks.
	ErrorCodes bool
	// BeforeChildren, unless nil, is called when a kernel that may have enqueued others has itself ended.
	BeforeChildren func()
}

// inheritance is what the descendants of a launch inherit from it.
type inheritance struct {
	log     []byte
	objects []interp.Object // the pinned ones
}

// asKernel returns a copy of a function of ir.Module.Children that can be launched.
func asKernel(child *ir.Func) *ir.Func {
	f := child.Clone()
	f.Kernel = &ir.Kernel{Args: slices.Repeat([]ir.Arg{{Name: "a local argument", Kind: ir.ArgLocal, Space: ir.SpaceLocal}}, len(f.Params))}
	f.Kernel.Args[0] = ir.Arg{Name: "the block", Kind: ir.ArgBuffer, Space: ir.SpaceGlobal}
	return f
}

// bindLog gives a kernel that may enqueue its log. One that the host launched begins it.
func (r *run) bindLog(l *Launch) error {
	if l.inherited != nil {
		r.header.EnqueueLog = abi.Address(l.inherited.log)
		return nil
	}
	log, err := r.logBlock.Reserve(enqueue.LogSize)
	if err != nil {
		return err
	}
	r.schedule = enqueue.NewSchedule(log, enqueue.Settings{DefaultQueue: l.DefaultQueue, UniformGroups: l.UniformGroups, ErrorCodes: l.ErrorCodes})
	r.header.EnqueueLog = abi.Address(log)
	r.pin("the device queue", ir.SpaceGlobal, log).Internal = true
	return nil
}

// runChildren runs all that the kernel has enqueued, and all that they do in turn.
func (r *run) runChildren(ctx context.Context, l *Launch) error {
	if l.BeforeChildren != nil {
		l.BeforeChildren()
	}
	child := l.derived()
	child.SystemMemory, child.isolation = l.SystemMemory || r.hostMemory, l.isolation
	child.inherited = &inheritance{
		log:     r.logBlock.Bytes,
		objects: slices.DeleteFunc(slices.Clone(r.objects), func(o interp.Object) bool { return !o.Pinned }),
	}
	err := r.schedule.Run(func(k *enqueue.Kernel) error {
		child.Dims, child.Offset, child.Global, child.Local = k.Dims, k.Offset, k.Global, k.Local
		child.Args = append(child.Args[:0], BufferArg(Borrow(k.Captured)))
		for _, size := range k.LocalSizes {
			child.Args = append(child.Args, LocalArg(int64(size)))
		}
		return r.kernel.children[k.Child].Run(ctx, &child)
	})
	if misuse, ok := errors.AsType[enqueue.Error](err); ok {
		return &Fault{Kernel: r.kernel.source.Name, Reason: misuse.Error()}
	}
	return err
}
