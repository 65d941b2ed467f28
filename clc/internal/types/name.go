package types

import (
	"strconv"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

var kindNames = [...]string{
	KindInvalid: "<invalid>", KindVoid: "void", KindBool: "bool", KindChar: "char", KindUChar: "uchar",
	KindShort: "short", KindUShort: "ushort", KindInt: "int", KindUInt: "uint", KindLong: "long", KindULong: "ulong",
	KindHalf: "half", KindFloat: "float", KindDouble: "double", KindSampler: "sampler_t", KindEvent: "event_t",
	KindReserveID: "reserve_id_t", KindQueue: "queue_t", KindDeviceEvent: "clk_event_t",
}

var imageNames = [...]string{
	ir.Image1D: "image1d_t", ir.Image1DBuffer: "image1d_buffer_t", ir.Image1DArray: "image1d_array_t",
	ir.Image2D: "image2d_t", ir.Image2DArray: "image2d_array_t", ir.Image2DDepth: "image2d_depth_t",
	ir.Image2DArrayDepth: "image2d_array_depth_t", ir.Image3D: "image3d_t",
}

var accessNames = [...]string{
	ir.AccessReadOnly: "__read_only", ir.AccessWriteOnly: "__write_only", ir.AccessReadWrite: "__read_write",
}

// Predeclared returns the type that OpenCL C knows by a one-word name, or nil.
func Predeclared(name string) *Type {
	switch name {
	case "void":
		return Void
	case "bool":
		return Bool
	case "size_t":
		return Size
	case "ptrdiff_t":
		return PtrDiff
	case "intptr_t":
		return Long.Named(name, 0)
	case "uintptr_t":
		return ULong.Named(name, 0)
	case "cl_mem_fence_flags":
		return UInt.Named(name, 0)
	case "_Float16", "__fp16":
		return Half
	case "sampler_t":
		return Sampler
	case "event_t":
		return Event
	}
	for kind := ir.Image1D; kind <= ir.Image3D; kind++ {
		if imageNames[kind] == name {
			return &Type{Kind: KindImage, Image: kind}
		}
	}
	return predeclaredNumeric(name)
}

func predeclaredNumeric(name string) *Type {
	for kind := KindChar; kind <= KindDouble; kind++ {
		if lanes, ok := strings.CutPrefix(name, kindNames[kind]); ok {
			switch lanes {
			case "":
				return Arithmetic(kind, 1)
			case "2", "3", "4", "8":
				return Arithmetic(kind, int(lanes[0]-'0'))
			case "16":
				return Arithmetic(kind, 16)
			}
		}
	}
	return nil
}

// PredeclaredNames returns the common names that Predeclared knows, for suggestions.
func PredeclaredNames() []string {
	names := append([]string{"void", "bool", "size_t", "ptrdiff_t", "sampler_t", "event_t"}, imageNames[ir.Image1D:]...)
	for kind := KindChar; kind <= KindDouble; kind++ {
		for i := range arithmetic[kind] {
			names = append(names, arithmetic[kind][i].String())
		}
	}
	return names
}

// String spells t as the source would, with typedef names.
func (t *Type) String() string { return t.spell("", true) }

// Canonical spells t without typedef names.
func (t *Type) Canonical() string { return t.spell("", false) }

// Quoted spells t for a message: 'size_t' (aka 'ulong').
func (t *Type) Quoted() string {
	if written, canonical := t.String(), t.Canonical(); written != canonical {
		return "'" + written + "' (aka '" + canonical + "')"
	}
	return "'" + t.String() + "'"
}

// Declare spells the declaration of name with type t.
func (t *Type) Declare(name string) string { return t.spell(name, true) }

// spell wraps the declarator built so far in the syntax of t.
func (t *Type) spell(declarator string, named bool) string {
	if named = named || t.IsRecord() && t.Record.Tag == ""; named && t.Name != "" {
		return words(t.qualifiers(), t.Name, declarator)
	}
	switch t.Kind {
	case KindPointer:
		declarator = "*" + words(t.qualifiers(), declarator)
		if (t.Elem.IsArray() || t.Elem.IsFunc()) && (!named || t.Elem.Name == "") {
			declarator = "(" + declarator + ")"
		}
		return t.Elem.spell(declarator, named)
	case KindBlock:
		return t.Elem.spell("(^"+words(t.qualifiers(), declarator)+")", named)
	case KindPipe:
		return words(t.qualifiers(), accessNames[t.ImageAccess()], "pipe", t.Elem.spell(declarator, named))
	case KindArray:
		length := ""
		if t.Len != UnknownLen {
			length = strconv.FormatInt(t.Len, 10)
		}
		return t.Elem.spell(declarator+"["+length+"]", named)
	case KindFunc:
		return t.Elem.spell(declarator+t.spellParams(named), named)
	}
	return words(t.qualifiers(), t.baseName(), declarator)
}

func (t *Type) spellParams(named bool) string {
	var params []string
	for _, param := range t.Params {
		params = append(params, param.Unqualified().spell("", named))
	}
	if t.Variadic {
		params = append(params, "...")
	}
	return "(" + strings.Join(params, ", ") + ")"
}

func (t *Type) qualifiers() string {
	var list []string
	for i, name := range [...]string{"const", "volatile", "restrict"} {
		if t.Quals&(1<<i) != 0 {
			list = append(list, name)
		}
	}
	if t.Space > Private {
		list = append(list, t.Space.String())
	}
	return strings.Join(list, " ")
}

func (t *Type) baseName() string {
	if t.Kind == KindImage {
		return accessNames[t.ImageAccess()] + " " + t.BareName()
	}
	return t.BareName()
}

// BareName spells a type that is no pointer, array or function, without qualifiers or typedef names.
func (t *Type) BareName() string {
	switch {
	case t.Kind == KindImage:
		return imageNames[t.Image]
	case t.IsRecord():
		keyword, tag := "struct ", t.Record.Tag
		if t.Record.Union {
			keyword = "union "
		}
		if tag == "" {
			tag = "(unnamed)"
		}
		return keyword + tag
	case t.IsVector():
		return kindNames[t.Kind] + strconv.Itoa(int(t.Lanes))
	}
	return kindNames[t.Kind]
}

// words joins the parts that are not empty. Array brackets follow their type with no space.
func words(parts ...string) string {
	text := ""
	for _, part := range parts {
		if text != "" && part != "" && part[0] != '[' {
			text += " "
		}
		text += part
	}
	return text
}
