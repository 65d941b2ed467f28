package amd64

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/amd64/x86"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// emitter writes one allocated function. Its frame ends with the return address or, in the entry, with the
// caller's stack pointer.
type emitter struct {
	*x86.Assembler
	*backend.Walk
	blocks, abandon  x86.Label
	polls, flagsLive bool
}

const (
	pointerBytes  = 8
	functionAlign = 16
	loopAlign     = 32
)

// Emit adds the function with the given index, whose registers are allocated.
func (im *Image) Emit(index int, f *mir.Func) {
	e := &emitter{Assembler: &im.asm, Walk: im.NewWalk(index, f, pointerBytes)}
	e.blocks, e.abandon = e.NewLabels(len(f.Blocks)), e.NewLabels(1)
	e.Lines = slices.Grow(e.Lines, e.ExpectedLines())
	e.Tag, e.Hot = 0, false
	e.Align(functionAlign)
	e.Bind(x86.Label(index))
	e.prologue(im.FrameAlign)
	for b, startsLoop := range e.Blocks() {
		e.Hot = e.InHotLoop()
		if startsLoop {
			e.Align(loopAlign)
		}
		e.Bind(e.label(b))
		for k := range b.Code {
			e.Tag = e.Visit(&b.Code[k])
			if !isIdleTest(b.Code, k) {
				e.inst(&b.Code[k])
			}
		}
	}
	e.Tag, e.Hot = 0, false
	if e.polls {
		e.Bind(e.abandon)
		e.addAt(x86.JMPIndirect, 4, x86.At(x86.R15, pointerBytes), 0, x86.Memory)
	}
}

// ownBytes returns the size of the frame without its last word.
func (e *emitter) ownBytes() int32 { return e.FrameBytes - pointerBytes }

func (e *emitter) prologue(align int64) {
	if !e.IsEntry {
		e.addImm(x86.SUBI, 8, int64(e.ownBytes()), x86.RSP)
		return
	}
	e.add(x86.MOV, 8, x86.RAX, x86.RSP)
	e.addImm(x86.SUBI, 8, int64(e.FrameBytes), x86.RSP)
	e.addImm(x86.ANDI, 8, -align, x86.RSP)
	e.addAt(x86.MOVStore, 8, x86.At(x86.RSP, e.ownBytes()), 0, x86.Memory, x86.RAX)
}

func (e *emitter) epilogue() {
	if e.IsEntry {
		e.addAt(x86.MOV, 8, x86.At(x86.RSP, e.ownBytes()), 0, x86.RSP, x86.Memory)
	} else {
		e.addImm(x86.ADDI, 8, int64(e.ownBytes()), x86.RSP)
	}
	e.add(x86.RET, 0)
}

func (e *emitter) label(b *mir.Block) x86.Label { return e.blocks + x86.Label(b.Index) }

func (e *emitter) addAt(op x86.Op, size uint8, at x86.Address, imm int64, operands ...x86.Reg) {
	in := x86.Inst{Op: op, Size: size, Address: at, Imm: imm}
	copy(in.Operands[:], operands)
	e.Add(in)
}

func (e *emitter) addImm(op x86.Op, size uint8, imm int64, operands ...x86.Reg) {
	e.addAt(op, size, x86.Address{}, imm, operands...)
}

func (e *emitter) add(op x86.Op, size uint8, operands ...x86.Reg) { e.addImm(op, size, 0, operands...) }

func (e *emitter) address(p *mir.Placed) x86.Address {
	at := x86.Address{Base: x86.RSP, Index: x86.Reg(p.Args[mir.IndexArg]), Scale: p.Scale, Disp: p.Disp + e.Areas[p.Area]}
	at.Broadcast = p.Broadcast
	switch p.Area {
	case mir.Pointer:
		at.Base = x86.Reg(p.Args[mir.BaseArg])
	case mir.Data:
		at.Base = x86.RIP
	}
	return at
}

