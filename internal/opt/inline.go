package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// The budgets of inlining, in operations. A real call is dear in vector code, where no register survives it
// and an array that it is given must stay in memory, so they are generous.
const (
	tinySize      = 16     // no larger than its call
	smallSize     = 80     // inlined wherever it is not cold
	growthBudget  = 3000   // for all further copies of one function
	privateBudget = 12000  // the same, if it works on the caller's private memory
	crowdedSize   = 200000 // a function this large takes in only what it must, and what is tiny
)

// inliner builds a function by copying its source, and its callees from the top down, so that each is
// copied knowing its constant arguments, and one that only dead code calls is never looked at.
type inliner struct {
	*folder
	positions []ir.Pos
}

// callSite is a call that is being inlined.
type callSite struct {
	inliner        *inliner
	template       *template
	pos            *ir.Pos
	last, lastCopy *ir.Pos // runs of values share a position
}

// position returns the position of a copy. Outside a call, which is the nil callSite, it is that of the original.
func (c *callSite) position(original *ir.Pos) *ir.Pos {
	switch {
	case c == nil:
		return original
	case original == nil:
		return c.pos
	case c.pos == nil:
		return original
	case original != c.last:
		in := c.inliner
		if len(in.positions) == 0 {
			in.positions = make([]ir.Pos, min(8+in.NumValues()/4, 256))
		}
		c.last, c.lastCopy, in.positions = original, &in.positions[0], in.positions[1:]
		*c.lastCopy = ir.Pos{File: original.File, Offset: original.Offset, Caller: c.pos}
	}
	return c.lastCopy
}

// expand fills the empty function f with the body of source.
func expand(f *function, source *ir.Func) {
	in := &inliner{folder: f.startFolding(nil)}
	in.block = f.NewBlock()
	args := slices.Clone(f.Params)
	for i, param := range args {
		if sampler := in.knownArg(param, ir.ArgSampler); sampler != nil {
			args[i] = sampler
		} else if t := source.Params[i].Type; t != param.Type {
			args[i] = in.bitcast(t, param)
		}
	}
	result := in.copyBody(source, args, nil)
	in.emit(ir.OpReturn, ir.Void, result...)
	f.edgesChanged()
	f.program.instruments.After(inlining, f.Func.Func)
}

func (in *inliner) accepts(call *ir.Value) bool {
	callee := call.Callee()
	summary := in.program.summary(callee)
	switch {
	case len(callee.Blocks) == 0:
		return false
	case summary.needsKernel:
		return true
	case callee.Inline == ir.InlineNever:
		return false
	case in.program.inlined > MaxInlined:
		return false
	case in.NumValues() > crowdedSize:
		return summary.size <= tinySize
	case callee.Inline == ir.InlineAlways, summary.size <= tinySize:
		return true
	case callee.Pos == nil && (in.EffectsOf(call).Has(analysis.ReadsImageFormat) || slices.ContainsFunc(call.Args, isLiteral)):
		// Little is left of a built-in that switches on a constant.
		return true
	case in.block.Cold:
		return summary.copies == 1
	}
	return summary.isWorthInlining()
}

func (in *inliner) inline(call *ir.Value) *ir.Value {
	if result := in.copyBody(call.Callee(), call.Args, call.Pos); len(result) > 0 {
		return result[0]
	}
	return nil
}

// copyBody continues the open block with the body of source, and returns its result, if it has one.
func (in *inliner) copyBody(source *ir.Func, args []*ir.Value, pos *ir.Pos) []*ir.Value {
	summary := in.program.summary(source)
	if summary.template == nil {
		summary.template = newTemplate(source)
	}
	t := summary.template
	in.program.inlined += t.size
	t.begin(source.Params, args)
	t.folder, t.call = in.folder, &callSite{inliner: in, template: t, pos: pos}
	t.copyRegion([]edge{{from: in.block, slot: jumpSlot}})
	returns := make([]edge, 0, 2)
	for _, exit := range t.exits {
		returns = append(returns, exit.edge)
	}
	if len(returns) > 0 {
		return in.join(returns, false, false)
	}
	// The function never returns, so what follows goes into a block that nothing reaches.
	in.block = in.NewBlock()
	if source.Result == ir.Void {
		return nil
	}
	return []*ir.Value{in.Undef(source.Result)}
}
