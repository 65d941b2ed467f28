package x86

// Reg is a register: the general ones in the order of their encoding, then the vectors, then the masks.
type Reg uint8

// The registers that have fixed roles.
const (
	RAX Reg = 0
	RCX Reg = 1
	RDX Reg = 2
	RSP Reg = 4
	RBP Reg = 5
	RSI Reg = 6
	RDI Reg = 7
	R15 Reg = 15
	V0  Reg = 16
	V16 Reg = 32 // the first that only EVEX can name
	K0  Reg = 48
	K7  Reg = 55

	// RIP as a base makes Disp an offset from the start of the code.
	RIP    Reg = 0xfd
	Memory Reg = 0xfe // the operand is the instruction's Address
	NoReg  Reg = 0xff
)

// Cond is a condition on the flags.
type Cond uint8

// The conditions.
const (
	Below Cond = 2 + iota
	AboveOrEqual
	Equal
	NotEqual
	BelowOrEqual
	Above
)

// The signed conditions.
const (
	Less Cond = 12 + iota
	GreaterOrEqual
	LessOrEqual
	Greater
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// The parts of a Fused instruction's Variant. The digits say which operands are multiplied, and then which is added.
const (
	NegateAddend  = 2
	NegateProduct = 4
	Order132      = 0x00
	Order213      = 0x10
	Order231      = 0x20
)

// The predicates of a Predicated instruction. On floats the first three are false for a NaN.
const (
	IfEqual       = 0
	IfLess        = 1
	IfLessOrEqual = 2
	IfNot         = 4 // negates any of them
)

// Mirror returns the predicate that gives the same once the operands of op have changed places.
func Mirror(op Op, predicate int64) int64 {
	switch {
	case predicate&^IfNot == IfEqual:
		return predicate
	case op >= VPCMPD:
		return 7 - predicate
	}
	return 15 - predicate
}

// Address is Base + Index*Scale + Disp.
type Address struct {
	Disp        int32
	Base, Index Reg
	Scale       uint8
	Broadcast   bool // the operand is one element, which serves every lane
}

// At returns the address base + disp.
func At(base Reg, disp int32) Address { return Address{Base: base, Index: NoReg, Disp: disp} }

const maxOperands = 4

// Inst is an instruction.
type Inst struct {
	Imm      int64
	Address  Address
	Operands [maxOperands]Reg
	Op       Op
	// Size is 4 or 8 for general registers, 16 to 64 for vectors, and 1 or 4 for the distance of a jump.
	Size    uint8
	Variant uint8 // added to the opcode
	// Mask, unless it is 0, is the register that says which lanes are written. The others stay, or with
	// Zeroing are cleared.
	Mask    Reg
	Zeroing bool
}
