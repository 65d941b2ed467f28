package widen

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Stores to adjacent fields of a private record, with no other access between them, are one scatter of that record:
// a transposition and a few wide stores for each lane, in place of one store for each lane and word.

// storeField holds v back if the next store continues its record, and otherwise stores the whole record.
func (w *widener) storeField(v *ir.Value) {
	w.fields = append(w.fields, v)
	if next := slices.IndexFunc(w.rest, isOrdered); w.extendsRecord(w.rest[next]) {
		return
	}
	slices.SortFunc(w.fields, func(x, y *ir.Value) int { return int(fieldOffset(x) - fieldOffset(y)) })
	data := make([]*ir.Value, len(w.fields))
	for i, field := range w.fields {
		data[i] = w.byComponent(field.Args[1])
		if len(data) > 1 {
			data[i] = w.out.Bitcast(ir.I32.Like(data[i].Type), data[i])
		}
	}
	for first, end := 0, 0; first < len(data); first = end {
		end = first + 1
		for end < len(data) && fieldOffset(w.fields[end]) == fieldEnd(w.fields[end-1]) {
			end++
		}
		a := w.sparingAddress(w.fields[first].Args[0], 0)
		like(v, w.out.EmitAux(ir.OpScatter, ir.Void, uint64(a.scale), a.base, a.index, w.explicit(nil), w.out.Concat(data[first:end]...)))
	}
	w.fields = w.fields[:0]
}

func isOrdered(v *ir.Value) bool { return !v.Op.Is(ir.Pure) }

// extendsRecord reports whether v stores other words of the record that is held back.
func (w *widener) extendsRecord(v *ir.Value) bool {
	storesWords := func(v *ir.Value) bool {
		staysWhole := w.k.WholeVectors && v.DataType().IsVector()
		return v.Op == ir.OpStore && v.DataType().ElemSize() == 4 && v.Flags&ir.Volatile == 0 && !staysWhole
	}
	if _, visitsRows := w.rows[v]; visitsRows || !storesWords(v) || !storesWords(w.fields[0]) || !w.usesSpareBytes(v) {
		return false
	}
	base, offset := analysis.SplitOffset(v.Args[0])
	return !slices.ContainsFunc(w.fields, func(field *ir.Value) bool {
		fieldBase, at := analysis.SplitOffset(field.Args[0])
		extent := max(at+field.AccessSize(), offset+v.AccessSize()) - min(at, offset)
		overlaps := extent < field.AccessSize()+v.AccessSize()
		return fieldBase != base || overlaps || extent > maxRecord
	})
}
