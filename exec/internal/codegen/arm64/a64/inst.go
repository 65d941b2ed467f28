// Package a64 encodes and prints the instructions of Armv8.0 that Weft uses. One table describes them all:
// a row has the fixed bits, the way that the size is encoded, and the kind and place of each operand.
package a64

// Reg is a register: the general ones, then the vectors.
type Reg uint8

// The registers that have fixed roles, and the bounds of the two files.
const (
	X0   Reg = 0
	Link Reg = 30
	SP   Reg = 31
	V0   Reg = 32
	V31  Reg = 63

	NoReg Reg = 0xff
)

// IsVector reports whether r is one of V0 to V31.
func (r Reg) IsVector() bool { return r >= V0 && r <= V31 }

// Cond is a condition on the flags.
type Cond uint8

// The conditions. After a comparison of floats, Minus is "less" and LowerOrSame is "less or equal".
const (
	Equal Cond = iota
	NotEqual
	HigherOrSame
	Lower
	Minus
	Plus
	Overflow
	NoOverflow
	Higher
	LowerOrSame
	GreaterOrEqual
	Less
	Greater
	LessOrEqual
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// Inst is an instruction.
type Inst struct {
	Imm int64
	// Regs has the registers in the order of the text. An address takes two: its base, and its index or NoReg.
	// Imm is then the shift of the index, or else the displacement.
	Regs [4]Reg
	Op   Op
	// Size is the bytes of a register or of a memory access. In a vector it is those of a lane, and of
	// the narrower lanes where two kinds meet.
	Size uint8
}

// Pair packs two numbers into an Imm: 16 bits and their shift, two lanes, or a condition and a distance.
func Pair(first, second int) int64 { return int64(second)<<16 | int64(first) }

func (in *Inst) pair() (first, second int64) { return in.Imm & 0xffff, in.Imm >> 16 }

// InstBytes is the length of every instruction.
const InstBytes = 4
