package check

import (
	"github.com/weftcl/weft/clc/internal/builtins"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

// value checks x where a value is needed.
func (c *checker) value(x syntax.Expr) typed.Expr { return c.read(c.expr(x)) }

// read turns an object into its value, and an array into the address of its first element.
func (c *checker) read(e typed.Expr) typed.Expr {
	t := e.Type()
	switch {
	case t.IsInvalid():
		return e
	case t.IsArray():
		return &typed.Address{Node: node(c.pointerTo(t.Elem), e), X: e}
	case !typed.IsObject(e):
		return e
	case !t.IsComplete() && !t.IsVoid():
		return c.fail(e, "the value has incomplete type %s", t.Quoted())
	}
	if ref, ok := e.(*typed.Ref); ok && ref.Var.Value != nil {
		return &typed.Const{Node: node(t.Unqualified(), e), Bits: ref.Var.Value.Bits}
	}
	return &typed.Load{Node: node(t.Unqualified(), e), X: e}
}

// expr checks x, which may designate an object.
func (c *checker) expr(x syntax.Expr) typed.Expr {
	if c.depth >= MaxExpressionDepth {
		if c.tooDeep {
			return invalid
		}
		c.tooDeep = true
		return c.fail(x, "the expression is more than %d operators deep", MaxExpressionDepth)
	}
	c.depth++
	e := c.dispatch(x)
	c.depth--
	return e
}

func (c *checker) dispatch(x syntax.Expr) typed.Expr {
	switch x := x.(type) {
	case *syntax.Name:
		return c.name(x)
	case *syntax.Literal:
		return c.scalarLiteral(x)
	case *syntax.String:
		return c.stringLiteral(x.Value, x)
	case *syntax.Unary:
		return c.unary(x)
	case *syntax.Binary:
		return c.binary(x)
	case *syntax.Conditional:
		return c.conditional(x)
	case *syntax.Cast:
		return c.cast(x)
	case *syntax.Group:
		return c.group(x)
	case *syntax.CompoundLiteral:
		return c.compoundLiteral(x)
	case *syntax.Call:
		return c.call(x)
	case *syntax.Index:
		return c.index(x)
	case *syntax.Member:
		return c.member(x)
	case *syntax.BlockExpr:
		return c.blockExpr(x)
	case *syntax.Closure:
		return c.closureLiteral(x)
	case *syntax.Selection:
		return c.selection(x)
	case typed.Expr: // checked already
		return x
	case *syntax.Bad:
		return invalid
	}
	return c.fail(x, "expected an expression")
}

func (c *checker) name(x *syntax.Name) typed.Expr {
	e, text := c.lookup(x.Symbol), c.text(x.Symbol)
	switch {
	case e == nil && c.body != nil && (text == "__func__" || text == "__FUNCTION__" || text == "__PRETTY_FUNCTION__"):
		return c.stringLiteral(c.body.fn.Name, x)
	case e == nil && c.builtin(x.Symbol) == nil:
		values := c.visible(func(e *entity) bool { return e.variable != nil || e.constant != nil })
		return c.fail(x, "use of undeclared identifier '%s'%s", text, c.suggestion(text, values))
	case e == nil || e.functions != nil:
		return c.fail(x, "the function '%s' must be called: OpenCL C has no pointers to functions", text)
	case e.variable != nil:
		return c.reference(c.closure, x, e.variable)
	case e.constant != nil:
		return &typed.Const{Node: node(e.constant.T, x), Bits: e.constant.Bits}
	}
	return c.fail(x, "expected an expression, but '%s' is a type", text)
}

func (c *checker) undeclaredFunction(x *syntax.Name) typed.Expr {
	text := c.text(x.Symbol)
	if c.log.Full() {
		return c.fail(x, "call to undeclared function '%s'", text)
	}
	functions := c.visible(func(e *entity) bool { return e.functions != nil })
	return c.fail(x, "call to undeclared function '%s'%s", text, c.suggestion(text, functions, builtins.Names(), types.PredeclaredNames(), []string{"printf"}))
}

func (c *checker) dereference(pointer typed.Expr, at syntax.Node) typed.Expr {
	switch t := pointer.Type(); {
	case t.IsInvalid():
		return invalid
	case t.IsPointer():
		return &typed.Deref{Node: node(t.Elem, at), X: pointer}
	default:
		return c.fail(at, "indirection needs a pointer, not %s", t.Quoted())
	}
}

func (c *checker) addressOf(x *syntax.Unary) typed.Expr {
	e := c.expr(x.X)
	switch e.(type) {
	case *typed.Swizzle, *typed.Lane:
		return c.fail(x, "cannot take the address of a vector's component")
	}
	switch {
	case isInvalid(e):
		return invalid
	case !typed.IsObject(e):
		return c.fail(x, "cannot take the address of an rvalue of type %s", e.Type().Quoted())
	}
	return &typed.Address{Node: node(c.limitDepth(c.pointerType(e.Type(), x), x), x), X: expose(e)}
}

func (c *checker) index(x *syntax.Index) typed.Expr {
	base, index := c.expr(x.X), c.value(x.Index)
	if isInvalid(base) || isInvalid(index) {
		return invalid
	}
	whole := base.Type()
	if !whole.IsVector() {
		base = c.read(base)
	}
	if base.Type().IsInteger() && index.Type().IsPointer() {
		base, index = index, base
	}
	switch {
	case !base.Type().IsPointer() && !whole.IsVector():
		return c.fail(x, "a subscript needs an array, a pointer or a vector, not %s", whole.Quoted())
	case !index.Type().IsInteger():
		return c.fail(x.Index, "a subscript must be an integer, not %s", index.Type().Quoted())
	case whole.IsVector():
		return c.lane(base, index, x)
	}
	return c.dereference(c.offset(base, index, false, x), x)
}

// offset moves a pointer by some elements. An index that fits an int stays one.
func (c *checker) offset(pointer, index typed.Expr, subtract bool, at syntax.Node) typed.Expr {
	t := pointer.Type()
	if !t.Elem.IsComplete() && !t.Elem.IsVoid() {
		return c.fail(at, "arithmetic on a pointer to the incomplete type %s", t.Elem.Quoted())
	}
	if index = c.promote(index); index.Type().Kind == types.KindUInt {
		index = c.convert(index, types.Long, at)
	}
	if n, ok := index.(*typed.Const); ok && subtract {
		index, subtract = integer(types.Long, -n.Int(), n), false
	}
	return &typed.Offset{Node: node(t, at), X: pointer, Index: index, Subtract: subtract}
}

func (c *checker) member(x *syntax.Member) typed.Expr {
	base := c.expr(x.X)
	if t := base.Type(); x.Arrow && (t.IsRecord() || t.IsVector()) {
		return c.fail(x, "%s is not a pointer; did you mean to use '.'?", t.Quoted())
	}
	if x.Arrow {
		base = c.dereference(c.read(base), x)
	}
	switch t := base.Type(); {
	case t.IsInvalid():
		return invalid
	case t.IsVector():
		return c.components(base, x)
	case t.IsPointer() && (t.Elem.IsRecord() || t.Elem.IsVector()):
		return c.fail(x, "%s is a pointer; did you mean to use '->'?", t.Quoted())
	}
	return c.field(base, syntax.Name{At: x.At, Symbol: x.Name})
}

// field selects a member, through any anonymous members that hold it.
func (c *checker) field(base typed.Expr, name syntax.Name) typed.Expr {
	t := base.Type()
	for {
		i := c.findField(t, name)
		if i < 0 {
			return invalid
		}
		field := &t.Record.Fields[i]
		if t = field.Type.Unqualified(); typed.IsObject(base) {
			t = c.qualified(field.Type, base.Type().Quals, base.Type().Space)
		}
		if base = (&typed.Member{Node: node(t, name), X: base, Offset: field.Offset}); field.Name != "" {
			return base
		}
	}
}

// findField returns the index of the field of t that has a name or lends it, or -1 after an error.
func (c *checker) findField(t *types.Type, name syntax.Name) int {
	text := c.text(name.Symbol)
	switch {
	case !t.IsRecord():
		c.fail(name, "%s has no members: it is not a struct, a union or a vector", t.Unqualified().Quoted())
		return -1
	case !t.IsComplete():
		c.fail(name, "%s is an incomplete type", t.Unqualified().Quoted())
		return -1
	}
	i := t.Record.Find(text)
	if i < 0 {
		var names []string
		for j := 0; j < len(t.Record.Fields) && !c.log.Full(); j++ {
			t.Record.Fields[j].EachName(func(name string) { names = append(names, name) })
		}
		c.fail(name, "no member named '%s' in %s%s", text, t.Unqualified().Quoted(), c.suggestion(text, names))
	}
	return i
}

// measure checks sizeof, _Alignof and vec_step.
func (c *checker) measure(x *syntax.Unary) typed.Expr {
	var t *types.Type
	var align int64
	if name, ok := x.X.(*syntax.TypeName); ok {
		t = c.typeName(name)
	} else {
		e := c.expr(x.X)
		if ref, ok := e.(*typed.Ref); ok {
			align = ref.Var.Align
		}
		t = e.Type()
	}
	switch {
	case t.IsInvalid():
		return invalid
	case x.Op == syntax.VecStep && !t.IsNumeric():
		return c.fail(x, "vec_step needs a scalar or a vector, not %s", t.Quoted())
	case x.Op == syntax.VecStep:
		return integer(types.Int, vectorStep(t), x)
	case !t.IsComplete() && !t.IsVoid():
		return c.fail(x, "the incomplete type %s has no size or alignment", t.Quoted())
	case x.Op == syntax.Alignof:
		return integer(types.Size, max(align, t.Align()), x)
	}
	return integer(types.Size, t.Size(), x)
}

func vectorStep(t *types.Type) int64 {
	if t.Lanes == 3 {
		return 4
	}
	return int64(t.Lanes)
}

func (c *checker) compoundLiteral(x *syntax.CompoundLiteral) typed.Expr {
	t := c.typeName(x.Type)
	v := &typed.Var{Name: "compound literal", Pos: x.Pos(), Align: t.Align()}
	if c.body == nil || t.Space == types.Constant {
		return c.staticLiteral(v, t, x)
	}
	if t.Space > types.Private {
		return c.fail(x, "a compound literal cannot be in the %s address space", t.Space)
	}
	v.Type = c.inSpace(t, types.Private)
	init := c.initialize(c.allocate(v), x.Init)
	if init == nil {
		return invalid
	}
	return &typed.Literal{Node: node(v.Type, x), Declare: typed.Declare{Var: v, Init: init}}
}

func (c *checker) selection(x *syntax.Selection) typed.Expr {
	t := c.value(x.X).Type()
	var chosen, fallback typed.Expr
	for i, name := range x.Types {
		if e := c.expr(x.Values[i]); name == nil {
			fallback = e
		} else if types.Identical(c.typeName(name), t) && chosen == nil {
			chosen = e
		}
	}
	switch {
	case t.IsInvalid():
		return invalid
	case chosen != nil:
		return chosen
	case fallback != nil:
		return fallback
	}
	return c.fail(x, "no association of _Generic matches type %s", t.Quoted())
}

func (c *checker) comma(x, y typed.Expr, at syntax.Node) typed.Expr {
	if _, ok := x.(*typed.Const); ok {
		return y
	}
	return &typed.Binary{Node: node(y.Type(), at), Op: token.Comma, X: x, Y: y}
}
