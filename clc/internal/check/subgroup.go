package check

import (
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// subGroupIntrinsic completes an intrinsic that works across a sub-group. The library writes a combination
// as __ir_combine(x, operation, span), with the operation's bare name.
func (c *checker) subGroupIntrinsic(e *typed.Intrinsic, rest []syntax.Expr) {
	switch e.Op {
	case ir.OpLane:
		e.T = types.UInt
	case ir.OpBallot:
		e.T = types.UInt
		c.convertAll(e.Args, types.Bool)
	case ir.OpExchange:
		e.T = e.Args[0].Type()
		c.convertAll(e.Args[1:], types.UInt)
	case ir.OpCombine:
		op, _ := ir.OpNamed(c.text(rest[0].(*syntax.Name).Symbol))
		e.T, e.Aux = e.Args[0].Type(), uint64(ir.Combine(op, ir.Span(c.aux(rest[1:]))))
	}
}
