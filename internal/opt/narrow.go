package opt

import "github.com/weftcl/weft/internal/ir"

// Load narrowing. A vector that is loaded for the sake of one component is not loaded whole:
//
//	%v = load i32x2 %p
//	%y = extract %v [1]        =>        %y = load i32 (%p + 4)

func narrowLoads(f *function) bool {
	var extracts map[*ir.Value]*ir.Value // by their load
	var uses []int32
	for v := range f.Values {
		if v.Op != ir.OpExtract || v.Type.IsVector() || v.Args[0].Op != ir.OpLoad || !isPlainAccess(v.Args[0]) {
			continue
		}
		if uses == nil {
			uses, extracts = f.countUses(), map[*ir.Value]*ir.Value{}
		}
		if uses[v.Args[0].ID] == 1 {
			extracts[v.Args[0]] = v
		}
	}
	if len(extracts) == 0 {
		return false
	}
	f.Rewrite(func(b *ir.Builder, load *ir.Value) {
		if extract := extracts[load]; extract != nil {
			size := uint64(extract.Type.Size())
			component := b.EmitLike(load, extract.Type, b.Offset(load.Args[0], int64(extract.Aux*size)))
			component.Aux = min(load.Aux, size)
			extract.ReplaceWith(component)
			load.Remove()
		}
	})
	return true
}
