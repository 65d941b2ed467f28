package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Dead stores. Each block is walked backward with a list of the locations that are written later and not read before that.
// A write that one of them covers goes, and so does any write to a private variable that nothing reads:
//
//	store %p, 1
//	store %q, 2        =>     store %q, 2
//	store %p, 3               store %p, 3

func removeDeadStores(f *function) bool {
	memory, changed := findAliases(f), false
	var covered []location
	for _, b := range f.Blocks {
		covered = covered[:0]
		for _, v := range slices.Backward(b.Values) {
			if isPlainAccess(v) && v.Op != ir.OpLoad {
				l := memory.target(v)
				isUnread := memory.isHidden(l.object) && !memory.pointers.Uses(l.object).Has(analysis.Read)
				if isUnread || slices.ContainsFunc(covered, func(later location) bool { return later.covers(l) }) {
					v.Remove()
					changed = true
					continue
				}
				covered = append(withRoom(covered), l)
			}
			if v.Op.Is(ir.Reads) || v.Flags&ir.Volatile != 0 {
				covered = slices.DeleteFunc(covered, func(l location) bool { return memory.mayRead(v, l) })
			}
		}
	}
	if changed {
		f.sweep()
	}
	return changed
}
