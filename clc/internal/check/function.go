package check

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/clc/internal/builtins"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

// function is what all the declarations of a function say together, or one overload of a built-in.
type function struct {
	*typed.Func // nil for a built-in
	params      []*types.Type
	builtin     *builtins.Overload

	overloadable, isKernel, static bool
	kernel                         kernelAttributes
}

func (c *checker) function(d *syntax.Declaration, declarator *syntax.Declarator, t *types.Type, a attributes) {
	name := declarator.Name
	if t.Variadic {
		if c.text(name.Symbol) == "printf" && d.Body == nil {
			return
		}
		t = c.failType(name, "a function cannot take variable arguments in OpenCL C")
	}
	if t.IsInvalid() {
		c.ordinary.bind(name.Symbol, &entity{pos: name.Pos(), variable: &typed.Var{Type: t}})
		return
	}
	fn := c.declareFunction(name, t, a.overloadable)
	fn.isKernel = fn.isKernel || d.Kernel
	fn.static = fn.static || d.Storage == syntax.Static
	// By C99, a definition is hidden from other units if every declaration is inline and none extern.
	fn.Exported = !fn.static && (fn.Exported || fn.isKernel || !d.Inline || d.Storage == syntax.Extern)
	fn.Inline = cmp.Or(a.inline, fn.Inline)
	fn.Weak = fn.Weak || a.weak
	if linkName := cmp.Or(a.alias, declarator.LinkName); linkName != "" {
		fn.LinkName, c.renames = linkName, true
	}
	fn.kernel.merge(a.kernel)
	switch {
	case fn.isKernel && fn.static:
		c.fail(name, "a kernel cannot be static")
	case fn.isKernel && fn.overloadable && len(c.linked[name.Symbol].functions) > 1:
		c.fail(name, "a kernel cannot be overloaded")
	case fn.isKernel && !t.Elem.IsVoid() && !t.Elem.IsInvalid():
		c.fail(name, "a kernel must return void")
	case fn.isKernel:
		fn.LinkName = fn.Name
	case a.kernel.spellings != nil:
		c.fail(name, "the attribute %s applies only to a kernel", a.kernel.spellings[0])
	}
	if d.Body != nil {
		c.defineFunction(fn, declarator, t, d.Body)
	}
}

// declareFunction returns the function of the given name and type, which may have been declared before.
func (c *checker) declareFunction(name syntax.Name, t *types.Type, overloadable bool) *function {
	e := c.linked[name.Symbol]
	if e == nil || e.variable != nil {
		e = &entity{pos: name.Pos()}
		c.linked[name.Symbol] = e
	}
	c.declare(name, e)
	text := c.text(name.Symbol)
	fn := &function{Func: &typed.Func{Name: text, LinkName: text, Type: t, Pos: name.Pos()}, params: t.Params, overloadable: overloadable}
	for _, previous := range e.functions {
		switch same := types.SameParams(previous.Type, t); {
		case same && types.Compatible(previous.Type.Elem, t.Elem):
			return previous
		case same || !previous.overloadable && !overloadable:
			if !slices.ContainsFunc(append(slices.Concat(t.Params, previous.params), t.Elem, previous.Type.Elem), (*types.Type).IsInvalid) {
				c.conflict(name, previous.Pos)
			}
			return fn
		}
	}
	if overloadable {
		fn.LinkName = overloadName(text, t)
	}
	e.functions, c.declared = append(e.functions, fn), append(c.declared, fn)
	return fn
}

func (c *checker) defineFunction(fn *function, d *syntax.Declarator, t *types.Type, body *syntax.Block) {
	if fn.Body != nil {
		c.redefinition(d.Name, fn.Pos)
	}
	if !t.Elem.IsVoid() && !t.Elem.IsComplete() {
		c.fail(d, "the result of '%s' has incomplete type %s", fn.Name, t.Elem.Quoted())
	}
	fn.Pos = d.Pos()
	if fn.isKernel {
		fn.Kernel = c.kernel(fn.kernel, t, d.Function())
	}
	c.functionBody(fn.Func, t, d.Function(), body)
	c.functions = append(c.functions, fn)
}

func (c *checker) functionBody(fn *typed.Func, t *types.Type, step *syntax.Step, block *syntax.Block) {
	c.body = &body{fn: fn, isKernel: fn.Kernel != nil}
	c.openScope()
	fn.Params = make([]*typed.Var, len(t.Params))
	for i, param := range t.Params {
		name := step.Params[i].Declarator.Name
		v := &typed.Var{Name: c.text(name.Symbol), Type: c.inSpace(param, types.Private), Pos: name.Pos(), Align: param.Align()}
		c.requireSize(v)
		if c.inLibrary {
			v.Value = c.library.texts[fn].value(i, name)
		}
		if fn.Params[i] = c.allocate(v); name.Symbol != token.None {
			c.declare(name, &entity{pos: v.Pos, variable: v})
		}
	}
	fn.Body = c.statements(block.List)
	fn.Body.End = block.End
	c.resolveGotos()
	c.closeScope()
	c.body = nil
}
