// Package analysis answers the questions that passes ask about IR, and changes none. Each question has one answer, here.
// Answers are worked out when first asked for, and kept with their function until a pass says that it changed it.
package analysis

import "github.com/weftcl/weft/internal/ir"

// maxDepth bounds how far a question about a value looks into its arguments.
const maxDepth = 6

// Program holds the analyses of functions that call each other. The zero value is ready.
type Program struct {
	Geometry Geometry

	funcs map[*ir.Func]*Func
}

// Of returns the analyses of a swept function.
func (p *Program) Of(f *ir.Func) *Func {
	if p.funcs == nil {
		p.funcs = map[*ir.Func]*Func{}
	}
	if p.funcs[f] == nil {
		p.funcs[f] = &Func{Func: f, Program: p}
	}
	return p.funcs[f]
}

// Func is a function with what is known of it.
type Func struct {
	*ir.Func
	Program *Program

	graph  graphAnalyses
	values valueAnalyses
	// These also depend on the operations, but have storage or dependents to look after.
	effects  effectSummary
	pointers Pointers
}

// graphAnalyses depend only on blocks and edges.
type graphAnalyses struct {
	dom   *ir.DomTree
	nest  *ir.LoopNest
	order *BlockOrder
}

// valueAnalyses also depend on the operations.
type valueAnalyses struct {
	ranges        *Ranges
	recurrences   map[*ir.Value]*Recurrence
	countedExits  map[*ir.Loop][]CountedExit
	varyingDepths []int32 // by value ID, plus one
}

// ValuesChanged forgets all but the analyses of the graph.
func (f *Func) ValuesChanged() {
	f.values, f.pointers.isValid = valueAnalyses{}, false
	f.effects.forget()
}

// EdgesChanged forgets everything.
func (f *Func) EdgesChanged() {
	f.graph = graphAnalyses{}
	f.ValuesChanged()
}

// Dominators returns the dominator tree.
func (f *Func) Dominators() *ir.DomTree {
	if f.graph.dom == nil {
		f.graph.dom = ir.Dominators(f.Func)
	}
	return f.graph.dom
}

// Loops returns the natural loops.
func (f *Func) Loops() *ir.LoopNest {
	if f.graph.nest == nil {
		f.graph.nest = ir.Loops(f.Dominators())
	}
	return f.graph.nest
}
