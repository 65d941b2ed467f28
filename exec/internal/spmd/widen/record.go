package widen

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Where each lane reads a struct or a row of its own, neighbouring fields come cheaper together: a few wide loads
// for each lane and a transposition take the place of several gathers. Narrow fields are cut out of whole words.
const (
	// recordBytes is the most that strided lanes read at once, and gatheredBytes the most that those of a gather do.
	recordBytes, gatheredBytes = plan.RecordBytes, 3 * plan.RecordBytes
	// recordWindow is how far ahead such neighbours are looked for, in operations.
	recordWindow = 160
)

// fieldOffset returns the constant part of the address of a load or store.
func fieldOffset(access *ir.Value) int64 {
	_, offset := analysis.SplitOffset(access.Args[0])
	return offset
}

func fieldEnd(access *ir.Value) int64 { return fieldOffset(access) + access.AccessSize() }

// wordOf returns the integer in which a field is read along with others.
func wordOf(load *ir.Value) ir.Type { return ir.Int(max(load.Type.Bits(), 32)) }

// recordAround returns the load v with the later loads of its neighbours, in the order of their addresses.
func (w *widener) recordAround(v *ir.Value, limit int64) []*ir.Value {
	isField := func(load *ir.Value) bool {
		staysWhole := w.k.WholeVectors && load.Type.IsVector()
		return load.Op == ir.OpLoad && !load.Type.IsPtr() && !load.HasEffects() && !staysWhole
	}
	fields := []*ir.Value{v}
	if !isField(v) || !w.k.Rules.Has(rule.Records) {
		return fields
	}
	base, _ := analysis.SplitOffset(v.Args[0])
	starts, ends := map[int64]*ir.Value{}, map[int64]*ir.Value{}
	for _, next := range w.rest[:min(len(w.rest), recordWindow)] {
		if next.HasEffects() {
			break
		}
		if isField(next) && wordOf(next) == wordOf(v) && w.values[next.ID] == nil {
			if nextBase, at := analysis.SplitOffset(next.Args[0]); nextBase == base {
				starts[at], ends[fieldEnd(next)] = next, next
			}
		}
	}
	start, end := fieldOffset(v), fieldEnd(v)
	for next := starts[end]; next != nil && fieldEnd(next)-start <= limit; next = starts[end] {
		fields, end = append(fields, next), fieldEnd(next)
	}
	for next := ends[start]; next != nil && end-fieldOffset(next) <= limit; next = ends[start] {
		fields, start = slices.Insert(fields, 0, next), fieldOffset(next)
	}
	for len(fields) > 1 && !fillsWords(fields) {
		if fields[len(fields)-1] != v {
			fields = fields[:len(fields)-1]
		} else {
			fields = fields[1:]
		}
	}
	return fields
}

// fillsWords reports whether adjacent fields come to whole words, and no component lies in two.
func fillsWords(fields []*ir.Value) bool {
	start := fieldOffset(fields[0])
	straddles := func(field *ir.Value) bool { return (fieldOffset(field)-start)%int64(field.Type.ElemSize()) != 0 }
	return (fieldEnd(fields[len(fields)-1])-start)%int64(wordOf(fields[0]).Size()) == 0 && !slices.ContainsFunc(fields, straddles)
}

// loadRecord reads v along with its neighbours, up to some bytes in all. The function loads a type from some bytes past
// v's address.
func (w *widener) loadRecord(v *ir.Value, limit int64, load func(t ir.Type, offset int64) *ir.Value) *ir.Value {
	fields := w.recordAround(v, limit)
	if len(fields) == 1 {
		return like(v, load(v.Type, 0))
	}
	word, start := wordOf(v), fieldOffset(fields[0])
	if !slices.ContainsFunc(fields, func(field *ir.Value) bool { return !field.Type.IsFloat() }) {
		word = v.Type.Elem()
	}
	record := load(word.Vector(int(fieldEnd(fields[len(fields)-1])-start)/word.Size()), start-fieldOffset(v))
	for _, field := range fields {
		components := make([]*ir.Value, field.Type.Len())
		for i := range components {
			components[i] = w.cutOut(record, int(fieldOffset(field)-start)+i*field.Type.ElemSize(), field.Type.Elem())
		}
		w.values[field.ID] = w.out.Concat(components...)
	}
	return w.values[v.ID]
}

// cutOut returns all lanes of the scalar that lies some bytes into a record.
func (w *widener) cutOut(record *ir.Value, offset int, t ir.Type) *ir.Value {
	size := record.Type.ElemSize()
	word := w.out.Extract(record, offset/size*w.width, w.width)
	if t.Size() == size {
		return w.out.Bitcast(w.wideType(t), word)
	}
	return w.out.Convert(ir.OpTrunc, w.wideType(t), w.out.BinaryInt(ir.OpLShr, word, int64(8*(offset%size))))
}
