package link

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/internal/ir"
)

// Complete returns the part of m that its kernels reach, and reports undefined symbols and recursion there.
// It numbers the functions that are enqueued, and puts the numbers in the code.
func Complete(log *source.Log, m *ir.Module) *ir.Module {
	w := walker{log: log, reached: map[symbol]bool{}, active: map[*ir.Func]bool{}}
	for _, kernel := range slices.Concat(m.Initializers(), m.Kernels()) {
		w.visitFunc(kernel, nil)
	}
	children := w.visitChildren()
	return &ir.Module{
		Children: children,
		Funcs:    slices.DeleteFunc(slices.Clone(m.Funcs), func(f *ir.Func) bool { return !w.reached[symbol{function: f}] }),
		Globals:  slices.DeleteFunc(slices.Clone(m.Globals), func(g *ir.Global) bool { return !w.reached[symbol{global: g}] }),
	}
}

type walker struct {
	log     *source.Log
	reached map[symbol]bool
	calls   []*ir.Func // the chain that leads to the function being visited
	active  map[*ir.Func]bool
	named   []*ir.Value // each OpChild
}

// visitChildren follows what is enqueued. That is no call, so it may lead back to where it came from.
func (w *walker) visitChildren() (children []*ir.Func) {
	if w.named == nil {
		return nil
	}
	indexes, changed := map[*ir.Func]int{}, map[*ir.Func]bool{}
	for i := 0; i < len(w.named); i++ {
		v := w.named[i]
		child, f := v.Callee(), v.Block.Func
		if _, known := indexes[child]; !known {
			indexes[child], children = len(children), append(children, child)
			w.visitFunc(child, v.Pos)
		}
		v.ReplaceWith(f.Const(ir.I32, uint64(indexes[child])))
		changed[f] = true
	}
	for f := range changed {
		f.Sweep()
	}
	return children
}

// reach reports whether s is new.
func (w *walker) reach(s symbol, use *ir.Pos) bool {
	if w.reached[s] {
		return false
	}
	if s.name() == typed.Assembly && len(w.calls) > 0 { // never marked, so that each statement is reported
		w.log.Errorf(w.log.Set.FromIR(use), "inline assembly is not supported, and '%s' can reach this statement", w.calls[0].Name)
		return false
	}
	if w.reached[s] = true; !s.defined() {
		w.log.Errorf(w.log.Set.FromIR(use), "'%s' is used but never defined", s.name()).
			Note(w.log.Set.FromIR(s.pos()), "it is declared here")
	}
	return true
}

func (w *walker) visitFunc(f *ir.Func, call *ir.Pos) {
	if w.active[f] {
		w.reportRecursion(f, call)
		return
	}
	if !w.reach(symbol{function: f}, call) {
		return
	}
	w.calls, w.active[f] = append(w.calls, f), true
	for v := range f.Values {
		switch v.Op {
		case ir.OpCall:
			w.visitFunc(v.Callee(), v.Pos)
		case ir.OpChild:
			w.named = append(w.named, v)
		}
		for _, arg := range v.Args {
			if arg.Op == ir.OpGlobal {
				w.visitGlobal(arg.Global(), v.Pos)
			}
		}
	}
	w.calls, w.active[f] = w.calls[:len(w.calls)-1], false
}

func (w *walker) visitGlobal(g *ir.Global, use *ir.Pos) {
	if w.reach(symbol{global: g}, use) {
		for _, reloc := range g.Relocs {
			w.visitGlobal(reloc.Target, g.Pos)
		}
	}
}

func (w *walker) reportRecursion(f *ir.Func, call *ir.Pos) {
	if w.log.Full() {
		return
	}
	var cycle strings.Builder
	for _, caller := range w.calls[slices.Index(w.calls, f):] {
		cycle.WriteString(caller.Name + " -> ")
	}
	w.log.Errorf(w.log.Set.FromIR(call), "OpenCL C does not allow recursion: %s%s", &cycle, f.Name)
}
