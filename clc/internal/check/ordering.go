package check

import (
	"github.com/weftcl/weft/clc/internal/syntax"
	"github.com/weftcl/weft/clc/internal/typed"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// The order and scope of an atomic operation are constants of the IR, even before any inlining. So a built-in
// that takes them is defined once for each combination that it is called with.

// orderings holds the digit of each memory_order or memory_scope argument of a call, and a dash for each other.
type orderings string

// orderingsOf is empty if there are none. An argument that is not a valid constant counts as the strongest.
func orderingsOf(params []*types.Type, args []typed.Expr) orderings {
	var digits []byte
	for i, param := range params {
		strongest, last := uint64(ir.OrderSeqCst), uint64(ir.OrderSeqCst)
		if param.Name == "memory_scope" {
			strongest, last = uint64(ir.ScopeAllDevices), uint64(ir.ScopeSubGroup)
		} else if param.Name != "memory_order" {
			continue
		}
		for len(digits) < i {
			digits = append(digits, '-')
		}
		value := strongest
		if k, ok := args[i].(*typed.Const); ok && k.Bits <= last && (k.Bits != orderConsume || param.Name == "memory_scope") {
			value = k.Bits
		}
		digits = append(digits, '0'+byte(value))
	}
	return orderings(digits)
}

// orderConsume is C11's, which OpenCL C leaves out.
const orderConsume = 1

// value returns the constant that parameter i stands for, or nil.
func (o orderings) value(i int, at syntax.Node) *typed.Const {
	if i >= len(o) || o[i] == '-' {
		return nil
	}
	return integer(types.Int, int64(o[i]-'0'), at)
}

// ordered checks __ir_ordered(operation, order, scope), which for a comparison also takes the order on failure.
func (c *checker) ordered(x *syntax.Call) typed.Expr {
	e, ok := c.value(x.Args[0]).(*typed.Intrinsic)
	if !ok {
		return c.fail(x, "only an intrinsic can be ordered")
	}
	e.Ordering = &ir.Ordering{Order: ir.Order(c.aux(x.Args[1:])), Scope: ir.Scope(c.aux(x.Args[2:])), Failure: ir.Order(c.aux(x.Args[3:]))}
	return e
}
