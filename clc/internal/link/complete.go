package link

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/internal/ir"
)

// Complete returns the part of m that its kernels reach, and reports undefined symbols and recursion there.
func Complete(log *source.Log, m *ir.Module) *ir.Module {
	w := walker{log: log, reached: map[symbol]bool{}, active: map[*ir.Func]bool{}}
	for _, kernel := range slices.Concat(m.Initializers(), m.Kernels()) {
		w.visitFunc(kernel, nil)
	}
	return &ir.Module{
		Funcs:   slices.DeleteFunc(slices.Clone(m.Funcs), func(f *ir.Func) bool { return !w.reached[symbol{function: f}] }),
		Globals: slices.DeleteFunc(slices.Clone(m.Globals), func(g *ir.Global) bool { return !w.reached[symbol{global: g}] }),
	}
}

type walker struct {
	log     *source.Log
	reached map[symbol]bool
	calls   []*ir.Func // the chain that leads to the function being visited
	active  map[*ir.Func]bool
}

// reach reports whether s is new.
func (w *walker) reach(s symbol, use *ir.Pos) bool {
	if w.reached[s] {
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
		if v.Op == ir.OpCall {
			w.visitFunc(v.Callee(), v.Pos)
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
