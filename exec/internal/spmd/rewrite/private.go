package rewrite

import (
	"maps"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Private memory needs one copy for each work-item in flight. Where every access to a variable is in
// sight and has one element size, the copies are interleaved element by element, so that equal indexes
// give one vector access. Otherwise they lie one after another.
//
//	int a[3], in four lanes      interleaved:  a0 a0 a0 a0 a1 a1 a1 a1 a2 a2 a2 a2      every offset is scaled by 4
//	                             otherwise:    a0 a1 a2 a0 a1 a2 a0 a1 a2 a0 a1 a2

// privateLayout decides, class by class, how many copies are interleaved.
type privateLayout struct {
	k       *kernel.Kernel
	width   int64
	inLanes bool
	layouts map[*ir.Value]plan.Layout // by alloca
	classes *analysis.Classes
	// interleavings has an entry for each class that is interleaved.
	interleavings map[*analysis.Class]interleaving
}

type interleaving struct{ elemSize, copies int64 }

// LayOutPrivateMemory gives the private variables a copy for each work-item that a strategy may run together, or
// for the whole group if they must outlive barriers.
func LayOutPrivateMemory(k *kernel.Kernel, s plan.Strategy) {
	funcs := k.Func.CallTree()
	if !slices.ContainsFunc(funcs, func(f *ir.Func) bool { return slices.ContainsFunc(f.Entry().Values, isAlloca) }) {
		return
	}
	layouts := map[*ir.Value]plan.Layout{}
	for _, f := range funcs {
		if s.Lanes && k.Rules.Has(rule.InterleavePrivate) {
			chosen := plan.Layouts(k, f)
			shareAccesses(k, f, plan.SharedAccesses(k, f, chosen))
			accessByWords(k, f, chosen)
			maps.Copy(layouts, chosen)
		}
	}
	patterns := k.FindAccessPatterns()
	l := &privateLayout{
		k: k, width: int64(s.Copies()), inLanes: s.Lanes, layouts: layouts, classes: patterns.Classes,
		interleavings: map[*analysis.Class]interleaving{},
	}
	for class, pattern := range patterns.ByClass {
		l.interleavings[class] = l.chooseInterleaving(class, pattern)
	}
	for _, f := range funcs {
		hoistAllocas(f) // so that they stay in the entry when it is split
		l.expandBlockOperations(f)
		f.Rewrite(l.splitVectorAccess)
		f.Rewrite(l.relocate)
		l.markParams(f)
		k.Changed(f)
	}
}

func isAlloca(v *ir.Value) bool { return v.Op == ir.OpAlloca }

// hoistAllocas moves the allocas to the very start of f, and returns them.
func hoistAllocas(f *ir.Func) []*ir.Value {
	entry := f.Entry()
	allocas := slices.DeleteFunc(slices.Clone(entry.Values), func(v *ir.Value) bool { return !isAlloca(v) })
	entry.Values = slices.Concat(allocas, slices.DeleteFunc(entry.Values, isAlloca))
	return allocas
}

// chooseInterleaving returns zeros for a class whose copies must lie one after another.
func (l *privateLayout) chooseInterleaving(class *analysis.Class, pattern *kernel.AccessPattern) interleaving {
	isPrivate := !class.Open() && !slices.ContainsFunc(class.Objects, func(object *ir.Value) bool { return !isAlloca(object) })
	elemSize := pattern.ElemSize()
	isRegular := elemSize > 0
	staysApart := slices.ContainsFunc(class.Objects, func(alloca *ir.Value) bool { return l.layouts[alloca] == plan.Apart })
	switch {
	case !l.inLanes || !l.k.Rules.Has(rule.InterleavePrivate):
	case !isPrivate || !isRegular || staysApart:
	case !slices.ContainsFunc(class.Objects, l.outlivesBarriers):
		return interleaving{elemSize, l.width}
	case l.k.KnowsLocalSize():
		return interleaving{elemSize, kernel.PaddedItems(l.k.LocalSize)}
	}
	return interleaving{}
}

func (l *privateLayout) outlivesBarriers(alloca *ir.Value) bool {
	return l.k.HasBarriers && alloca.Block.Func == l.k.Func
}

// interleaving returns the element size and the number of copies for a pointer, or zeros.
func (l *privateLayout) interleaving(pointer *ir.Value) (elemSize, copies int64) {
	found := l.interleavings[l.classes.Of(pointer)]
	return found.elemSize, found.copies
}

func (l *privateLayout) relocate(b *ir.Builder, v *ir.Value) {
	switch v.Op {
	case ir.OpPtrAdd:
		if _, copies := l.interleaving(v); copies > 0 {
			v.Aux *= uint64(copies)
		}
	case ir.OpAlloca:
		l.place(b, v)
	}
}

// markParams notes the parameters that lead into variables that are interleaved on the stack.
func (l *privateLayout) markParams(f *ir.Func) {
	for _, param := range f.Params {
		if !param.MayBePrivate() || l.k.HasBarriers {
			continue
		}
		if _, copies := l.interleaving(param); copies > 0 {
			l.k.Program.InterleavedParams[param] = true
		}
	}
}

// place gives a variable its copies: in the arena if it must outlive barriers, else on the stack.
func (l *privateLayout) place(b *ir.Builder, alloca *ir.Value) {
	k, variable := l.k, *alloca.Variable()
	stride, copies := l.interleaving(alloca)
	size, row := ir.AlignUp(max(variable.Size, 1), max(variable.Align, stride)), stride*copies
	if copies == 0 {
		stride, copies = size, l.width
		if l.inLanes && l.layouts[alloca] != plan.Apart {
			k.Remark(alloca.Pos, "private variable "+variable.Name+" is not interleaved: its address escapes, or its accesses differ in size")
		}
	}
	if l.outlivesBarriers(alloca) {
		alloca.ReplaceWith(k.EmitSlot(b, k.Reserve(size, max(variable.Align, 8)), stride))
		return
	}
	variable.Size, variable.Align = size*copies, max(variable.Align, int64(k.Target.VectorBytes))
	k.Program.Private[&variable] = shape.Copies{Stride: stride, Row: row, Bytes: variable.Size}
	if l.inLanes {
		variable.Size += shape.SpareBytes
	}
	alloca.Sym = &variable
}
