package check

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// attributes are the effects of the attributes on one declaration.
type attributes struct {
	alignment                  int64
	packed, overloadable, weak bool
	alias                      string
	space                      types.Space
	inline                     ir.Inlining
	vector, mode               *syntax.Attribute
	kernel                     kernelAttributes
}

type kernelAttributes struct {
	requiredSize [3]int
	subGroupSize int
	spellings    []string
}

// merge adds the attributes of a later declaration.
func (k *kernelAttributes) merge(later kernelAttributes) {
	k.requiredSize = cmp.Or(later.requiredSize, k.requiredSize)
	k.subGroupSize = cmp.Or(later.subGroupSize, k.subGroupSize)
	for _, spelling := range later.spellings {
		name, _, _ := strings.Cut(spelling, "(")
		isOutdated := func(earlier string) bool { return strings.HasPrefix(earlier, name+"(") }
		k.spellings = append(slices.DeleteFunc(k.spellings, isOutdated), spelling)
	}
}

// maxAlignment is the most that the engines keep for any object.
const maxAlignment = 1 << 16

// HasAttribute reports whether an attribute is known, for __has_attribute.
func HasAttribute(name string) bool {
	switch name {
	case "aligned", "packed", "overloadable", "always_inline", "noinline", "ext_vector_type", "vector_size",
		"reqd_work_group_size", "work_group_size_hint", "vec_type_hint", "opencl_unroll_hint", "weak", "alias", "mode",
		"opencl_private", "opencl_global", "opencl_constant", "opencl_local", "opencl_generic":
		return true
	// These promise or permit something, and are rightly ignored.
	case "const", "pure", "unused", "used", "maybe_unused", "nothrow", "noreturn", "convergent", "noduplicate",
		"nonnull", "may_alias", "deprecated", "warn_unused_result", "fallthrough", "flatten", "hot", "cold",
		"nodebug", "artificial", "optnone", "visibility", "format", "endian", "nosvm", "annotate", "align_value",
		"gnu_inline", "noescape", "returns_nonnull", "assume_aligned", "leaf", "minsize", "internal_linkage",
		"nodiscard", "likely", "unlikely", "malloc", "alloc_size", "alloc_align", "nomerge", "no_builtin", "no_sanitize",
		"no_stack_protector", "no_instrument_function", "not_tail_called", "disable_tail_calls", "min_vector_width",
		"uninitialized", "flag_enum", "enum_extensibility", "retain", "section":
		return true
	}
	return false
}

func (c *checker) addAttributes(a *attributes, list []syntax.Attribute) {
	for i := range list {
		switch attribute := &list[i]; attribute.Name {
		case "aligned":
			a.alignment = max(a.alignment, c.alignment(attribute))
		case "packed":
			a.packed = true
		case "overloadable":
			a.overloadable = true
		case "weak":
			a.weak = true
		case "alias":
			a.alias = c.aliasTarget(attribute)
		case "mode":
			a.mode = attribute
		case "opencl_private", "opencl_global", "opencl_constant", "opencl_local", "opencl_generic":
			var q syntax.Qualifiers
			q.Add(c.names.KindOf(c.names.Intern("_" + strings.TrimPrefix(attribute.Name, "opencl"))))
			a.space = q.Space
		case "always_inline":
			a.inline = ir.InlineAlways
		case "noinline":
			a.inline = ir.InlineNever
		case "ext_vector_type", "vector_size":
			a.vector = attribute
		case "reqd_work_group_size":
			a.kernel.requiredSize = c.workGroupSize(&a.kernel, attribute)
		case "work_group_size_hint":
			c.workGroupSize(&a.kernel, attribute)
		case "intel_reqd_sub_group_size": // not in HasAttribute, since a source that asks would then choose a size of Intel's
			if c.hasArgs(attribute, 1) {
				a.kernel.subGroupSize = int(c.positive(attribute.Args[0], "a sub-group size", math.MaxInt32))
			}
		case "vec_type_hint":
			c.vectorHint(&a.kernel, attribute)
		default:
			if !HasAttribute(attribute.Name) {
				c.log.Warnf(attribute.Pos(), "unknown attribute '%s' ignored", attribute.Name)
			}
		}
	}
}

