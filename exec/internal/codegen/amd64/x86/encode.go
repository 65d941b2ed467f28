package x86

import (
	"encoding/binary"
	"math/bits"
)

// number returns the place of a register in its class.
func (r Reg) number() byte {
	if r >= V0 && r < K0 {
		return byte(r - V0)
	}
	return byte(r & 15)
}

// fields are the register numbers of an instruction, by where they go.
type fields struct {
	reg, rm, vvvv, imm byte
	hasRM, inMemory    bool
	rex                byte // the bits W, R, X and B, and 0x40 if a byte register needs the prefix
}

func (in *Inst) fields(r *row) fields {
	f := fields{reg: r.encoding.digit()}
	for i, reg := range in.Operands {
		o := r.form.operand(i)
		if o == 0 {
			break
		}
		number := reg.number()
		switch o & fieldMask {
		case inReg:
			f.reg = number
		case inRM:
			f.rm, f.hasRM, f.inMemory = number, true, reg == Memory
		case inOpcode:
			f.rm = number
		case inVVVV:
			f.vvvv = number
		case inImm:
			f.imm = number << 4
		}
		if o&kindMask == byteReg && reg >= RSP && reg <= RDI {
			f.rex |= 0x40
		}
	}
	if f.inMemory {
		f.rm = byte(in.Address.Base & 15)
		if in.Address.Base == RIP {
			f.rm = 0
		}
		if in.Address.Index != NoReg {
			f.rex |= byte(in.Address.Index&8) >> 2
		}
	}
	f.rex |= f.reg&8>>1 | f.rm&8>>3
	if r.encoding&w1 != 0 || r.encoding&wSized != 0 && in.Size == 8 {
		f.rex |= 8
	}
	return f
}

// Append adds the encoding of the instruction to code, which starts at offset 0.
func (in *Inst) Append(code []byte) []byte {
	r := &table[in.Op]
	switch {
	case r.traits&relative != 0:
		return in.appendJump(code, r)
	case in.Op == MOVI:
		return appendConstant(code, in.Operands[0], in.Imm)
	case in.Op == MFENCE:
		return append(code, 0x0f, 0xae, 0xf0)
	}
	f := in.fields(r)
	opcode, immBytes := byte(r.encoding)+in.Variant, 0
	switch {
	case r.traits&imm32 != 0 && in.Imm == int64(int8(in.Imm)) && in.Op != TESTI:
		opcode, immBytes = opcode+2, 1
	case r.traits&imm32 != 0:
		immBytes = 4
	case r.traits&imm8 != 0 || r.form == vVMV:
		immBytes = 1
	}
	dispUnit := 1
	switch {
	case in.needsEVEX(r, f):
		code, dispUnit = in.appendEVEX(code, r.encoding, f), in.memoryBytes()
	case r.encoding&vex != 0:
		code = appendVEX(code, r.encoding, f, in.Size == 32 || r.encoding&l1 != 0)
	default:
		code = appendLegacyPrefixes(code, r.encoding, f.rex)
	}
	code = append(code, opcode)
	if f.inMemory {
		code = appendAddress(code, f.reg&7<<3, in.Address, int32(dispUnit), immBytes)
	} else if f.hasRM {
		code = append(code, 0xc0|f.reg&7<<3|f.rm&7)
	}
	return appendInt(code, in.Imm|int64(f.imm), immBytes)
}

func appendInt(code []byte, n int64, size int) []byte {
	return binary.LittleEndian.AppendUint64(code, uint64(n))[:len(code)+size]
}

func appendLegacyPrefixes(code []byte, e encoding, rex byte) []byte {
	if e&lock != 0 {
		code = append(code, 0xf0)
	}
	if e.prefix() != 0 {
		code = append(code, [...]byte{1: 0x66, 0xf3, 0xf2}[e.prefix()])
	}
	if rex != 0 {
		code = append(code, 0x40|rex)
	}
	if e.escape() != 0 {
		code = append(code, 0x0f)
	}
	return code
}

