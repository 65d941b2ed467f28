package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Loop-invariant code motion. From the inner loops outward, a value whose arguments come from outside its loop moves
// to the preheader. A load moves if nothing in the loop may write there, and if it is sure to run or cannot fault:
//
//	do                                 t = row * n, s = *scale;
//		a[row*n + k] *= *scale;   =>   do a[t + k] *= s;
//	while (++k < n);                   while (++k < n);
//
// Cold code stays where it is.

func hoist(f *function) bool {
	changed := false
	for l := range f.loopBodies {
		preheader, last := l.Preheader(), l.lastCertain(nil)
		for _, b := range l.Blocks {
			if f.Loops().Of(b) != l.Loop || isUnlikely(preheader, b) {
				continue
			}
			certain := f.Dominators().Dominates(b, last)
			b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
				movable := l.mayHoist(v, certain)
				if movable {
					preheader.Append(v)
					changed = true
				}
				return movable
			})
		}
	}
	return changed
}

func (l *loopBody) mayHoist(v *ir.Value, isCertain bool) bool {
	if !v.Op.Is(ir.Pure) {
		return l.isInvariantLoad(v) && (isCertain || l.isSafeLoad(v))
	}
	staysWithItsUse := v.Op == ir.OpConcat && l.form == scalarsOnly
	return !staysWithItsUse && !slices.ContainsFunc(v.Args, l.Defines)
}

// isInvariantLoad reports whether v is a load that gives the same in every iteration.
func (l *loopBody) isInvariantLoad(v *ir.Value) bool {
	isLoad := v.Op == ir.OpLoad || v.Op == ir.OpImageFormat
	switch {
	case !isLoad || v.Flags&ir.Volatile != 0 || l.Defines(v.Args[0]):
		return false
	case v.Args[0].Type.Space == ir.SpaceConstant:
		return true
	case l.memory == nil || len(l.writes) > maxSearched:
		return false
	}
	at := l.memory.locate(v.Args[0], int64(v.Type.Size()))
	return !slices.ContainsFunc(l.writes, func(write *ir.Value) bool { return l.memory.mayWrite(write, at) })
}
