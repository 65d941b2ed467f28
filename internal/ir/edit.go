package ir

import (
	"iter"
	"slices"
)

// Any reports whether one of the values matches.
func Any(values iter.Seq[*Value], match func(*Value) bool) bool {
	for v := range values {
		if match(v) {
			return true
		}
	}
	return false
}

// Size returns the number of values in the blocks of f.
func (f *Func) Size() (values int) {
	for _, b := range f.Blocks {
		values += len(b.Values)
	}
	return values
}

// UseBlock returns where argument i of v is read: for a phi, at the end of a predecessor.
func (v *Value) UseBlock(i int) *Block {
	if v.Op == OpPhi {
		return v.Block.Preds[i]
	}
	return v.Block
}

// DataType returns the type of what a store writes, and of the result of any other operation.
func (v *Value) DataType() Type {
	if v.Op == OpStore {
		return v.Args[1].Type
	}
	return v.Type
}

// HasVectors reports whether v makes or takes a vector.
func (v *Value) HasVectors() bool {
	return v.Type.IsVector() || slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.Type.IsVector() })
}

// Rewrite offers each value of f to replace, with a builder that inserts before it, and then sweeps.
func (f *Func) Rewrite(replace func(b *Builder, v *Value)) {
	for _, block := range f.Blocks {
		values := block.Values
		block.Values = make([]*Value, 0, len(values))
		b := NewBuilder(block)
		for _, v := range values {
			b.Pos = v.Pos
			replace(b, v)
			block.Values = append(block.Values, v)
		}
	}
	f.Sweep()
}

// Prepend emits code at the very start of f.
func (f *Func) Prepend(emit func(*Builder)) {
	entry := f.Entry()
	rest := entry.Values
	entry.Values = nil
	emit(NewBuilder(entry))
	entry.Values = append(entry.Values, rest...)
}

// UnifyReturns leads all returns to one, and reports whether there were several.
func (f *Func) UnifyReturns() (changed bool) {
	var returns []*Value
	for _, b := range f.Blocks {
		if end := b.Terminator(); end.Op == OpReturn {
			returns = append(returns, end)
		}
	}
	if len(returns) < 2 {
		return false
	}
	exit := f.NewBlock()
	var results []*Value
	for _, end := range returns {
		results = append(results, end.Args...)
		end.Reset(OpJump)
		end.Block.AddEdge(exit)
	}
	if len(results) > 0 {
		results = []*Value{exit.NewPhi(f.Result, results...)}
	}
	NewBuilder(exit).Return(results...)
	return true
}