func appendVEX(code []byte, e encoding, f fields, long bool) []byte {
	last := ^f.vvvv&15<<3 | e.prefix()
	if long {
		last |= 4
	}
	if f.rex&0b1011 == 0 && e.escape() == m0F.escape() {
		return append(code, 0xc5, ^f.rex&4<<5|last)
	}
	return append(code, 0xc4, ^f.rex&7<<5|e.escape(), f.rex&8<<4|last)
}

func (in *Inst) needsEVEX(r *row, f fields) bool {
	if r.encoding&evex == 0 {
		return false
	}
	usesNewRegisters := in.Size == 64 || in.Mask != 0 || (f.reg|f.rm|f.vvvv)&16 != 0
	return r.encoding&vex == 0 || usesNewRegisters || in.Address.Broadcast
}

func (in *Inst) appendEVEX(code []byte, e encoding, f fields) []byte {
	if e&evexW != 0 {
		f.rex |= 8
	}
	f.rex |= f.rm & 16 >> 3
	if in.Op.Is(Indexed) {
		f.vvvv = in.Address.Index.number() & 16
	}
	last := in.Size/32<<5 | ^f.vvvv&16>>1 | byte(in.Mask&7)
	if in.Zeroing {
		last |= 0x80
	}
	if in.Address.Broadcast {
		last |= 0x10
	}
	return append(code, 0x62, ^f.rex&7<<5|^f.reg&16|e.escape(), f.rex&8<<4|^f.vvvv&15<<3|4|e.prefix(), last)
}

// memoryBytes returns the size of the memory operand.
func (in *Inst) memoryBytes() int {
	if in.Address.Broadcast {
		return in.Op.LaneBytes()
	}
	return in.Op.MemoryBytes(in.Size)
}

// appendAddress adds ModRM and what follows it, up to an immediate of immBytes. A short displacement
// counts in units.
func appendAddress(code []byte, reg byte, a Address, unit int32, immBytes int) []byte {
	const needsSIB, needsDisp = byte(RSP), byte(RBP)
	if a.Base == RIP {
		end := len(code) + 5 + immBytes
		return appendInt(append(code, reg|needsDisp), int64(a.Disp)-int64(end), 4)
	}
	base, mod, dispBytes := byte(a.Base&7), byte(0x80), 4
	if a.Disp == 0 && base != needsDisp {
		mod, dispBytes = 0, 0
	} else if short := int8(a.Disp / unit); a.Disp == int32(short)*unit {
		mod, dispBytes, a.Disp = 0x40, 1, int32(short)
	}
	switch {
	case a.Index != NoReg:
		code = append(code, mod|reg|needsSIB, byte(bits.TrailingZeros8(a.Scale))<<6|byte(a.Index&7)<<3|base)
	case base == needsSIB:
		code = append(code, mod|reg|needsSIB, needsSIB<<3|base)
	default:
		code = append(code, mod|reg|base)
	}
	return appendInt(code, int64(a.Disp), dispBytes)
}

// appendConstant adds the shortest move of n to the whole of r that keeps the flags.
func appendConstant(code []byte, r Reg, n int64) []byte {
	rex, low := byte(r>>3), byte(r&7)
	switch n {
	case int64(uint32(n)):
		return appendInt(append(appendLegacyPrefixes(code, 0, rex), 0xb8+low), n, 4)
	case int64(int32(n)):
		return appendInt(append(code, 0x48|rex, 0xc7, 0xc0+low), n, 4)
	}
	return appendInt(append(code, 0x48|rex, 0xb8+low), n, 8)
}

func (in *Inst) appendJump(code []byte, r *row) []byte {
	switch {
	case in.Size == 4:
		code = append(appendLegacyPrefixes(code, r.encoding, 0), byte(r.encoding)+in.Variant)
	case in.Op == JCC:
		code = append(code, 0x70+in.Variant)
	default:
		code = append(code, 0xeb)
	}
	return appendInt(code, in.Imm-int64(len(code))-int64(in.Size), int(in.Size))
}

// AppendNops adds n bytes that do nothing, in as few instructions as every processor decodes quickly.
func AppendNops(code []byte, n int) []byte {
	nops := [...]string{
		"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
		"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
		"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
	}
	for n > 0 {
		nop := nops[min(n, len(nops)-1)]
		code, n = append(code, nop...), n-len(nop)
	}
	return code
}
