package exec

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/checker"
	"github.com/weftcl/weft/exec/internal/interp"
	"github.com/weftcl/weft/internal/ir"
)

// plannedThreads is how many threads a local size is chosen for. Findings must not depend on the machine.
func (r *run) plannedThreads() int {
	if r.inspected != nil {
		return 2
	}
	return r.kernel.executor.threads
}

// inspect runs the launch on the calling thread, and tells its session what was seen.
func (r *run) inspect(args []Arg) error {
	session, l := r.inspected.Session, r.interpreterLaunch()
	l.Seed = session.Seed
	if session.Cover {
		counts := &profiler{byFunc: map[*ir.Func]*profile{}}
		l.Tracer = counts
		defer counts.addTo(session)
	}
	var observe func(*interp.Machine) interp.Observer
	if session.Check {
		r.describeObjects(args)
		l.Objects = append(slices.Clip(l.Objects), r.freedObjects()...)
		c := checker.New(session, r.kernel.source, &r.header)
		observe = c.Observe
		defer c.Finish()
	} else {
		for i := range args {
			r.inspected.Memory.Written(args[i].memory()) // for all that a later check can know
		}
	}
	return r.explain(interp.RunInTurn(&l, observe, func() { r.meter.add(1) }))
}

// describeObjects says what the launch's objects are to the user.
func (r *run) describeObjects(args []Arg) {
	for i := range r.objects {
		o := &r.objects[i]
		o.Internal, o.Known = o.Internal || !o.Pinned, r.inspected.Memory.Known(o.Bytes)
	}
	for i := range args {
		memory := args[i].memory()
		found := slices.IndexFunc(r.objects, func(o interp.Object) bool {
			if args[i].kind == ir.ArgLocal {
				return o.Space == ir.SpaceLocal && o.Param == nil
			}
			return memory != nil && abi.Address(o.Bytes) == abi.Address(memory) && len(o.Bytes) == len(memory)
		})
		if found < 0 {
			continue
		}
		o, access := &r.objects[found], ir.AccessNone
		if i < len(r.inspected.Access) {
			access = r.inspected.Access[i]
		}
		if pointer := uint64(uintptr(args[i].pointer)); pointer != 0 && pointer != abi.Address(memory) {
			if o.Param == nil { // the parameter's indexes would mislead
				o.Name = "the allocation of " + r.kernel.source.Kernel.Args[i].Name
			}
		} else if o.Param == nil {
			o.Name = r.kernel.source.Kernel.Args[i].Name
			o.Param, o.Access, o.Internal = &r.kernel.source.Kernel.Args[i], access, false
			if args[i].kind == ir.ArgImage {
				o.Image = new(r.describeImage("", args[i].image))
			}
		} else if o.Access != access { // two buffers with the same memory
			o.Access = ir.AccessNone
		}
	}
}

// freedObjects returns the shared memory that pointers may still lead to.
func (r *run) freedObjects() (objects []interp.Object) {
	for _, bytes := range r.inspected.Memory.Retired() {
		objects = append(objects, interp.Object{
			Variable: ir.Variable{Name: "shared memory"}, Space: ir.SpaceGlobal, Bytes: bytes, Pinned: true, Freed: true,
		})
	}
	return objects
}
