// Package x86 encodes and prints the amd64 instructions that the code generator uses. One table
// describes them all.
package x86

type row struct {
	name     string
	encoding encoding
	form     form
	memory   int8 // the bytes of a memory operand, or a fraction of the instruction's size
	traits   Traits
	needs    Features // in all its encodings together
}

const (
	full    = -1
	half    = -2
	quarter = -4
)

// encoding is an opcode byte and all that goes around it, in the manual's notation.
type encoding uint32

const (
	p66 encoding = (1 + iota) << 8
	pF3
	pF2
)

const (
	m0F encoding = (1 + iota) << 10
	m0F38
	m0F3A
)

// An opcode extension in the reg field.
const (
	slash0 encoding = iota << 12
	slash1
	slash2
	slash3
	slash4
	slash5
	slash6
	slash7
)

const (
	vex encoding = 1 << (15 + iota)
	w1
	wSized // W is set for a size of 8
	lock
	l1   // L is set whatever the size
	evex // alone if there is no VEX form
	evexW
	lanewise // all vector operands have the lanes that W says, and the memory operand may be one of them
)

const (
	evexW1 = evex | evexW // W is set with EVEX only
	e32    = evex | lanewise
	e64    = evexW1 | lanewise
)

func (e encoding) prefix() byte { return byte(e >> 8 & 3) }
func (e encoding) escape() byte { return byte(e >> 10 & 3) }
func (e encoding) digit() byte  { return byte(e >> 12 & 7) }

// Traits describe an instruction's use of its operands.
type Traits uint16

// The traits.
const (
	Tied       Traits = 1 << iota // the first operand is a source too
	Commutes                      // the first two sources may swap
	Compares                      // sets the flags and nothing else
	Copies                        // moves its source unchanged
	Addresses                     // does not touch its memory operand
	Fused                         // a multiply-add, whose Variant gives the operands' order and signs
	Predicated                    // a comparison whose Imm says what to test
	Indexed                       // a gather or scatter: the index is a vector, and the mask is cleared
	MemoryOnly
	RegisterOnly
	imm8
	imm32
	conditional // Variant is a Cond
	relative    // Imm is the offset of the target in the code
)

// operand is a kind of register and the field that encodes it.
type operand uint8

const (
	general operand = 1 + iota // of the instruction's size
	byteReg
	wordReg
	dwordReg
	qwordReg
	mask
	vector // of the instruction's size
	halfVector
	xmm

	kindMask operand = 15
)

const (
	inReg operand = iota << 4
	inRM
	inVVVV
	inImm
	inOpcode

	fieldMask operand = 7 << 4
	// stored marks a first operand that is only ever written as memory, and is then no result.
	stored operand = 1 << 7
)

// form is up to four operands, one to a byte, in Intel's order.
type form uint32

func (f form) operand(i int) operand { return operand(f >> (8 * i)) }

