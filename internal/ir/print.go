package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// The words of the text form, which docs/ir.md describes.
var (
	flagNames     = [...]string{"nsw", "nuw", "volatile", "inbounds", "stable", "nontemporal"}
	atomicNames   = [...]string{"add", "xchg", "and", "or", "xor", "smin", "smax", "umin", "umax", "fadd", "fmin", "fmax"}
	orderNames    = [...]string{OrderRelaxed: "relaxed", OrderAcquire: "acquire", OrderRelease: "release", OrderAcqRel: "acq_rel", OrderSeqCst: "seq_cst"}
	scopeNames    = [...]string{"work_item", "work_group", "device", "all_devices", "sub_group"}
	inliningNames = [...]string{InlineAlways: "inline", InlineNever: "noinline"}
)

// printer writes the text form. Names need not be unique in a module, so it numbers those that repeat.
type printer struct {
	strings.Builder
	names map[any]string
	uses  map[string]int
}

// String returns the text form, which Parse reads.
func (m *Module) String() string {
	var p printer
	for _, g := range m.Globals {
		p.global(g)
	}
	for _, f := range m.Funcs {
		if p.Len() > 0 {
			p.WriteByte('\n')
		}
		p.function(f)
	}
	return p.String()
}

// String returns the text form. Values and blocks are named by their IDs.
func (f *Func) String() string {
	var p printer
	p.function(f)
	return p.String()
}

// String returns the line of the text form that defines v, or the operand if v is in no block.
func (v *Value) String() string {
	var p printer
	if v.Op.Is(Floating) {
		p.operand(v, Void)
	} else {
		p.value(v)
	}
	return p.String()
}

// String returns the label of b.
func (b *Block) String() string { return "b" + strconv.Itoa(int(b.ID)) }

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(&p.Builder, format, args...) }

func (p *printer) word(present bool, word string) {
	if present {
		p.WriteString(" " + word)
	}
}

func (p *printer) separator(i int) {
	if i > 0 {
		p.WriteByte(',')
	}
	p.WriteByte(' ')
}

func isNameRune(r rune) bool {
	return r == '_' || r == '.' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func (p *printer) symbol(object any, name string) string {
	if known, ok := p.names[object]; ok {
		return known
	}
	if p.names == nil {
		p.names, p.uses = map[any]string{}, map[string]int{}
	}
	for p.uses[name]++; p.uses[name] > 1; p.uses[name]++ {
		name += "." + strconv.Itoa(p.uses[name])
	}
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }) {
		name = strconv.Quote(name)
	}
	p.names[object] = "@" + name
	return "@" + name
}

func (p *printer) variable(v *Variable) {
	p.printf(" size %d align %d", v.Size, v.Align)
	if v.ElemSize != 0 {
		p.printf(" elem %d", v.ElemSize)
	}
}

func (p *printer) global(g *Global) {
	p.printf("global %s %s", p.symbol(g, g.Name), g.Space)
	p.variable(&g.Variable)
	p.word(g.AsGlobal, "asglobal")
	p.word(g.Exported, "exported")
	p.word(g.Declared, "declared")
	if len(g.Data) > 0 {
		p.printf(" data %+q", g.Data)
	}
	for _, r := range g.Relocs {
		p.printf(" reloc %d %s %d", r.Offset, p.symbol(r.Target, r.Target.Name), r.Addend)
	}
	p.WriteByte('\n')
}

func (p *printer) signature(f *Func) {
	keyword := "func"
	if f.Kernel != nil {
		keyword = "kernel"
	}
	p.printf("%s %s(", keyword, p.symbol(f, f.Name))
	for i, param := range f.Params {
		if i > 0 {
			p.WriteString(", ")
		}
		p.printf("%%%d %s", param.ID, param.Type)
		if f.Kernel != nil && i < len(f.Kernel.Args) {
			arg := &f.Kernel.Args[i]
			p.word(arg.Restrict, "restrict")
			p.word(arg.Kind == ArgImage, "image")
			p.word(arg.Kind == ArgSampler, "sampler")
		}
	}
	p.WriteByte(')')
	p.word(f.Result != Void, f.Result.String())
	p.word(f.Inline != InlineAuto, inliningNames[f.Inline])
	p.word(f.Exported, "exported")
}

