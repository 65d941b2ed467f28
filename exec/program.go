package exec

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weftcl/weft/exec/internal/compare"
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
		k.digest = sync.OnceValue(k.takeDigest)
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
	digest       func() *digest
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
