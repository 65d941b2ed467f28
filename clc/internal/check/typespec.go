package check

import (
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// variant is a type with more qualifiers. Expressions ask for the same few again and again.
type variant struct {
	t     *types.Type
	quals types.Quals
	space types.Space
}

func (s *session) qualified(t *types.Type, quals types.Quals, space types.Space) *types.Type {
	if quals == 0 && space == types.NoSpace {
		return t
	}
	key := variant{t, quals, space}
	result := s.variants[key]
	if result == nil {
		result = t.Qualified(quals, space)
		s.variants[key] = result
	}
	return result
}

// inSpace returns t, in the given space if it names none.
func (s *session) inSpace(t *types.Type, space types.Space) *types.Type {
	if t.Space != types.NoSpace {
		return t
	}
	return s.qualified(t, 0, space)
}

// pointerTo returns the type of a pointer.
func (s *session) pointerTo(elem *types.Type) *types.Type {
	pointer := s.pointers[elem]
	if pointer == nil {
		pointer = types.PointerTo(s.inSpace(elem, s.defaultSpace()))
		s.pointers[elem] = pointer
	}
	return pointer
}

func (c *checker) typeName(name *syntax.TypeName) *types.Type {
	t, _ := c.declaredType(&name.Specifiers, c.specifiedType(&name.Specifiers), &name.Declarator)
	return t
}

// specifiedType returns the type that a declaration's specifiers give to all its declarators.
func (c *checker) specifiedType(s *syntax.Specifiers) *types.Type {
	t := s.Basic
	switch specifier := s.Type.(type) {
	case *syntax.Name:
		t = c.namedType(specifier)
	case *syntax.Record:
		t = c.record(specifier)
	case *syntax.Enum:
		t = c.enum(specifier)
	case *syntax.Typeof:
		t = c.typeOrExpr(specifier.X)
		if _, written := specifier.X.(*syntax.TypeName); !written {
			t = t.WithoutSpace()
		}
		if specifier.Unqualified {
			t = t.Unqualified()
		}
	case *syntax.AutoType:
		t = c.failType(specifier, "__auto_type is only for a variable with an initializer")
	}
	if s.Pipe {
		t = c.pipeType(t, s)
	}
	return c.applyQualifiers(t, s.Qualifiers, s)
}

func (c *checker) namedType(name *syntax.Name) *types.Type {
	text := c.text(name.Symbol)
	if e := c.lookup(name.Symbol); e != nil && e.typ != nil {
		return e.typ
	}
	if tag := c.tags.find(name.Symbol); tag.entity != nil {
		return c.failType(name, "unknown type name '%s'; did you mean '%s'?", text, tag.typ)
	}
	typedefs := c.visible(func(e *entity) bool { return e.typ != nil })
	return c.failType(name, "unknown type name '%s'%s", text,
		c.suggestion(text, typedefs, types.PredeclaredNames(), syntax.Keywords()))
}

// typeOrExpr returns the type that x names, or that it has.
func (c *checker) typeOrExpr(x syntax.Expr) *types.Type {
	if name, ok := x.(*syntax.TypeName); ok {
		return c.typeName(name)
	}
	return c.expr(x).Type()
}

func (c *checker) applyQualifiers(t *types.Type, q syntax.Qualifiers, at syntax.Node) *types.Type {
	switch {
	case t.IsInvalid():
		return t
	case q.Space == types.Generic && !c.hasGeneric() && !c.inLibrary:
		return c.failType(at, "the generic address space needs -cl-std=CL2.0 or later")
	case q.Space != types.NoSpace && t.Space != types.NoSpace && q.Space != t.Space:
		return c.failType(at, "multiple address spaces specified for a type")
	case q.Quals&types.Restrict != 0 && !t.Innermost().IsPointer():
		return c.failType(at, "restrict requires a pointer, not %s", t.Quoted())
	case q.Access == ir.AccessNone:
	case !t.HasAccess():
		return c.failType(at, "an access qualifier applies only to an image or a pipe, not to %s", t.Quoted())
	case t.Kind == types.KindPipe && q.Access == ir.AccessReadWrite:
		return c.failType(at, "a pipe is either read_only or write_only")
	case t.Access != ir.AccessNone && t.Access != q.Access:
		return c.failType(at, "multiple access qualifiers")
	case q.Access == ir.AccessReadWrite && c.Version < 200 && !c.inLibrary:
		return c.failType(at, "read_write images need -cl-std=CL2.0 or later")
	default:
		t = t.WithAccess(q.Access)
	}
	return c.qualified(t, q.Quals, q.Space)
}

// declaredType applies a declarator, and the attributes that change a type, to the specified type t.
func (c *checker) declaredType(s *syntax.Specifiers, t *types.Type, d *syntax.Declarator) (*types.Type, attributes) {
	var a attributes
	c.addAttributes(&a, s.Attributes)
	c.addAttributes(&a, d.Attributes)
	if a.mode != nil {
		t = c.modeType(t, a.mode)
	}
	if a.vector != nil {
		t = c.vectorType(t, a.vector)
	}
	if a.space != types.NoSpace {
		t = c.applyQualifiers(t, syntax.Qualifiers{Space: a.space}, s)
	}
	for i := range d.Steps {
		switch step := &d.Steps[i]; {
		case step.Kind == token.LParen:
			t = c.functionType(t, step)
		case t.IsInvalid():
		case step.Kind == token.Star:
			t = c.applyQualifiers(c.pointerType(t, step), step.Qualifiers, step)
		case step.Kind == token.Caret:
			t = c.applyQualifiers(c.blockType(t, step), step.Qualifiers, step)
		default:
			t = c.arrayType(t, step)
		}
		t = c.limitDepth(t, d)
	}
	return t, a
}

func (c *checker) limitDepth(t *types.Type, at syntax.Node) *types.Type {
	if t.Nesting() > MaxTypeDepth {
		return c.failType(at, "the type nests more than %d levels deep", MaxTypeDepth)
	}
	return t
}

func (c *checker) pointerType(elem *types.Type, at syntax.Node) *types.Type {
	switch elem.Kind {
	case types.KindInvalid:
		return elem
	case types.KindFunc:
		return c.failType(at, "pointers to functions are not allowed in OpenCL C")
	case types.KindImage, types.KindSampler, types.KindPipe, types.KindBlock:
		return c.failType(at, "a pointer to type %s is not allowed in OpenCL C", elem.Quoted())
	}
	return c.pointerTo(elem)
}

func (c *checker) arrayType(elem *types.Type, step *syntax.Step) *types.Type {
	switch {
	case !elem.IsComplete():
		return c.failType(step, "array has incomplete element type %s", elem.Quoted())
	case elem.IsOpaque() && elem.Kind != types.KindEvent:
		return c.failType(step, "an array of type %s is not allowed in OpenCL C", elem.Quoted())
	case step.Len == nil:
		return types.ArrayOf(elem, types.UnknownLen)
	}
	length := c.integerConstant(step.Len, "variable length arrays are not supported in OpenCL C")
	switch {
	case length == nil:
		return types.Invalid
	case length.T.IsSigned() && length.Int() < 0:
		return c.failType(step.Len, "array size %d is negative", length.Int())
	case length.Bits > uint64(types.MaxSize/max(elem.Size(), 1)):
		return c.failType(step.Len, "array is too large (%d elements)", length.Bits)
	}
	return types.ArrayOf(elem, length.Int())
}

func (c *checker) functionType(result *types.Type, step *syntax.Step) *types.Type {
	switch {
	case result.IsArray() || result.IsFunc() || result.HasAccess() || result.IsBlock():
		result = c.failType(step, "a function cannot return %s", result.Quoted())
	case result.Space > types.Private:
		result = c.failType(step, "a return value cannot be qualified with an address space")
	}
	params := make([]*types.Type, 0, len(step.Params))
	for _, param := range step.Params {
		t := c.typeName(param)
		if t.IsVoid() && len(step.Params) == 1 && param.Declarator.Symbol == token.None {
			break
		}
		params = append(params, c.parameterType(t, param))
	}
	return types.FuncOf(result.Unqualified(), params, step.Variadic)
}

func (c *checker) parameterType(t *types.Type, param *syntax.TypeName) *types.Type {
	d := &param.Declarator
	switch {
	case param.Storage != syntax.Auto:
		return c.failType(param, "a parameter cannot have a storage class")
	case t.IsVoid():
		return c.failType(d, "a parameter cannot have type 'void'")
	case t.IsFunc():
		return c.pointerType(t, d)
	case t.IsArray() && len(d.Steps) > 0:
		return c.qualified(c.pointerTo(t.Elem), d.Steps[len(d.Steps)-1].Quals, types.NoSpace)
	case t.IsArray():
		return c.pointerTo(t.Elem)
	case t.IsBlock():
		return c.failType(d, "a block cannot be a parameter")
	case t.HasAccess():
		return t.WithoutSpace()
	case t.Space > types.Private:
		return c.failType(d, "a parameter cannot be qualified with an address space")
	}
	return t
}
