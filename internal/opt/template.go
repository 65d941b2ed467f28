package opt

import (
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// template is a function that is ready to be inlined. Calls form no cycle, so one copier serves for all its copies.
//
// The front end keeps every variable in memory, but constants must reach branches while they are copied. So the copy
// remembers what it stores to a variable that is only loaded and stored whole, and most variables never appear in it.
type template struct {
	*ir.Copier
	region        []*ir.Block
	isIrreducible bool
	size          int
	locals        []local
	numbers       []int32 // by the ID of an alloca: its place among the locals
}

type local struct {
	kind     localKind
	t        ir.Type
	storedIn *ir.Block // the block of the first store

	value  *ir.Value // what the copy stored last
	heldIn *ir.Block // the block of the copy in which it did
}

type localKind uint8

const (
	// localValue is stored in one block, and every load follows a store, so it needs neither memory nor a phi.
	localValue localKind = iota
	// localWhole is only loaded and stored whole, so a load that follows a store in its block of the copy is answered.
	localWhole
	localMemory
)

func newTemplate(source *analysis.Func) *template {
	t := &template{Copier: ir.NewCopier(nil, source.Func, 1), region: source.Blocks, numbers: make([]int32, source.NumValues())}
	var count int32
	for _, v := range source.Entry().Values {
		if v.Op == ir.OpAlloca {
			t.numbers[v.ID] = count
			count++
		}
	}
	t.locals = make([]local, count)
	var dom *ir.DomTree
	if len(source.Blocks) > 1 {
		dom = source.Dominators()
		t.region, t.isIrreducible = dom.Order, isIrreducible(dom)
	}
	for _, b := range t.region {
		t.size += len(b.Values)
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if l := t.local(arg); l != nil {
					l.noteUse(v, i, dom)
				}
			}
		}
	}
	return t
}

func isIrreducible(dom *ir.DomTree) bool {
	for _, b := range dom.Order {
		for _, succ := range b.Succs {
			if dom.Index(succ) < dom.Index(b) && !dom.Dominates(succ, b) {
				return true
			}
		}
	}
	return false
}

func (t *template) local(v *ir.Value) *local {
	if v.Op != ir.OpAlloca {
		return nil
	}
	return &t.locals[t.numbers[v.ID]]
}

// noteUse records that the local is argument i of v. Uses come in reverse postorder.
func (l *local) noteUse(v *ir.Value, i int, dom *ir.DomTree) {
	isLoadedOrStored := i == 0 && (v.Op == ir.OpLoad || v.Op == ir.OpStore)
	if !isLoadedOrStored || !isPlainAccess(v) {
		l.kind = localMemory
		return
	}
	t := accessType(v)
	if l.t == ir.Void {
		l.t = t
		if v.Op == ir.OpStore {
			l.storedIn = v.Block
		}
	}
	switch {
	case t != l.t:
		l.kind = localMemory
	case l.storedIn == v.Block:
	case l.storedIn == nil || v.Op == ir.OpStore || !dom.Dominates(l.storedIn, v.Block):
		l.kind = max(l.kind, localWhole)
	}
}

// begin prepares a copy in which the parameters have the given values.
func (t *template) begin(params, args []*ir.Value) {
	t.Forget()
	for i, param := range params {
		t.Define(param, 0, args[i])
	}
	for i := range t.locals {
		t.locals[i].heldIn = nil
	}
}

// elide handles v if it concerns a local, and reports whether it needs no copy. For a load, it then gives the value.
func (t *template) elide(v *ir.Value) (*ir.Value, bool) {
	if v.Op == ir.OpAlloca {
		return nil, t.local(v).kind == localValue
	}
	if v.Op != ir.OpLoad && v.Op != ir.OpStore {
		return nil, false
	}
	l := t.local(v.Args[0])
	switch {
	case l == nil || l.kind == localMemory:
		return nil, false
	case v.Op == ir.OpStore:
		l.value, l.heldIn = t.CopyOf(v.Args[1], 0), t.Block
		return nil, l.kind == localValue
	}
	return l.value, l.kind == localValue || l.heldIn == t.Block
}
