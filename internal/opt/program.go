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

// summary is what inlining needs to know of a function together with its callees.
type summary struct {
	size   int // operations once everything is inlined, apart from the traffic with variables
	copies int // how often its body would appear, if inlined
	forced int // values of the callees that must be inlined, up to just past MaxInlined
	calls  []*summary

	needsKernel  bool
	takesPrivate bool
	neverInlined bool

	template  *template
	optimized []*ir.Func // for pointer arguments in various spaces
}

// needsKernel are the effects that only a kernel's own body can have, so that a function with any must be inlined.
const needsKernel = analysis.WaitsAtBarrier | analysis.NeedsLockstep | analysis.QueriesLaunch | analysis.TestsSpace | analysis.UsesLocalVariable

func (s *summary) isWorthInlining() bool {
	return s.size <= smallSize || (s.copies-1)*s.size <= pick(s.takesPrivate, privateBudget, growthBudget)
}

// countLimit keeps the product of two counts from overflowing, even in 32 bits.
const countLimit = 1 << 15

func newProgram(kernel *ir.Func, launch Launch, instruments *pass.Instruments) *program {
	p := &program{launch: launch, kernel: kernel, instruments: instruments}
	p.analyses.Geometry = analysis.Geometry{LocalSize: launch.LocalSize, ZeroOffset: launch.ZeroOffset, SmallRange: launch.SmallRange}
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
	s := &summary{neverInlined: f.Inline == ir.InlineNever, needsKernel: p.analyses.Of(f).Effects().Has(needsKernel)}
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
	size := 1
	switch v.Op {
	case ir.OpCall:
		callee := p.summary(v.Callee())
		s.calls = append(s.calls, callee)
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
	}
	s.size = min(s.size+size, countLimit)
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
