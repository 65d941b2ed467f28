package exec

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/exec/internal/compare"
	"github.com/weftcl/weft/exec/internal/printf"
	"github.com/weftcl/weft/internal/ir"
)

// Program is a module loaded into an executor.
type Program struct {
	kernels      map[string]*Kernel
	children     []*Kernel
	constructors constructors
	comparisons  *compare.Log // the executor's
}

// Load makes a module's kernels available. Each is compiled when it is launched.
func (e *Executor) Load(module *ir.Module) *Program {
	p := &Program{kernels: map[string]*Kernel{}, children: make([]*Kernel, len(module.Children)), comparisons: e.comparisons}
	variables := newVariables(module)
	load := func(f *ir.Func) *Kernel {
		k := &Kernel{executor: e, source: f, variables: variables, children: p.children}
		k.survey = sync.OnceValue(func() *survey { return surveyKernel(f) })
		return k
	}
	for _, f := range module.Kernels() {
		p.kernels[f.Name] = load(f)
		p.kernels[f.Name].constructors = &p.constructors
	}
	for _, f := range module.Initializers() {
		p.constructors.kernels = append(p.constructors.kernels, load(f))
	}
	for i, f := range module.Children {
		p.children[i] = load(asKernel(f))
	}
	return p
}

// Kernel returns the kernel of that name, or nil.
func (p *Program) Kernel(name string) *Kernel { return p.kernels[name] }

// Close frees the program's machine code and variables, as soon as no launch is running it.
func (p *Program) Close() {
	p.comparisons.Summarize()
	for _, k := range p.kernels {
		k.dropVariants()
	}
	for _, k := range slices.Concat(p.children, p.constructors.kernels) {
		k.dropVariants()
	}
}

// Kernel is a function that can be launched. It holds no arguments.
type Kernel struct {
	executor     *Executor
	source       *ir.Func
	survey       func() *survey
	variables    *variables
	children     []*Kernel     // the program's
	constructors *constructors // nil unless the host launches the kernel

	compiling sync.Mutex // held to replace variants
	variants  atomic.Pointer[[]*variant]

	history compare.History
}

// LocalMemory returns the bytes of the kernel's own local variables, without its local arguments.
func (k *Kernel) LocalMemory() int64 { return k.survey().localBytes }

// PrivateMemory returns the bytes of one work-item's private variables, before optimization.
func (k *Kernel) PrivateMemory() int64 { return k.survey().privateBytes }

// survey is what all the launches of a kernel share.
type survey struct {
	expanded *ir.Func // the kernel without printf
	prints   *printf.Table

	argOffsets []int64
	argsEnd    int64
	enqueues   bool // it uses the built-ins of device-side enqueue
	// findsPointers is set if it may get a pointer from elsewhere than its arguments and variables.
	findsPointers bool

	localBytes, privateBytes int64
	cooperates               bool // its work-items share local memory or meet at barriers
	lockstep                 bool // it uses sub-groups
	// mayWait is set if a loop might spin on what another work-group does. OpenCL does not promise
	// that this works, but applications expect it to when there are no more groups than cores.
	mayWait bool
}

func surveyKernel(kernel *ir.Func) *survey {
	s := &survey{}
	s.expanded, s.prints = printf.Expand(kernel)
	s.argOffsets, s.argsEnd = abi.ArgOffsets(kernel.Kernel)
	locals, stacks := map[*ir.Global]bool{}, map[*ir.Func]int64{}
	tree, watches := kernel.CallTree(), false
	for _, f := range tree {
		var own, callees int64
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				switch v.Op {
				case ir.OpAlloca:
					own += v.Variable().Size
				case ir.OpCall:
					callees = max(callees, stacks[v.Callee()])
				case ir.OpEnqueueLog:
					s.enqueues = true
				case ir.OpBarrier:
					s.cooperates = true
				}
				s.lockstep = s.lockstep || v.Op.Is(ir.Lockstep)
				watches = watches || watchesOtherGroups(v)
				for _, arg := range v.Args {
					if arg.Op == ir.OpGlobal && arg.Global().Space == ir.SpaceLocal && !locals[arg.Global()] {
						locals[arg.Global()] = true
						s.localBytes += arg.Global().Size
					}
				}
			}
		}
		stacks[f], s.findsPointers = own+callees, s.findsPointers || findsPointers(f)
	}
	s.privateBytes = stacks[kernel]
	s.mayWait = watches && slices.ContainsFunc(tree, hasLoop)
	s.cooperates = s.cooperates || s.localBytes > 0 ||
		slices.ContainsFunc(kernel.Kernel.Args, func(arg ir.Arg) bool { return arg.Kind == ir.ArgLocal })
	return s
}

func watchesOtherGroups(v *ir.Value) bool {
	if v.Op != ir.OpAtomic && v.Op != ir.OpCmpXchg && (v.Op != ir.OpLoad || v.Flags&ir.Volatile == 0) {
		return false
	}
	space := v.Args[0].Type.Space
	return space == ir.SpaceGlobal || space == ir.SpaceGeneric
}

func hasLoop(f *ir.Func) bool {
	if len(f.Blocks) == 0 {
		return false
	}
	nest := ir.Loops(ir.Dominators(f))
	return len(nest.Loops) > 0 || nest.Irreducible
}
