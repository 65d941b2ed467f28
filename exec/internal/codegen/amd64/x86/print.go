package x86

import (
	"fmt"
	"strings"
)

func (c Cond) String() string {
	return [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}[c]
}

// Name returns the mnemonic, without what depends on a variant.
func (op Op) Name() string {
	if op.Is(Fused) {
		return "vfma" + table[op].name
	}
	return table[op].name
}

// Name returns the name of a whole register, on a machine whose vectors have the given size.
func (r Reg) Name(vectorBytes uint8) string {
	switch {
	case r >= K0:
		return registerName(r, mask, 0)
	case r >= V0:
		return registerName(r, vector, vectorBytes)
	}
	return registerName(r, qwordReg, 0)
}

// String returns the instruction in Intel's syntax. Jumps and RIP-relative operands show the offset
// in the code of what they refer to.
func (in Inst) String() string {
	r := &table[in.Op]
	var operands []string
	for i, reg := range in.Operands {
		if kind := r.form.operand(i) & kindMask; kind != 0 && reg == Memory {
			operands = append(operands, in.memoryText())
		} else if kind != 0 {
			operands = append(operands, registerName(reg, kind, in.Size))
		}
	}
	if in.Mask != 0 {
		operands[0] += " {" + registerName(in.Mask, mask, 0) + "}"
	}
	if in.Zeroing {
		operands[0] += " {z}"
	}
	if r.traits&(imm8|imm32|relative) != 0 {
		operands = append(operands, number(in.Imm, r.traits&relative != 0))
	}
	return strings.TrimSpace(in.mnemonic() + " " + strings.Join(operands, ", "))
}

// evexNames has the instructions whose EVEX forms go by other names.
var evexNames = [NumOps]string{
	VPAND: "vpandd", VPANDN: "vpandnd", VPOR: "vpord", VPXOR: "vpxord",
	VROUNDPS: "vrndscaleps", VROUNDPD: "vrndscalepd", VROUNDSS: "vrndscaless", VROUNDSD: "vrndscalesd",
	VINSERTF128: "vinsertf32x4", VEXTRACTF128: "vextractf32x4", VEXTRACTF128Store: "vextractf32x4",
}

func (in Inst) mnemonic() string {
	r := &table[in.Op]
	name := r.name
	switch {
	case evexNames[in.Op] != "" && in.needsEVEX(r, in.fields(r)):
		return evexNames[in.Op]
	case in.Op.Is(conditional):
		return name + Cond(in.Variant).String()
	case in.Op.Is(Fused):
		signs := [...]string{"vfmadd", "vfmsub", "vfnmadd", "vfnmsub"}[in.Variant>>1&3]
		return signs + [...]string{"132", "213", "231"}[in.Variant>>4] + name
	}
	return name
}

func number(n int64, hex bool) string {
	if hex || n < -256 || n > 256 {
		return fmt.Sprintf("%#x", n)
	}
	return fmt.Sprint(n)
}

func registerName(r Reg, kind operand, size uint8) string {
	switch {
	case kind == mask:
		return fmt.Sprint("k", r.number())
	case kind == vector:
		return fmt.Sprint([...]string{"xmm", "ymm", "zmm"}[size/32], r.number())
	case kind == halfVector:
		return registerName(r, vector, size/2)
	case kind == xmm:
		return registerName(r, vector, 16)
	case kind == general && size == 8:
		kind = qwordReg
	case kind == general:
		kind = dwordReg
	}
	if r >= 8 {
		return fmt.Sprint("r", uint8(r), [...]string{byteReg: "b", wordReg: "w", dwordReg: "d", qwordReg: ""}[kind])
	}
	name := [...]string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}[r]
	if kind == byteReg {
		return strings.TrimSuffix(name, "x") + "l"
	}
	return [...]string{dwordReg: "e", qwordReg: "r"}[kind] + name
}

func (in Inst) memoryText() string {
	a, text := in.Address, "rip"
	if a.Base != RIP {
		text = registerName(a.Base, qwordReg, 0)
	}
	if a.Index != NoReg {
		text += " + " + registerName(a.Index, in.indexKind(), in.Size)
		if a.Scale > 1 {
			text += fmt.Sprint("*", a.Scale)
		}
	}
	if a.Disp < 0 {
		text += " - " + number(-int64(a.Disp), false)
	} else if a.Disp > 0 {
		text += " + " + number(int64(a.Disp), a.Base == RIP)
	}
	if in.Op.Is(Addresses) {
		return "[" + text + "]"
	}
	sizes := [...]string{1: "byte", 2: "word", 4: "dword", 8: "qword", 16: "xmmword", 32: "ymmword", 64: "zmmword"}
	text = "[" + text + "]"
	switch {
	case in.Op.Is(Indexed):
		return text // assemblers disagree on its size
	case a.Broadcast:
		text += fmt.Sprintf("{1to%d}", int(in.Size)/in.memoryBytes())
	}
	return sizes[in.memoryBytes()] + " ptr " + text
}

func (in Inst) indexKind() operand {
	switch {
	case in.Op == VPSCATTERDQ:
		return halfVector
	case in.Op.Is(Indexed):
		return vector
	}
	return qwordReg
}
