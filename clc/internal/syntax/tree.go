package syntax

import (
	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/token"
	"github.com/weftcl/weft/clc/internal/types"
	"github.com/weftcl/weft/internal/ir"
)

// Node is any part of the tree.
type Node interface{ Pos() source.Pos }

// At is where a node is reported: its operator if it has one, else its first token.
type At source.Pos

// Pos implements Node.
func (at At) Pos() source.Pos { return source.Pos(at) }

// Name is an identifier. Its Symbol is token.None where a name may be left out.
type Name struct {
	At
	Symbol token.Symbol
}

// Expr is an expression. A *TypeName or an *InitList may stand for one where the grammar allows.
type Expr = Node

// The expressions, with *Name and *Closure.
type (
	// Bad is an expression whose syntax error was reported.
	Bad struct{ At }

	// Literal is a number, a character, True or False.
	Literal struct {
		At
		Kind token.Kind
		Text token.Symbol
	}

	// String is a run of string literals, decoded and joined.
	String struct {
		At
		Value string
	}

	// Unary is an operator with one operand, which is a *TypeName in sizeof(T) and its kin.
	Unary struct {
		At
		Op      token.Kind
		Postfix bool
		X       Expr
	}

	// Binary is an operator with two operands, assignments and the comma included.
	Binary struct {
		At
		Op       token.Kind
		Contract bool // FP_CONTRACT is on
		X, Y     Expr
	}

	// Conditional is Cond ? X : Y. X is nil in Cond ?: Y.
	Conditional struct {
		At
		Cond, X, Y Expr
	}

	// Cast is (Type) X. If X begins with a list in parentheses, that is Group, and a vector type
	// binds to it alone, as a vector literal.
	Cast struct {
		At
		Type  *TypeName
		X     Expr
		Group *Group
	}

	// Group is a list in parentheses after a cast.
	Group struct {
		At
		List []Expr
	}

	// CompoundLiteral is (Type){...}.
	CompoundLiteral struct {
		At
		Type *TypeName
		Init *InitList
	}

	// Call is Func(Args...).
	Call struct {
		At
		Func Expr
		Args []Expr
	}

	// Index is X[Index].
	Index struct {
		At
		X, Index Expr
	}

	// Member is X.Name or X->Name.
	Member struct {
		At
		Arrow bool
		X     Expr
		Name  token.Symbol
	}

	// BlockExpr is a statement expression, ({...}).
	BlockExpr struct {
		At
		Body *Block
	}

	// Selection is _Generic(X, Types[0]: Values[0], ...). The type of the default is nil.
	Selection struct {
		At
		X      Expr
		Types  []*TypeName
		Values []Expr
	}

	// InitList is an initializer in braces.
	InitList struct {
		At
		Items []InitItem
	}
)

// InitItem is one entry of an InitList.
type InitItem struct {
	Designators []Designator
	Value       Expr
}

// Designator is .Symbol, [Index] or [Index ... Last].
type Designator struct {
	Name
	Index, Last Expr
}

// Stmt is a statement. An expression or a declaration may stand for one; the empty statement is nil.
type Stmt = Node

// The statements, with *Assembly.
type (
	// Block is a compound statement.
	Block struct {
		At
		List []Stmt
		End  source.Pos
	}

	// If is a chain of if and else if, kept flat so that its length costs no stack.
	If struct {
		At
		Arms []Arm
		Else Stmt
	}

	// Loop is a for, while or do statement. Any part may be nil.
	Loop struct {
		At
		Init       Stmt
		Cond, Post Expr
		Body       Stmt
		TestLast   bool
		Unroll     *Unroll
	}

	// Switch is a switch statement.
	Switch struct {
		At
		X    Expr
		Body Stmt
	}

	// Labeled is a statement with all the labels before it.
	Labeled struct {
		At
		Labels []Label
		Stmt   Stmt
	}

	// LocalLabels is __label__ a, b, which limits those labels to the enclosing block.
	LocalLabels struct {
		At
		Names []Name
	}

	// Goto is a goto statement.
	Goto struct{ Name }

	// Break is a break statement.
	Break struct{ At }

	// Continue is a continue statement.
	Continue struct{ At }

	// Return is a return statement. X may be nil.
	Return struct {
		At
		X Expr
	}
)

// Arm is one condition of an If, with its statement.
type Arm struct {
	Cond Expr
	Then Stmt
}

// Label is Symbol:, case Low:, case Low ... High: or, with none of them, default:.
type Label struct {
	Name
	Low, High Expr
}

// Unroll is a wish about unrolling, from a pragma or an attribute.
type Unroll struct {
	Never bool
	Count Expr // nil for as far as possible
}

// The declarations.
type (
	// Declaration declares any number of names, or defines one function if it has a Body.
	Declaration struct {
		Specifiers
		List []Declarator
		Body *Block
	}

	// StaticAssert is _Static_assert(Cond, Message).
	StaticAssert struct {
		At
		Cond    Expr
		Message string
	}
)

// Storage is a storage class.
type Storage uint8

// The storage classes.
const (
	Auto Storage = iota
	Typedef
	Extern
	Static
)

// Qualifiers are those written at one level of a type.
type Qualifiers struct {
	Quals  types.Quals
	Space  types.Space
	Access ir.Access
}

// Specifiers begin a declaration.
type Specifiers struct {
	At
	Qualifiers
	Storage        Storage
	Inline, Kernel bool
	Pipe           bool        // the type is that of the packets
	Basic          *types.Type // the type if keywords spell it
	Type           Node        // else a *Name, *Record, *Enum, *Typeof or *AutoType
	Attributes     []Attribute
}

// The type specifiers, with *Name.
type (
	// Record is a struct or union specifier.
	Record struct {
		Name
		Union, Defined bool
		Members        []Node // declarations
		Attributes     []Attribute
		Pack           int64 // from #pragma pack, or 0
	}

	// Enum is an enum specifier.
	Enum struct {
		Name
		Defined     bool
		Base        *Specifiers // of enum E : T, or nil
		Enumerators []Enumerator
		Attributes  []Attribute
	}

	// Typeof is typeof(X), where X may be a *TypeName.
	Typeof struct {
		At
		X           Expr
		Unqualified bool
	}

	// AutoType is __auto_type.
	AutoType struct{ At }
)

// Enumerator is a constant of an Enum. Value may be nil.
type Enumerator struct {
	Name
	Value Expr
}

// Declarator gives a name to a type derived from that of the specifiers.
type Declarator struct {
	Name
	Steps      []Step // in the order in which they apply to that type
	Attributes []Attribute
	LinkName   string // from asm("name")
	Init       Expr
}

// Step derives a pointer, a block, an array or a function: Kind is Star, Caret, LBracket or LParen.
type Step struct {
	At
	Kind token.Kind
	Qualifiers
	Len      Expr
	Params   []*TypeName
	Variadic bool
}

// TypeName is a type in an expression, or a parameter.
type TypeName struct {
	Specifiers
	Declarator Declarator
}

// Attribute is one attribute, named without the underscores that may surround it.
type Attribute struct {
	At
	Name string
	Args []Expr
}
