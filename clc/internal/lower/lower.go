// Package lower turns a checked unit into IR.
//
// It starts from the unit's roots and follows calls in the blocks that can run, so a built-in is not
// even parsed unless live code calls it. A variable becomes private memory; the optimizer makes SSA.
package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/internal/ir"
)

// Options are the build options that bear on lowering.
type Options struct {
	// FastMath relaxes the floating-point operations of the user's code. The library keeps its exact ones.
	FastMath bool
}

type lowerer struct {
	log      *source.Log
	unit     *typed.Unit
	options  Options
	module   *ir.Module
	funcs    map[*typed.Func]*node
	globals  map[*ir.Global]bool
	path     []*node // the chain of calls that led to the function in hand
	children []*node // the blocks that are enqueued, which are roots of their own
}

// node is a function in the call graph.
type node struct {
	source       *typed.Func
	f            *ir.Func
	listed       bool // in the module
	active, done bool
}

// Lower returns the module for a unit that has no errors. It may log errors of its own.
func Lower(log *source.Log, unit *typed.Unit, options Options) *ir.Module {
	l := &lowerer{
		log: log, unit: unit, options: options, module: &ir.Module{},
		funcs: map[*typed.Func]*node{}, globals: map[*ir.Global]bool{},
	}
	for _, root := range unit.Funcs {
		l.list(l.node(root))
	}
	for _, root := range unit.Funcs {
		l.visit(l.node(root))
	}
	for i := 0; i < len(l.children); i++ {
		l.visit(l.children[i])
	}
	for _, root := range unit.Vars {
		l.addGlobal(root.Static)
	}
	return l.module
}

func (l *lowerer) node(fn *typed.Func) *node {
	fn = cmp.Or(fn.Alias, fn)
	n := l.funcs[fn]
	if n != nil {
		return n
	}
	f := ir.NewFunc(fn.LinkName, fn.Type.Elem.IR())
	if fn.Type.Elem.IsRecord() {
		f.AddParam(ir.Ptr(ir.SpacePrivate))
	}
	for _, param := range fn.Type.Params {
		if param.IsRecord() {
			f.AddParam(ir.Ptr(ir.SpaceGeneric))
		} else {
			f.AddParam(param.IR())
		}
	}
	n = &node{source: fn, f: f}
	l.funcs[fn] = n
	return n
}

func (l *lowerer) list(n *node) {
	if !n.listed {
		n.listed = true
		l.module.Funcs = append(l.module.Funcs, n.f)
	}
}

// visit lowers a function and all that it reaches.
func (l *lowerer) visit(n *node) {
	if n.done {
		return
	}
	n.done = true
	l.list(n)
	fn, f := n.source, n.f
	if fn.Body == nil {
		l.unit.Define(fn)
	}
	f.Kernel, f.Inline, f.Exported, f.Pos = fn.Kernel, fn.Inline, fn.Exported, l.log.Set.IR(fn.Pos)
	if f.LinkOnce = fn.Weak; fn.Body == nil || l.log.Failed() {
		return
	}
	calls := l.body(fn, f)
	l.addGlobalsOf(f)
	n.active, l.path = true, append(l.path, n)
	for _, call := range calls {
		if call.callee.active {
			l.reportRecursion(call)
		}
		l.visit(call.callee)
	}
	n.active, l.path = false, l.path[:len(l.path)-1]
}

func (l *lowerer) reportRecursion(call callSite) {
	const shown = 8
	var names []string
	for _, n := range l.path[slices.Index(l.path, call.callee):] {
		if len(names) == shown {
			names = append(names, "...")
			break
		}
		names = append(names, n.source.Name)
	}
	l.log.Errorf(call.pos, "recursion is not allowed in OpenCL C: %s -> %s", strings.Join(names, " -> "), names[0])
}

func (l *lowerer) addGlobalsOf(f *ir.Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				if arg.Op == ir.OpGlobal {
					l.addGlobal(arg.Global())
				}
			}
		}
	}
}

func (l *lowerer) addGlobal(g *ir.Global) {
	if l.globals[g] {
		return
	}
	l.globals[g] = true
	l.module.Globals = append(l.module.Globals, g)
	for _, reloc := range g.Relocs {
		l.addGlobal(reloc.Target)
	}
}
