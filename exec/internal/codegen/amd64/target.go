// Package amd64 selects and emits instructions for amd64 with AVX2, FMA, F16C, BMI1, BMI2 and LZCNT, and
// at a second level with AVX-512 F, CD, VL, BW and DQ as well. It uses newer ones where the target has the feature.
package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// The sizes of vector registers.
const (
	xmmBytes = 16
	ymmBytes = 32
	zmmBytes = 64
)

// Level is a set of instructions.
type Level struct {
	// evex stands for all of AVX-512. It rules out the instructions that cannot name its upper registers.
	evex        bool
	vectorBytes int
	features    target.Features
}

func levelOf(t *target.Target) Level {
	return Level{evex: t.MaskRegisters > 0, vectorBytes: t.VectorBytes, features: t.Features}
}

func (l Level) has(feature target.Features) bool { return l.features&feature != 0 }

// registerWords returns the words in a vector register.
func (l Level) registerWords() int { return l.vectorBytes / wordBytes }

// Pseudo-instructions, which the emitter turns into short sequences. Imm is a condition where flags are read.
const (
	opArgument x86.Op = x86.NumOps + iota
	opJump
	opBranch
	opReturn
	opCall
	opHostCall
	opPoll
	opClock
	opFence
	opSet
	opUDiv
	opSDiv
	opURem
	opSRem
	opUMulHi
	opSMulHi
	opAtomic  // (x, Memory) Imm is x86.XADD or x86.XCHG
	opCmpXchg // (expected, x, Memory)
	opLane32  // (vector) the sign-extended lane Imm bytes into it
	opLane64
	opFloatLane // (vector) likewise, in a vector register; Size is that of the lane
	numOps
)

// A mask register is an instruction's last argument. Where lanes of a vector result may be off, the opcode
// has one of these added, to say what they hold.
const (
	maskArg = 3

	zeroing = 1 * variantOps
	merging = 2 * variantOps // the old value: a new first argument, or the addend of a multiply-add

	variantOps = 384 // at least numOps
)

const raxAndRdx mir.RegSet = 1<<x86.RAX | 1<<x86.RDX

var pseudoOps = [numOps - x86.NumOps]mir.OpInfo{
	opArgument - x86.NumOps:  {Class: mir.General, Traits: mir.Effects | mir.FixedResult},
	opJump - x86.NumOps:      {Traits: mir.Effects},
	opBranch - x86.NumOps:    {Traits: mir.Effects | mir.ReadsFlags},
	opReturn - x86.NumOps:    {Traits: mir.Effects},
	opCall - x86.NumOps:      {Traits: mir.Effects | mir.Calls},
	opHostCall - x86.NumOps:  {Traits: mir.Effects | mir.Calls},
	opPoll - x86.NumOps:      {Traits: mir.Effects},
	opClock - x86.NumOps:     {Class: mir.General, Traits: mir.Effects, Clobbers: raxAndRdx},
	opFence - x86.NumOps:     {Traits: mir.Effects},
	opSet - x86.NumOps:       {Class: mir.General, Traits: mir.ReadsFlags},
	opUDiv - x86.NumOps:      {Class: mir.General, Clobbers: raxAndRdx},
	opSDiv - x86.NumOps:      {Class: mir.General, Clobbers: raxAndRdx},
	opURem - x86.NumOps:      {Class: mir.General, Clobbers: raxAndRdx},
	opSRem - x86.NumOps:      {Class: mir.General, Clobbers: raxAndRdx},
	opUMulHi - x86.NumOps:    {Class: mir.General, Clobbers: raxAndRdx},
	opSMulHi - x86.NumOps:    {Class: mir.General, Clobbers: raxAndRdx},
	opAtomic - x86.NumOps:    {Class: mir.General, Traits: mir.Effects, Tied: 1},
	opCmpXchg - x86.NumOps:   {Class: mir.General, Traits: mir.Effects, Clobbers: 1 << x86.RAX},
	opLane32 - x86.NumOps:    {Class: mir.General, Traits: mir.InMemory},
	opLane64 - x86.NumOps:    {Class: mir.General, Traits: mir.InMemory},
	opFloatLane - x86.NumOps: {Class: mir.Vector, Traits: mir.InMemory},
}

