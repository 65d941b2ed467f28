package check

import (
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
)

// objectForm serves the built-ins of clang that locate, measure, read or write an object.
func objectForm(name string) form {
	switch name {
	case "offsetof":
		return form{2, (*checker).offsetOf}
	case "bit_cast":
		return form{2, (*checker).bitCast}
	case "addressof":
		return form{1, func(c *checker, x *syntax.Call) typed.Expr { return c.addressOf(&syntax.Unary{At: x.At, X: x.Args[0]}) }}
	case "nontemporal_load":
		return form{1, func(c *checker, x *syntax.Call) typed.Expr { return c.read(c.dereference(c.value(x.Args[0]), x)) }}
	case "nontemporal_store":
		return spelled(2, func(f *formula, args []typed.Expr) typed.Expr {
			target := f.target(f.dereference(args[1], f.at), f.at)
			f.assign(target, f.assignable(args[0], target.Type(), passing, args[0]))
			return nil
		})
	case "object_size", "dynamic_object_size":
		return form{2, (*checker).objectSize}
	}
	return form{}
}

func (c *checker) bitCast(x *syntax.Call) typed.Expr {
	to, e := c.typeArgument(x.Args[0]).Unqualified(), c.value(x.Args[1])
	from := e.Type()
	inMemory := func(t *types.Type) bool { return t.IsComplete() && (t.IsNumeric() || t.IsPointer() || t.IsRecord()) }
	if from.Size() != to.Size() || !inMemory(from) || !inMemory(to) || !from.IsRecord() && to.IsNumeric() && to.Kind != types.KindBool {
		return c.reinterpret(e, to, x)
	}
	f := c.formula(x)
	return f.result(f.read(f.object(e, to)))
}

// objectSize gives the answer that stands for "unknown", which is always allowed: no upper bound, or no lower one.
func (c *checker) objectSize(x *syntax.Call) typed.Expr {
	c.value(x.Args[0])
	kind := c.integerConstant(x.Args[1], "the kind of a size must be an integer constant")
	switch {
	case kind == nil:
		return invalid
	case kind.Bits&2 == 0:
		return integer(types.Size, -1, x)
	}
	return integer(types.Size, 0, x)
}

// literalLength folds __builtin_strlen of a literal. It is nil for any other call, which the library serves.
func literalLength(x *syntax.Call) typed.Expr {
	for _, arg := range x.Args {
		if literal, ok := arg.(*syntax.String); ok && len(x.Args) == 1 {
			text, _, _ := strings.Cut(literal.Value, "\x00")
			return integer(types.Size, int64(len(text)), x)
		}
	}
	return nil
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
