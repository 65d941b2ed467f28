package ir

import (
	"slices"
	"strings"
)

// parser reads the text form. Any name may be used before its definition, so every use is a step that waits
// until all the text has been read.
type parser struct {
	tokens
	module  Module
	funcs   map[string]*Func
	globals map[string]*Global
	edges   []func() // run first, since phis are matched to predecessors
	uses    []func()

	f      *Func
	values map[string]*Value
	blocks map[string]*Block
}

// Parse reads the text form, which docs/ir.md describes. It does not verify the functions.
func Parse(text string) (module *Module, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case syntaxError:
			err = failure.error
		default:
			panic(failure)
		}
	}()
	p := &parser{funcs: map[string]*Func{}, globals: map[string]*Global{}}
	p.init(text)
	for p.skipBlankLines(); p.token != ""; p.skipBlankLines() {
		switch {
		case p.accept("global"):
			p.global()
		case p.accept("func"):
			p.function(nil)
		case p.accept("kernel"):
			p.function(&Kernel{})
		default:
			p.unexpected("global, func or kernel")
		}
		p.expect("\n")
	}
	for _, step := range slices.Concat(p.edges, p.uses) {
		step()
	}
	return &p.module, nil
}

func define[T any](p *parser, scope map[string]*T, name string, object *T) {
	if scope[name] != nil {
		fail(p.line(), "%s is defined twice", name)
	}
	scope[name] = object
}

// refer returns a function that finds the object, once all are defined.
func refer[T any](p *parser, scope map[string]*T, name string) func() *T {
	line := p.line()
	return func() *T {
		if scope[name] == nil {
			fail(line, "%s is not defined", name)
		}
		return scope[name]
	}
}

// variable = "size" number "align" number [ "elem" number ]
func (p *parser) variable(name string) Variable {
	v := Variable{Name: name}
	p.expect("size")
	v.Size = p.number()
	p.expect("align")
	v.Align = p.number()
	if p.accept("elem") {
		v.ElemSize = p.number()
	}
	return v
}

// global = "global" symbol space variable [ "asglobal" ] [ "exported" ] [ "declared" ] [ "data" string ]
// { "reloc" number symbol number }
func (p *parser) global() {
	name := p.symbol()
	space, ok := spaceNamed(p.token)
	if !ok {
		p.unexpected("an address space")
	}
	p.next()
	g := &Global{Space: space, Variable: p.variable(name)}
	g.AsGlobal = p.accept("asglobal")
	g.Exported = p.accept("exported")
	g.Declared = p.accept("declared")
	if p.accept("data") {
		g.Data = []byte(p.quoted())
	}
	for p.accept("reloc") {
		offset, target, addend := p.number(), refer(p, p.globals, p.symbol()), p.number()
		p.uses = append(p.uses, func() { g.Relocs = append(g.Relocs, Reloc{Offset: offset, Addend: addend, Target: target()}) })
	}
	define(p, p.globals, name, g)
	p.module.Globals = append(p.module.Globals, g)
}

// function = ( "func" | "kernel" ) symbol "(" parameters ")" [ type ] [ "inline" | "noinline" ] [ "exported" ] [ "{" { block } "}" ]
func (p *parser) function(kernel *Kernel) {
	f := &Func{Name: p.symbol(), Kernel: kernel}
	p.f, p.values, p.blocks = f, map[string]*Value{}, map[string]*Block{}
	define(p, p.funcs, f.Name, f)
	p.module.Funcs = append(p.module.Funcs, f)
	for p.expect("("); !p.accept(")"); p.accept(",") {
		p.parameter()
	}
	if _, ok := typeNamed(p.token); ok {
		f.Result = p.typ()
	}
	for wish := InlineAlways; wish <= InlineNever; wish++ {
		if p.accept(inliningNames[wish]) {
			f.Inline = wish
		}
	}
	f.Exported = p.accept("exported")
	if p.accept("{") {
		for p.skipBlankLines(); !p.accept("}"); {
			p.block()
		}
	}
}

// parameter = name type [ "restrict" ] [ "image" | "sampler" ]
func (p *parser) parameter() {
	name, t := p.word(), p.typ()
	define(p, p.values, name, p.f.AddParam(t))
	if p.f.Kernel == nil {
		return
	}
	arg := Arg{Name: strings.TrimPrefix(name, "%"), Space: t.Space, Restrict: p.accept("restrict")}
	switch {
	case p.accept("image"):
		arg.Kind = ArgImage
	case p.accept("sampler"):
		arg.Kind = ArgSampler
	case t.Space == SpaceGlobal || t.Space == SpaceConstant:
		arg.Kind = ArgBuffer
	case t.Space == SpaceLocal:
		arg.Kind = ArgLocal
	case t.IsPtr():
		arg.Kind = ArgAggregate
	default:
		arg.Layout = &Layout{Size: int64(t.Size()), Align: int64(t.ElemSize()), Len: t.Len()}
	}
	p.f.Kernel.Args = append(p.f.Kernel.Args, arg)
}

// block = label ":" [ "cold" ] [ "unroll" number ] { value } terminator
func (p *parser) block() {
	b := p.f.NewBlock()
	define(p, p.blocks, p.word(), b)
	p.expect(":")
	b.Cold = p.accept("cold")
	if p.accept("unroll") {
		b.Unroll = int32(p.number())
	}
	for p.skipBlankLines(); b.Terminator() == nil; p.skipBlankLines() {
		p.value(b)
	}
}

