package ir

import (
	"encoding/binary"
	"fmt"
	"hash"
)

// Digest writes to h all of f, and of the functions and globals that it reaches, that code made from them can depend
// on. It returns the globals and the source files among that, in an order that equal digests share. Of a position it
// takes the offset and the file's place in that order, so neither the name nor the text of a file counts.
func Digest(h hash.Hash, f *Func) ([]*Global, []*File) {
	d := digester{hash: h}
	d.funcs.number(f)
	for i := 0; i < len(d.funcs.list); i++ {
		d.function(d.funcs.list[i])
	}
	for i := 0; i < len(d.globals.list); i++ {
		d.global(d.globals.list[i])
	}
	for i := 0; i < len(d.layouts.list); i++ {
		d.layout(d.layouts.list[i])
	}
	d.flush()
	return d.globals.list, d.files.list
}

// numbering stands in for addresses, which differ between processes. Nil is 0.
type numbering[T any] struct {
	list    []*T
	numbers map[*T]int64
}

func (n *numbering[T]) number(p *T) int64 {
	if p == nil {
		return 0
	}
	if n.numbers == nil {
		n.numbers = map[*T]int64{}
	}
	number := n.numbers[p]
	if number == 0 {
		n.list = append(n.list, p)
		number = int64(len(n.list))
		n.numbers[p] = number
	}
	return number
}

// digester puts the length before every list and text, so that no two programs read alike.
type digester struct {
	hash      hash.Hash
	pending   []byte
	funcs     numbering[Func]
	globals   numbering[Global]
	variables numbering[Variable]
	layouts   numbering[Layout]
	files     numbering[File]
}

func (d *digester) flush() {
	d.hash.Write(d.pending)
	d.pending = d.pending[:0]
}

func (d *digester) numbers(numbers ...int64) {
	for _, n := range numbers {
		d.pending = binary.AppendVarint(d.pending, n)
	}
}

func (d *digester) length(n int) { d.numbers(int64(n)) }

func (d *digester) flags(flags ...bool) {
	var bits int64
	for i, isSet := range flags {
		if isSet {
			bits |= 1 << i
		}
	}
	d.numbers(bits)
}

func (d *digester) text(text string) {
	d.length(len(text))
	d.pending = append(d.pending, text...)
}

func (d *digester) typ(t Type) { d.numbers(int64(t.Lanes)<<16 | int64(t.Space)<<8 | int64(t.Kind)) }

func (d *digester) position(p *Pos) {
	for ; p != nil; p = p.Caller {
		d.numbers(d.files.number(p.File), int64(p.Offset))
	}
	d.numbers(-1)
}

func (d *digester) function(f *Func) {
	d.text(f.Name)
	d.typ(f.Result)
	d.position(f.Pos)
	d.numbers(int64(f.Inline), int64(len(f.Params)), int64(len(f.Blocks)))
	d.flags(f.Exported, f.LinkOnce, f.Kernel != nil)
	if f.Kernel != nil {
		d.kernel(f.Kernel)
	}
	for _, param := range f.Params {
		d.value(param)
	}
	for _, b := range f.Blocks {
		d.block(b)
		d.flush()
	}
}

func (d *digester) kernel(k *Kernel) {
	size := k.RequiredLocalSize
	d.numbers(int64(size[0]), int64(size[1]), int64(size[2]), int64(k.RequiredSubGroupSize), int64(k.RequiredSubGroups), int64(len(k.Args)))
	d.text(k.Attributes)
	d.flags(k.Initializer)
	for _, arg := range k.Args {
		d.text(arg.Name)
		d.text(arg.TypeName)
		d.numbers(int64(arg.Kind), int64(arg.Space), int64(arg.Access), int64(arg.Image), d.layouts.number(arg.Layout))
		d.flags(arg.Const, arg.Volatile, arg.Restrict, arg.Pipe, arg.Queue)
	}
}

func (d *digester) block(b *Block) {
	d.numbers(int64(b.ID), int64(b.Unroll), int64(len(b.Values)))
	d.flags(b.Cold)
	for _, neighbours := range [...][]*Block{b.Preds, b.Succs} {
		d.length(len(neighbours))
		for _, neighbour := range neighbours {
			d.numbers(int64(neighbour.ID))
		}
	}
	for _, v := range b.Values {
		d.value(v)
	}
}

func (d *digester) value(v *Value) {
	d.numbers(int64(v.ID), int64(v.Op), int64(v.Flags), int64(v.Aux), int64(len(v.Args)))
	d.typ(v.Type)
	d.position(v.Pos)
	d.symbol(v.Sym)
	for _, arg := range v.Args {
		d.flags(arg.Block == nil)
		if arg.Block == nil {
			d.value(arg)
		} else {
			d.numbers(int64(arg.ID))
		}
	}
}

func (d *digester) symbol(symbol any) {
	switch s := symbol.(type) {
	case nil:
		d.numbers(0)
	case *Func:
		d.numbers('f', d.funcs.number(s))
	case *Global:
		d.numbers('g', d.globals.number(s))
	case *Variable:
		d.numbers('v', d.variables.number(s))
		d.variable(s)
	case Pattern:
		d.numbers('p', int64(len(s)))
		for _, lane := range s {
			d.numbers(int64(lane))
		}
	default:
		d.numbers('t')
		d.text(fmt.Sprintf("%#v", s))
	}
}

func (d *digester) variable(v *Variable) {
	d.text(v.Name)
	d.numbers(v.Size, v.Align, v.ElemSize)
	d.position(v.Pos)
	d.flags(v.AsGlobal)
}

func (d *digester) global(g *Global) {
	d.variable(&g.Variable)
	d.numbers(int64(g.Space), d.layouts.number(g.Layout), int64(len(g.Relocs)), int64(len(g.Data)))
	d.flags(g.Exported, g.Declared, g.LinkOnce)
	for _, r := range g.Relocs {
		d.numbers(r.Offset, r.Addend, d.globals.number(r.Target))
	}
	d.flush()
	d.hash.Write(g.Data)
}

func (d *digester) layout(l *Layout) {
	d.text(l.Scalar)
	d.numbers(l.Size, l.Align, int64(l.Len), d.layouts.number(l.Elem), int64(len(l.Fields)))
	d.flags(l.Signless, l.Nameless)
	for _, field := range l.Fields {
		d.text(field.Name)
		d.numbers(field.Offset, d.layouts.number(field.Layout))
	}
}
