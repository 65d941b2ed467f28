package spirv

import (
	"fmt"
	"strings"

	"github.com/weftcl/weft/clc/internal/check"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// kinds is a set of kinds of type. A vector has the kind of its lanes.
type kinds uint16

const (
	kindVoid kinds = 1 << iota
	kindBool
	kindInt
	kindFloat
	kindPointer
	kindArray
	kindStruct
	kindImage
	kindSampler
	kindPipe
	kindHandle // an event, a queue or a reservation
	kindSampledImage
	kindOpaque // what can only be pointed to

	numbers    = kindInt | kindFloat
	lanes      = kindBool | numbers
	aggregates = kindArray | kindStruct
	storable   = lanes | kindPointer | aggregates | kindImage | kindSampler | kindPipe | kindHandle
	anyKind    = ^kinds(0)
)

// dataType is a type of SPIR-V.
type dataType struct {
	kind kinds
	// ir is the type of its values. That of an aggregate is Void, since it lives in memory. A vector of truth
	// values is one of I32, with all bits set for true, as in OpenCL C.
	ir ir.Type
	// c is the OpenCL C type of a scalar or vector, signed if it has integers.
	c           *types.Type
	name        string // in OpenCL C
	size, align int64
	depth       int

	elem    *dataType // of a vector, array or pointer, or the image of a sampled image
	length  int64     // of a vector, array or struct
	members []member
	image   ir.ImageKind
	access  ir.Access
	forward bool       // a pointer whose elem is still to come
	layout  *ir.Layout // once the host has needed it
}

type member struct {
	t      *dataType
	offset int64
}

func (t *dataType) is(k kinds) bool { return t.kind&k != 0 }

func (t *dataType) isVector() bool { return t.ir.IsVector() }

// lane returns the type of a vector's lanes, and any other type itself.
func (t *dataType) lane() *dataType {
	if t.isVector() {
		return t.elem
	}
	return t
}

// fits reports whether a value of one type can stand for one of the other. Producers declare some types twice.
func (t *dataType) fits(other *dataType) bool {
	return t.kind == other.kind && t.ir == other.ir && t.size == other.size
}

// number returns the OpenCL C type of a scalar or vector, whose integers have the given sign.
func (t *dataType) number(s sign) *types.Type {
	if t.is(kindInt) && s == unsigned {
		return types.Arithmetic(t.c.Kind+1, t.ir.Len())
	}
	return t.c
}

func (t *dataType) String() string {
	switch {
	case t.is(kindPointer):
		return t.ir.Space.String() + " " + t.elem.bareName() + "*"
	case t.access != ir.AccessNone:
		return [...]string{"", "read_only ", "write_only ", "read_write "}[t.access] + t.name
	}
	return t.name
}

// bareName has no qualifiers. It stops at the second star, since pointers may form a cycle.
func (t *dataType) bareName() string {
	if t.is(kindPointer) {
		return t.elem.name + "*"
	}
	return t.name
}

func (r *reader) dataType(k kinds) *dataType {
	t := read[*dataType](r, "a type")
	r.expect(t, k)
	return t
}

func (r *reader) expect(t *dataType, k kinds) {
	if !t.is(k) {
		r.failf("the type %s is not allowed here", t)
	}
}

func (r *reader) expectFit(t, wanted *dataType) {
	if !t.fits(wanted) {
		r.failf("found the type %s where %s is needed", t, wanted)
	}
}

// part returns a lane, element or member of t.
func (r *reader) part(t *dataType, index uint64) member {
	if index >= uint64(t.length) {
		r.failf("the type %s has no part %d", t, index)
	}
	if t.is(kindStruct) {
		return t.members[index]
	}
	return member{t.elem, int64(index) * t.stride()}
}

// stride is the distance between the lanes of a vector or the elements of an array.
func (t *dataType) stride() int64 {
	if t.isVector() {
		return int64(t.ir.ElemSize())
	}
	return t.elem.size
}

func typeDeclarations() []rule[declaration] {
	declare := func(read func(*reader, *entity) *dataType) declaration {
		return func(r *reader) {
			e := r.entity()
			r.define(e, read(r, e))
		}
	}
	plain := func(t *dataType) declaration { return func(r *reader) { r.define(r.entity(), new(*t)) } }
	return []rule[declaration]{
		{19, "TypeVoid", plain(&dataType{kind: kindVoid, name: "void"})},
		{opTypeBool, "TypeBool", plain(numberType(kindBool, types.Bool))},
		{opTypeInt, "TypeInt", declare((*reader).intType)},
		{opTypeFloat, "TypeFloat", declare((*reader).floatType)},
		{23, "TypeVector", declare((*reader).vectorType)},
		{25, "TypeImage", declare((*reader).imageType)},
		{26, "TypeSampler", plain(handleType(kindSampler, "sampler_t", types.Sampler.IR()))},
		{27, "TypeSampledImage", declare((*reader).sampledImageType)},
		{28, "TypeArray", declare((*reader).arrayType)},
		{30, "TypeStruct", declare((*reader).structType)},
		{31, "TypeOpaque", declare(func(r *reader, _ *entity) *dataType { return opaqueType(r.string()) })},
		{32, "TypePointer", (*reader).declarePointer},
		{33, "TypeFunction", plain(opaqueType("function"))}, // a function's own instructions give the same types
		{34, "TypeEvent", plain(handleType(kindHandle, "event_t", types.Event.IR()))},
		{35, "TypeDeviceEvent", plain(handleType(kindHandle, "clk_event_t", ir.I64))},
		{36, "TypeReserveId", plain(handleType(kindHandle, reservationName, ir.I64))},
		{37, "TypeQueue", plain(handleType(kindHandle, queueName, ir.I64))},
		{38, "TypePipe", declare((*reader).pipeType)},
		{39, "TypeForwardPointer", declare((*reader).forwardPointer)},
	}
}

const (
	reservationName = "reserve_id_t"
	queueName       = "queue_t"
)

func numberType(kind kinds, c *types.Type) *dataType {
	return &dataType{kind: kind, ir: c.IR(), c: c, name: c.String(), size: c.Size(), align: c.Size()}
}

func handleType(kind kinds, name string, t ir.Type) *dataType {
	return &dataType{kind: kind, ir: t, name: name, size: int64(t.Size()), align: int64(t.Size())}
}

func opaqueType(name string) *dataType { return &dataType{kind: kindOpaque, name: name} }

func pointerType(space ir.Space, elem *dataType) *dataType {
	t := handleType(kindPointer, "void*", ir.Ptr(space))
	t.elem = elem
	return t
}

func (r *reader) sized(kind kinds, choices ...*types.Type) *dataType {
	width := r.word()
	for _, c := range choices {
		if uint32(c.Bits()) == width {
			return numberType(kind, c)
		}
	}
	r.failf("OpenCL has no such type of %d bits", width)
	return nil
}

func (r *reader) intType(*entity) *dataType {
	return r.sized(kindInt, types.Char, types.Arithmetic(types.KindShort, 1), types.Int, types.Long)
}

func (r *reader) floatType(*entity) *dataType {
	t := r.sized(kindFloat, types.Half, types.Float, types.Double)
	if r.more() {
		r.failf("OpenCL has only the encodings of IEEE 754")
	}
	return t
}

func (r *reader) vectorType(*entity) *dataType {
	elem, length := r.dataType(lanes), int64(r.word())
	if elem.isVector() || length == 1 || !types.StandardLanes(length) {
		r.failf("a vector has 2, 3, 4, 8 or 16 scalars")
	}
	t := numberType(elem.kind, elem.c.Vector(int(length)))
	if elem.is(kindBool) {
		t = numberType(kindBool, types.Int.Vector(int(length)))
		t.name = fmt.Sprint("bool", length)
	}
	t.elem, t.length = elem, length
	return t
}

func (r *reader) arrayType(*entity) *dataType {
	elem, length := r.dataType(storable), r.integer()
	if length > uint64(types.MaxSize/max(elem.size, 1)) {
		r.failf("the array is too large")
	}
	t := &dataType{kind: kindArray, elem: elem, length: int64(length), size: elem.size * int64(length), align: elem.align}
	t.name = fmt.Sprintf("%.80s[%d]", elem.bareName(), length)
	r.nest(t, elem)
	return t
}

func (r *reader) structType(e *entity) *dataType {
	t := &dataType{kind: kindStruct, align: 1, name: structName(e)}
	for r.more() {
		m := member{t: r.dataType(storable), offset: t.size}
		if !e.has(decorationPacked) {
			m.offset, t.align = ir.AlignUp(t.size, m.t.align), max(t.align, m.t.align)
		}
		if t.members, t.size = append(t.members, m), m.offset+m.t.size; t.size > types.MaxSize {
			r.failf("the struct is too large")
		}
		r.nest(t, m.t)
	}
	t.size, t.length = ir.AlignUp(t.size, t.align), int64(len(t.members))
	return t
}

// structName turns LLVM's "struct.point" back into "struct point".
func structName(e *entity) string {
	if keyword, tag, ok := strings.Cut(e.name, "."); ok {
		return keyword + " " + tag
	}
	return strings.TrimSpace("struct " + e.name)
}

func (r *reader) nest(outer, inner *dataType) {
	if outer.depth = max(outer.depth, inner.depth+1); outer.depth > check.MaxTypeDepth {
		r.failf("types nest more than %d deep", check.MaxTypeDepth)
	}
}

// space reads a storage class. Built-in variables, which are inputs, get private copies.
func (r *reader) space() ir.Space {
	const uniformConstant, input, workgroup, crossWorkgroup, function, generic = 0, 1, 4, 5, 7, 8
	switch class := r.word(); class {
	case uniformConstant:
		return ir.SpaceConstant
	case workgroup:
		return ir.SpaceLocal
	case crossWorkgroup:
		return ir.SpaceGlobal
	case generic:
		return ir.SpaceGeneric
	default:
		if class != input && class != function {
			r.failf("%d is no storage class of OpenCL", class)
		}
		return ir.SpacePrivate
	}
}

func (r *reader) forwardPointer(*entity) *dataType {
	t := pointerType(r.space(), opaqueType("void"))
	t.forward = true
	return t
}

func (r *reader) declarePointer() {
	e, t := r.entity(), pointerType(r.space(), r.dataType(anyKind))
	if known, ok := e.meaning.(*dataType); ok && known.forward {
		r.expectFit(t, known)
		*known = *t
		return
	}
	r.define(e, t)
}

func (r *reader) accessQualifier() ir.Access {
	return choose(r, "access qualifier", ir.AccessReadOnly, ir.AccessWriteOnly, ir.AccessReadWrite)
}

func (r *reader) pipeType(*entity) *dataType {
	t := handleType(kindPipe, "pipe", ir.Ptr(ir.SpaceGlobal))
	t.access = r.accessQualifier()
	return t
}
