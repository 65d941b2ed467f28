package mir

import (
	"errors"
	"fmt"
	"slices"
)

// The checker proves that allocated code computes what the SSA form does. It shares nothing with the allocator.
// This file has the part that looks at one instruction: the code of a block must be its instructions in order, with
// only copies and constants between them, and each operand must lie where the machine allows.
// The part in dataflow.go then proves that those places hold the right values.

func (f *Func) checkAllocation() error {
	for _, b := range f.Blocks {
		if err := f.checkCode(b); err != nil {
			return fmt.Errorf("%s: %v: %w", f.Source.Name, b, err)
		}
	}
	if err := f.checkDataflow(); err != nil {
		return fmt.Errorf("%s: %w", f.Source.Name, err)
	}
	return nil
}

func (p *Placed) isCopy() bool { return p.Op == Move || p.Op == Spill }

func (f *Func) checkCode(b *Block) error {
	remaining := b.Insts
	var written RegSet
	for i := range b.Code {
		p := &b.Code[i]
		var err error
		switch {
		case len(remaining) == 0:
			err = errors.New("it follows the terminator")
		case p.isCopy():
			err = f.checkCopy(p)
		case f.Insts[p.Value].Is(Constant):
			err = f.checkPlaced(p, written)
		case p.Value == remaining[0]:
			err, remaining = f.checkPlaced(p, written), remaining[1:]
		default:
			err = fmt.Errorf("it stands in the place of %v", remaining[0])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.placedText(p), err)
		}
		written |= p.Dst.Set()
	}
	if len(remaining) > 0 {
		return fmt.Errorf("%v is missing", remaining[0])
	}
	return nil
}

// classOf returns NoResult for a register that may not be allocated.
func (t *Target) classOf(r Reg) Class {
	return Class(max(slices.IndexFunc(t.Registers[:], func(set RegSet) bool { return set.Has(r) }), 0))
}

// copied returns the register that a Move writes or a Spill reads.
func (p *Placed) copied() Reg {
	if p.Op == Spill {
		return p.Args[1]
	}
	return p.Dst
}

func (f *Func) checkCopy(p *Placed) error {
	class := f.Target.classOf(p.copied())
	switch {
	case class == NoResult:
		return errors.New("its register may not be allocated")
	case p.Args[0] == MemoryReg:
		return f.checkSlot(p, p.Disp, f.Target.width(class, p.Size))
	case f.Target.classOf(p.Args[0]) != class:
		return errors.New("its registers are of different classes")
	}
	return nil
}

func (f *Func) checkSlot(p *Placed, offset, bytes int32) error {
	inside := p.Area == Spills && offset >= 0 && int64(offset+bytes) <= f.SpillBytes
	if !inside || offset%bytes != 0 {
		return errors.New("its slot is misaligned or outside the spill area")
	}
	return nil
}

// checkPlaced takes the registers that the block has written so far.
func (f *Func) checkPlaced(p *Placed, written RegSet) error {
	in := &f.Insts[p.Value]
	sameOperation := p.Op == in.Op && p.Size == in.Size && p.Imm == in.Imm && p.Broadcast == in.Broadcast
	sameAddress := p.Area == in.Area && p.Scale == in.Scale && p.Disp == in.Disp
	if !sameOperation || in.Area != NoArea && !sameAddress {
		return fmt.Errorf("it is not %s", f.instText(p.Value))
	}
	var tied RegSet
	for i, r := range p.Args {
		if err := f.checkOperand(p, i); err != nil {
			return fmt.Errorf("operand %d: %w", i, err)
		}
		if f.Info(in).Tied&(1<<i) != 0 {
			tied |= r.Set()
		}
	}
	switch mustTie := f.Info(in).Tied != 0 && !in.Is(PrefersTie); {
	case f.Target.classOf(p.Dst) != in.Class || in.Class == NoResult && p.Dst != NoReg:
		return errors.New("its result has no register of its class")
	case mustTie && !tied.Has(p.Dst):
		return errors.New("its result replaces no tied operand")
	case in.Is(FixedResult) && (p.Dst != Reg(in.Imm) || written.Has(p.Dst)):
		return errors.New("its fixed register is another, or was overwritten")
	}
	return nil
}

func (f *Func) checkOperand(p *Placed, i int) error {
	in := &f.Insts[p.Value]
	switch arg, r := in.Args[i], p.Args[i]; {
	case arg == None && r == NoReg, arg == Memory && r == MemoryReg:
	case arg <= None:
		return errors.New("it is not that of the instruction")
	case r == MemoryReg:
		return f.checkFolded(p, i)
	case in.Is(InMemory):
		return errors.New("it must be in memory")
	case f.Target.classOf(r) != f.Insts[arg].Class:
		return errors.New("it has no register of its class")
	case f.Info(in).Clobbers.Has(r):
		return errors.New("its register is overwritten before it is read")
	}
	return nil
}

// checkFolded checks an argument that the allocator left in memory.
func (f *Func) checkFolded(p *Placed, i int) error {
	in := &f.Insts[p.Value]
	arg := &f.Insts[in.Args[i]]
	foldable := in.Is(InMemory) || f.Info(in).Foldable&(1<<i) != 0
	switch {
	case !foldable || slices.Index(p.Args[:], MemoryReg) != i || in.Area != NoArea:
		return errors.New("it cannot be in memory")
	case !arg.Is(Constant):
		return f.checkSlot(p, f.foldedStart(p), f.widthOf(in.Args[i]))
	case p.Area != Data || arg.Area != Data || f.foldedStart(p) != arg.Disp:
		return errors.New("its constant lies elsewhere")
	}
	return nil
}

// foldedStart returns the offset at which p takes such an argument to begin.
func (f *Func) foldedStart(p *Placed) int32 {
	if f.Insts[p.Value].Is(InMemory) {
		return p.Disp - int32(p.Imm)
	}
	return p.Disp
}

// width returns the bytes that a Move or Spill of a size carries.
func (t *Target) width(class Class, size uint8) int32 {
	if class == Vector {
		return max(int32(size), MinVectorBytes)
	}
	return t.SlotBytes[class]
}

func (f *Func) widthOf(v Value) int32 { return f.Target.width(f.Insts[v].Class, f.Insts[v].Size) }