func (c *checker) hasArgs(attribute *syntax.Attribute, n int) bool {
	if len(attribute.Args) != n {
		c.fail(attribute, "the '%s' attribute takes %s", attribute.Name, count(n, "argument"))
	}
	return len(attribute.Args) == n
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// positive returns the value of a constant from 1 to limit, or 0 after an error.
func (c *checker) positive(x syntax.Expr, what string, limit int64) int64 {
	n := c.integerConstant(x, what+" must be an integer constant")
	if n == nil {
		return 0
	}
	if n.Int() < 1 || n.Int() > limit {
		c.fail(x, "%s must be from 1 to %d", what, limit)
		return 0
	}
	return n.Int()
}

func (c *checker) alignment(attribute *syntax.Attribute) int64 {
	const largestUseful = 16 // what clang gives on CPUs, and so what the host's structs have
	if len(attribute.Args) == 0 {
		return largestUseful
	}
	if !c.hasArgs(attribute, 1) {
		return 0
	}
	if name, ok := attribute.Args[0].(*syntax.TypeName); ok {
		return c.typeName(name).Align()
	}
	n := c.positive(attribute.Args[0], "an alignment", maxAlignment)
	if bits.OnesCount64(uint64(n)) > 1 {
		c.fail(attribute.Args[0], "the alignment %d is not a power of 2", n)
		return 0
	}
	return n
}

func (c *checker) workGroupSize(k *kernelAttributes, attribute *syntax.Attribute) (size [3]int) {
	if c.hasArgs(attribute, len(size)) {
		for i, arg := range attribute.Args {
			size[i] = int(c.positive(arg, "a work-group size", math.MaxInt32))
		}
		k.spellings = append(k.spellings, fmt.Sprintf("%s(%d,%d,%d)", attribute.Name, size[0], size[1], size[2]))
	}
	return size
}

func (c *checker) vectorHint(k *kernelAttributes, attribute *syntax.Attribute) {
	if !c.hasArgs(attribute, 1) {
		return
	}
	if t := c.typeArgument(attribute.Args[0]); t.IsNumeric() && t.Kind != types.KindBool {
		k.spellings = append(k.spellings, "vec_type_hint("+t.BareName()+")")
	} else if !t.IsInvalid() {
		c.fail(attribute, "vec_type_hint needs a scalar or vector type, not %s", t.Quoted())
	}
}

// typeArgument reads an argument that must be a type.
func (c *checker) typeArgument(x syntax.Expr) *types.Type {
	switch x := x.(type) {
	case *syntax.TypeName:
		return c.typeName(x)
	case *syntax.Name:
		return c.namedType(x)
	}
	return c.failType(x, "expected a type")
}

func (c *checker) vectorType(elem *types.Type, attribute *syntax.Attribute) *types.Type {
	if elem.IsInvalid() || !c.hasArgs(attribute, 1) {
		return types.Invalid
	}
	if !elem.IsArithmetic() || elem.Kind == types.KindBool {
		return c.failType(attribute, "invalid vector element type %s", elem.Quoted())
	}
	lanes := c.positive(attribute.Args[0], "the size of a vector", math.MaxInt32)
	if lanes == 0 {
		return types.Invalid
	}
	if attribute.Name == "vector_size" {
		if lanes%elem.Size() != 0 {
			return c.failType(attribute, "the size of a vector must be a multiple of that of %s", elem.Quoted())
		}
		lanes /= elem.Size()
	}
	if lanes > types.MaxLanes {
		return c.failType(attribute, "a vector can have at most %d components", types.MaxLanes)
	}
	return elem.Vector(int(lanes)).Qualified(elem.Quals, elem.Space)
}

func (c *checker) aliasTarget(attribute *syntax.Attribute) string {
	if !c.hasArgs(attribute, 1) {
		return ""
	}
	if name, ok := attribute.Args[0].(*syntax.String); ok {
		return name.Value
	}
	c.fail(attribute, "the 'alias' attribute takes a string")
	return ""
}

// modeType gives a scalar the size of one of GCC's machine modes.
func (c *checker) modeType(t *types.Type, attribute *syntax.Attribute) *types.Type {
	if t.IsInvalid() || !c.hasArgs(attribute, 1) {
		return types.Invalid
	}
	var kind types.Kind
	if name, ok := attribute.Args[0].(*syntax.Name); ok {
		kind = map[string]types.Kind{
			"QI": types.KindChar, "byte": types.KindChar, "HI": types.KindShort, "SI": types.KindInt, "DI": types.KindLong,
			"word": types.KindLong, "pointer": types.KindLong, "HF": types.KindHalf, "SF": types.KindFloat, "DF": types.KindDouble,
		}[strings.Trim(c.text(name.Symbol), "_")]
	}
	if kind == types.KindInvalid || !t.IsArithmetic() || t.HasFloats() != (kind >= types.KindHalf) {
		return c.failType(attribute, "this mode is not supported for %s", t.Quoted())
	}
	if t.HasIntegers() && !t.IsSigned() {
		kind++
	}
	return types.Arithmetic(kind, 1).Qualified(t.Quals, t.Space)
}
