package check

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

func integer(t *types.Type, n int64, at syntax.Node) *typed.Const {
	return &typed.Const{Node: node(t, at), Bits: t.IR().Wrap(uint64(n))}
}

func floating(t *types.Type, x float64, at syntax.Node) *typed.Const {
	return &typed.Const{Node: node(t, at), Bits: foldConvert(math.Float64bits(x), types.Double, t)}
}

func (c *checker) scalarLiteral(x *syntax.Literal) typed.Expr {
	switch text := c.text(x.Text); {
	case x.Kind == syntax.True:
		return integer(types.Bool, 1, x)
	case x.Kind == syntax.False:
		return integer(types.Bool, 0, x)
	case x.Kind == token.Char:
		n, err := token.ParseChar(text)
		if err != nil {
			return c.fail(x, "%v", err)
		}
		return integer(types.Int, int64(n), x)
	case token.IsFloat(text):
		return c.floatLiteral(text, x)
	default:
		return c.integerLiteral(text, x)
	}
}

func (c *checker) integerLiteral(text string, at syntax.Node) typed.Expr {
	n, err := token.ParseInteger(text)
	if err != nil {
		return c.fail(at, "%v", err)
	}
	t := types.ULong
	switch {
	case n.Longs == 0 && !n.Unsigned && n.Value <= math.MaxInt32:
		t = types.Int
	case n.Longs == 0 && (n.Unsigned || !n.Decimal) && n.Value <= math.MaxUint32:
		t = types.UInt
	case !n.Unsigned && n.Value <= math.MaxInt64:
		t = types.Long
	}
	return integer(t, int64(n.Value), at)
}

func (c *checker) floatLiteral(text string, at syntax.Node) typed.Expr {
	t, digits := types.Double, text[:len(text)-1]
	if short, ok := strings.CutSuffix(strings.ToLower(text), "f16"); ok {
		text, digits = short+"h", short
	}
	switch text[len(text)-1] {
	case 'f', 'F':
		t = types.Float
	case 'h', 'H':
		t = types.Half
	case 'l', 'L':
	default:
		if digits = text; c.SinglePrecisionConstant && !c.inLibrary {
			t = types.Float
		}
	}
	precision := 64
	if t == types.Float {
		precision = 32
	}
	x, err := strconv.ParseFloat(digits, precision)
	if errors.Is(err, strconv.ErrRange) {
		c.log.Warnf(at.Pos(), "the constant is too large for type '%s'", t)
	} else if err != nil || strings.Contains(digits, "_") {
		return c.fail(at, "invalid floating-point constant '%s'", text)
	}
	return floating(t, x, at)
}

// stringLiteral returns the constant array of a string. Equal strings share one.
func (c *checker) stringLiteral(value string, at syntax.Node) typed.Expr {
	v := c.strings[value]
	if v == nil {
		t := types.ArrayOf(c.qualified(types.Char, 0, types.Constant), int64(len(value))+1)
		v = &typed.Var{Name: "string", Type: t, Pos: at.Pos(), Align: 1}
		v.Static = &ir.Global{Variable: v.Variable(c.log.Set), Space: ir.SpaceConstant, Data: append([]byte(value), 0)}
		c.strings[value] = v
	}
	return &typed.Ref{Node: node(v.Type, at), Var: v}
}