func isVector(r x86.Reg) bool { return r >= x86.V0 && r < x86.K0 }

func isMask(r x86.Reg) bool { return r >= x86.K0 && r <= x86.K7 }

// move copies a whole value between registers, or from memory.
func (e *emitter) move(to, from x86.Reg, size uint8, at x86.Address) {
	switch {
	case to == from:
	case isVector(to):
		e.addAt(x86.VMOVUPS, max(size, xmmBytes), at, 0, to, from)
	case isMask(to):
		e.addAt(x86.KMOVW, opmaskBytes, at, 0, to, from)
	default:
		e.addAt(x86.MOV, 8, at, 0, to, from)
	}
}

func (e *emitter) inst(p *mir.Placed) {
	op, at, dst := x86.Op(p.Op%variantOps), e.address(p), x86.Reg(p.Dst)
	args := [...]x86.Reg{x86.Reg(p.Args[0]), x86.Reg(p.Args[1]), x86.Reg(p.Args[2])}
	switch {
	case p.Op == mir.Move:
		e.move(dst, args[0], p.Size, at)
	case p.Op == mir.Spill && isVector(args[1]):
		e.addAt(x86.VMOVUPSStore, max(p.Size, xmmBytes), at, 0, x86.Memory, args[1])
	case p.Op == mir.Spill && isMask(args[1]):
		e.addAt(x86.KMOVWStore, opmaskBytes, at, 0, x86.Memory, args[1])
	case p.Op == mir.Spill:
		e.addAt(x86.MOVStore, 8, at, 0, x86.Memory, args[1])
	case op >= x86.NumOps:
		e.pseudo(p, dst, args, at)
		e.flagsLive = false
	case !e.idiom(p, dst, args, at):
		in := x86.Inst{Op: op, Size: p.Size, Address: at, Imm: p.Imm}
		if mask := x86.Reg(p.Args[maskArg]); mask != x86.NoReg {
			in.Mask, in.Zeroing = mask, p.Op >= zeroing && p.Op < merging
		}
		if p.Op >= merging && !op.Is(x86.Fused) {
			args = [...]x86.Reg{args[1], args[2], x86.NoReg}
		}
		if op.Is(x86.Indexed) {
			e.move(x86.K7, in.Mask, opmaskBytes, x86.Address{})
			in.Mask = x86.K7
		}
		commute(&in, dst, &args)
		in.Operands[0] = dst
		copy(in.Operands[firstArg(op):], args[:])
		e.Add(in)
		e.flagsLive = op.Is(x86.Compares) || e.flagsLive && op != x86.CMOV
	}
}

// isIdleTest reports whether instruction k tests for zero what the one before has just computed, with
// that flag set, for the one after.
func isIdleTest(code []mir.Placed, k int) bool {
	test := &code[k]
	if k == 0 || x86.Op(test.Op) != x86.TEST || test.Args[0] != test.Args[1] {
		return false
	}
	before, after := &code[k-1], &code[k+1]
	if op, cond := x86.Op(after.Op), x86.Cond(after.Imm); op != opBranch || cond != x86.Equal && cond != x86.NotEqual {
		return false
	}
	switch x86.Op(before.Op) {
	case x86.ADD, x86.ADDI:
		if before.Dst != before.Args[0] {
			return false // it may become an LEA
		}
	case x86.SUB, x86.SUBI, x86.AND, x86.ANDI, x86.OR, x86.ORI, x86.XOR, x86.XORI, x86.BLSR:
	default:
		return false
	}
	return before.Dst == test.Args[0] && before.Size == test.Size
}