func (p *printer) function(f *Func) {
	p.signature(f)
	if len(f.Blocks) == 0 {
		p.WriteByte('\n')
		return
	}
	p.WriteString(" {\n")
	for _, b := range f.Blocks {
		p.printf("%s:", b)
		p.word(b.Cold, "cold")
		p.word(b.Unroll != 0, "unroll "+strconv.Itoa(int(b.Unroll)))
		for _, v := range b.Values {
			p.WriteString("\n  ")
			p.value(v)
		}
		p.WriteByte('\n')
	}
	p.WriteString("}\n")
}

func (p *printer) value(v *Value) {
	if v.Type != Void {
		p.printf("%%%d = ", v.ID)
	}
	p.WriteString(v.Op.String())
	for bit, name := range flagNames {
		if v.Flags&(1<<bit) != 0 {
			p.WriteString("." + name)
		}
	}
	p.word(v.Type != Void, v.Type.String())
	switch sym := v.Sym.(type) {
	case *Func:
		p.WriteString(" " + p.symbol(sym, sym.Name))
	case *Variable:
		p.printf(" %q", sym.Name)
		p.variable(sym)
	}
	for i, arg := range v.Args {
		p.separator(i)
		if v.Op == OpPhi && v.Block != nil && i < len(v.Block.Preds) {
			p.printf("%s: ", v.Block.Preds[i])
		}
		p.operand(arg, v.Type)
	}
	p.aux(v)
	if o, ok := v.Ordering(); ok {
		p.printf(" {%s %s", orderNames[o.Order], scopeNames[o.Scope])
		p.word(v.Op == OpCmpXchg, orderNames[o.Failure])
		p.WriteByte('}')
	}
	if v.Op.Is(Terminator) && v.Block != nil {
		p.word(len(v.Block.Succs) > 0, "->")
		for i, succ := range v.Block.Succs {
			p.separator(i)
			p.WriteString(succ.String())
		}
	}
}

// defaultAux returns the Aux that the text form leaves out: an access is aligned to one lane.
func defaultAux(v *Value) uint64 {
	switch {
	case v.Op == OpLoad:
		return uint64(v.Type.ElemSize())
	case v.Op == OpStore && len(v.Args) == 2 && v.Args[1] != nil:
		return uint64(v.Args[1].Type.ElemSize())
	}
	return 0
}

func (p *printer) aux(v *Value) {
	pattern, _ := v.Sym.(Pattern)
	switch {
	case pattern != nil:
		p.printf(" %d", pattern)
	case v.Op == OpAtomic && v.Aux < uint64(len(atomicNames)):
		p.printf(" [%s]", atomicNames[v.Aux])
	case v.Op == OpCombine && Combination(v.Aux).Op() < NumOps:
		p.printf(" [%s %d]", Combination(v.Aux).Op(), Combination(v.Aux).Span())
	case v.Aux != defaultAux(v), v.Op == OpExtract, v.Op == OpInsert, v.Op == OpInSpace, v.Op.In(ClassRangeQuery):
		p.printf(" [%d]", v.Aux)
	}
}

// operand writes a use of v. A literal carries its type unless that is the implied one.
func (p *printer) operand(v *Value, implied Type) {
	switch {
	case v == nil:
		p.WriteString("<nil>")
	case v.Op == OpGlobal:
		p.WriteString(p.symbol(v.Global(), v.Global().Name))
	case v.Op != OpConst && v.Op != OpUndef:
		p.printf("%%%d", v.ID)
	case v.Type == implied:
		p.WriteString(literal(v))
	default:
		p.printf("%s:%s", v.Type, literal(v))
	}
}

func literal(v *Value) string {
	switch {
	case v.Op == OpUndef:
		return "undef"
	case v.Type.IsBool():
		return strconv.FormatBool(v.Aux != 0)
	case v.Type.IsFloat() && !math.IsNaN(v.Type.Float(v.Aux)):
		return strconv.FormatFloat(v.Type.Float(v.Aux), 'g', -1, v.Type.Bits())
	case v.Type.IsFloat() || v.Int() >= 1<<20 || v.Int() <= -1<<20:
		return "0x" + strconv.FormatUint(v.Aux, 16)
	}
	return strconv.FormatInt(v.Int(), 10)
}
