// Package arm64 selects and emits instructions for Armv8.0 with NEON, and dot products where the target has them.
//
// X16, X17 and the link register are the emitter's own, X25 points at the image's constants, and X26 at
// the thread's control block. X18, X28 and X29 belong to the system and to Go, and are never touched.
package arm64

import (
	"fmt"
	"math/bits"

	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

const vectorBytes = 16

const (
	scratch  a64.Reg = 16
	scratch2 a64.Reg = 17
	dataBase a64.Reg = 25
	control  a64.Reg = 26

	reserved mir.RegSet = 1<<scratch | 1<<scratch2 | 1<<18 | 1<<dataBase | 1<<control | 1<<28 | 1<<29 | 1<<a64.Link | 1<<a64.SP
)

// Pseudo-instructions, which the emitter turns into short sequences. Package backend explains the first ten.
const (
	opInteger a64.Op = a64.NumOps + iota
	opLiteral
	opArgument
	opJump
	opBranch
	opReturn
	opCall
	opHostCall
	opPoll
	opClock
	opAddress // (Memory) of a place in the frame or among the constants
	opBlend   // (mask, x, y)
	opAtomic  // (pointer, x) Imm is ir.AtomicAdd or ir.AtomicXchg
	opCmpXchg // (pointer, expected, x)
	numOps
)

// An opcode of the machine IR is an instruction with the log of its size.
const sizeBits = 3

func opcode(op a64.Op, size int) mir.Opcode {
	return mir.Opcode(op)<<sizeBits | mir.Opcode(bits.TrailingZeros(uint(size)))
}

func decode(code mir.Opcode) (op a64.Op, size uint8) {
	return a64.Op(code >> sizeBits), 1 << (code % (1 << sizeBits))
}

var pseudoNames = map[a64.Op]string{
	opInteger: "integer", opLiteral: "literal", opArgument: "argument", opJump: "jump", opBranch: "branch", opReturn: "return",
	opCall: "call", opHostCall: "hostcall", opPoll: "poll", opClock: "clock", opAddress: "address", opBlend: "blend",
	opAtomic: "atomic", opCmpXchg: "cmpxchg",
}

// opName adds the bits of the lanes or of the operands, which Operation.Size does not give here.
func opName(code mir.Opcode) string {
	op, size := decode(code)
	if op >= a64.NumOps {
		return pseudoNames[op]
	}
	return fmt.Sprintf("%s:%d", op.Name(), 8*int(size))
}

var tables = backend.Tables(newTarget)

func newTarget(description *target.Target) *backend.Target {
	t := &backend.Target{
		Target: mir.Target{
			Description: description,
			Ops:         make([]mir.OpInfo, 0, int(numOps)<<sizeBits),
			Registers:   [mir.NumClasses]mir.RegSet{mir.General: (1<<a64.V0 - 1) &^ reserved, mir.Vector: 0xffffffff << a64.V0},
			SlotBytes:   [mir.NumClasses]int32{mir.General: 8, mir.Vector: vectorBytes},
			OpName:      opName, RegName: func(r mir.Reg) string { return a64.Reg(r).Name() },
		},
		Native: native, VectorBytes: vectorBytes, EntryRegisters: [...]mir.Reg{0, 1, 2, 3},
		Integer: opcode(opInteger, 8), Literal: opcode(opLiteral, vectorBytes), Argument: opcode(opArgument, 8),
		LoadPointer: opcode(a64.LDR, 8),
		Jump:        opcode(opJump, 8), Branch: opcode(opBranch, 8), Return: opcode(opReturn, 8),
		Call: opcode(opCall, 8), HostCall: opcode(opHostCall, 8), Poll: opcode(opPoll, 8), Clock: opcode(opClock, 8),
	}
	for op := range numOps {
		info := describe(op)
		info.Latency = uint8(latency(op, info.Class, &description.Latencies))
		for range 1 << sizeBits {
			t.Ops = append(t.Ops, info)
		}
	}
	return t
}

// describe relies on the order of arguments: that of the operands, and last the value that the result
// replaces, if the instruction reads its destination.
func describe(op a64.Op) mir.OpInfo {
	switch op {
	case opInteger, opAddress:
		return mir.OpInfo{Class: mir.General, Traits: mir.Addresses}
	case opLiteral:
		return mir.OpInfo{Class: mir.Vector}
	case opArgument:
		return mir.OpInfo{Class: mir.General, Traits: mir.Effects | mir.FixedResult}
	case opJump, opReturn, opPoll, a64.STR, a64.VSTR, a64.DMB:
		return mir.OpInfo{Traits: mir.Effects}
	case opBranch:
		return mir.OpInfo{Traits: mir.Effects | mir.ReadsFlags}
	case opCall, opHostCall:
		return mir.OpInfo{Traits: mir.Effects | mir.Calls}
	case opBlend:
		return mir.OpInfo{Class: mir.Vector, Tied: 0b111}
	case opAtomic, opCmpXchg, opClock:
		return mir.OpInfo{Class: mir.General, Traits: mir.Effects}
	case a64.CMP, a64.CMPI, a64.CMNI, a64.TST, a64.FCMP:
		return mir.OpInfo{Traits: mir.SetsFlags}
	}
	info := mir.OpInfo{Class: mir.General}
	if op.StartsWithVector() {
		info.Class = mir.Vector
	}
	switch op {
	case a64.CSEL, a64.CSET, a64.FCSEL:
		info.Traits = mir.ReadsFlags
	case a64.FMLA, a64.FMLS, a64.SDOT, a64.UDOT, a64.SRI, a64.INS:
		info.Tied = 1 << (op.Registers() - 1)
	case a64.ADD, a64.ADDI:
		info.Traits, info.Tied = mir.PrefersTie, 1
	case a64.VADD, a64.VEOR:
		info.Traits = mir.Associative
	}
	return info
}

// latency sorts the instructions, whose table has those of a kind together.
func latency(op a64.Op, class mir.Class, cycles *target.Latencies) int {
	among := func(first, last a64.Op) bool { return op >= first && op <= last }
	switch {
	case op == a64.SDIV, op == a64.UDIV, among(a64.FDIV, a64.VFSQRT):
		return cycles.Divide
	case among(a64.VMUL, a64.VUMULL2):
		return cycles.VectorMultiply
	case among(a64.FADD, a64.VUMULL2):
		return cycles.Float
	case among(a64.DUPR, a64.SMOV):
		return cycles.Transfer
	case among(a64.MUL, a64.UMULH):
		return cycles.Multiply
	case class == mir.Vector:
		return cycles.Vector
	}
	return 1
}

// native is the expand.Machine for this target.
func native(v *ir.Value) bool {
	vector, wide := v.Type.IsVector(), v.Type.Bits() == 64
	switch v.Op {
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return vector && !wide
	case ir.OpAbs:
		return vector
	case ir.OpSMulHi, ir.OpUMulHi, ir.OpClz:
		return !vector || !wide
	case ir.OpCtz:
		return !vector
	case ir.OpRotL:
		return !vector || v.Args[1].IsConst()
	case ir.OpSIToF, ir.OpUIToF:
		return !vector || wide || v.Args[0].Type.Bits() == 32 // through a double would round twice
	case ir.OpLoadLanes, ir.OpStoreLanes, ir.OpGather, ir.OpScatter:
		return false
	}
	return true
}
