package arm64

import (
	"github.com/weftcl/weft/exec/internal/codegen/arm64/a64"
	"github.com/weftcl/weft/exec/internal/codegen/backend"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// Image is a backend.Image with its instructions. The label of a function is its index.
type Image struct {
	*backend.Image
	asm a64.Assembler
}

// NewImage returns an image for funcs, which must be selected, and later emitted, in that order.
func NewImage(funcs []*ir.Func, t *target.Target) *Image {
	im := &Image{Image: backend.NewImage(tables(t), funcs)}
	im.asm.NewLabels(len(funcs))
	return im
}

// Finish lays out and encodes the image.
func (im *Image) Finish() *backend.Code {
	return im.Assemble(&im.asm, func(index int) int { return im.asm.Offset(a64.Label(index)) })
}

// emitter writes one allocated function.
type emitter struct {
	*a64.Assembler
	*backend.Walk
	blocks, abandon a64.Label
	polls           bool
}

// A frame ends with the return address and, in the entry, the caller's stack pointer.
const (
	linkBytes = 16
	savedLink = -16
	savedSP   = -8
)

const codeAlign = 16

// Emit adds the function with the given index, whose registers are allocated.
func (im *Image) Emit(index int, f *mir.Func) {
	e := &emitter{Assembler: &im.asm, Walk: im.NewWalk(index, f, linkBytes)}
	e.blocks, e.abandon, e.Tag = e.NewLabels(len(f.Blocks)), e.NewLabels(1), 0
	e.Grow(e.ExpectedLines())
	e.Align(codeAlign)
	e.Bind(a64.Label(index))
	e.prologue(im.FrameAlign)
	for b, startsLoop := range e.Blocks() {
		if startsLoop {
			e.Align(codeAlign)
		}
		e.Bind(e.label(b))
		for i := range b.Code {
			e.Tag = e.Visit(&b.Code[i])
			e.inst(&b.Code[i])
		}
	}
	e.Tag = 0
	if e.polls {
		e.Bind(e.abandon)
		e.access(a64.LDR, 8, scratch, control, 8)
		e.add(a64.BR, 8, 0, scratch)
	}
}

func (e *emitter) prologue(align int64) {
	frame := int64(e.FrameBytes)
	if e.IsEntry {
		e.add(a64.ADRP, 8, 0, dataBase)
		e.offset(scratch2, a64.SP, 0)
		e.offset(scratch, a64.SP, -frame)
		e.add(a64.ANDI, 8, -align, a64.SP, scratch)
		e.access(a64.STR, 8, scratch2, a64.SP, frame+savedSP)
	} else {
		e.offset(a64.SP, a64.SP, -frame)
	}
	e.access(a64.STR, 8, a64.Link, a64.SP, frame+savedLink)
}

func (e *emitter) epilogue() {
	frame := int64(e.FrameBytes)
	e.access(a64.LDR, 8, a64.Link, a64.SP, frame+savedLink)
	if e.IsEntry {
		e.access(a64.LDR, 8, scratch, a64.SP, frame+savedSP)
		e.offset(a64.SP, scratch, 0)
	} else {
		e.offset(a64.SP, a64.SP, frame)
	}
	e.add(a64.RET, 8, 0)
}

func (e *emitter) label(b *mir.Block) a64.Label { return e.blocks + a64.Label(b.Index) }

func inst(op a64.Op, size uint8, imm int64, regs ...a64.Reg) a64.Inst {
	in := a64.Inst{Op: op, Size: size, Imm: imm}
	copy(in.Regs[:], regs)
	return in
}

func (e *emitter) add(op a64.Op, size uint8, imm int64, regs ...a64.Reg) {
	e.Add(inst(op, size, imm, regs...))
}

// integer starts from all zeros or all ones, whichever leaves fewer pieces of 16 bits to be set.
func (e *emitter) integer(to a64.Reg, bits uint64) {
	size, zeros, ones := uint8(8), 0, 0
	if bits>>32 == 0 {
		size = 4
	}
	for shift := 0; shift < 8*int(size); shift += 16 {
		switch uint16(bits >> shift) {
		case 0:
			zeros++
		case 0xffff:
			ones++
		}
	}
	op, background := a64.MOVZ, uint16(0)
	if ones > zeros {
		op, background = a64.MOVN, 0xffff
	}
	for shift, flip := 8*int(size)-16, background; shift >= 0; shift -= 16 {
		if chunk := uint16(bits >> shift); chunk != background || shift == 0 && op != a64.MOVK {
			e.add(op, size, a64.Pair(int(chunk^flip), shift), to)
			op, flip = a64.MOVK, 0
		}
	}
}

// offset adds any constant to a register. Either register may be SP.
func (e *emitter) offset(to, from a64.Reg, n int64) {
	switch {
	case a64.IsAddend(n):
		e.add(a64.ADDI, 8, n, to, from)
	case a64.IsAddend(-n):
		e.add(a64.SUBI, 8, -n, to, from)
	default:
		e.integer(scratch, uint64(n))
		e.add(a64.ADDX, 8, 0, to, from, scratch)
	}
}

// access loads or stores at any distance from a base.
func (e *emitter) access(op a64.Op, size uint8, r, base a64.Reg, disp int64) {
	if a64.IsDisplacement(disp, size) {
		e.add(op, size, disp, r, base, a64.NoReg)
		return
	}
	e.integer(scratch, uint64(disp))
	e.add(op, size, 0, r, base, scratch)
}

// place returns the address of p, but for its index.
func (e *emitter) place(p *mir.Placed) (base a64.Reg, disp int64) {
	switch p.Area {
	case mir.Pointer:
		return a64.Reg(p.Args[mir.BaseArg]), int64(p.Disp)
	case mir.Data:
		return dataBase, int64(p.Disp)
	}
	return a64.SP, int64(p.Disp + e.Areas[p.Area])
}

// transfer emits a load or store at the address of p.
func (e *emitter) transfer(op a64.Op, size uint8, r a64.Reg, p *mir.Placed) {
	base, disp := e.place(p)
	if index := a64.Reg(p.Args[mir.IndexArg]); index != a64.NoReg {
		e.add(op, size, log2(int64(p.Scale)), r, base, index)
	} else {
		e.access(op, size, r, base, disp)
	}
}

// transferWhole is transfer for all of a register of either file.
func (e *emitter) transferWhole(general, vector a64.Op, r a64.Reg, p *mir.Placed) {
	if r.IsVector() {
		e.transfer(vector, vectorBytes, r, p)
	} else {
		e.transfer(general, 8, r, p)
	}
}

func (e *emitter) move(to, from a64.Reg) {
	switch {
	case to == from:
	case to.IsVector():
		e.add(a64.VORR, 1, 0, to, from, from)
	default:
		e.add(a64.MOV, 8, 0, to, from)
	}
}

func (e *emitter) inst(p *mir.Placed) {
	op, size := decode(p.Op)
	regs := []a64.Reg{a64.Reg(p.Dst), a64.Reg(p.Args[0]), a64.Reg(p.Args[1]), a64.Reg(p.Args[2])}
	if p.Dst == mir.NoReg {
		regs = regs[1:]
	}
	switch {
	case p.Op == mir.Spill:
		e.transferWhole(a64.STR, a64.VSTR, a64.Reg(p.Args[1]), p)
	case p.Op == mir.Move && p.Args[0] == mir.MemoryReg:
		e.transferWhole(a64.LDR, a64.VLDR, regs[0], p)
	case p.Op == mir.Move:
		e.move(regs[0], regs[1])
	case op >= a64.NumOps:
		e.pseudo(p, regs)
	case op.HasAddress():
		e.transfer(op, size, regs[0], p)
	default:
		e.add(op, size, p.Imm, regs...)
	}
}