// value = [ name "=" ] operation [ type ] [ symbol | string variable ] [ operands ] [ aux ] [ ordering ] [ "->" labels ]
func (p *parser) value(b *Block) {
	v := p.f.NewValue(OpInvalid, Void)
	if strings.HasPrefix(p.token, "%") {
		define(p, p.values, p.next(), v)
		p.expect("=")
		p.operation(v)
		v.Type = p.typ()
	} else {
		p.operation(v)
	}
	b.Append(v)
	switch v.Op {
	case OpAlloca:
		variable := p.variable(p.quoted())
		v.Sym = &variable
	case OpCall, OpChild:
		callee := refer(p, p.funcs, p.symbol())
		p.uses = append(p.uses, func() { v.Sym = callee() })
	}
	p.operands(v)
	p.aux(v)
	p.ordering(v)
	for more := p.accept("->"); more; more = p.accept(",") {
		succ := refer(p, p.blocks, p.word())
		p.edges = append(p.edges, func() { b.AddEdge(succ()) })
	}
	p.expect("\n")
}

// operation = name { "." flag }
func (p *parser) operation(v *Value) {
	words := strings.Split(p.token, ".")
	v.Op, _ = OpNamed(words[0])
	if v.Op == OpInvalid || v.Op.Is(Floating) {
		p.unexpected("an operation")
	}
	for _, word := range words[1:] {
		bit := slices.Index(flagNames[:], word)
		if bit < 0 {
			p.unexpected("one of the flags " + strings.Join(flagNames[:], ", "))
		}
		v.Flags |= 1 << bit
	}
	p.next()
}

// operands = [ label ":" ] operand { "," [ label ":" ] operand }
func (p *parser) operands(v *Value) {
	var args []func() *Value
	var preds []func() *Block
	line := p.line()
	for more := p.token != "\n" && p.token != "[" && p.token != "{" && p.token != "->"; more; more = p.accept(",") {
		if v.Op == OpPhi {
			preds = append(preds, refer(p, p.blocks, p.word()))
			p.expect(":")
		}
		args = append(args, p.operand(v.Type))
	}
	p.uses = append(p.uses, func() {
		if v.Op == OpPhi {
			args = matchPreds(v, preds, args, line)
		}
		for _, arg := range args {
			v.Args = append(v.Args, arg())
		}
	})
}

// matchPreds returns a phi's arguments in the order of the predecessors, which the block's first phi decides.
func matchPreds(phi *Value, preds []func() *Block, args []func() *Value, line int) []func() *Value {
	b := phi.Block
	if len(preds) != len(b.Preds) {
		fail(line, "the phi has %d arguments for %d predecessors", len(preds), len(b.Preds))
	}
	listed := make([]*Block, len(preds))
	ordered := make([]func() *Value, len(args))
	for i, pred := range preds {
		listed[i] = pred()
		index := b.PredIndex(listed[i])
		if index < 0 || ordered[index] != nil {
			fail(line, "the phi must name each predecessor once")
		}
		ordered[index] = args[i]
	}
	if b.Values[0] == phi {
		b.Preds = listed
		return args
	}
	return ordered
}

// operand = name | symbol | [ type ":" ] ( literal | "undef" )
func (p *parser) operand(t Type) func() *Value {
	f := p.f
	switch {
	case strings.HasPrefix(p.token, "%"):
		return refer(p, p.values, p.next())
	case strings.HasPrefix(p.token, "@"):
		global := refer(p, p.globals, p.symbol())
		return func() *Value { return f.Address(global()) }
	}
	if _, ok := typeNamed(p.token); ok || t == Void {
		t = p.typ()
		p.expect(":")
	}
	if p.accept("undef") {
		return func() *Value { return f.Undef(t) }
	}
	bits, err := literalBits(t, p.token)
	if err != nil {
		p.unexpected("a constant of type " + t.String())
	}
	p.next()
	return func() *Value { return f.Const(t, bits) }
}

// aux = "[" ( number | update | operation span | { lane } ) "]"
func (p *parser) aux(v *Value) {
	if !p.accept("[") {
		p.uses = append(p.uses, func() { v.Aux = defaultAux(v) })
		return
	}
	switch v.Op {
	case OpShuffle:
		var pattern Pattern
		for ; p.token != "]"; p.accept(",") {
			pattern = append(pattern, uint16(p.number()))
		}
		v.Sym = pattern
	case OpCombine:
		op, ok := OpNamed(p.token)
		if !ok {
			p.unexpected("an operation")
		}
		p.next()
		v.Aux = uint64(Combine(op, Span(p.number())))
	case OpAtomic:
		v.Aux = uint64(p.oneOf(atomicNames[:], "an atomic update"))
	default:
		v.Aux = uint64(p.number())
	}
	p.expect("]")
}

// ordering = "{" order scope [ order ] "}"
func (p *parser) ordering(v *Value) {
	if !p.accept("{") {
		return
	}
	o := Ordering{Order: Order(p.oneOf(orderNames[:], "an order")), Scope: Scope(p.oneOf(scopeNames[:], "a scope"))}
	if v.Op == OpCmpXchg {
		o.Failure = Order(p.oneOf(orderNames[:], "an order"))
	}
	p.expect("}")
	v.Sym = o
}
