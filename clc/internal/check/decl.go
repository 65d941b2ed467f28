package check

import (
	"cmp"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// declaration checks d, and returns the statement that begins the lives of its private variables.
func (c *checker) declaration(d *syntax.Declaration) typed.Stmt {
	if r, ok := d.Type.(*syntax.Record); ok && len(d.List) == 0 && !r.Defined && c.tags.innermost(r.Symbol) == nil {
		c.bindTag(r.Name, types.NewRecord(c.text(r.Symbol), r.Union))
	}
	var base *types.Type
	_, infers := d.Type.(*syntax.AutoType)
	if !infers {
		base = c.specifiedType(&d.Specifiers)
	}
	var declares []typed.Stmt
	for i := range d.List {
		declarator := &d.List[i]
		if infers {
			base = c.inferredType(&d.Specifiers, declarator)
		}
		t, a := c.declaredType(&d.Specifiers, base, declarator)
		isFunction := d.Storage != syntax.Typedef && (t.IsFunc() || declarator.Function() != nil)
		switch {
		case declarator.Init != nil && (isFunction || d.Storage == syntax.Typedef):
			c.fail(declarator, "only a variable can be initialized")
		case !isFunction && (d.Kernel || d.Inline || d.Body != nil):
			c.fail(declarator, "'%s' is declared like a function, but is not one", c.text(declarator.Symbol))
		}
		switch {
		case isFunction:
			c.function(d, declarator, t, a)
		case d.Storage == syntax.Typedef:
			c.typedef(declarator.Name, t, a)
		default:
			if declare := c.variable(d.Storage, declarator, t, a); declare != nil {
				declares = append(declares, declare)
			}
		}
	}
	if len(declares) == 1 {
		return declares[0]
	}
	return &typed.Block{List: declares}
}

func (c *checker) typedef(name syntax.Name, t *types.Type, a attributes) {
	previous := c.ordinary.innermost(name.Symbol)
	if previous == nil || previous.typ == nil {
		c.declare(name, &entity{pos: name.Pos(), typ: t.Named(c.text(name.Symbol), a.alignment)})
	} else if !types.Identical(previous.typ, t) && !t.IsInvalid() && !previous.typ.IsInvalid() {
		c.log.Errorf(name.Pos(), "typedef redefinition with different types ('%s' and '%s')", t.Canonical(), previous.typ.Canonical()).
			Note(previous.pos, "the previous definition is here")
	}
}

func (c *checker) staticAssert(s *syntax.StaticAssert) {
	holds := c.integerConstant(s.Cond, "the condition of _Static_assert must be an integer constant")
	switch {
	case holds == nil || holds.Bits != 0:
	case s.Message == "":
		c.fail(s, "static assertion failed")
	default:
		c.fail(s, "static assertion failed: %s", s.Message)
	}
}

// variable declares a variable. The result is nil unless it is private.
func (c *checker) variable(storage syntax.Storage, d *syntax.Declarator, t *types.Type, a attributes) *typed.Declare {
	if t.IsBlock() {
		return c.blockVariable(storage, d, t)
	}
	if t = c.variableType(storage, d, t); a.alias != "" {
		c.fail(d, "only a function can be an alias")
	}
	v := &typed.Var{Name: c.text(d.Symbol), Type: t, Pos: d.Pos(), Align: max(t.Align(), a.alignment)}
	if t.Space == types.Constant || t.Space == types.Global {
		v.Name = cmp.Or(d.LinkName, v.Name)
		c.staticVariable(storage, d, v)
		return nil
	}
	c.declare(d.Name, &entity{pos: d.Pos(), variable: v})
	if t.Space != types.Local {
		return c.privateVariable(v, d.Init)
	}
	if d.Init != nil {
		c.fail(d, "a '__local' variable cannot have an initializer")
	}
	c.requireSize(v)
	v.Static = &ir.Global{Variable: v.Variable(c.log.Set), Space: ir.SpaceLocal}
	return nil
}

// variableType enforces where each address space may be used, and gives the type its own.
func (c *checker) variableType(storage syntax.Storage, d *syntax.Declarator, t *types.Type) *types.Type {
	static := c.body == nil || storage != syntax.Auto
	switch {
	case t.IsInvalid():
		return t
	case t.HasAccess():
		return c.failType(d, "type %s can only be that of a parameter", t.Quoted())
	case t.Innermost().Kind == types.KindEvent && (static || t.Space > types.Private):
		return c.failType(d, "an event_t can only be a private variable of a function")
	case t.Innermost().IsHandle() && static:
		return c.failType(d, "a static or program scope variable cannot have type %s", t.Quoted())
	case t.Kind == types.KindSampler && t.Space != types.Constant && t.Space > types.Private:
		return c.failType(d, "a sampler cannot be in the %s address space", t.Space)
	case t.Kind == types.KindSampler && static && t.Quals&types.Const != 0:
		return c.qualified(t, 0, types.Constant)
	case t.Space == types.Constant:
	case t.Space == types.Generic:
		return c.failType(d, "a variable cannot be in the __generic address space")
	case static && t.Kind == types.KindSampler:
		return c.failType(d, "a static or program scope sampler must be const")
	case static && c.hasGeneric() && (t.Space == types.NoSpace || t.Space == types.Global):
		return c.inSpace(t, types.Global)
	case static && c.hasGeneric():
		return c.failType(d, "a static or program scope variable must be in the __global or __constant address space")
	case static && t.Space == types.NoSpace && t.Quals&types.Const != 0:
		c.log.Warnf(d.Pos(), "'%s' names no address space, and is taken to be __constant", c.text(d.Symbol))
		return c.qualified(t, 0, types.Constant)
	case c.body == nil:
		return c.failType(d, "a program scope variable must be in the __constant address space, before OpenCL C 2.0")
	case static:
		return c.failType(d, "a static or extern variable must be in the __constant address space, before OpenCL C 2.0")
	case t.Space == types.Global:
		return c.failType(d, "a function's variable cannot be in the __global address space, unless it is static")
	case t.Space == types.Local && !c.body.isKernel && !c.inLibrary:
		return c.failType(d, "only a kernel can have a variable in the __local address space")
	case t.Space == types.Local && c.ordinary.depth > fileScope+1:
		return c.failType(d, "a variable in the __local address space must be in the outermost scope of a kernel")
	}
	return c.inSpace(t, types.Private)
}

// requireSize makes the type of v invalid unless it is complete and within the limit.
func (c *checker) requireSize(v *typed.Var) bool {
	switch at := syntax.At(v.Pos); {
	case !v.Type.IsComplete():
		v.Type = c.failType(at, "'%s' has incomplete type %s", v.Name, v.Type.Quoted())
	case v.Type.Size() > MaxObjectSize:
		v.Type = c.failType(at, "'%s' takes %d bytes, and the limit is %d", v.Name, v.Type.Size(), MaxObjectSize)
	}
	return !v.Type.IsInvalid()
}

// allocate numbers a private variable.
func (c *checker) allocate(v *typed.Var) *typed.Var {
	if c.body != nil {
		v.ID = c.body.fn.NumVars
		c.body.fn.NumVars++
	}
	return v
}

// initialize checks the initializer of v, which may give an array its length. It is nil after an error.
func (c *checker) initialize(v *typed.Var, x syntax.Expr) *typed.Init {
	if v.Type.IsInvalid() || (v.Type.IsComplete() || !v.Type.IsArray()) && !c.requireSize(v) {
		return nil
	}
	errors := c.log.Errors()
	var init *typed.Init
	if v.Type, init = c.initializer(v.Type, x); !c.requireSize(v) || c.log.Errors() > errors {
		return nil
	}
	if len(init.Parts) == 1 && !v.Type.IsAggregate() && v.Type.Quals&types.Volatile == 0 && isReadOnly(v.Type) {
		v.Value, _ = init.Parts[0].Value.(*typed.Const)
	}
	return init
}

func isReadOnly(t *types.Type) bool { return t.Quals&types.Const != 0 || t.Space == types.Constant }

// privateVariable initializes v. Constant data is not built by every work-item: a const array becomes a
// constant object, and any other long initializer is copied from one.
func (c *checker) privateVariable(v *typed.Var, x syntax.Expr) *typed.Declare {
	const fewParts = 32
	declare := &typed.Declare{Var: c.allocate(v)}
	if x == nil {
		c.requireSize(v)
		return declare
	}
	if declare.Init = c.initialize(v, x); declare.Init == nil {
		return nil
	}
	readOnly := v.Type.IsArray() && v.Type.Quals&(types.Const|types.Volatile) == types.Const
	if !readOnly && (!v.Type.IsArray() || len(declare.Init.Parts) <= fewParts) {
		return declare
	}
	data := &ir.Global{Variable: v.Variable(c.log.Set), Space: ir.SpaceConstant}
	switch {
	case c.encode(data, declare.Init) != nil:
	case readOnly:
		v.Static = data
		return nil
	default:
		model := &typed.Var{Type: v.Type, Align: v.Align, Static: data}
		whole := typed.Part{Size: v.Type.Size(), Value: &typed.Ref{Node: node(v.Type, x), Var: model}}
		declare.Init = &typed.Init{Parts: []typed.Part{whole}, Whole: true}
	}
	return declare
}
