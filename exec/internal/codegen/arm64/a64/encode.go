package a64

import (
	"fmt"
	"math"
	"math/bits"
)

// Encode returns the bits of the instruction. It panics if an operand does not fit.
func (in *Inst) Encode() uint32 {
	row := &table[in.Op]
	word, regs, fits := row.bits|row.sizing.encode(in.Size), in.Regs[:], row.sizes&in.Size != 0
	for _, o := range row.form {
		var field int64
		ok := true
		switch {
		case o == 0:
		case o < address:
			field, ok = in.register(o, regs[0])
			regs = regs[1:]
		case o == address:
			field, ok = in.address(regs[0], regs[1])
		default:
			field, ok = in.immediate(o)
		}
		word, fits = word|uint32(field), fits && ok
	}
	if !fits {
		panic(fmt.Sprintf("a64: %s cannot have size %d, registers %d and constant %d", row.name, in.Size, in.Regs, in.Imm))
	}
	return word
}

func log2(size uint8) int64 { return int64(bits.TrailingZeros8(size)) }

func (how sizing) encode(size uint8) uint32 {
	bytes, log := uint32(size), uint32(log2(size))
	switch how {
	case wide:
		return bytes / 8 << 31
	case wideTwice:
		return bytes/8<<31 | bytes/8<<22
	case double:
		return bytes / 8 << 22
	case fromSingle:
		return bytes / 4 << 22
	case lanes:
		return log << 22
	case shiftedLane:
		return 8 * bytes << 16
	case oneLane:
		return bytes << 16
	case wideLane:
		return bytes<<16 | bytes/8<<30
	case access:
		return log%4<<30 | log/4<<23
	}
	return 0
}

func (in *Inst) register(o operand, reg Reg) (field int64, ok bool) {
	const vectorBytes = 16
	field, ok = int64(reg%V0)<<(o&placeMask), reg < SP
	if o.isVector() {
		ok = reg.IsVector()
	}
	switch first, second := in.pair(); o.kind() {
	case rOrSP, base:
		return field, reg <= SP
	case lane:
		return field | first<<(17+log2(in.Size)), ok && first*int64(in.Size) < vectorBytes
	case lane2:
		return field | second<<(11+log2(in.Size)), ok && second*int64(in.Size) < vectorBytes
	}
	return field, ok
}

// IsDisplacement reports whether an access of a size can add offset to its base.
func IsDisplacement(offset int64, size uint8) bool {
	return isScaled(offset, size) || isSigned(offset, 9)
}

func isScaled(offset int64, size uint8) bool {
	return offset%int64(size) == 0 && offset >= 0 && offset/int64(size) < 1<<12
}

func isSigned(number int64, width int) bool { return number>>(width-1) == number>>63 }

func (in *Inst) address(base, index Reg) (field int64, ok bool) {
	const indexed, scaled = 1<<21 | 0b011<<13 | 0b10<<10, 1 << 24
	field, ok = int64(base)<<n, base <= SP
	switch {
	case index != NoReg:
		return field | indexed | int64(index)<<m | min(in.Imm, 1)<<12, ok && index < SP && (in.Imm == 0 || in.Imm == log2(in.Size))
	case isScaled(in.Imm, in.Size):
		return field | scaled | in.Imm/int64(in.Size)<<10, ok
	}
	return field | in.Imm&0x1ff<<12, ok && isSigned(in.Imm, 9)
}

func (in *Inst) immediate(kind operand) (field int64, ok bool) {
	imm, width := in.Imm, 8*int64(in.Size)
	first, second := in.pair()
	isCount := imm >= 0 && imm < width
	switch kind {
	case imm12:
		if imm >= 1<<12 {
			return 1<<22 | imm>>12<<10, IsAddend(imm)
		}
		return imm << 10, IsAddend(imm)
	case bitmask:
		return encodeBitmask(uint64(imm), in.Size)
	case chunk:
		return first<<5 | second/16<<21, second >= 0 && second < width && second%16 == 0
	case shifted, rotation:
		return imm << 10, isCount
	case extended:
		return imm << 10, isCount && imm <= MaxExtendedShift
	case left:
		return (width-imm)%width<<16 | (width-1-imm)<<10, isCount
	case right:
		return imm<<16 | (width-1)<<10, isCount
	case laneLeft:
		return imm << 16, isCount
	case laneRight:
		return (width - imm) << 16, imm > 0 && imm <= width
	case byteCount:
		return imm << 11, imm >= 0 && imm < 16
	case filler:
		return imm & (0b111<<16 | 0b11111<<5), imm == 0 || imm == -1
	case cond:
		return imm << 12, true
	case notCond:
		return (imm ^ 1) << 12, true
	case counter:
		return 0, true
	case far:
		return imm >> 2 & (1<<26 - 1), isSigned(imm, 28)
	case near:
		return imm >> 2 & (1<<19 - 1) << 5, isSigned(imm, nearBits)
	case condition:
		return first | second>>2&(1<<19-1)<<5, isSigned(second, nearBits)
	}
	return imm>>12&3<<29 | imm>>14&(1<<19-1)<<5, isSigned(imm, 33) && imm%pageBytes == 0
}

const (
	// MaxExtendedShift is the most by which ADDX shifts.
	MaxExtendedShift = 4

	nearBits  = 21
	pageBytes = 4096
)

// IsAddend reports whether an addition, a subtraction or a comparison can hold a constant.
func IsAddend(constant int64) bool { return constant&^0xfff == 0 || constant&^0xfff000 == 0 }

// IsBitmask reports whether a logical instruction of a size can hold a constant.
func IsBitmask(constant uint64, size uint8) bool {
	_, ok := encodeBitmask(constant, size)
	return ok
}

// encodeBitmask describes a constant as a run of ones, rotated within an element that repeats.
func encodeBitmask(constant uint64, size uint8) (field int64, ok bool) {
	if size == 4 {
		constant = constant<<32 | constant&math.MaxUint32
	}
	if constant == 0 || constant == math.MaxUint64 {
		return 0, false
	}
	start := bits.TrailingZeros64(constant &^ bits.RotateLeft64(constant, 1))
	run := bits.RotateLeft64(constant, -start)
	ones := bits.TrailingZeros64(^run)
	period := ones + bits.LeadingZeros64(run)
	if bits.RotateLeft64(constant, period) != constant {
		return 0, false
	}
	return int64(period/64<<22 | -start&(period-1)<<16 | (-2*period|(ones-1))&63<<10), true
}
