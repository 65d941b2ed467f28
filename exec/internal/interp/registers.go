package interp

import "github.com/weftcl/weft/internal/ir"

// A variable that is only ever loaded and stored whole lives in rows, where each of those is a copy.
// No access to it can go astray, so an observer misses nothing.

// usage is what a function does with one of its variables.
type usage struct {
	t        ir.Type   // of its loads and stores
	inMemory bool      // it has other uses too
	first    *ir.Value // access, in the order of the code
	exposed  bool      // a load might come before any store
}

func (u *usage) inRows() bool { return u.first != nil && !u.inMemory }

// findUsages returns a usage for each alloca, by value ID.
func findUsages(f *ir.Func, dom *ir.DomTree) []usage {
	usages := make([]usage, f.NumValues())
	for _, b := range dom.Order {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if arg.Op == ir.OpAlloca {
					usages[arg.ID].note(v, i, dom)
				}
			}
		}
	}
	return usages
}

// note records that argument i of v is the variable's address.
func (u *usage) note(v *ir.Value, i int, dom *ir.DomTree) {
	isAccessed := i == 0 && (v.Op == ir.OpLoad || v.Op == ir.OpStore)
	if !isAccessed || v.Flags&ir.Volatile != 0 {
		u.inMemory = true
		return
	}
	t := v.Type
	if v.Op == ir.OpStore {
		t = v.Args[1].Type
	}
	if u.first == nil {
		u.first, u.t = v, t
	}
	u.inMemory = u.inMemory || t != u.t || int64(t.Size()) > v.Args[0].Variable().Size
	u.exposed = u.exposed || v.Op == ir.OpLoad && (u.first.Op == ir.OpLoad || !dom.Dominates(u.first.Block, v.Block))
}

// placeVariable returns the rows of a variable, or else its address, which is the same for every work-item.
func (t *translator) placeVariable(alloca *ir.Value) slot {
	object := Object{Variable: *alloca.Variable(), Space: ir.SpacePrivate, offset: t.frame.private}
	u := &t.usages[alloca.ID]
	id := t.addObject(object)
	t.variables[alloca] = ObjectID(id)
	if u.inRows() {
		t.objects[id].inRows = true
		return t.keep(u.t.Len())
	}
	t.frame.private += padded(object.Size)
	return t.constant(addressOf(id))
}

// variableAccess translates v if it is an alloca, or loads or stores a variable that lives in rows.
func (t *translator) variableAccess(v *ir.Value) bool {
	if v.Op == ir.OpAlloca {
		if u := &t.usages[v.ID]; !u.inRows() || u.exposed {
			t.undefine(v)
		}
		return true
	}
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || !t.usages[v.Args[0].ID].inRows() {
		return false
	}
	rows := t.slot(v.Args[0])
	if v.Op == ir.OpLoad {
		t.code = append(t.code, move(v.Type, t.homes[v.ID].slot, rows))
		return true
	}
	t.code = append(t.code, move(v.Args[1].Type, rows, t.slot(v.Args[1])))
	if v.Args[1].Op == ir.OpUndef {
		t.undefine(v.Args[0])
	}
	return true
}

// undefine emits the OpAlloca by which an observed machine learns that a variable has no value.
func (t *translator) undefine(alloca *ir.Value) {
	t.code = append(t.code, inst{op: ir.OpAlloca, t: t.usages[alloca.ID].t, dst: t.slot(alloca), aux: uint64(t.variables[alloca]), value: alloca})
}
