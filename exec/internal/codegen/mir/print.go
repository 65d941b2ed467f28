package mir

import (
	"fmt"
	"slices"
	"strings"
)

// String returns the function as text: with values and, once they are allocated, their registers, as in v7:ymm1.
// An opcode is followed by its size in bytes, and its arguments by the immediate unless that is zero.
//
//	b1: // from b0, b1; loop b1
//	  v5 = phi v2, v7
//	  v7 = vaddps.32 v5, [v1 + v4*4 + 32]
func (f *Func) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "func @%s for %v {\n", f.Source.Name, f.Target.Description)
	for v := range Value(len(f.Insts)) {
		if f.Insts[v].Is(Constant) && !f.isAllocated() {
			fmt.Fprintf(&text, "  %s\n", f.instText(v))
		}
	}
	for _, b := range f.Blocks {
		fmt.Fprintf(&text, "%v:%s\n", b, b.remarks())
		for _, line := range f.lines(b) {
			fmt.Fprintf(&text, "  %s\n", line)
		}
	}
	return text.String() + "}\n"
}

func (v Value) String() string { return fmt.Sprint("v", int32(v)) }

func (b *Block) String() string { return fmt.Sprint("b", b.Index) }

func join[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}

func (b *Block) remarks() string {
	if len(b.Preds) == 0 {
		return ""
	}
	text := " // from " + join(b.Preds)
	if b.Loop != nil {
		text += "; loop " + b.Loop.Header.String()
	}
	if b.Cold {
		text += "; cold"
	}
	return text
}

func (f *Func) lines(b *Block) (lines []string) {
	for _, phi := range b.Phis {
		lines = append(lines, fmt.Sprintf("%v = phi %s", phi.Value, join(phi.Args)))
	}
	if f.isAllocated() {
		for i := range b.Code {
			lines = append(lines, f.placedText(&b.Code[i]))
		}
	} else {
		for _, v := range b.Insts {
			lines = append(lines, f.instText(v))
		}
	}
	if len(b.Succs) > 0 && len(lines) > 0 {
		lines[len(lines)-1] += " -> " + join(b.Succs)
	}
	return lines
}

func (f *Func) instText(v Value) string {
	in := &f.Insts[v]
	var args [NumArgs]string
	for i, arg := range in.Args {
		switch arg {
		case None:
		case Memory:
			args[i] = memoryMark
		default:
			args[i] = arg.String()
		}
	}
	text := f.operationText(&in.Operation, args)
	if in.Class == NoResult {
		return text
	}
	return fmt.Sprintf("%v = %s", v, text)
}

func (f *Func) placedText(p *Placed) string {
	values := f.Insts[p.Value].Args
	if p.Op == Spill {
		values = [NumArgs]Value{1: p.Value}
	}
	var args [NumArgs]string
	for i, r := range p.Args {
		args[i] = f.operandText(values[i], r)
	}
	o := Operation{Op: p.Op, Size: p.Size, Imm: p.Imm, Area: p.Area, Scale: p.Scale, Disp: p.Disp, Broadcast: p.Broadcast}
	if p.Dst == NoReg {
		return f.operationText(&o, args)
	}
	return f.operandText(p.Value, p.Dst) + " = " + f.operationText(&o, args)
}

func (f *Func) operandText(v Value, r Reg) string {
	switch {
	case r == NoReg:
		return ""
	case r == MemoryReg:
		return memoryMark
	case v == None:
		return f.Target.RegName(r)
	}
	return v.String() + ":" + f.Target.RegName(r)
}

// memoryMark stands for the memory operand among the names of arguments.
const memoryMark = "[]"

func (f *Func) operationText(o *Operation, args [NumArgs]string) string {
	var operands []string
	for _, arg := range args[:BaseArg] {
		if arg == memoryMark {
			arg = addressText(o, args[BaseArg], args[IndexArg])
		}
		if arg != "" {
			operands = append(operands, arg)
		}
	}
	if o.Area != NoArea && !slices.Contains(args[:], memoryMark) { // a load or store, where no other has an address
		operands = append(operands, addressText(o, args[BaseArg], args[IndexArg]))
	}
	if o.Imm != 0 {
		operands = append(operands, fmt.Sprint(o.Imm))
	}
	name := f.opName(o.Op)
	if o.Size != 0 {
		name = fmt.Sprintf("%s.%d", name, o.Size)
	}
	return strings.TrimSpace(name + " " + join(operands))
}

func (f *Func) opName(op Opcode) string {
	switch op {
	case Move:
		return "move"
	case Spill:
		return "spill"
	}
	return f.Target.OpName(op)
}

var areaNames = [...]string{Data: "data", Locals: "locals", Spills: "spills", Outgoing: "outgoing", Incoming: "incoming"}

func addressText(o *Operation, base, index string) string {
	text := "[" + areaNames[o.Area] + base
	if index != "" {
		text += fmt.Sprintf(" + %s*%d", index, o.Scale)
	}
	if o.Disp != 0 {
		text += fmt.Sprintf(" + %d", o.Disp)
	}
	if o.Broadcast {
		return text + "] broadcast"
	}
	return text + "]"
}
