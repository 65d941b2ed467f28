package ir

import "strconv"

// Kind is the type of one lane. Integers carry no sign, and a half is stored as an I16.
type Kind uint8

// The kinds.
const (
	KindVoid Kind = iota
	KindBool
	KindI8
	KindI16
	KindI32
	KindI64
	KindF32
	KindF64
	KindPtr
)

var kinds = [...]struct {
	name string
	bits int
}{
	KindVoid: {"void", 0}, KindBool: {"bool", 1},
	KindI8: {"i8", 8}, KindI16: {"i16", 16}, KindI32: {"i32", 32}, KindI64: {"i64", 64},
	KindF32: {"f32", 32}, KindF64: {"f64", 64}, KindPtr: {"ptr", 64},
}

func (k Kind) String() string { return kinds[k].name }

// Space is an OpenCL address space. All spaces share one flat 64-bit range of addresses.
type Space uint8

// The address spaces.
const (
	SpacePrivate Space = iota
	SpaceGlobal
	SpaceConstant
	SpaceLocal
	SpaceGeneric
)

func (s Space) String() string {
	return [...]string{"private", "global", "constant", "local", "generic"}[s]
}

// Type is a scalar or a vector of any length. A vector of Bool is a mask. Bool never lives in
// memory, and there are no vectors of pointers: per-lane addresses are vectors of I64.
type Type struct {
	Kind  Kind
	Space Space // of a pointer
	Lanes uint16
}

// The scalar types.
var (
	Void = Type{}
	Bool = Type{Kind: KindBool, Lanes: 1}
	I8   = Type{Kind: KindI8, Lanes: 1}
	I16  = Type{Kind: KindI16, Lanes: 1}
	I32  = Type{Kind: KindI32, Lanes: 1}
	I64  = Type{Kind: KindI64, Lanes: 1}
	F32  = Type{Kind: KindF32, Lanes: 1}
	F64  = Type{Kind: KindF64, Lanes: 1}
)

// Ptr returns the type of a pointer into space.
func Ptr(space Space) Type { return Type{Kind: KindPtr, Space: space, Lanes: 1} }

// Int returns the integer type of 8, 16, 32 or 64 bits.
func Int(bits int) Type {
	switch bits {
	case 8:
		return I8
	case 16:
		return I16
	case 32:
		return I32
	}
	return I64
}

// Vector returns t with the given number of lanes; one lane is a scalar.
func (t Type) Vector(lanes int) Type {
	t.Lanes = uint16(lanes)
	return t
}

// Elem returns the type of one lane.
func (t Type) Elem() Type { return t.Vector(1) }

// Like returns the element type of t with as many lanes as other.
func (t Type) Like(other Type) Type { return t.Vector(other.Len()) }

// Len returns the number of lanes.
func (t Type) Len() int { return int(t.Lanes) }

// Bits returns the width of one lane.
func (t Type) Bits() int { return kinds[t.Kind].bits }

// ElemSize returns the bytes that one lane takes in memory.
func (t Type) ElemSize() int { return t.Bits() / 8 }

// Size returns the bytes that a load or store of t touches.
func (t Type) Size() int { return t.ElemSize() * t.Len() }

// IsVector reports whether t has several lanes.
func (t Type) IsVector() bool { return t.Lanes > 1 }

// IsBool reports whether the lanes of t are truth values.
func (t Type) IsBool() bool { return t.Kind == KindBool }

// IsInt reports whether the lanes of t are integers.
func (t Type) IsInt() bool { return t.Kind >= KindI8 && t.Kind <= KindI64 }

// IsFloat reports whether the lanes of t are floating-point numbers.
func (t Type) IsFloat() bool { return t.Kind == KindF32 || t.Kind == KindF64 }

// IsPtr reports whether t is a pointer.
func (t Type) IsPtr() bool { return t.Kind == KindPtr }

func (t Type) isValid() bool {
	if t.IsPtr() {
		return t.Lanes == 1
	}
	return t.Space == 0 && (t.Kind == KindVoid) == (t.Lanes == 0)
}

// Wrap keeps the bits that fit one lane.
func (t Type) Wrap(bits uint64) uint64 { return bits & (^uint64(0) >> (64 - t.Bits())) }

// Signed reads one lane's bits as a two's complement number.
func (t Type) Signed(bits uint64) int64 {
	unused := 64 - t.Bits()
	return int64(bits<<unused) >> unused
}

// MinSigned returns the least signed number that one lane holds.
func (t Type) MinSigned() int64 { return -1 << (t.Bits() - 1) }

// MaxSigned returns the greatest signed number that one lane holds.
func (t Type) MaxSigned() int64 { return ^t.MinSigned() }

// String spells t as the text form does: i32, f32x4, ptr.global.
func (t Type) String() string {
	switch {
	case t.IsPtr():
		return "ptr." + t.Space.String()
	case t.IsVector():
		return t.Kind.String() + "x" + strconv.Itoa(t.Len())
	}
	return t.Kind.String()
}

// AlignUp rounds n up to a multiple of align.
func AlignUp(n, align int64) int64 { return (n + align - 1) / align * align }
