package check

import (
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// This file declares the variables that last as long as the program: those in constant and in global memory.

// newStatic returns the undefined object of a variable of type t. One that can never change is constant
// data wherever it was declared, so that reads of it fold.
func newStatic(t *types.Type) *ir.Global {
	if t.Space == types.Global && t.Quals&(types.Const|types.Volatile) != types.Const {
		return &ir.Global{Space: ir.SpaceGlobal, Declared: true}
	}
	return &ir.Global{Space: ir.SpaceConstant, Declared: true}
}

func (c *checker) staticVariable(storage syntax.Storage, d *syntax.Declarator, v *typed.Var) {
	e := &entity{pos: d.Pos(), variable: v}
	v.Static = newStatic(v.Type)
	if c.body == nil || storage == syntax.Extern {
		v.Static.Exported = storage != syntax.Static
		if e = c.link(d.Name, e); e == nil {
			return
		}
		v = e.variable
	}
	c.declare(d.Name, e)
	wasDeclared := v.Static.Declared
	switch {
	case d.Init == nil && storage == syntax.Extern:
		v.Static.Variable = v.Variable(c.log.Set)
	case d.Init == nil && v.Type.Space == types.Constant:
		c.fail(d, "a variable in the __constant address space must be initialized")
	case d.Init == nil:
		if c.requireSize(v) && wasDeclared {
			e.tentative, v.Static.Declared, v.Static.Variable = true, false, v.Variable(c.log.Set)
		}
	case !wasDeclared && !e.tentative:
		c.redefinition(d.Name, v.Pos)
	default:
		e.tentative, v.Pos = false, d.Pos()
		c.defineStatic(v, d.Init)
	}
	if wasDeclared && !v.Static.Declared {
		c.variables = append(c.variables, v)
		if v.Static.Space == ir.SpaceGlobal && !v.Type.IsInvalid() {
			v.Static.Layout = c.layouts.of(v.Type)
		}
	}
}

// link returns the entity of an earlier declaration of the same variable, or else e. It is nil on a conflict.
func (c *checker) link(name syntax.Name, e *entity) *entity {
	previous := c.linked[name.Symbol]
	if previous == nil {
		c.linked[name.Symbol] = e
		return e
	}
	if previous.variable == nil || !agree(previous.variable, e.variable) {
		c.conflict(name, previous.pos)
		return nil
	}
	if t := e.variable.Type; t.IsComplete() {
		previous.variable.Type = t
	}
	previous.variable.Align = max(previous.variable.Align, e.variable.Align)
	return previous
}

func agree(a, b *typed.Var) bool {
	return a.Type.IsInvalid() || types.Compatible(a.Type, b.Type) && a.Type.Space == b.Type.Space && a.Static.Space == b.Static.Space
}

func (c *checker) conflict(name syntax.Name, previous source.Pos) {
	c.log.Errorf(name.Pos(), "conflicting types for '%s'", c.text(name.Symbol)).Note(previous, "the previous declaration is here")
}

// defineStatic gives an object its bytes, and returns its initializer, which is nil after an error.
func (c *checker) defineStatic(v *typed.Var, x syntax.Expr) *typed.Init {
	init := c.initialize(v, x)
	if init != nil {
		v.Static.Variable = v.Variable(c.log.Set)
		if culprit := c.encode(v.Static, init); culprit != nil {
			c.fail(culprit, "the initializer is not a compile-time constant")
		}
	}
	v.Static.Declared = false
	return init
}

// staticLiteral checks a compound literal at program scope, or in constant memory.
func (c *checker) staticLiteral(v *typed.Var, t *types.Type, x *syntax.CompoundLiteral) typed.Expr {
	if v.Type = c.inSpace(t, types.Constant); c.hasGeneric() {
		v.Type = c.inSpace(t, types.Global)
	}
	v.Static = newStatic(v.Type)
	init := c.defineStatic(v, x.Init)
	if init != nil && v.Static.Space == ir.SpaceGlobal {
		// It may change later, so another initializer has to take its value from the source.
		return &typed.Literal{Node: node(v.Type, x), Declare: typed.Declare{Var: v, Init: init}}
	}
	return &typed.Ref{Node: node(v.Type, x), Var: v}
}
