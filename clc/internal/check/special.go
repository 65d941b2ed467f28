package check

import (
	"cmp"
	"math"
	"strings"

	"github.com/weftcl/weft/clc/internal/builtins"
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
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
	case form.check == nil:
		return nil
	case form.arity >= 0 && !c.takes(x, form.arity):
		return invalid
	}
	return form.check(c, x)
}

func (c *checker) takes(x *syntax.Call, n int) bool {
	if len(x.Args) != n {
		c.fail(x, "'%s' takes %s, but the call has %d", c.text(x.Func.(*syntax.Name).Symbol), count(n, "argument"), len(x.Args))
	}
	return len(x.Args) == n
}

// HasBuiltin reports whether one of clang's __builtin_ functions is offered, for __has_builtin.
func HasBuiltin(name string) bool {
	return clangForm(name).check != nil || strings.HasPrefix(name, clangPrefix) && builtins.Overloads(name) != nil
}

// form checks the calls of one of clang's built-ins. It takes any number of arguments if its arity is negative.
type form struct {
	arity int
	check func(*checker, *syntax.Call) typed.Expr
}

func clangForm(name string) form {
	name, ok := strings.CutPrefix(name, clangPrefix)
	if !ok {
		return form{}
	}
	switch name {
	case "inf", "huge_val":
		return floatForm(0, types.Double, math.Inf(1))
	case "inff", "huge_valf":
		return floatForm(0, types.Float, math.Inf(1))
	case "nan":
		return floatForm(1, types.Double, math.Float64frombits(quietNaN))
	case "nanf":
		return floatForm(1, types.Float, math.Float64frombits(quietNaN))
	case "astype":
		return form{2, (*checker).asType}
	case "convertvector":
		return form{2, (*checker).convertVector}
	case "shufflevector":
		return form{-1, (*checker).shuffleVector}
	case "expect":
		return form{2, (*checker).expect}
	case "constant_p":
		return form{1, (*checker).isConstant}
	case "choose_expr":
		return form{3, (*checker).chooseExpr}
	case "types_compatible_p":
		return form{2, (*checker).typesCompatible}
	case "offsetof":
		return form{2, (*checker).offsetOf}
	case "unreachable":
		return form{0, func(_ *checker, x *syntax.Call) typed.Expr {
			return &typed.Sequence{Node: node(types.Void, x), Body: &typed.Return{Pos: x.Pos()}}
		}}
	case "assume", "prefetch":
		return form{-1, (*checker).hint}
	case "assume_aligned":
		return form{2, func(c *checker, x *syntax.Call) typed.Expr { return c.values(x.Args)[0] }}
	}
	return bitCountForm(name)
}

const quietNaN = 0x7ff8 << 48

func floatForm(arity int, t *types.Type, value float64) form {
	return form{arity, func(_ *checker, x *syntax.Call) typed.Expr { return floating(t, value, x) }}
}

// bitCountForm serves clz, ctz and popcount, with the suffixes l and ll. Unlike library functions, they fold.
func bitCountForm(name string) form {
	t := types.UInt
	if short, ok := strings.CutSuffix(name, "l"); ok {
		t, name = types.ULong, strings.TrimSuffix(short, "l")
	}
	for op := ir.OpClz; op <= ir.OpPopCount; op++ {
		if op.String() != name {
			continue
		}
		return form{1, func(c *checker, x *syntax.Call) typed.Expr {
			e := c.assignable(c.value(x.Args[0]), t, passing, x.Args[0])
			if k, ok := e.(*typed.Const); ok {
				return integer(types.Int, int64(folder.Unary(op, lane{t.IR(), k.Bits}).bits), x)
			}
			return c.convert(&typed.Intrinsic{Node: node(e.Type(), x), Op: op, Args: []typed.Expr{e}}, types.Int, x)
		}}
	}
	return form{}
}

func (c *checker) asType(x *syntax.Call) typed.Expr {
	e := c.value(x.Args[0])
	return c.reinterpret(e, c.typeArgument(x.Args[1]).Unqualified(), x)
}

