package check

import (
	"strconv"
	"strings"

	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// bitCountForm serves clz, ctz, popcount, ffs, parity and clrsb, with the letters for their other types.
func bitCountForm(name string) form {
	for _, count := range [...]string{"clz", "ctz", "popcount", "ffs", "parity", "clrsb"} {
		length, ok := strings.CutPrefix(name, count)
		countsZeros := count == "clz" || count == "ctz"
		switch t := unsignedOfLength(length); {
		case !ok:
		case length == "g" && (countsZeros || count == "popcount"):
			return genericCountForm(count)
		case t != nil && (t.Kind >= types.KindInt || length == "s" && countsZeros):
			return spelledFor(t, 1, func(f *formula, args []typed.Expr) typed.Expr { return f.countBits(count, args[0]) })
		}
	}
	return form{}
}

// genericCountForm takes any unsigned integer and, if it counts zeros, perhaps the result for 0.
func genericCountForm(count string) form {
	n := arity(1)
	if count != "popcount" {
		n = oneOrTwo
	}
	return spelled(n, func(f *formula, args []typed.Expr) typed.Expr {
		x := args[0]
		if t := x.Type(); !t.IsInteger() || t.IsSigned() || t.Kind == types.KindBool {
			return f.refuse("an unsigned integer", x)
		}
		if len(args) == 1 {
			return f.countBits(count, x)
		}
		return f.pick(x, f.countBits(count, x), f.assignable(args[1], types.Int, passing, args[1]))
	})
}

func (f *formula) countBits(count string, x typed.Expr) typed.Expr {
	var n typed.Expr
	switch t := x.Type(); count {
	case "ffs":
		n = f.pick(x, f.emitWith(ir.OpAdd, f.emit(ir.OpCtz, x), 1), f.number(t, 0))
	case "parity":
		n = f.emitWith(ir.OpAnd, f.emit(ir.OpPopCount, x), 1)
	case "clrsb":
		sign := f.emitWith(ir.OpAShr, x, int64(t.Bits()-1))
		n = f.emitWith(ir.OpSub, f.emit(ir.OpClz, f.emit(ir.OpXor, x, sign)), 1)
	default:
		op, _ := ir.OpNamed(count)
		n = f.emit(op, x)
	}
	return f.to(types.Int, n)
}

// permutationForm serves bswap, bitreverse, rotateleft and rotateright, whose names end in a width.
func permutationForm(name string) form {
	for kind := types.KindUChar; kind <= types.KindULong; kind += 2 {
		t := types.Arithmetic(kind, 1)
		switch permutation, ok := strings.CutSuffix(name, strconv.Itoa(t.Bits())); {
		case !ok:
		case permutation == "bswap" && t.Size() > 1:
			return spelledFor(t, 1, func(f *formula, args []typed.Expr) typed.Expr { return f.reverse(args[0], 8) })
		case permutation == "bitreverse":
			return spelledFor(t, 1, func(f *formula, args []typed.Expr) typed.Expr { return f.reverse(args[0], 1) })
		case permutation == "rotateleft":
			return spelledFor(t, 2, func(f *formula, args []typed.Expr) typed.Expr { return f.emit(ir.OpRotL, args...) })
		case permutation == "rotateright":
			return spelledFor(t, 2, func(f *formula, args []typed.Expr) typed.Expr {
				return f.emit(ir.OpRotL, args[0], f.emit(ir.OpSub, f.number(t, 0), args[1]))
			})
		}
	}
	return form{}
}

// reverse reverses the order of the groups of bits in x, by swapping ever larger neighbours. The last two
// swaps are rotations of alternate quarters.
func (f *formula) reverse(x typed.Expr, group int64) typed.Expr {
	bits := int64(x.Type().Bits())
	if 2*group == bits {
		return f.emitWith(ir.OpRotL, x, group)
	}
	even := int64(^uint64(0) / (1<<group + 1))
	if 4*group == bits {
		return f.emit(ir.OpOr,
			f.emitWith(ir.OpRotL, f.emitWith(ir.OpAnd, x, even), 3*group), f.emitWith(ir.OpRotL, f.emitWith(ir.OpAnd, x, ^even), group))
	}
	up, down := f.emitWith(ir.OpShl, f.emitWith(ir.OpAnd, x, even), group), f.emitWith(ir.OpAnd, f.emitWith(ir.OpLShr, x, group), even)
	return f.reverse(f.let(f.emit(ir.OpOr, up, down)), 2*group)
}

func absForm(t *types.Type) form {
	return spelledFor(t, 1, func(f *formula, args []typed.Expr) typed.Expr { return f.emit(ir.OpAbs, args[0]) })
}

// alignmentForm serves is_aligned, align_up and align_down, of an integer or a pointer.
func alignmentForm(name string) form {
	return spelled(2, func(f *formula, args []typed.Expr) typed.Expr {
		x, alignment := args[0], args[1]
		switch k, constant := alignment.(*typed.Const); {
		case !x.Type().IsInteger() && !x.Type().IsPointer():
			return f.refuse("an integer or a pointer", x)
		case !alignment.Type().IsInteger():
			return f.refuse("an integer for the alignment", alignment)
		case constant && (k.Int() <= 0 || k.Bits&(k.Bits-1) != 0):
			return f.fail(k, "the alignment %d is not a power of 2", k.Int())
		}
		bits, mask := f.to(types.Long, x), f.emitWith(ir.OpSub, f.to(types.Long, alignment), 1)
		zero := f.number(types.Long, 0)
		if name == "is_aligned" {
			return f.to(types.Bool, f.op(f.emit(ir.OpAnd, bits, mask), token.Equal, zero))
		}
		step := f.emit(ir.OpSub, zero, f.emit(ir.OpAnd, bits, mask))
		if name == "align_up" {
			step = f.emit(ir.OpAnd, f.emit(ir.OpSub, zero, bits), mask)
		}
		if t := x.Type(); t.IsPointer() { // moved, not rebuilt, so that it stays a pointer into its object
			return f.to(t, f.op(f.to(f.pointerTo(f.qualified(types.Char, 0, t.Elem.Space)), x), token.Plus, step))
		}
		return f.to(x.Type(), f.emit(ir.OpAdd, bits, step))
	})
}
