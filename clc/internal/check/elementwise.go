package check

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// This file has the built-ins of clang that take vectors of any length.

// elementwise names the functions of OpenCL C that do an operation on integers and on floats, where it has one.
type elementwise struct {
	arity            arity
	integers, floats string
}

func elementwiseNamed(name string) elementwise {
	switch name {
	case "abs":
		return elementwise{1, name, "fabs"}
	case "min", "max":
		return elementwise{2, name, "f" + name}
	case "minnum", "maxnum":
		return elementwise{2, "", "f" + name[:3]}
	case "add_sat", "sub_sat":
		return elementwise{2, name, ""}
	case "popcount":
		return elementwise{1, name, ""}
	case "bitreverse":
		return elementwise{1, "bit_reverse", ""}
	case "roundeven", "nearbyint":
		return elementwise{1, "", "rint"}
	case "ceil", "floor", "trunc", "round", "rint", "sqrt", "exp", "exp2", "exp10", "log", "log2", "log10",
		"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh":
		return elementwise{1, "", name}
	case "copysign", "pow", "fmod", "atan2":
		return elementwise{2, "", name}
	case "fma":
		return elementwise{3, "", name}
	}
	return elementwise{}
}

func elementwiseForm(name string) form {
	name, ok := strings.CutPrefix(name, "elementwise_")
	operation := elementwiseNamed(name)
	if !ok || operation.arity == 0 {
		return form{}
	}
	return spelled(operation.arity, func(f *formula, args []typed.Expr) typed.Expr { return f.elementwise(operation, args) })
}

func (f *formula) elementwise(operation elementwise, args []typed.Expr) typed.Expr {
	t := args[0].Type()
	for _, arg := range args {
		switch other := arg.Type(); {
		case !other.IsNumeric():
			return f.refuse("numbers", arg)
		case t.IsArithmetic() && other.IsArithmetic() && (t.Kind != other.Kind || t.Kind == types.KindBool):
			t = types.Common(t, other)
		case !types.Compatible(t, other):
			return f.refuse("another "+t.Quoted(), arg)
		}
	}
	f.convertAll(args, t)
	switch {
	case t.HasFloats() && operation.floats == "":
		return f.refuse("integers", args[0])
	case t.HasFloats():
		return f.inPieces(operation.floats, args)
	case operation.integers == "":
		return f.refuse("floating-point numbers", args[0])
	}
	return f.inPieces(operation.integers, args)
}

// inPieces calls the library on as many runs of lanes as it takes for each to have a length that the library knows.
func (f *formula) inPieces(name string, args []typed.Expr) typed.Expr {
	t := args[0].Type()
	var parts []typed.Expr
	for first, n := 0, 0; first < int(t.Lanes); first += n {
		for n = int(t.Lanes) - first; !types.StandardLanes(int64(n)); {
			n--
		}
		pieces := slices.Clone(args)
		for i, arg := range args {
			pieces[i] = f.lanes(arg, first, n)
		}
		parts = append(parts, f.to(t.Vector(n), f.libraryCall(name, pieces...)))
	}
	return f.vector(t, parts, f.at)
}

// lanes returns n adjacent lanes of a value.
func (f *formula) lanes(e typed.Expr, first, n int) typed.Expr {
	if n == int(e.Type().Lanes) {
		return e
	}
	pattern := make(ir.Pattern, n)
	for i := range pattern {
		pattern[i] = uint16(first + i)
	}
	return f.swizzle(e, pattern, f.at)
}

func reduceForm(name string) form {
	name, ok := strings.CutPrefix(name, "reduce_")
	if !ok || !slices.Contains([]string{"add", "mul", "and", "or", "xor", "min", "max"}, name) {
		return form{}
	}
	op, integersOnly := ir.OpNamed(name)
	return spelled(1, func(f *formula, args []typed.Expr) typed.Expr {
		switch t := args[0].Type(); {
		case !t.IsVector():
			return f.refuse("a vector", args[0])
		case !integersOnly:
			return f.reduce(args[0], func(pair ...typed.Expr) typed.Expr { return f.elementwise(elementwiseNamed(name), pair) })
		case t.HasFloats():
			return f.refuse("a vector of integers", args[0])
		}
		return f.reduce(args[0], func(pair ...typed.Expr) typed.Expr { return f.emit(op, pair...) })
	})
}

// reduce combines the halves of a vector until one lane is left.
func (f *formula) reduce(e typed.Expr, combine func(pair ...typed.Expr) typed.Expr) typed.Expr {
	n := int(e.Type().Lanes)
	if n <= 1 {
		return e
	}
	result := f.reduce(f.let(combine(f.lanes(e, 0, n/2), f.lanes(e, n/2, n/2))), combine)
	if n%2 == 1 {
		return combine(result, f.lanes(e, n-1, 1))
	}
	return result
}

// shuffleByMask is __builtin_shufflevector of one vector and a vector of indexes, of which only the low bits count.
func (f *formula) shuffleByMask(args []typed.Expr) typed.Expr {
	t, mask := args[0].Type(), args[1]
	switch {
	case !t.IsVector():
		return f.refuse("a vector", args[0])
	case !mask.Type().HasIntegers() || mask.Type().Lanes != t.Lanes:
		return f.refuse("a vector with an index for each component", mask)
	}
	source := f.object(args[0], t)
	parts := make([]typed.Expr, t.Lanes)
	for i := range parts {
		index := f.emitWith(ir.OpAnd, f.to(types.Int, f.lanes(mask, i, 1)), int64(t.PaddedLanes()-1))
		parts[i] = f.read(f.lane(source, index, f.at))
	}
	return f.vector(t, parts, f.at)
}

func (c *checker) vectorElements(x *syntax.Call) typed.Expr {
	t := c.typeOrExpr(x.Args[0])
	switch {
	case t.IsInvalid():
		return invalid
	case !t.IsVector():
		return c.fail(x, "'%s' needs a vector, not %s", c.callee(x), t.Quoted())
	}
	return integer(types.Size, int64(t.Lanes), x)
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
	if len(x.Args) == 2 {
		return spelled(2, (*formula).shuffleByMask).check(c, x)
	}
	if len(x.Args) < 3 || len(x.Args)-2 > types.MaxLanes {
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