// commute orders the arguments as the encoding wants them: that which the result replaces first,
// and that in memory where memory may be.
func commute(in *x86.Inst, dst x86.Reg, args *[3]x86.Reg) {
	swap := false
	switch op := in.Op; {
	case op.Is(x86.Fused):
		x, y, addend := args[0], args[1], args[2]
		if y == dst || x == x86.Memory {
			x, y = y, x
		}
		in.Variant, in.Imm = uint8(in.Imm), 0
		switch {
		case addend == dst:
			*args, in.Variant = [...]x86.Reg{dst, x, y}, in.Variant|x86.Order231
		case y == x86.Memory:
			*args, in.Variant = [...]x86.Reg{dst, addend, y}, in.Variant|x86.Order132
		default:
			*args, in.Variant = [...]x86.Reg{dst, y, addend}, in.Variant|x86.Order213
		}
	case op == x86.VPTERNLOGD:
		place := func(r x86.Reg, at int) {
			if i := slices.Index(args[:], r); i >= 0 {
				args[at], args[i], in.Imm = r, args[at], swapInputs(in.Imm, at, i)
			}
		}
		place(dst, 0)
		place(x86.Memory, 2)
	case op == x86.VPERMT2PS && args[0] != dst:
		in.Op, swap = x86.VPERMI2PS, true
	case op.Is(x86.Predicated) && args[0] == x86.Memory:
		in.Imm, swap = x86.Mirror(op, in.Imm), true
	case !op.Is(x86.Commutes):
	case op.Is(x86.Tied):
		swap = args[0] != dst
	case op == x86.TEST:
		swap = args[1] == x86.Memory
	default:
		// A low register in the last place allows the shorter prefix.
		swap = args[0] == x86.Memory || args[1] != x86.Memory && args[0] < args[1]
	}
	if swap {
		args[0], args[1] = args[1], args[0]
	}
	if in.Op == x86.CMOV {
		in.Variant, in.Imm = uint8(in.Imm), 0
		if swap {
			in.Variant = uint8(x86.Cond(in.Variant).Not())
		}
	}
}

// idiom emits an instruction in a better way than the plain one, if there is any.
func (e *emitter) idiom(p *mir.Placed, dst x86.Reg, args [3]x86.Reg, at x86.Address) bool {
	switch op := x86.Op(p.Op); {
	case op == x86.VMOVUPS && p.Imm == backend.AllZeros:
		e.add(x86.VPXOR, xmmBytes, dst, dst, dst)
	case op == x86.VMOVUPS && p.Imm == backend.AllOnes && p.Size < zmmBytes && dst < x86.V16:
		e.add(x86.VPCMPEQD, p.Size, dst, dst, dst)
	case op == x86.KMOVW && p.Area == mir.Data && p.Imm == 0:
		e.add(x86.KXORW, opmaskBytes, dst, x86.K0, x86.K0)
	case op == x86.KMOVW && p.Imm == allLanes:
		e.add(x86.KXNORW, opmaskBytes, dst, x86.K0, x86.K0)
	case op == x86.MOVI && p.Imm == 0 && !e.flagsLive:
		e.add(x86.XOR, 4, dst, dst)
	case op == x86.ADDI && dst != args[0]:
		e.addAt(x86.LEA, p.Size, x86.At(args[0], int32(p.Imm)), 0, dst, x86.Memory)
	case op == x86.ADD && dst != args[0] && dst != args[1]:
		if register := min(args[0], args[1]); max(args[0], args[1]) == x86.Memory {
			e.addAt(x86.MOV, p.Size, at, 0, dst, x86.Memory)
			e.add(x86.ADD, p.Size, dst, register)
		} else {
			e.addAt(x86.LEA, p.Size, x86.Address{Base: args[0], Index: args[1], Scale: 1}, 0, dst, x86.Memory)
		}
	case countsBits(op) && dst != args[0] && args[0] != x86.Memory:
		// These wait for the old value of their result on some processors.
		e.add(x86.XOR, 4, dst, dst)
		e.add(op, p.Size, dst, args[0])
	default:
		return false
	}
	return true
}

func countsBits(op x86.Op) bool { return op == x86.POPCNT || op == x86.LZCNT || op == x86.TZCNT }
