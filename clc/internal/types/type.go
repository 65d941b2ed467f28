// Package types describes the types of OpenCL C: their qualifiers, layout, compatibility and spelling.
package types

import "github.com/weftcl/weft/internal/ir"

// Kind is the family of a type. A vector has the kind of its lanes, and an enum that of its integer type.
type Kind uint8

// The kinds. The arithmetic ones are in order of rank, each unsigned integer after its signed twin.
const (
	KindInvalid Kind = iota // stands for a type that had an error, and silences further ones
	KindVoid
	KindBool
	KindChar
	KindUChar
	KindShort
	KindUShort
	KindInt
	KindUInt
	KindLong
	KindULong
	KindHalf
	KindFloat
	KindDouble
	KindPointer
	KindReserveID
	KindQueue
	KindDeviceEvent
	KindSampler
	KindEvent
	KindPipe
	KindBlock
	KindImage
	KindArray
	KindRecord
	KindFunc
)

// Type is immutable once built, except that a Record is completed in place.
type Type struct {
	Kind      Kind
	Lanes     uint16 // of an arithmetic type, 1 for a scalar
	Quals     Quals
	Space     Space
	Image     ir.ImageKind
	Access    ir.Access // of an image or a pipe; AccessNone reads as AccessReadOnly
	Variadic  bool
	Depth     int32 // how many types nest inside this one, not counting the members of a record
	Len       int64 // of an array, or UnknownLen
	Elem      *Type // what a pointer points to, an array or a pipe holds or a function returns; the function of a block
	Params    []*Type
	Record    *Record
	Name      string // the typedef name or "enum tag" by which the source reached this type, if any
	alignment int64  // from an attribute on a typedef
	plain     *Type  // the unqualified type, if this is not it
}

// UnknownLen is the Len of an array declared with [].
const UnknownLen = -1

// MaxLanes is the length of the longest vector.
const MaxLanes = 256

var arithmetic = func() (table [KindDouble + 1][6]Type) {
	for kind := range table {
		for _, lanes := range [...]uint16{1, 2, 3, 4, 8, 16} {
			table[kind][laneSlots[lanes]-1] = Type{Kind: Kind(kind), Lanes: lanes}
		}
	}
	return table
}()

var laneSlots = [...]uint8{1: 1, 2: 2, 3: 3, 4: 4, 8: 5, 16: 6}

// The types that need no arguments.
var (
	Invalid = &Type{}
	Void    = &Type{Kind: KindVoid}
	Sampler = &Type{Kind: KindSampler}
	Event   = &Type{Kind: KindEvent}
	Bool    = Arithmetic(KindBool, 1)
	Char    = Arithmetic(KindChar, 1)
	Int     = Arithmetic(KindInt, 1)
	UInt    = Arithmetic(KindUInt, 1)
	Long    = Arithmetic(KindLong, 1)
	ULong   = Arithmetic(KindULong, 1)
	Half    = Arithmetic(KindHalf, 1)
	Float   = Arithmetic(KindFloat, 1)
	Double  = Arithmetic(KindDouble, 1)
	Size    = &Type{Kind: KindULong, Lanes: 1, Name: "size_t"}
	PtrDiff = &Type{Kind: KindLong, Lanes: 1, Name: "ptrdiff_t"}
)

// StandardLanes reports whether OpenCL C itself has scalars or vectors of n lanes.
func StandardLanes(n int64) bool { return n > 0 && n < int64(len(laneSlots)) && laneSlots[n] != 0 }

// Arithmetic returns the scalar or vector type with 1 to MaxLanes lanes.
func Arithmetic(kind Kind, lanes int) *Type {
	if !StandardLanes(int64(lanes)) {
		return &Type{Kind: kind, Lanes: uint16(lanes)}
	}
	return &arithmetic[kind][laneSlots[lanes]-1]
}

// PointerTo returns the type of a pointer to elem.
func PointerTo(elem *Type) *Type { return &Type{Kind: KindPointer, Elem: elem, Depth: elem.Depth + 1} }

// ArrayOf returns the type of an array, which shares the qualifiers of its elements.
func ArrayOf(elem *Type, length int64) *Type {
	return &Type{Kind: KindArray, Elem: elem, Len: length, Quals: elem.Quals, Space: elem.Space, Depth: elem.Depth + 1}
}

// FuncOf returns the type of a function.
func FuncOf(result *Type, params []*Type, variadic bool) *Type {
	return &Type{Kind: KindFunc, Elem: result, Params: params, Variadic: variadic, Depth: result.Depth + 1}
}

// Named returns t as reached through a typedef or an enum tag, with its own alignment unless that is 0.
func (t *Type) Named(name string, alignment int64) *Type {
	named := *t
	named.Name = name
	if alignment != 0 {
		named.alignment = alignment
	}
	if t.plain != nil && alignment != 0 {
		named.plain = t.plain.Named(t.plain.Name, alignment)
	}
	return &named
}

// Scalar returns the type of one lane of an arithmetic type.
func (t *Type) Scalar() *Type { return Arithmetic(t.Kind, 1) }

// Vector returns the arithmetic type t with another number of lanes.
func (t *Type) Vector(lanes int) *Type { return Arithmetic(t.Kind, lanes) }

