package types

import "github.com/weftcl/weft/internal/ir"

// Quals is a set of C's type qualifiers.
type Quals uint8

// The qualifiers.
const (
	Const Quals = 1 << iota
	Volatile
	Restrict
)

// Space is an address space qualifier. What a pointer points to always has one.
type Space uint8

// The address spaces, in the order of the IR's.
const (
	NoSpace Space = iota
	Private
	Global
	Constant
	Local
	Generic
)

// IR returns the space as the IR names it. An object with no qualifier is private.
func (s Space) IR() ir.Space { return ir.Space(max(s, Private) - Private) }

// Contains reports whether a pointer into inner converts implicitly to a pointer into s.
func (s Space) Contains(inner Space) bool { return s == inner || s == Generic && inner != Constant }

func (s Space) String() string { return "__" + s.IR().String() }

// Qualified returns t with more qualifiers, and in space unless that is NoSpace.
func (t *Type) Qualified(quals Quals, space Space) *Type {
	if space == NoSpace {
		space = t.Space
	}
	if t.Quals&quals == quals && t.Space == space || t.IsInvalid() {
		return t
	}
	qualified := *t
	qualified.Quals, qualified.Space = t.Quals|quals, space
	if t.IsArray() {
		qualified.Elem = t.Elem.Qualified(quals, space)
	} else {
		qualified.plain = t.Unqualified()
	}
	return &qualified
}

// Unqualified returns the type of the values that an object of type t holds.
func (t *Type) Unqualified() *Type {
	if t.plain != nil {
		return t.plain
	}
	return t
}

// WithAccess returns the image type t with an access qualifier.
func (t *Type) WithAccess(access ir.Access) *Type {
	image := *t.Unqualified()
	image.Access = access
	return image.Qualified(t.Quals, t.Space)
}

// WithoutSpace returns t with no address space.
func (t *Type) WithoutSpace() *Type {
	if t.IsArray() {
		return ArrayOf(t.Elem.WithoutSpace(), t.Len)
	}
	return t.Unqualified().Qualified(t.Quals, NoSpace)
}
