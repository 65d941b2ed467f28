package check

import (
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// lane is one lane of a constant.
type lane struct {
	t    ir.Type
	bits uint64
}

// evaluator is the machine that folds constants, one lane at a time.
type evaluator struct{}

var folder typed.Machine[lane] = evaluator{}

func (evaluator) Const(t ir.Type, bits uint64) lane { return lane{t, t.Wrap(bits)} }

func (evaluator) Unary(op ir.Op, x lane) lane { return lane{x.t, ir.Eval(op, x.t, x.t, x.bits, 0, 0)} }

func (evaluator) Binary(op ir.Op, x, y lane) lane {
	t := x.t
	if op.IsCompare() {
		t = ir.Bool
	}
	return lane{t, ir.Eval(op, t, x.t, x.bits, y.bits, 0)}
}

func (evaluator) Select(condition, x, y lane) lane {
	if condition.bits != 0 {
		return x
	}
	return y
}

func (evaluator) Convert(op ir.Op, t ir.Type, x lane) lane {
	if t.Kind == x.t.Kind || !op.Is(ir.Lanewise) {
		return lane{t, x.bits}
	}
	return lane{t, ir.Eval(op, t, x.t, x.bits, 0, 0)}
}

func foldConvert(bits uint64, from, to *types.Type) uint64 {
	return typed.ConvertValue(folder, lane{from.IR(), bits}, from, to).bits
}

func isTrue(k *typed.Const) bool { return foldConvert(k.Bits, k.T, types.Bool) != 0 }

// foldUnary applies -, ~ or ! to one lane of type t.
func foldUnary(op token.Kind, t *types.Type, bits uint64) uint64 {
	if op == token.Not {
		return foldBinary(token.Equal, t, bits, 0)
	}
	return typed.Negate(folder, op, t, lane{t.IR(), bits}).bits
}

// foldBinary applies an operator to two lanes of type t.
func foldBinary(op token.Kind, t *types.Type, x, y uint64) uint64 {
	a, b := lane{t.IR(), x}, lane{t.IR(), y}
	var truth lane
	switch {
	case op == token.AndAnd:
		truth = folder.Binary(ir.OpAnd, typed.NonZero(folder, t, a), typed.NonZero(folder, t, b))
	case op == token.OrOr:
		truth = folder.Binary(ir.OpOr, typed.NonZero(folder, t, a), typed.NonZero(folder, t, b))
	case typed.IsComparison(op):
		truth = typed.Operate(folder, op, t, a, b)
	default:
		return typed.Operate(folder, op, t, a, b).bits
	}
	return typed.FromTruth(folder, t.Truth(), truth).bits
}

func dividesByZero(op token.Kind, t *types.Type, divisor uint64) bool {
	return (op == token.Slash || op == token.Percent) && t.HasIntegers() && divisor == 0
}