var pseudoNames = map[x86.Op]string{
	opArgument: "argument", opJump: "jump", opBranch: "branch", opReturn: "return", opCall: "call", opHostCall: "hostcall",
	opPoll: "poll", opClock: "clock", opFence: "fence", opSet: "set", opUDiv: "udiv", opSDiv: "sdiv", opURem: "urem", opSRem: "srem",
	opUMulHi: "umulhi", opSMulHi: "smulhi", opAtomic: "atomic", opCmpXchg: "cmpxchg",
	opLane32: "lane32", opLane64: "lane64", opFloatLane: "floatlane",
}

func opName(code mir.Opcode) string {
	op := x86.Op(code % variantOps)
	if op >= x86.NumOps {
		return pseudoNames[op]
	}
	return op.Name() + [...]string{zeroing / variantOps: ".zero", merging / variantOps: ".merge"}[code/variantOps]
}

var tables = backend.Tables(newTarget)

func newTarget(description *target.Target) *backend.Target {
	l := levelOf(description)
	t := &mir.Target{
		Description: description,
		Ops:         make([]mir.OpInfo, merging+x86.NumOps),
		Registers:   [mir.NumClasses]mir.RegSet{mir.General: 0xffff &^ (1<<x86.RSP | 1<<x86.R15), mir.Vector: 0xffff << x86.V0},
		SlotBytes:   [mir.NumClasses]int32{mir.General: 8, mir.Vector: int32(l.vectorBytes), mir.Mask: 8},
		MemoryBytes: func(o *mir.Operation) int { return x86.Op(o.Op % variantOps).MemoryBytes(o.Size) },
		OpName:      opName, RegName: func(r mir.Reg) string { return x86.Reg(r).Name(uint8(l.vectorBytes)) },
	}
	if l.evex {
		t.Registers[mir.Vector] |= 0xffff << x86.V16
		t.Registers[mir.Mask] = 0xfe << x86.K0 // the first cannot mask an instruction
	}
	for op := range x86.NumOps {
		info := describe(op)
		info.Latency = uint8(latency(op, &description.Latencies))
		if l.evex {
			info.BroadcastBytes = uint8(op.LaneBytes())
		}
		t.Ops[op] = info
		info.Traits &^= mir.Copies | mir.Broadcasts | mir.Associative
		t.Ops[op+zeroing] = info
		if op.Is(x86.Fused) {
			info.Tied, info.Foldable = 0b100, 0b011
		} else {
			info.Tied, info.Foldable = 0b001, info.Foldable<<1
		}
		t.Ops[op+merging] = info
	}
	for op := x86.NumOps; op < numOps; op++ {
		info := &t.Ops[:variantOps][op]
		*info = pseudoOps[op-x86.NumOps]
		info.Latency = uint8(latency(op, &description.Latencies))
	}
	return &backend.Target{
		Target: *t, Native: l.native, VectorBytes: l.vectorBytes, MaskBytes: opmaskBytes,
		EntryRegisters: [...]mir.Reg{mir.Reg(x86.RDI), mir.Reg(x86.RSI), mir.Reg(x86.RDX), mir.Reg(x86.RCX)},
		Integer:        mir.Opcode(x86.MOVI), Literal: mir.Opcode(x86.VMOVUPS), Argument: mir.Opcode(opArgument),
		LoadPointer: mir.Opcode(x86.MOV),
		Jump:        mir.Opcode(opJump), Branch: mir.Opcode(opBranch), Return: mir.Opcode(opReturn),
		Call: mir.Opcode(opCall), HostCall: mir.Opcode(opHostCall), Poll: mir.Opcode(opPoll), Clock: mir.Opcode(opClock),
	}
}

// firstArg returns the operand of op that is its first argument in machine IR.
func firstArg(op x86.Op) int {
	if op.HasResult() && !op.Is(x86.Tied) {
		return 1
	}
	return 0
}