// Like returns the type with the kind of t and as many lanes as other.
func (t *Type) Like(other *Type) *Type { return t.Vector(int(other.Lanes)) }

// Truth returns the type of a comparison of two values of type t.
func (t *Type) Truth() *Type {
	switch {
	case !t.IsVector():
		return Int
	case t.Kind == KindHalf:
		return Arithmetic(KindShort, int(t.Lanes))
	case t.Kind == KindFloat:
		return Int.Like(t)
	case t.Kind == KindDouble:
		return Long.Like(t)
	case t.IsSigned():
		return t.Like(t)
	}
	return Arithmetic(t.Kind-1, int(t.Lanes))
}

// Promoted applies the integer promotions, which leave vectors alone.
func (t *Type) Promoted() *Type {
	if t.IsInteger() && t.Kind < KindInt {
		return Int
	}
	return t
}

// IsInvalid reports whether t stands for an error.
func (t *Type) IsInvalid() bool { return t.Kind == KindInvalid }

// IsVoid reports whether t is void.
func (t *Type) IsVoid() bool { return t.Kind == KindVoid }

// IsNumeric reports whether t is an arithmetic scalar or a vector.
func (t *Type) IsNumeric() bool { return t.Lanes > 0 }

// IsArithmetic reports whether t is an integer or floating-point scalar.
func (t *Type) IsArithmetic() bool { return t.Lanes == 1 }

// IsVector reports whether t has several lanes.
func (t *Type) IsVector() bool { return t.Lanes > 1 }

// HasIntegers reports whether t is an integer or a vector of them.
func (t *Type) HasIntegers() bool { return t.Kind >= KindBool && t.Kind <= KindULong }

// HasFloats reports whether t is a floating-point scalar or vector.
func (t *Type) HasFloats() bool { return t.Kind >= KindHalf && t.Kind <= KindDouble }

// IsInteger reports whether t is an integer scalar, bool and enums included.
func (t *Type) IsInteger() bool { return t.Lanes == 1 && t.HasIntegers() }

// IsSigned reports whether the lanes of t are signed integers.
func (t *Type) IsSigned() bool { return t.HasIntegers() && (t.Kind-KindBool)%2 == 1 }

// IsPointer reports whether t is a pointer.
func (t *Type) IsPointer() bool { return t.Kind == KindPointer }

// IsScalar reports whether t is an arithmetic scalar or a pointer.
func (t *Type) IsScalar() bool { return t.IsArithmetic() || t.IsPointer() }

// IsArray reports whether t is an array.
func (t *Type) IsArray() bool { return t.Kind == KindArray }

// IsRecord reports whether t is a struct or a union.
func (t *Type) IsRecord() bool { return t.Kind == KindRecord }

// IsAggregate reports whether t is an array, a struct or a union.
func (t *Type) IsAggregate() bool { return t.IsArray() || t.IsRecord() }

// IsFunc reports whether t is a function.
func (t *Type) IsFunc() bool { return t.Kind == KindFunc }

// IsOpaque reports whether t is an image, a sampler, an event_t, a pipe or a block.
func (t *Type) IsOpaque() bool { return t.Kind >= KindSampler && t.Kind <= KindImage }

// Innermost returns the type of the elements of an array of any rank, or else t.
func (t *Type) Innermost() *Type {
	for t.IsArray() {
		t = t.Elem
	}
	return t
}

// ImageAccess returns what a kernel may do with an image or a pipe of type t.
func (t *Type) ImageAccess() ir.Access { return max(t.Access, ir.AccessReadOnly) }

// Compatible reports whether a and b are the same type but for their own qualifiers.
func Compatible(a, b *Type) bool {
	if a == b {
		return true
	}
	if a.Kind != b.Kind || a.Lanes != b.Lanes || a.Record != b.Record {
		return false
	}
	switch a.Kind {
	case KindImage:
		return a.Image == b.Image && a.ImageAccess() == b.ImageAccess()
	case KindPipe, KindBlock:
		return a.ImageAccess() == b.ImageAccess() && Compatible(a.Elem, b.Elem)
	case KindPointer:
		return Identical(a.Elem, b.Elem)
	case KindArray:
		return (a.Len == b.Len || a.Len == UnknownLen || b.Len == UnknownLen) && Compatible(a.Elem, b.Elem)
	case KindFunc:
		return Compatible(a.Elem, b.Elem) && SameParams(a, b)
	}
	return true
}

// Identical reports whether a and b are compatible and equally qualified.
func Identical(a, b *Type) bool { return a.Quals == b.Quals && a.Space == b.Space && Compatible(a, b) }

// SameParams reports whether two function types take the same arguments.
func SameParams(a, b *Type) bool {
	if len(a.Params) != len(b.Params) || a.Variadic != b.Variadic {
		return false
	}
	for i, param := range a.Params {
		if !Compatible(param, b.Params[i]) {
			return false
		}
	}
	return true
}

// Common returns the type to which the usual arithmetic conversions bring two arithmetic scalars.
func Common(a, b *Type) *Type {
	if a.Kind < b.Kind {
		a = b
	}
	return a.Promoted()
}