// The forms, named after their operands: a general register, an xmm, a vector of the instruction's size or
// of half of it, K for a mask, a byte, word, dword or qword register, or M for the like of the first in a
// register or in memory.
const (
	bare  form = 0
	gI         = form(general | inOpcode)
	onlyM      = form(general | inRM)
	onlyB      = form(byteReg | inRM)
	hint       = form(byteReg | inRM | stored)
	gM         = form(general) | form(general|inRM)<<8
	gB         = form(general) | form(byteReg|inRM)<<8
	gW         = form(general) | form(wordReg|inRM)<<8
	gD         = form(general) | form(dwordReg|inRM)<<8
	gX         = form(general) | form(xmm|inRM)<<8
	dV         = form(dwordReg) | form(vector|inRM)<<8
	gMG        = gM | form(general|inVVVV)<<16
	gGM        = form(general) | form(general|inVVVV)<<8 | form(general|inRM)<<16
	toG        = form(general|inVVVV) | form(general|inRM)<<8
	mG         = form(general|inRM|stored) | form(general)<<8
	mB         = form(byteReg|inRM|stored) | form(byteReg)<<8
	mW         = form(wordReg|inRM|stored) | form(wordReg)<<8
	mX         = form(xmm|inRM|stored) | form(xmm)<<8
	mV         = form(vector|inRM|stored) | form(vector)<<8
	mH         = form(vector|inRM|stored) | form(halfVector)<<8
	mVV        = form(vector|inRM|stored) | form(vector|inVVVV)<<8 | form(vector)<<16
	vM         = form(vector) | form(vector|inRM)<<8
	vX         = form(vector) | form(xmm|inRM)<<8
	xM         = form(xmm) | form(xmm|inRM)<<8
	vH         = form(vector) | form(halfVector|inRM)<<8
	hV         = form(halfVector) | form(vector|inRM)<<8
	vD         = form(vector) | form(dwordReg|inRM)<<8
	vQ         = form(vector) | form(qwordReg|inRM)<<8
	xD         = form(xmm) | form(dwordReg|inRM)<<8
	xQ         = form(xmm) | form(qwordReg|inRM)<<8
	toX        = form(xmm|inRM) | form(vector)<<8
	toH        = form(halfVector|inRM) | form(vector)<<8
	toD        = form(dwordReg|inRM) | form(xmm)<<8
	toQ        = form(qwordReg|inRM) | form(xmm)<<8
	shift      = form(vector|inVVVV) | form(vector|inRM)<<8
	vVM        = vV | form(vector|inRM)<<16
	vVX        = vV | form(xmm|inRM)<<16
	vVH        = vV | form(halfVector|inRM)<<16
	vVMV       = vVM | form(vector|inImm)<<24
	xXM        = xX | form(xmm|inRM)<<16
	xXG        = xX | form(general|inRM)<<16
	xXD        = xX | form(dwordReg|inRM)<<16
	xXQ        = xX | form(qwordReg|inRM)<<16

	kK  = form(mask) | form(mask|inRM)<<8
	kD  = form(mask) | form(dwordReg|inRM)<<8
	kV  = form(mask) | form(vector|inRM)<<8
	dK  = form(dwordReg) | form(mask|inRM)<<8
	vK  = form(vector) | form(mask|inRM)<<8
	mK  = form(mask|inRM|stored) | form(mask)<<8
	kKK = form(mask) | form(mask|inVVVV)<<8 | form(mask|inRM)<<16
	kVM = form(mask) | form(vector|inVVVV)<<8 | form(vector|inRM)<<16
	kXM = form(mask) | form(xmm|inVVVV)<<8 | form(xmm|inRM)<<16

	vV = form(vector) | form(vector|inVVVV)<<8
	xX = form(xmm) | form(xmm|inVVVV)<<8
)

// Is reports whether op has any of the traits.
func (op Op) Is(traits Traits) bool { return table[op].traits&traits != 0 }

// HasResult reports whether the first operand is a register that op writes.
func (op Op) HasResult() bool {
	first := table[op].form.operand(0)
	return first != 0 && first&stored == 0 && !op.Is(Compares)
}

// IsVector reports whether operand i is a vector register.
func (op Op) IsVector(i int) bool { return table[op].form.operand(i)&kindMask >= vector }

// IsMask reports whether operand i is a mask register.
func (op Op) IsMask(i int) bool { return table[op].form.operand(i)&kindMask == mask }

// LaneBytes returns the size of the lanes that a mask selects and a memory operand may repeat, or 0 unless
// all operands have such lanes.
func (op Op) LaneBytes() int {
	switch table[op].encoding & e64 {
	case e64:
		return 8
	case e32:
		return 4
	}
	return 0
}

// MemoryOperand returns which operand may be in memory, or -1.
func (op Op) MemoryOperand() int {
	for i := range maxOperands {
		if table[op].form.operand(i)&fieldMask == inRM && !op.Is(RegisterOnly) {
			return i
		}
	}
	return -1
}

// MemoryBytes returns the size of the memory operand in an instruction of the given size.
func (op Op) MemoryBytes(size uint8) int {
	n := int(table[op].memory)
	if n < 0 {
		return int(size) / -n
	}
	return n
}
