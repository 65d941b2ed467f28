package widen

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Where each lane reads a struct or a row of its own, neighbouring elements come cheaper together: one load
// for each lane and a transposition take the place of several gathers.
const (
	recordBytes = plan.RecordBytes
	// recordWindow is how far ahead such neighbours are looked for, in operations.
	recordWindow = 96
)

// recordAround returns the load v with the later loads of its neighbours, in the order of their addresses.
func (w *widener) recordAround(v *ir.Value) []*ir.Value {
	fields, size := []*ir.Value{v}, int64(v.Type.Size())
	isPlainWord := !v.Type.IsVector() && !v.Type.IsPtr() && size >= 4 && !v.HasEffects()
	if !isPlainWord || !w.k.Rules.Has(rule.Records) {
		return fields
	}
	base, offset := analysis.SplitOffset(v.Args[0])
	byOffset := map[int64]*ir.Value{}
	for _, next := range w.rest[:min(len(w.rest), recordWindow)] {
		if next.HasEffects() {
			break
		}
		if next.Op == ir.OpLoad && next.Type == v.Type && w.values[next.ID] == nil {
			if nextBase, at := analysis.SplitOffset(next.Args[0]); nextBase == base {
				byOffset[at] = next
			}
		}
	}
	hasRoom := func() bool { return int64(len(fields))*size < recordBytes }
	for at := offset + size; byOffset[at] != nil && hasRoom(); at += size {
		fields = append(fields, byOffset[at])
	}
	for at := offset - size; byOffset[at] != nil && hasRoom(); at -= size {
		fields = slices.Insert(fields, 0, byOffset[at])
	}
	return fields
}

// loadRecord reads v along with its neighbours. The function loads a type from some bytes past v's address.
func (w *widener) loadRecord(v *ir.Value, load func(t ir.Type, offset int64) *ir.Value) *ir.Value {
	fields := w.recordAround(v)
	if len(fields) == 1 {
		return like(v, load(v.Type, 0))
	}
	record := load(v.Type.Vector(len(fields)), -int64(slices.Index(fields, v)*v.Type.Size()))
	for i, field := range fields {
		w.values[field.ID] = w.out.Extract(record, i*w.width, w.width)
	}
	return w.values[v.ID]
}
