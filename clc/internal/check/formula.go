package check

import (
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// formula spells out a built-in as a typed expression, for those that take any type or may stand in a constant
// expression. Every step folds, so the result is a constant if the arguments are.
type formula struct {
	*checker
	at    syntax.Node
	steps []typed.Stmt
}

func (c *checker) formula(at syntax.Node) *formula { return &formula{checker: c, at: at} }

// spelled makes the form of a built-in whose arguments are values. Each is evaluated once, in order.
func spelled(n arity, spell func(f *formula, args []typed.Expr) typed.Expr) form {
	return form{n, func(c *checker, x *syntax.Call) typed.Expr {
		f, args := c.formula(x), c.values(x.Args)
		if anyInvalid(args) {
			return invalid
		}
		for i, arg := range args {
			if !arg.Type().IsNumeric() && !arg.Type().IsPointer() {
				return f.refuse("numbers or pointers", arg)
			}
			args[i] = f.let(arg)
		}
		return f.result(spell(f, args))
	}}
}

// spelledFor is spelled for a built-in whose parameters all have type t.
func spelledFor(t *types.Type, n arity, spell func(f *formula, args []typed.Expr) typed.Expr) form {
	return spelled(n, func(f *formula, args []typed.Expr) typed.Expr {
		f.convertAll(args, t)
		if anyInvalid(args) {
			return invalid
		}
		return spell(f, args)
	})
}

// refuse reports an argument of the wrong type.
func (f *formula) refuse(wanted string, arg typed.Expr) typed.Expr {
	return f.fail(arg, "'%s' needs %s, not %s", f.callee(f.at.(*syntax.Call)), wanted, arg.Type().Quoted())
}

func (f *formula) do(s typed.Stmt) { f.steps = append(f.steps, s) }

// result returns the steps so far, followed by e unless that is nil.
func (f *formula) result(e typed.Expr) typed.Expr {
	t := types.Void
	if e != nil {
		if t = e.Type(); t.IsInvalid() || f.steps == nil {
			return e
		}
	}
	return &typed.Sequence{Node: node(t, f.at), Body: &typed.Block{List: f.steps}, X: e}
}

// let evaluates e now, and returns an expression that may be used any number of times.
func (f *formula) let(e typed.Expr) typed.Expr {
	if _, constant := e.(*typed.Const); constant || isInvalid(e) {
		return e
	}
	return f.read(f.object(e, e.Type()))
}

// object returns a new private t, whose first bytes are those of e.
func (f *formula) object(e typed.Expr, t *types.Type) typed.Expr {
	v := f.allocate(&typed.Var{Name: "temporary", Type: t, Pos: f.at.Pos(), Align: max(t.Align(), e.Type().Align())})
	size := e.Type().Size()
	f.do(&typed.Declare{Var: v, Init: &typed.Init{Parts: []typed.Part{{Size: size, Value: e}}, Whole: size == t.Size()}})
	return &typed.Ref{Node: node(t, e), Var: v}
}

func (f *formula) assign(target, e typed.Expr) {
	f.do(&typed.Assign{Node: node(target.Type().Unqualified(), f.at), Target: target, X: e})
}

func (f *formula) number(t *types.Type, n int64) typed.Expr { return integer(t, n, f.at) }

func (f *formula) to(t *types.Type, e typed.Expr) typed.Expr { return f.convert(e, t, f.at) }

func (f *formula) as(t *types.Type, e typed.Expr) typed.Expr { return f.reinterpret(e, t, f.at) }

// op applies an operator of C.
func (f *formula) op(x typed.Expr, op token.Kind, y typed.Expr) typed.Expr {
	return f.operate(&syntax.Binary{At: syntax.At(f.at.Pos()), Op: op}, x, y)
}

func (f *formula) pick(cond, x, y typed.Expr) typed.Expr { return f.choose(cond, x, y, f.at) }

// emit applies an operation of the IR to one or two integers of a type, with no promotion.
func (f *formula) emit(op ir.Op, args ...typed.Expr) typed.Expr {
	t := args[0].Type()
	var bits [2]uint64
	for i, arg := range args {
		k, constant := arg.(*typed.Const)
		if !constant {
			return &typed.Intrinsic{Node: node(t, f.at), Op: op, Args: args}
		}
		bits[i] = k.Bits
	}
	lane := t.IR().Elem()
	return &typed.Const{Node: node(t, f.at), Bits: ir.Eval(op, lane, lane, bits[0], bits[1], 0)}
}

// emitWith is emit with a constant for the second operand.
func (f *formula) emitWith(op ir.Op, x typed.Expr, n int64) typed.Expr {
	return f.emit(op, x, f.number(x.Type(), n))
}

// libraryCall calls a built-in of OpenCL C, whatever the program has declared by its name.
func (f *formula) libraryCall(name string, args ...typed.Expr) typed.Expr {
	return f.resolve(&syntax.Name{At: syntax.At(f.at.Pos()), Symbol: f.names.Intern(name)}, nil, args)
}
