package rewrite

import (
	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/ir"
)

// SplitFields turns arrays of records into records of arrays, in the same space. Each index steps over
// one field, and the constant steps are gathered at the accesses, where they choose the array:
//
//	local struct { float x, y; } a[32];             local float a[2][32];
//	a[i + 1].y                              =>      a[1][i + 1]
func SplitFields(k *kernel.Kernel, arrays []*plan.RecordArray) {
	if len(arrays) == 0 {
		return
	}
	owners := map[*ir.Value]*plan.RecordArray{}
	for _, a := range arrays {
		for pointer := range a.Offsets {
			owners[pointer] = a
		}
	}
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) {
		switch a := owners[v]; {
		case len(v.Addresses()) > 0 && owners[v.Args[0]] != nil:
			accessFields(b, v, owners[v.Args[0]])
		case a == nil || v == a.Start:
		case v.Args[1].IsConst():
			v.ReplaceWith(v.Args[0])
		default:
			v.Aux = v.Aux / uint64(a.RecordSize) * uint64(a.FieldSize)
		}
	})
	k.Changed(k.Func)
}

// accessFields redirects an access. One of a vector becomes one for each component.
func accessFields(b *ir.Builder, v *ir.Value, a *plan.RecordArray) {
	pointer, t := v.Args[0], v.DataType()
	address := func(component int) *ir.Value {
		offset := a.Offsets[pointer] + int64(component)*a.FieldSize
		inRecord := (offset%a.RecordSize + a.RecordSize) % a.RecordSize
		record, records := (offset-inRecord)/a.RecordSize, a.Size/a.RecordSize
		return b.Offset(pointer, inRecord*records+record*a.FieldSize)
	}
	if v.Op.In(ir.ClassAtomic) {
		v.Args[0] = address(0)
		return
	}
	parts := make([]*ir.Value, t.Len())
	for i := range parts {
		if v.Op == ir.OpLoad {
			parts[i] = b.EmitLike(v, t.Elem(), address(i))
		} else {
			parts[i] = b.EmitLike(v, ir.Void, address(i), b.Extract(v.Args[1], i, 1))
		}
		parts[i].Aux = min(v.Aux, uint64(a.FieldSize))
	}
	if v.Op == ir.OpLoad {
		v.ReplaceWith(b.Concat(parts...))
	} else {
		v.Remove()
	}
}
