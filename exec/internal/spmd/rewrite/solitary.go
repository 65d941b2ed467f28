package rewrite

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// PrivatizeLocalVariables serves groups of one work-item, whose local variables are private in all but name. If every
// access to them is in sight, they become allocas. Neighbouring groups can then run together like any work-items.
//
//	%p = ptradd ptr.local @table, %i       =>       %table = alloca; %p = ptradd ptr.private %table, %i
func PrivatizeLocalVariables(k *kernel.Kernel) {
	classes, funcs := k.Analyses(k.Func).PointerClasses(), k.Func.CallTree()
	var pointers []*ir.Value
	for _, f := range funcs {
		for v := range f.Values {
			pointers = append(append(pointers, v), v.Args...)
		}
		pointers = append(pointers, f.Params...)
	}
	pointers = slices.DeleteFunc(pointers, func(v *ir.Value) bool { return v.Type != ir.Ptr(ir.SpaceLocal) })
	if slices.ContainsFunc(pointers, func(v *ir.Value) bool { return !holdsOnlyLocalVariables(classes.Of(v)) }) {
		return
	}
	k.Func.Prepend(func(b *ir.Builder) {
		allocas := map[*ir.Global]*ir.Value{}
		for _, v := range pointers {
			v.Type = ir.Ptr(ir.SpacePrivate)
			if v.Op != ir.OpGlobal {
				continue
			}
			g := v.Global()
			if allocas[g] == nil {
				allocas[g] = b.Alloca(&ir.Variable{Name: g.Name, Size: g.Size, Align: g.Align})
			}
			v.ReplaceWith(allocas[g])
		}
	})
	for _, f := range funcs {
		f.Sweep()
		k.Changed(f)
	}
}

func holdsOnlyLocalVariables(class *analysis.Class) bool {
	isOther := func(object *ir.Value) bool { return object.Op != ir.OpGlobal || object.Type.Space != ir.SpaceLocal }
	return !class.Open() && len(class.Objects) > 0 && !slices.ContainsFunc(class.Objects, isOther)
}
