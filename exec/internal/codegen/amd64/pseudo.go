package amd64

import (
	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// pseudo emits the sequence for a pseudo-instruction.
func (e *emitter) pseudo(p *mir.Placed, dst x86.Reg, args [3]x86.Reg, at x86.Address) {
	switch op := x86.Op(p.Op); op {
	case opArgument:
	case opJump:
		e.jump(e.Successor(0))
	case opBranch:
		e.branch(x86.Cond(p.Imm))
	case opReturn:
		if args[0] != x86.NoReg {
			e.move(x86.RAX, args[0], 8, at)
		}
		e.epilogue()
	case opCall:
		e.Jump(x86.CALL, 0, x86.Label(p.Imm))
	case opHostCall:
		e.addAt(x86.CALLIndirect, 4, x86.At(x86.R15, 2*pointerBytes), 0, x86.Memory)
	case opPoll:
		e.polls = true
		// The flag is 0 or all ones. Unlike a comparison with a constant, this one fuses with its jump.
		e.addAt(x86.CMP, 4, x86.At(x86.R15, 0), 0, x86.RSP, x86.Memory)
		e.Jump(x86.JCC, x86.Below, e.abandon)
	case opClock:
		e.add(x86.RDTSC, 0)
		e.addImm(x86.SHLI, 8, 32, x86.RDX)
		e.add(x86.OR, 8, x86.RAX, x86.RDX)
		e.move(dst, x86.RAX, 8, at)
	case opFence:
		e.add(x86.MFENCE, 0)
	case opSet:
		e.Add(x86.Inst{Op: x86.SET, Variant: uint8(p.Imm), Operands: [4]x86.Reg{dst}})
		e.add(x86.MOVZX8, 4, dst, dst)
	case opUDiv, opSDiv:
		e.divide(op == opSDiv, p.Size, args[0], args[1])
		e.move(dst, x86.RAX, 8, at)
	case opURem, opSRem:
		e.divide(op == opSRem, p.Size, args[0], args[1])
		e.move(dst, x86.RDX, 8, at)
	case opUMulHi, opSMulHi:
		e.move(x86.RAX, args[0], 8, at)
		e.add(x86.MULWide+op-opUMulHi, 8, args[1])
		e.move(dst, x86.RDX, 8, at)
	case opAtomic:
		e.addAt(x86.Op(p.Imm), p.Size, at, 0, x86.Memory, dst)
	case opCmpXchg:
		e.add(x86.MOV, p.Size, x86.RAX, args[0])
		e.addAt(x86.CMPXCHG, p.Size, at, 0, x86.Memory, args[1])
		e.move(dst, x86.RAX, 8, at)
	case opLane32:
		e.addAt(x86.MOVSXD, 8, at, 0, dst, x86.Memory)
	case opFloatLane:
		e.addAt(byLane(int(p.Size), x86.VMOVD, x86.VMOVQ), xmmBytes, at, 0, dst, x86.Memory)
	case opLane64:
		e.move(dst, x86.Memory, 8, at)
	}
}

func (e *emitter) jump(to *mir.Block) {
	if to != e.Next {
		e.Jump(x86.JMP, 0, e.label(to))
	}
}

func (e *emitter) branch(cond x86.Cond) {
	taken, other, negated := e.Branch()
	if negated {
		cond = cond.Not()
	}
	e.Jump(x86.JCC, cond, e.label(taken))
	e.jump(other)
}

// divide leaves the quotient in RAX and the remainder in RDX. Dividing in 64 bits takes many processors
// several times as long as in 32, so it is avoided when both numbers are small.
func (e *emitter) divide(signed bool, size uint8, x, y x86.Reg) {
	small := e.NewLabels(2)
	done := small + 1
	e.add(x86.MOV, size, x86.RAX, x)
	if size == 8 {
		e.add(x86.MOV, size, x86.RDX, x)
		e.add(x86.OR, size, x86.RDX, y)
		e.addImm(x86.SHRI, size, 32, x86.RDX)
		e.Jump(x86.JCC, x86.Equal, small)
	}
	if signed {
		e.add(x86.CDQ+x86.Op(size/8), size)
		e.add(x86.IDIV, size, y)
	} else {
		e.add(x86.XOR, 4, x86.RDX, x86.RDX)
		e.add(x86.DIV, size, y)
	}
	if size == 8 {
		e.Jump(x86.JMP, 0, done)
		e.Bind(small)
		e.add(x86.DIV, 4, y)
		e.Bind(done)
	}
}
