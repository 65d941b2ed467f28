package types

import (
	"math/bits"

	"github.com/weftcl/weft/internal/ir"
)

// MaxSize bounds the size of any type in bytes, which keeps all arithmetic on offsets from overflowing.
const MaxSize = 1 << 46

var scalarSizes = [KindFunc + 1]int64{
	KindInvalid: 1, KindVoid: 1, KindBool: 1, KindChar: 1, KindUChar: 1, KindShort: 2, KindUShort: 2, KindInt: 4,
	KindUInt: 4, KindLong: 8, KindULong: 8, KindHalf: 2, KindFloat: 4, KindDouble: 8, KindPointer: 8,
	KindSampler: 4, KindEvent: 8, KindImage: 8, KindFunc: 1,
	KindReserveID: 8, KindQueue: 8, KindDeviceEvent: 8, KindPipe: 8, KindBlock: 8,
}

// Record is a struct or union. It is incomplete until Complete is called.
type Record struct {
	Tag       string
	Union     bool
	Fields    []Field
	Completed bool
	Depth     int32 // how many types nest inside it
	HasConst  bool  // some member, at any depth, is const
	size      int64
	alignment int64
	byName    map[string]int // only where a search of Fields would be slow
}

// Field is a member of a record. A struct or union with no name lends its members to the record.
type Field struct {
	Name   string
	Type   *Type
	Offset int64
	// Packed and Alignment come from attributes.
	Packed    bool
	Alignment int64
}

// NewRecord returns the type of an incomplete struct or union.
func NewRecord(tag string, union bool) *Type {
	return &Type{Kind: KindRecord, Record: &Record{Tag: tag, Union: union, alignment: 1}}
}

// Complete lays out the fields. The record is aligned to at least alignment, and no field to more than
// pack unless that is 0. It reports whether the size is within MaxSize.
func (r *Record) Complete(fields []Field, alignment, pack int64) bool {
	r.Fields, r.Completed, r.alignment = fields, true, max(alignment, 1)
	fits := true
	for i := range fields {
		field := &fields[i]
		align := field.Type.Align()
		if field.Packed {
			align = 1
		}
		if align = max(align, field.Alignment); pack != 0 {
			align = min(align, pack)
		}
		if !r.Union {
			field.Offset = ir.AlignUp(r.size, align)
		}
		r.size, r.alignment = max(r.size, field.Offset+field.Type.Size()), max(r.alignment, align)
		if r.size > MaxSize {
			r.size, fits = 0, false
		}
		r.Depth = max(r.Depth, field.Type.Nesting()+1)
		r.HasConst = r.HasConst || field.Type.HasConst()
	}
	r.size = ir.AlignUp(r.size, r.alignment)
	r.index()
	return fits
}

func (r *Record) index() {
	const fewFields = 16
	if len(r.Fields) <= fewFields {
		return
	}
	r.byName = make(map[string]int, len(r.Fields))
	for i := range r.Fields {
		r.Fields[i].EachName(func(name string) { r.byName[name] = i })
	}
}

// EachName visits the name of f or, if it has none, the names that it lends.
func (f *Field) EachName(visit func(string)) {
	if f.Name != "" {
		visit(f.Name)
		return
	}
	for i := range f.Type.Record.Fields {
		f.Type.Record.Fields[i].EachName(visit)
	}
}

// Find returns the index of the field that has the name or lends it, or -1.
func (r *Record) Find(name string) int {
	if r.byName != nil {
		if i, ok := r.byName[name]; ok {
			return i
		}
		return -1
	}
	for i := range r.Fields {
		if field := &r.Fields[i]; field.Name == name || field.Name == "" && field.Type.Record.Find(name) >= 0 {
			return i
		}
	}
	return -1
}

// Size returns the size in bytes.
func (t *Type) Size() int64 {
	switch {
	case t.IsArray():
		return t.Elem.Size() * max(t.Len, 0)
	case t.IsRecord():
		return t.Record.size
	}
	return scalarSizes[t.Kind] * int64(t.PaddedLanes())
}

// PaddedLanes returns the lanes that t has room for in memory, a power of 2: a vector of three takes four.
func (t *Type) PaddedLanes() int { return 1 << bits.Len16(max(t.Lanes, 1)-1) }

// LaneSize returns the size in bytes of one lane of an arithmetic type.
func (t *Type) LaneSize() int64 { return scalarSizes[t.Kind] }

// Bits returns the width of one lane of an arithmetic type.
func (t *Type) Bits() int { return int(t.LaneSize()) * 8 }

// Align returns the alignment in bytes.
func (t *Type) Align() int64 {
	switch {
	case t.alignment != 0:
		return t.alignment
	case t.IsArray():
		return t.Elem.Align()
	case t.IsRecord():
		return t.Record.alignment
	}
	return t.Size()
}

// IsComplete reports whether objects of type t have a known size.
func (t *Type) IsComplete() bool {
	switch t.Kind {
	case KindVoid, KindFunc:
		return false
	case KindArray:
		return t.Len != UnknownLen
	case KindRecord:
		return t.Record.Completed
	}
	return true
}

// HasConst reports whether an object of type t, or a part of one, is const.
func (t *Type) HasConst() bool {
	t = t.Innermost()
	return t.Quals&Const != 0 || t.IsRecord() && t.Record.HasConst
}

// Nesting returns how many types nest inside t, counting the members of the records that it holds.
func (t *Type) Nesting() int32 {
	if inner := t.Innermost(); inner.IsRecord() {
		return t.Depth + inner.Record.Depth
	}
	return t.Depth
}

var irTypes = [KindFunc + 1]ir.Type{
	KindBool: ir.Bool, KindChar: ir.I8, KindUChar: ir.I8, KindShort: ir.I16, KindUShort: ir.I16, KindInt: ir.I32,
	KindUInt: ir.I32, KindLong: ir.I64, KindULong: ir.I64, KindHalf: ir.I16, KindFloat: ir.F32, KindDouble: ir.F64,
	KindSampler: ir.I32, KindEvent: ir.I64, KindReserveID: ir.I64, KindQueue: ir.I64, KindDeviceEvent: ir.I64,
	KindPipe: ir.Ptr(ir.SpaceGlobal), KindBlock: ir.Ptr(ir.SpaceGeneric),
}

// IR returns the type of the IR values that hold a t. It is void for an aggregate, which stays in memory.
func (t *Type) IR() ir.Type {
	switch {
	case t.IsPointer():
		return ir.Ptr(t.Elem.Space.IR())
	case t.Kind == KindImage:
		return ir.Ptr(ir.SpaceConstant)
	case t.IsVector():
		return irTypes[t.Kind].Vector(int(t.Lanes))
	}
	return irTypes[t.Kind]
}
