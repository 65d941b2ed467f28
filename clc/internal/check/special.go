package check

import (
	"cmp"
	"strings"

	"github.com/weftcl/weft/clc/internal/builtins"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

const clangPrefix = "__builtin_"

// special checks a call of a built-in that OpenCL C itself cannot define. It is nil for any other name.
func (c *checker) special(name string, x *syntax.Call) typed.Expr {
	if target, ok := strings.CutPrefix(name, "as_"); ok {
		t := types.Predeclared(target)
		switch {
		case t == nil || !t.IsNumeric():
			return nil
		case !c.takes(x, 1):
			return invalid
		}
		return c.reinterpret(c.value(x.Args[0]), t, x)
	}
	if op, ok := strings.CutPrefix(name, "__ir_"); ok && c.inLibrary {
		return c.intrinsic(op, x)
	}
	if name == "printf" {
		return c.printf(x)
	}
	if c.hasGeneric() && (name == "to_global" || name == "to_local" || name == "to_private") {
		return c.narrowing(x.Func.(*syntax.Name), x)
	}
	if c.hasGeneric() {
		if e := cmp.Or(c.pipeCall(name, x), c.enqueueCall(name, x)); e != nil {
			return e
		}
	}
	form := clangForm(name)
	switch {
	case name == "__builtin_strlen":
		return literalLength(x)
	case form.check == nil:
		return nil
	case !c.takes(x, form.arity.nearest(len(x.Args))):
		return invalid
	}
	return form.check(c, x)
}

func (c *checker) takes(x *syntax.Call, n int) bool {
	if len(x.Args) != n {
		c.fail(x, "'%s' takes %s, but the call has %d", c.callee(x), count(n, "argument"), len(x.Args))
	}
	return len(x.Args) == n
}

func (c *checker) callee(x *syntax.Call) string { return c.text(x.Func.(*syntax.Name).Symbol) }

// HasBuiltin reports whether one of clang's built-in functions is offered, for __has_builtin.
func HasBuiltin(name string) bool {
	return clangForm(name).check != nil || strings.HasPrefix(name, "__") && !strings.HasPrefix(name, privatePrefix) && builtins.Overloads(name) != nil
}

// form checks the calls of one of clang's built-ins.
type form struct {
	arity arity
	check func(*checker, *syntax.Call) typed.Expr
}

// arity is a number of arguments, or one of the ranges below.
type arity int

const (
	variadic arity = -1 - iota
	oneOrTwo
	oneToThree
	twoOrThree
)

// nearest returns the number of arguments that is allowed and closest to n.
func (a arity) nearest(n int) int {
	switch a {
	case variadic:
		return n
	case oneOrTwo:
		return min(max(n, 1), 2)
	case oneToThree:
		return min(max(n, 1), 3)
	case twoOrThree:
		return min(max(n, 2), 3)
	}
	return int(a)
}

func clangForm(name string) form {
	name, ok := strings.CutPrefix(name, clangPrefix)
	if !ok {
		return form{}
	}
	switch name {
	case "astype":
		return form{2, (*checker).asType}
	case "convertvector":
		return form{2, (*checker).convertVector}
	case "shufflevector":
		return form{variadic, (*checker).shuffleVector}
	case "expect":
		return form{2, (*checker).expect}
	case "expect_with_probability":
		return form{3, (*checker).expect}
	case "constant_p":
		return form{1, (*checker).isConstant}
	case "choose_expr":
		return form{3, (*checker).chooseExpr}
	case "types_compatible_p":
		return form{2, (*checker).typesCompatible}
	case "unreachable":
		return form{0, func(_ *checker, x *syntax.Call) typed.Expr {
			return &typed.Sequence{Node: node(types.Void, x), Body: &typed.Return{Pos: x.Pos()}}
		}}
	case "trap", "debugtrap":
		return form{0, (*checker).trap}
	case "assume":
		return form{1, func(c *checker, x *syntax.Call) typed.Expr {
			c.value(x.Args[0]) // checked, but never evaluated
			return c.formula(x).result(nil)
		}}
	case "prefetch":
		return spelled(oneToThree, func(*formula, []typed.Expr) typed.Expr { return nil })
	case "assume_aligned":
		return spelled(twoOrThree, func(_ *formula, args []typed.Expr) typed.Expr { return args[0] })
	case "unpredictable":
		return spelledFor(types.Long, 1, func(_ *formula, args []typed.Expr) typed.Expr { return args[0] })
	case "abs":
		return absForm(types.Int)
	case "labs", "llabs":
		return absForm(types.Long)
	case "is_aligned", "align_up", "align_down":
		return alignmentForm(name)
	case "vectorelements":
		return form{1, (*checker).vectorElements}
	case "LINE", "FILE", "FUNCTION":
		return form{0, func(c *checker, x *syntax.Call) typed.Expr { return c.location(name, x) }}
	case "printf":
		return form{variadic, (*checker).printf}
	}
	for _, family := range [...]func(string) form{
		libmForm, objectForm, classForm, relationForm, bitCountForm, permutationForm, overflowForm, elementwiseForm, reduceForm,
	} {
		if found := family(name); found.check != nil {
			return found
		}
	}
	return form{}
}

// location gives the line, the file or the function of a call.
func (c *checker) location(part string, x *syntax.Call) typed.Expr {
	file, offset := c.log.Set.Locate(c.log.Set.Site(x.Pos()))
	text := ""
	switch place := file.Place(offset); {
	case part == "LINE":
		return integer(types.UInt, int64(place.Line), x)
	case part == "FILE":
		text = place.Name
	case c.body != nil:
		text = c.body.fn.Name
	}
	return c.read(c.stringLiteral(text, x))
}

// trap faults, by a write that no optimizer may drop and that no memory takes.
func (c *checker) trap(x *syntax.Call) typed.Expr {
	f, t := c.formula(x), c.qualified(types.Int, types.Volatile, types.Global)
	f.assign(c.dereference(f.number(c.pointerTo(t), 0), x), f.number(types.Int, 0))
	f.do(&typed.Return{Pos: x.Pos()})
	return f.result(nil)
}

func (c *checker) asType(x *syntax.Call) typed.Expr {
	e := c.value(x.Args[0])
	return c.reinterpret(e, c.typeArgument(x.Args[1]).Unqualified(), x)
}

func (c *checker) expect(x *syntax.Call) typed.Expr {
	e := c.assignable(c.value(x.Args[0]), types.Long, passing, x.Args[0])
	hint := c.assignable(c.value(x.Args[1]), types.Long, passing, x.Args[1])
	c.values(x.Args[2:]) // the probability
	expected, known := hint.(*typed.Const)
	if !known {
		return c.comma(hint, e, x)
	}
	if _, constant := e.(*typed.Const); constant {
		return e
	}
	return &typed.Expect{Node: node(e.Type(), x), X: e, Likely: expected.Bits != 0}
}

func boolean(holds bool, at syntax.Node) typed.Expr {
	if holds {
		return integer(types.Int, 1, at)
	}
	return integer(types.Int, 0, at)
}

func (c *checker) isConstant(x *syntax.Call) typed.Expr {
	_, folded := c.value(x.Args[0]).(*typed.Const)
	return boolean(folded, x)
}

func (c *checker) chooseExpr(x *syntax.Call) typed.Expr {
	cond := c.integerConstant(x.Args[0], "the condition of __builtin_choose_expr must be an integer constant")
	switch first, second := c.expr(x.Args[1]), c.expr(x.Args[2]); {
	case cond == nil:
		return invalid
	case cond.Bits != 0:
		return first
	default:
		return second
	}
}

func (c *checker) typesCompatible(x *syntax.Call) typed.Expr {
	return boolean(types.Compatible(c.typeArgument(x.Args[0]), c.typeArgument(x.Args[1])), x)
}
