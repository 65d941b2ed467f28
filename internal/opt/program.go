package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/pass"
)

// program is a kernel with all that it calls.
type program struct {
	analyses    analysis.Program
	instruments *pass.Instruments

	launch    Launch
	kernel    *ir.Func
	summaries map[*ir.Func]*summary
	inlined   int        // values copied so far, into all functions
	order     []*summary // callees before their callers
}

// summary describes a function together with its callees.
type summary struct {
	size   int // operations once everything is inlined, apart from the traffic with variables
	copies int // how often its body would appear, if inlined
	forced int // values of the callees that must be inlined, up to just past MaxInlined
	calls  []*summary

	needsKernel  bool // uses a barrier, a query, a sub-group, a test of a space or a kernel's local variable
	readsFormat  bool
	takesPrivate bool
	neverInlined bool

	// Effects follow from operations and never from the types of parameters, since an address may arrive as
	// an integer: the vectorizer passes every pointer that differs between lanes so.
	shared        bool // touches more than private and constant memory
	reachesCaller bool // touches private memory that may not be its own
	// observesPointers is set if the value of a pointer matters, and not only what it points to.
	observesPointers bool

	template  *template
	optimized []*ir.Func // for pointer arguments in various spaces
}

// isPure reports whether a call does nothing but compute its result.
func (s *summary) isPure() bool { return !s.shared && !s.reachesCaller }

func (s *summary) isWorthInlining() bool {
	return s.size <= smallSize || (s.copies-1)*s.size <= pick(s.takesPrivate, privateBudget, growthBudget)
}

// countLimit keeps the product of two counts from overflowing, even in 32 bits.
const countLimit = 1 << 15

func newProgram(kernel *ir.Func, launch Launch, instruments *pass.Instruments) *program {
	p := &program{launch: launch, kernel: kernel, instruments: instruments}
	p.summary(kernel).copies = 1
	for _, caller := range slices.Backward(p.order) {
		copies := 1
		if caller.needsKernel || !caller.neverInlined && caller.isWorthInlining() {
			copies = caller.copies
		}
		for _, callee := range caller.calls {
			callee.copies = min(callee.copies+copies, countLimit)
		}
	}
	return p
}

func (p *program) summary(f *ir.Func) *summary {
	if s := p.summaries[f]; s != nil {
		return s
	}
	s := &summary{neverInlined: f.Inline == ir.InlineNever, shared: len(f.Blocks) == 0}
	for _, param := range f.Params {
		s.takesPrivate = s.takesPrivate || param.MayBePrivate()
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			p.summarize(s, v)
		}
	}
	if p.summaries == nil {
		p.summaries = map[*ir.Func]*summary{}
	}
	p.summaries[f], p.order = s, append(p.order, s)
	return s
}

func (p *program) summarize(s *summary, v *ir.Value) {
	for i, arg := range v.Args {
		s.observesPointers = s.observesPointers || arg.Type.IsPtr() && !staysInSight(v) && observes(v, i)
		if space := arg.Type.Space; space != ir.SpacePrivate && space != ir.SpaceConstant {
			s.shared = true
			s.needsKernel = s.needsKernel || arg.Op == ir.OpGlobal && space == ir.SpaceLocal
		}
	}
	s.reachesCaller = s.reachesCaller || slices.ContainsFunc(v.Addresses(), mayBeCallers)
	size := 1
	switch op := v.Op; op {
	case ir.OpCall:
		callee := p.summary(v.Callee())
		s.calls = append(s.calls, callee)
		s.needsKernel, s.shared = s.needsKernel || callee.needsKernel, s.shared || callee.shared
		s.readsFormat, s.reachesCaller = s.readsFormat || callee.readsFormat, s.reachesCaller || callee.reachesCaller
		s.observesPointers = s.observesPointers || callee.observesPointers
		if callee.needsKernel {
			s.forced = min(s.forced+v.Callee().NumValues()+callee.forced, MaxInlined+1)
		}
		if callee.needsKernel || !callee.neverInlined {
			size += callee.size
		}
	case ir.OpLoad, ir.OpStore, ir.OpPtrAdd:
		if v.Args[0].MayBePrivate() {
			size = 0
		}
	case ir.OpAlloca, ir.OpJump, ir.OpReturn, ir.OpBitcast:
		size = 0
	case ir.OpImageFormat:
		s.readsFormat = true
	case ir.OpFence, ir.OpPoll, ir.OpPrintf, ir.OpPrintRecord, ir.OpClock, ir.OpIntToPtr:
		s.shared = true
	default:
		if op == ir.OpBarrier || op == ir.OpInSpace || op.Is(ir.Query|ir.Lockstep) {
			s.needsKernel, s.shared = true, true
		}
	}
	s.size = min(s.size+size, countLimit)
}

// staysInSight reports whether v only hands a pointer on to code that the summary covers. A store does if it
// sets a variable that is nothing but that pointer.
func staysInSight(v *ir.Value) bool {
	if v.Op == ir.OpStore {
		return v.Args[0].Op == ir.OpAlloca && v.Args[0].Variable().Size == accessSize(v)
	}
	return isDerivedPointer(v) || v.Op == ir.OpCall
}

// mayBeCallers reports whether a pointer may lead to a private variable of another function.
func mayBeCallers(pointer *ir.Value) bool {
	return pointer.MayBePrivate() && pointer.Root().Op != ir.OpAlloca
}

// optimize returns the optimized copy of a function that stays one. Its parameters have the given types.
func (p *program) optimize(source *ir.Func, params []ir.Type) *ir.Func {
	f := newFunction(ir.NewFunc(source.Name, source.Result, params...), p, explicitVectors)
	f.Inline, f.Exported, f.Pos = source.Inline, source.Exported, source.Pos
	if source == p.kernel {
		f.Kernel = source.Kernel
	}
	if len(source.Blocks) > 0 {
		expand(f, source)
		f.run(kernelPasses)
	}
	for v := range f.Values {
		if v.Op == ir.OpCall {
			p.specialize(v)
		}
	}
	return f.Func.Func
}
