package a64

import (
	"fmt"
	"math"
	"strings"
)

var conditionNames = [...]string{"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"}

// Name returns the mnemonic, without what depends on a size or a condition.
func (op Op) Name() string { return table[op].name }

// Name returns the name of a whole register.
func (r Reg) Name() string {
	if r.IsVector() {
		return fmt.Sprintf("q%d", r-V0)
	}
	return general(r, 8)
}

// String returns the instruction in Arm's syntax. A jump shows its distance.
func (in Inst) String() string {
	row := &table[in.Op]
	name, regs := row.name, in.Regs[:]
	switch {
	case in.Op == BCOND:
		name += conditionNames[uint16(in.Imm)]
	case in.Op == LDRS || (in.Op == LDR || in.Op == STR) && in.Size < 4:
		name += string("bhw"[log2(in.Size)])
	}
	var operands []string
	for _, o := range row.form {
		switch {
		case o == 0 || o == shifted && in.Imm == 0:
		case o < address:
			operands, regs = append(operands, in.registerText(o.kind(), regs[0])), regs[1:]
		case o == address:
			operands = append(operands, in.addressText(regs[0], regs[1]))
		default:
			operands = append(operands, in.immediateText(o))
		}
	}
	return strings.TrimSpace(name + " " + strings.Join(operands, ", "))
}

func general(reg Reg, size uint8) string {
	if reg == SP {
		return [...]string{"wsp", "sp"}[size/8]
	}
	return fmt.Sprintf("%c%d", "wx"[size/8], reg)
}

func letter(size uint8) byte { return "bhsdq"[log2(size)] }

func (in *Inst) registerText(kind operand, reg Reg) string {
	scalar := func(size uint8) string { return fmt.Sprintf("%c%d", letter(size), reg-V0) }
	vector := func(bytes, size uint8) string { return fmt.Sprintf("v%d.%d%c", reg-V0, bytes/size, letter(size)) }
	first, second := in.pair()
	switch kind {
	case w:
		return general(reg, 4)
	case x:
		return general(reg, 8)
	case base:
		return "[" + general(reg, 8) + "]"
	case f:
		return scalar(in.Size)
	case s:
		return scalar(4)
	case dbl:
		return scalar(8)
	case v:
		return vector(16, in.Size)
	case vByte:
		return vector(16, 1)
	case vHalf:
		return vector(8, in.Size)
	case vWide:
		return vector(16, 2*in.Size)
	case lane:
		return fmt.Sprintf("v%d.%c[%d]", reg-V0, letter(in.Size), first)
	case lane2:
		return fmt.Sprintf("v%d.%c[%d]", reg-V0, letter(in.Size), second)
	}
	return general(reg, in.Size)
}

func (in *Inst) addressText(base, index Reg) string {
	text := "[" + general(base, 8)
	switch {
	case index != NoReg && in.Imm != 0:
		text += fmt.Sprintf(", %s, lsl #%d", general(index, 8), in.Imm)
	case index != NoReg:
		text += ", " + general(index, 8)
	case in.Imm != 0:
		text += fmt.Sprintf(", #%d", in.Imm)
	}
	return text + "]"
}

func (in *Inst) immediateText(kind operand) string {
	switch first, second := in.pair(); kind {
	case bitmask, filler:
		return fmt.Sprintf("#%#x", uint64(in.Imm)&(math.MaxUint64>>(64-8*in.Size)))
	case chunk:
		return fmt.Sprintf("#%#x, lsl #%d", first, second)
	case shifted:
		return fmt.Sprintf("lsl #%d", in.Imm)
	case extended:
		return fmt.Sprintf("uxtx #%d", in.Imm)
	case cond, notCond:
		return conditionNames[in.Imm]
	case counter:
		return "cntvct_el0"
	case condition:
		return fmt.Sprintf("#%d", second)
	}
	return fmt.Sprintf("#%d", in.Imm)
}