func describe(op x86.Op) (info mir.OpInfo) {
	switch {
	case op.Is(x86.Compares):
		info.Traits = mir.SetsFlags
	case op.Is(x86.Indexed) && op.HasResult():
		return mir.OpInfo{Class: mir.Vector, Tied: 1, Clobbers: 1 << x86.K7}
	case op.Is(x86.Indexed):
		return mir.OpInfo{Traits: mir.Effects, Clobbers: 1 << x86.K7}
	case !op.HasResult():
		return mir.OpInfo{Traits: mir.Effects}
	case op.IsVector(0):
		info.Class = mir.Vector
	case op.IsMask(0):
		info.Class = mir.Mask
	default:
		info.Class = mir.General
	}
	if op.Is(x86.Tied) {
		info.Tied = 1
	}
	if arg := op.MemoryOperand() - firstArg(op); arg >= 0 {
		info.Foldable = 1 << arg &^ info.Tied
	}
	switch {
	case op.Is(x86.Fused) || op == x86.VPTERNLOGD:
		info.Tied, info.Foldable = 0b111, 0b111
	case op.Is(x86.Commutes | x86.Predicated):
		info.Tied, info.Foldable = info.Tied*0b11, 0b11
	case op.Is(x86.Copies):
		info.Traits = mir.Copies
	case op.Is(x86.Addresses):
		info.Traits = mir.Addresses
	}
	switch op {
	case x86.VBROADCASTSS, x86.VPBROADCASTQ:
		info.Traits = mir.Broadcasts
	case x86.VPERMT2PS:
		info.Tied = 0b11
	case x86.CMOV:
		info.Traits = mir.ReadsFlags
	case x86.ADD, x86.ADDI:
		info.Traits = mir.PrefersTie
	}
	switch op {
	case x86.ADD, x86.XOR, x86.VPADDD, x86.VPADDQ, x86.VPXOR:
		info.Traits |= mir.Associative
	}
	return info
}

// latency sorts the instructions, whose table has those of a kind together.
func latency(op x86.Op, cycles *target.Latencies) int {
	among := func(first, last x86.Op) bool { return op >= first && op <= last }
	switch op {
	case x86.IMUL, x86.IMULI:
		return cycles.Multiply
	case x86.VPMULLD, x86.VPMULLQ:
		return cycles.VectorMultiply
	case x86.VPMULLW:
		return cycles.Float // it runs on their multipliers
	case x86.VPERMPS, x86.VPERMQ, x86.VPERM2F128, x86.VINSERTF128, x86.VEXTRACTF128, x86.VMOVMSKPS:
		return cycles.Transfer
	case x86.VPGATHERDD:
		return 4 * cycles.Load
	case opLane32, opLane64, opFloatLane:
		return cycles.Transfer + cycles.Load
	}
	switch {
	case among(x86.VDIVPS, x86.VDIVSD), among(x86.VSQRTPS, x86.VSQRTSD), among(opUDiv, opSRem):
		return cycles.Divide
	case among(x86.VROUNDPS, x86.VROUNDSD):
		return 2 * cycles.Float
	case among(x86.VADDPS, x86.VCVTPS2PH), among(x86.VPMULDQ, x86.VPMADDWD), among(x86.VPDPBUSD, x86.VPMADD52HUQ),
		among(x86.VCVTUDQ2PS, x86.VPMOVDW):
		return cycles.Float
	case among(x86.VPBROADCASTDIn, x86.VEXTRACTF64X4), among(x86.VCMPPSMask, x86.VPTESTNMQ), among(x86.KUNPCKBW, x86.KORTESTW):
		return cycles.Transfer
	case op < x86.NumOps && op.IsVector(0):
		return cycles.Vector
	}
	return 1
}

// native is the expand.Machine for the level.
func (l Level) native(v *ir.Value) bool {
	vector, wide := v.Type.IsVector(), v.Type.Bits() == 64
	evex := vector && l.evex
	switch v.Op {
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpAbs:
		return evex || vector && !wide
	case ir.OpAShr, ir.OpFToSI:
		return evex || !vector || !wide
	case ir.OpSMulHi:
		return !vector || !wide
	case ir.OpUMulHi:
		return !vector || !wide || l.has(target.Multiply52)
	case ir.OpUIToF:
		return evex
	case ir.OpSIToF:
		return evex || !vector || v.Args[0].Type.Bits() == 32
	case ir.OpClz:
		return evex || !vector
	case ir.OpCtz:
		return !vector
	case ir.OpPopCount:
		return !vector || l.has(target.PopCounts)
	case ir.OpRotL:
		return evex || v.Args[1].IsConst() && (!vector || v.Args[1].Aux%8 == 0)
	case ir.OpLoadLanes, ir.OpStoreLanes, ir.OpGather, ir.OpScatter:
		a := expand.Access{Value: v}
		if a.TableBytes() > 0 {
			return l.fitsTable(a)
		}
		obeysOpmask := isRun(a) || fitsScatter(a) || l.fitsGather(a)
		return l.fitsSpan(a) || l.evex && obeysOpmask
	}
	return true
}