func (c *checker) convertVector(x *syntax.Call) typed.Expr {
	e := c.value(x.Args[0])
	switch from, to := e.Type(), c.typeArgument(x.Args[1]).Unqualified(); {
	case from.IsInvalid() || to.IsInvalid():
		return invalid
	case !from.IsNumeric() || from.Lanes != to.Lanes:
		return c.fail(x, "cannot convert %s to %s component by component", from.Quoted(), to.Quoted())
	default:
		return c.convert(e, to, x)
	}
}

// shuffleVector picks lanes from two vectors laid end to end. The index -1 stands for any lane.
func (c *checker) shuffleVector(x *syntax.Call) typed.Expr {
	if len(x.Args) < 3 || !types.ValidLanes(int64(len(x.Args)-2)) {
		return c.fail(x, "__builtin_shufflevector takes two vectors and an index for each component of its result")
	}
	halves := c.values(x.Args[:2])
	t := halves[0].Type()
	if anyInvalid(halves) {
		return invalid
	}
	if !t.IsVector() || !types.Compatible(t, halves[1].Type()) {
		return c.fail(x, "__builtin_shufflevector needs two vectors of one type")
	}
	lanes := make(ir.Pattern, len(x.Args)-2)
	for i, arg := range x.Args[2:] {
		index := c.integerConstant(arg, "the index of a shuffle must be an integer constant")
		if index == nil {
			return invalid
		}
		if index.Int() < -1 || index.Int() >= 2*int64(t.Lanes) {
			return c.fail(arg, "the index %d is outside the two vectors", index.Int())
		}
		lanes[i] = uint16(max(index.Int(), 0))
	}
	return &typed.Shuffle{Node: node(t.Vector(len(lanes)), x), X: halves[0], Y: halves[1], Lanes: lanes}
}

func (c *checker) expect(x *syntax.Call) typed.Expr {
	e := c.assignable(c.value(x.Args[0]), types.Long, passing, x.Args[0])
	expected, known := c.assignable(c.value(x.Args[1]), types.Long, passing, x.Args[1]).(*typed.Const)
	if _, constant := e.(*typed.Const); constant || !known {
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

// offsetOf finds the address of the member in an object at address zero.
func (c *checker) offsetOf(x *syntax.Call) typed.Expr {
	t := c.typeArgument(x.Args[0])
	member := c.memberOf(&typed.Deref{Node: node(t, x), X: integer(c.pointerTo(t), 0, x)}, x.Args[1])
	if isInvalid(member) {
		return invalid
	}
	if at, ok := locate(member); ok {
		return integer(types.Size, at.offset, x)
	}
	return c.convert(&typed.Address{Node: node(c.pointerTo(member.Type()), x), X: member}, types.Size, x)
}

// memberOf follows a path such as a.b[2] from an object.
func (c *checker) memberOf(object typed.Expr, path syntax.Expr) typed.Expr {
	var steps []syntax.Expr
	for more := true; more; {
		switch steps = append(steps, path); step := path.(type) {
		case *syntax.Member:
			path = step.X
		case *syntax.Index:
			path = step.X
		default:
			more = false
		}
	}
	for i := len(steps) - 1; i >= 0 && !isInvalid(object); i-- {
		switch step := steps[i].(type) {
		case *syntax.Name:
			object = c.field(object, *step)
		case *syntax.Member:
			object = c.field(object, syntax.Name{At: step.At, Symbol: step.Name})
		case *syntax.Index:
			index := c.value(step.Index)
			if !object.Type().IsArray() || !index.Type().IsInteger() {
				return c.fail(step, "a subscript in offsetof needs an array and an integer")
			}
			object = c.dereference(c.offset(c.read(object), index, false, step), step)
		default:
			return c.fail(step, "expected the name of a member")
		}
	}
	return object
}

// hint checks a built-in that only informs an optimizer. Its arguments are not evaluated.
func (c *checker) hint(x *syntax.Call) typed.Expr {
	c.values(x.Args)
	return &typed.Sequence{Node: node(types.Void, x)}
}
