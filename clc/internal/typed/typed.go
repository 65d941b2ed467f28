// Package typed is the checked form of a program. Names are resolved, every conversion is explicit,
// scalar constants are folded, and static objects hold their bytes. Only the tree of a program with
// no errors is sound.
package typed

import (
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// Unit is a translation unit.
type Unit struct {
	// Funcs and Vars are the definitions that are wanted even if nothing in the unit uses them.
	Funcs []*Func
	Vars  []*Var
	// Define gives a body to a function that has none, if the built-in library has one. It may log errors.
	Define func(*Func)
}

// Func is a function.
type Func struct {
	Name     string
	LinkName string // tells overloads apart
	Type     *types.Type
	Pos      source.Pos
	Kernel   *ir.Kernel
	Inline   ir.Inlining
	Exported bool
	Library  bool
	Weak     bool  // yields to a definition in another unit
	Alias    *Func // the definition that a declaration stands for, under another name

	Params             []*Var
	Body               *Block // nil for a declaration
	NumVars, NumLabels int
}

// Assembly is the link name of the function that stands for inline assembly. Nothing defines it.
const Assembly = "inline assembly"

// Var is a variable, a parameter, or the object of a string or compound literal.
type Var struct {
	Name  string
	Type  *types.Type
	Pos   source.Pos
	Align int64
	ID    int // of a variable with no Static, dense within its function
	// Static is set if the object lives outside private memory.
	Static *ir.Global
	// Exposed is set if the variable is assigned, wholly or in part, or has its address taken.
	Exposed bool
	// Value is the value of a const scalar whose initializer is a constant.
	Value *Const
}

// Variable describes v for the IR.
func (v *Var) Variable(set *source.Set) ir.Variable {
	variable := ir.Variable{Name: v.Name, Size: v.Type.Size(), Align: v.Align, Pos: set.IR(v.Pos), AsGlobal: v.Type.Space == types.Global}
	if v.Type.IsArray() {
		variable.ElemSize = v.Type.Innermost().Size()
	}
	return variable
}

// Init is the initial value of a private object: its parts apply in order, over zeros unless Whole.
type Init struct {
	Parts []Part
	Whole bool
}

// Part initializes Size bytes at Offset with Value, or with zeros if that is nil. An array is copied
// from the object that Value designates.
type Part struct {
	Offset, Size int64
	Value        Expr
}

// Stmt is a statement. An Expr may stand for one; the empty statement is nil.
type Stmt any

// The statements, with *Label.
type (
	// Block runs its statements in order.
	Block struct {
		List []Stmt
		End  source.Pos
	}

	// Declare begins the life of a private variable. Init may be nil.
	Declare struct {
		Var  *Var
		Init *Init
	}

	// If runs the statement of the first arm whose condition holds, or Else.
	If struct {
		Arms []Arm
		Else Stmt
	}

	// Loop repeats Body and Post while Cond holds. Any of them may be nil.
	Loop struct {
		Pos             source.Pos
		Cond, Post      Expr
		Body            Stmt
		TestLast        bool
		Unroll          int32 // as ir.Block's
		Break, Continue *Label
	}

	// Switch jumps to the label of the case that holds X, or to Default, which may be Break.
	Switch struct {
		X              Expr
		Cases          []Case // sorted and disjoint
		Body           Stmt
		Default, Break *Label
	}

	// Jump is a goto, break or continue.
	Jump struct {
		Pos source.Pos
		To  *Label
	}

	// Return leaves the function. X may be nil.
	Return struct {
		Pos source.Pos
		X   Expr
	}
)

// Label is the target of jumps. As a statement it marks its place.
type Label struct {
	ID int // dense within the function
}

// Arm is one condition of an If, with its statement.
type Arm struct {
	Cond Expr
	Then Stmt
}

// Case is the values from Low to High, as the Bits of constants.
type Case struct {
	Pos       source.Pos
	Low, High uint64
	Label     *Label
}
