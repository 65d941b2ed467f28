package check

import (
	"slices"
	"strconv"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// A block literal becomes a function, whose first parameter points to a struct of the variables that it
// captures, and the value of the block is that pointer. OpenCL C lets no block be chosen at run time, so
// the function need not be part of the value: each literal has a type of its own, which a variable adopts.

type closure struct {
	fn       *typed.Func
	record   *types.Type // of the captures
	captures []capture

	// These serve while the body is checked.
	outer    *closure
	depth    int // of the scope around the literal
	copies   map[*typed.Var]*typed.Var
	infers   bool
	inferred *types.Type // from the first return statement
}

// capture is a variable of a block, and the expression around the block from which it starts.
type capture struct {
	copy  *typed.Var
	value typed.Expr
}

func (c *checker) blockType(function *types.Type, at syntax.Node) *types.Type {
	switch {
	case function.IsInvalid():
		return function
	case !c.hasGeneric():
		return c.failType(at, "blocks need -cl-std=CL2.0 or later")
	case !function.IsFunc():
		return c.failType(at, "'^' applies only to the type of a function, not to %s", function.Quoted())
	case function.Variadic:
		return c.failType(at, "a block cannot take variable arguments")
	case function.Elem.IsInvalid() || slices.ContainsFunc(function.Params, (*types.Type).IsInvalid):
		return types.Invalid
	}
	return types.BlockOf(function)
}

func (c *checker) closureLiteral(x *syntax.Closure) typed.Expr {
	t := c.typeName(x.Type)
	switch {
	case c.blockType(t, x).IsInvalid():
		return invalid
	case !t.Elem.IsVoid() && !t.Elem.IsComplete():
		return c.fail(x, "the result of the block has incomplete type %s", t.Elem.Quoted())
	}
	fn := &typed.Func{Name: "block", LinkName: "block." + strconv.Itoa(int(x.Pos())), Type: t, Pos: x.Pos()}
	cl := &closure{fn: fn, outer: c.closure, depth: c.ordinary.depth, copies: map[*typed.Var]*typed.Var{}, infers: x.Infers}
	body, literal := c.body, c.literal
	c.closure = cl
	c.functionBody(fn, t, x.Type.Declarator.Function(), x.Body)
	c.closure, c.body, c.literal = cl.outer, body, literal
	if cl.inferred != nil {
		t = types.FuncOf(cl.inferred, t.Params, false)
	}
	own := c.blockType(t, x)
	if own.IsInvalid() {
		return invalid
	}
	if c.closures == nil {
		c.closures = map[*types.Type]*closure{}
	}
	c.closures[own] = cl
	return c.enclose(cl, own, x)
}

// enclose gives the function its first parameter, and returns the value of the literal.
func (c *checker) enclose(cl *closure, own *types.Type, at syntax.Node) typed.Expr {
	fields := make([]types.Field, len(cl.captures))
	for i, capture := range cl.captures {
		fields[i] = types.Field{Name: capture.copy.Name, Type: capture.value.Type()}
	}
	cl.record = types.NewRecord("", false)
	if !cl.record.Record.Complete(fields, 0, 0) || cl.record.Size() > MaxObjectSize {
		return c.fail(at, "the block captures more than %d bytes", MaxObjectSize)
	}
	pointer := c.pointerTo(cl.record)
	param := cl.add(&typed.Var{Name: "block", Type: pointer, Pos: at.Pos(), Align: pointer.Align()})
	record := &typed.Deref{Node: node(pointer.Elem, at), X: c.read(&typed.Ref{Node: node(pointer, at), Var: param})}
	var prologue []typed.Stmt
	var parts []typed.Part
	for i, field := range fields {
		member := c.read(&typed.Member{Node: node(field.Type, at), X: record, Offset: field.Offset})
		init := &typed.Init{Parts: []typed.Part{{Size: field.Type.Size(), Value: member}}, Whole: true}
		prologue = append(prologue, &typed.Declare{Var: cl.captures[i].copy, Init: init})
		parts = append(parts, typed.Part{Offset: field.Offset, Size: field.Type.Size(), Value: cl.captures[i].value})
	}
	fn := cl.fn
	fn.Type = types.FuncOf(own.Elem.Elem, slices.Insert(slices.Clip(own.Elem.Params), 0, pointer), false)
	fn.Params, fn.Body.List = slices.Insert(fn.Params, 0, param), append(prologue, fn.Body.List...)
	if parts == nil {
		return &typed.Const{Node: node(own, at)}
	}
	return retyped(c.convert(c.temporary("block", cl.record, parts, at), pointer, at), own)
}

// temporary returns the address of a new private object.
func (c *checker) temporary(name string, t *types.Type, parts []typed.Part, at syntax.Node) typed.Expr {
	v := c.allocate(&typed.Var{Name: name, Type: c.inSpace(t, types.Private), Pos: at.Pos(), Align: t.Align()})
	object := &typed.Literal{Node: node(v.Type, at), Declare: typed.Declare{Var: v, Init: &typed.Init{Parts: parts, Whole: true}}}
	return &typed.Address{Node: node(c.pointerTo(v.Type.Innermost()), at), X: object}
}

// add numbers a private variable of the block's function.
func (cl *closure) add(v *typed.Var) *typed.Var {
	v.ID = cl.fn.NumVars
	cl.fn.NumVars++
	return v
}

// reference returns what a variable's name means inside cl, which may be nil: the variable, or else a
// constant copy of it. As in a call, an array stands for its address.
func (c *checker) reference(cl *closure, name *syntax.Name, v *typed.Var) typed.Expr {
	switch {
	case cl == nil || v.Static != nil || v.Type.IsInvalid() || c.ordinary.find(name.Symbol).depth > cl.depth:
		return &typed.Ref{Node: node(v.Type, name), Var: v}
	case v.Type.IsBlock():
		return c.fail(name, "a block cannot capture the block variable '%s'", v.Name)
	case cl.copies[v] == nil:
		value := c.read(c.reference(cl.outer, name, v))
		if isInvalid(value) {
			return invalid
		}
		t := c.qualified(value.Type(), types.Const, types.Private)
		cl.copies[v] = cl.add(&typed.Var{Name: v.Name, Type: t, Pos: v.Pos, Align: t.Align(), Value: v.Value})
		cl.captures = append(cl.captures, capture{cl.copies[v], value})
	}
	return &typed.Ref{Node: node(cl.copies[v].Type, name), Var: cl.copies[v]}
}

// inferringReturn checks a return from a block that does not declare its result.
func (c *checker) inferringReturn(s *syntax.Return) typed.Stmt {
	result, t := &typed.Return{Pos: s.Pos()}, types.Void
	if s.X != nil {
		result.X = c.value(s.X)
		t = c.functionType(result.X.Type(), &syntax.Step{At: s.At, Kind: token.LParen}).Elem
	}
	switch first := c.closure.inferred; {
	case first == nil:
		c.closure.inferred = t
	case !types.Compatible(first, t) && !first.IsInvalid() && !t.IsInvalid():
		c.fail(s, "the block returns %s here, but %s before; declare its result after '^'", t.Quoted(), first.Quoted())
	}
	return result
}

// blockVariable declares a variable of a block's type. The result is nil unless it is private.
func (c *checker) blockVariable(storage syntax.Storage, d *syntax.Declarator, t *types.Type) *typed.Declare {
	v := &typed.Var{Name: c.text(d.Symbol), Type: t, Pos: d.Pos(), Align: t.Align()}
	if c.body == nil || storage != syntax.Auto || t.Space == types.Constant {
		v.Static = &ir.Global{Space: ir.SpaceConstant} // never read, as the variable's value is known
	}
	c.declare(d.Name, &entity{pos: d.Pos(), variable: v})
	value := invalid
	switch {
	case storage == syntax.Extern:
		c.fail(d, "a block variable cannot be extern")
	case d.Init == nil:
		c.fail(d, "a block variable must be initialized, as it can never be assigned")
	case v.Static == nil && t.Space > types.Private:
		c.fail(d, "a function's block variable cannot be in the %s address space", t.Space)
	default:
		value = c.assignable(c.value(d.Init), t, initializing, d.Init)
	}
	v.Type = c.qualified(value.Type(), types.Const, types.Private)
	if v.Value, _ = value.(*typed.Const); v.Static == nil {
		init := &typed.Init{Parts: []typed.Part{{Size: t.Size(), Value: value}}, Whole: true}
		return &typed.Declare{Var: c.allocate(v), Init: init}
	}
	if v.Value == nil && !isInvalid(value) {
		c.fail(d.Init, "a static block cannot capture a function's variables")
	}
	return nil
}

// closureOf returns the literal that a block comes from, or nil after an error.
func (c *checker) closureOf(block typed.Expr) *closure {
	cl := c.closures[block.Type()]
	if cl == nil {
		c.fail(block, "the block is not known here, as it is in its own initializer or is no literal or variable")
	}
	return cl
}

func (c *checker) callBlock(block typed.Expr, x *syntax.Call) typed.Expr {
	cl, t, args := c.closureOf(block), block.Type().Elem, c.values(x.Args)
	if len(args) != len(t.Params) {
		return c.fail(x, "the block takes %s, but the call has %d", count(len(t.Params), "argument"), len(args))
	}
	for i, arg := range args {
		args[i] = c.assignable(arg, t.Params[i], passing, arg)
	}
	if cl == nil || anyInvalid(args) {
		return invalid
	}
	return &typed.Call{Node: node(t.Elem, x), Func: cl.fn, Args: slices.Insert(args, 0, block)}
}
