package arm64

import (
	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/internal/ir"
)

// pseudo emits the sequence for a pseudo-instruction, given the registers of its result, if any, and arguments.
func (e *emitter) pseudo(p *mir.Placed, regs []a64.Reg) {
	switch op, size := decode(p.Op); op {
	case opInteger:
		e.integer(regs[0], uint64(p.Imm))
	case opLiteral:
		e.literal(regs[0], p)
	case opArgument:
	case opJump:
		e.jump(e.Successor(0))
	case opBranch:
		e.branch(a64.Cond(p.Imm))
	case opReturn:
		if regs[0] != a64.NoReg {
			e.move(a64.X0, regs[0])
		}
		e.epilogue()
	case opCall:
		e.Jump(inst(a64.BL, 8, 0), a64.Label(p.Imm))
	case opHostCall:
		e.access(a64.LDR, 8, scratch, control, 16)
		e.add(a64.BLR, 8, 0, scratch)
	case opPoll:
		e.polls = true
		e.access(a64.LDR, 4, scratch, control, 0)
		e.Jump(inst(a64.CBNZ, 4, 0, scratch), e.abandon)
	case opAddress:
		base, disp := e.place(p)
		e.offset(regs[0], base, disp)
	case opBlend:
		e.blend(regs[0], regs[1], regs[2], regs[3])
	case opAtomic:
		e.exclusively(size, regs[0], regs[1], func(a64.Label) a64.Reg {
			if ir.AtomicOp(p.Imm) == ir.AtomicXchg {
				return regs[2]
			}
			e.add(a64.ADD, size, 0, scratch2, scratch, regs[2])
			return scratch2
		})
	case opCmpXchg:
		e.exclusively(size, regs[0], regs[1], func(skip a64.Label) a64.Reg {
			e.add(a64.CMP, size, 0, scratch, regs[2])
			e.Jump(inst(a64.BCOND, 8, int64(a64.NotEqual)), skip)
			return regs[3]
		})
	case opClock:
		e.add(a64.ISB, 8, 0)
		e.add(a64.MRS, 8, 0, regs[0])
	}
}

func (e *emitter) literal(to a64.Reg, p *mir.Placed) {
	switch p.Imm {
	case backend.AllZeros:
		e.add(a64.MOVI, 8, 0, to)
	case backend.AllOnes:
		e.add(a64.MOVI, 8, -1, to)
	default:
		e.transfer(a64.VLDR, vectorBytes, to, p)
	}
}

func (e *emitter) jump(to *mir.Block) {
	if to != e.Next {
		e.Jump(inst(a64.B, 8, 0), e.label(to))
	}
}

func (e *emitter) branch(cond a64.Cond) {
	taken, other, negated := e.Branch()
	if negated {
		cond = cond.Not()
	}
	e.Jump(inst(a64.BCOND, 8, int64(cond)), e.label(taken))
	e.jump(other)
}

// blend has an instruction for each of the arguments that the result may replace.
func (e *emitter) blend(result, mask, x, y a64.Reg) {
	switch result {
	case mask:
		e.add(a64.BSL, 1, 0, result, x, y)
	case y:
		e.add(a64.BIT, 1, 0, result, x, mask)
	default:
		e.add(a64.BIF, 1, 0, result, y, mask)
	}
}

// exclusively updates memory until no other core has come between. The update finds the old value in
// scratch, and returns the register of the new one, or jumps to skip. The closing barrier keeps a later
// plain load from passing the store, as sequential consistency demands.
func (e *emitter) exclusively(size uint8, old, pointer a64.Reg, update func(skip a64.Label) a64.Reg) {
	retry := e.NewLabels(2)
	skip := retry + 1
	e.Bind(retry)
	e.add(a64.LDAXR, size, 0, scratch, pointer)
	e.add(a64.STLXR, size, 0, a64.Link, update(skip), pointer)
	e.Jump(inst(a64.CBNZ, 4, 0, a64.Link), retry)
	e.Bind(skip)
	e.add(a64.DMB, 8, 0)
	e.move(old, scratch)
}
