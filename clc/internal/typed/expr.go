package typed

import (
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// Expr is an expression.
type Expr interface {
	Type() *types.Type
	Pos() source.Pos
}

// Node is what every expression has. Alone, with the invalid type, it is an expression that had an error.
type Node struct {
	T  *types.Type
	At source.Pos
}

// Type implements Expr.
func (n *Node) Type() *types.Type { return n.T }

// Pos implements Expr.
func (n *Node) Pos() source.Pos { return n.At }

// The expressions that designate an object or a part of one. Their types keep their qualifiers.
// A part of what is no object, such as a member of a call's result, is a value.
type (
	// Ref is a variable.
	Ref struct {
		Node
		Var *Var
	}

	// Literal is a compound literal in private memory.
	Literal struct {
		Node
		Declare
	}

	// Deref is what X points to.
	Deref struct {
		Node
		X Expr
	}

	// Member is a member of the struct or union X.
	Member struct {
		Node
		X      Expr
		Offset int64
	}

	// Swizzle is some lanes of the vector X, itself no Swizzle. A lane may be Padding.
	Swizzle struct {
		Node
		X     Expr
		Lanes ir.Pattern
	}

	// Lane is X[Index] of a vector, where Index is not constant.
	Lane struct {
		Node
		X, Index Expr
	}
)

// Padding is the lane after the last of a vector of odd length, which .hi and .odd include.
const Padding = types.MaxLanes

// The values. Operands are values too, unless noted.
type (
	// Const has Bits in every lane, as an IR constant does.
	Const struct {
		Node
		Bits uint64
	}

	// Load is the value of the object X.
	Load struct {
		Node
		X Expr
	}

	// Address is the address of the object X.
	Address struct {
		Node
		X Expr
	}

	// Convert is C's conversion of X, lane by lane; to void, it discards X.
	Convert struct {
		Node
		X Expr
	}

	// Reinterpret is as_type(X).
	Reinterpret struct {
		Node
		X Expr
	}

	// Vector joins its parts, or repeats the only one.
	Vector struct {
		Node
		Parts []Expr
	}

	// Shuffle is some lanes of the vectors X and Y laid end to end.
	Shuffle struct {
		Node
		X, Y  Expr
		Lanes ir.Pattern
	}

	// Unary is -X, ~X or !X.
	Unary struct {
		Node
		Op token.Kind
		X  Expr
	}

	// Binary is arithmetic, a comparison or a logical operation on operands of one type. The exceptions
	// are the comma, and && and || of scalars.
	Binary struct {
		Node
		Op       token.Kind
		Contract bool // a product among the operands may be fused
		X, Y     Expr
	}

	// Offset is the pointer X plus or minus Index elements.
	Offset struct {
		Node
		X, Index Expr
		Subtract bool
	}

	// Distance is X - Y of two pointers.
	Distance struct {
		Node
		X, Y Expr
	}

	// Conditional is Cond ? X : Y. If Cond is a vector, it chooses lane by lane, by its top bits.
	Conditional struct {
		Node
		Cond, X, Y Expr
	}

	// Assign stores X in the object Target.
	Assign struct {
		Node
		Target, X Expr
	}

	// Update stores X in the object of the one Previous that is the first operand within X.
	// It gives the new value or, if Postfix, the old.
	Update struct {
		Node
		X       Expr
		Postfix bool
	}

	// Previous is the value of the object Target before an Update.
	Previous struct {
		Node
		Target Expr
	}

	// Call calls Func.
	Call struct {
		Node
		Func *Func
		Args []Expr
	}

	// Child is the number by which the runtime knows Func, a block that is enqueued.
	Child struct {
		Node
		Func *Func
	}

	// Intrinsic is one operation of the IR.
	Intrinsic struct {
		Node
		Op       ir.Op
		Aux      uint64
		Args     []Expr
		Ordering *ir.Ordering
	}

	// Expect is X, which is most often true if Likely and most often false if not.
	Expect struct {
		Node
		X      Expr
		Likely bool
	}

	// Sequence runs Body, and then gives X unless that is nil.
	Sequence struct {
		Node
		Body Stmt
		X    Expr
	}
)

// Whole returns what e is a member or a component of, at any depth, or else e.
func Whole(e Expr) Expr {
	for {
		switch part := e.(type) {
		case *Member:
			e = part.X
		case *Swizzle:
			e = part.X
		case *Lane:
			e = part.X
		default:
			return e
		}
	}
}

// IsObject reports whether e designates an object or a part of one: whether it is an lvalue.
func IsObject(e Expr) bool {
	switch Whole(e).(type) {
	case *Ref, *Literal, *Deref:
		return true
	}
	return false
}

// Int returns an integer constant, extended as its type demands.
func (c *Const) Int() int64 {
	if c.T.IsSigned() {
		return c.T.IR().Signed(c.Bits)
	}
	return int64(c.Bits)
}
