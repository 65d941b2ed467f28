package spirv

import (
	"github.com/weftcl/weft/internal/ir"
)

// routine is an OpFunction. It follows the IR's convention for aggregates, so it links with OpenCL C.
type routine struct {
	*ir.Func
	at         int
	returns    *dataType
	parameters []parameter
	first      *label // nil for a declaration
	used       bool
}

type parameter struct {
	*entity
	t *dataType
}

// copied returns the type of the bytes that the callee copies, or nil if p is passed as it is.
func (p parameter) copied() *dataType {
	switch {
	case p.t.is(aggregates):
		return p.t
	case p.t.is(kindPointer) && p.has(attributeByValue):
		return p.t.elem
	}
	return nil
}

// label is a block of a function.
type label struct {
	at    int
	owner *routine
	block *ir.Block // nil until a branch reaches it
}

// function translates one body.
type function struct {
	*reader
	*ir.Builder
	routine  *routine
	result   *entity // of the instruction in hand
	builtIns map[*entity]*ir.Value

	pending []*label // reached, but not yet translated
	current *label
	origins []*label // by the ID of a block
	phis    []phi
}

// value is the result of an instruction. That of an aggregate is the address of bytes that never change.
type value struct {
	*ir.Value
	t       *dataType
	sampler *ir.Value // of a sampled image
	owner   *function
}

// unknownFile gives a function with no OpLine a position, without which it would pass for a built-in.
var unknownFile = ir.File{Name: "<SPIR-V>"}

// declareFunction notes the parameters, labels and lines of a function, and passes over the rest.
func (r *reader) declareFunction() {
	const inlineControl = 1
	fn := &routine{at: r.at, returns: r.dataType(storable | kindVoid)}
	e := r.entity()
	r.define(e, fn)
	name, link := r.linkage(e)
	fn.Func = ir.NewFunc(name, fn.returns.ir)
	fn.Exported, fn.LinkOnce, fn.Pos = link == exported || link == linkOnce, link == linkOnce, &ir.Pos{File: &unknownFile}
	// DontInline is not heeded: clang puts it on every function that it has not optimized.
	if r.word()&inlineControl != 0 {
		fn.Inline = ir.InlineAlways
	}
	if fn.returns.is(aggregates) {
		fn.AddParam(ir.Ptr(ir.SpacePrivate))
	}
	for r.opcode(r.at) != opFunctionEnd {
		if r.after(r.at) == len(r.words) {
			r.failf("the module ends inside a function")
		}
		r.seek(r.after(r.at))
		switch r.opcode(r.at) {
		case opFunctionParameter:
			r.declareParameter(fn)
		case opLabel:
			l := &label{at: r.at, owner: fn}
			r.define(r.entity(), l)
			if fn.first == nil {
				fn.first = l
			}
		case opLine:
			r.noteLine()
		}
	}
	r.routines = append(r.routines, fn)
}

func (r *reader) declareParameter(fn *routine) {
	p := parameter{t: r.dataType(storable), entity: r.entity()}
	if fn.parameters = append(fn.parameters, p); p.copied() != nil {
		fn.AddParam(ir.Ptr(ir.SpaceGeneric))
	} else {
		fn.AddParam(p.t.ir)
	}
}

// use makes fn part of the module.
func (r *reader) use(fn *routine) *ir.Func {
	if !fn.used {
		fn.used, r.queue, r.out.Funcs = true, append(r.queue, fn), append(r.out.Funcs, fn.Func)
	}
	return fn.Func
}

func (r *reader) newFunction(fn *routine) *function {
	return &function{reader: r, Builder: ir.NewBuilder(fn.NewBlock()), routine: fn, builtIns: map[*entity]*ir.Value{}}
}

// translate takes the blocks in the order in which branches reach them. That puts each after its dominators,
// whatever their order in the module, and leaves out those that cannot run.
func (r *reader) translate(fn *routine) {
	if fn.first == nil {
		return
	}
	r.seek(fn.at)
	f := r.newFunction(fn)
	incoming := fn.Params[len(fn.Params)-len(fn.parameters):]
	for i, p := range fn.parameters {
		v := incoming[i]
		if t := p.copied(); t != nil {
			v = f.Alloca(new(f.variable(p.displayName(), t)))
			f.copy(v, incoming[i], t.size)
		}
		if p.t.is(kindPointer) {
			v = f.Convert(ir.OpBitcast, p.t.ir, v)
		}
		r.define(p.entity, f.checked(p.t, v))
	}
	f.Jump(f.blockOf(fn.first))
	for i := 0; i < len(f.pending); i++ {
		f.block(f.pending[i])
	}
	f.completePhis()
	fn.SortBlocks()
}

func (f *function) block(l *label) {
	f.current, f.Block = l, l.block
	for f.seek(l.at); l.block.Terminator() == nil; {
		f.seek(f.after(f.at))
		if translate := f.rules.statements[f.opcode(f.at)]; translate != nil {
			translate(f)
		} else if translate := f.rules.expressions[f.opcode(f.at)]; translate != nil {
			t := f.dataType(anyKind)
			f.result = f.entity()
			f.define(f.result, f.checked(t, translate(f, t)))
		} else {
			f.failUnexpected("in a block")
		}
	}
	f.setLine(nil)
}

func (f *function) setLine(pos *ir.Pos) {
	if f.line, f.Pos = pos, pos; pos != nil && f.routine.Pos.File == &unknownFile {
		f.routine.Pos = pos
	}
}

// checked returns v as a value of type t, which its operands must have given it.
func (f *function) checked(t *dataType, v *ir.Value) value {
	if !t.is(kindVoid) && (v == nil || !t.is(storable) || v.Type != t.ir && (!t.is(aggregates) || !v.Type.IsPtr())) {
		f.failf("the result cannot have the type %s", t)
	}
	return value{Value: v, t: t, owner: f}
}

// operand reads a value of one of the kinds.
func (f *function) operand(k kinds) value {
	var x value
	e := f.entity()
	switch meaning := e.meaning.(type) {
	case value:
		if x = meaning; x.owner != f {
			f.failf("%s belongs to another function", e)
		}
	case *constant:
		x = value{Value: f.materialize(meaning), t: meaning.t}
	case builtInVariable:
		x = value{Value: f.builtInAddress(e, meaning), t: meaning.pointer}
	default:
		f.failMeaning(e, "a value")
	}
	f.expect(x.t, k)
	return x
}

func (f *function) operandOf(t *dataType) value {
	x := f.operand(storable)
	f.expectFit(x.t, t)
	return x
}

// operandLike reads a value of one of the kinds, with as many lanes as t.
func (f *function) operandLike(t *dataType, k kinds) value {
	x := f.operand(k)
	if x.Type.Lanes != t.ir.Lanes {
		f.failf("the types %s and %s differ in length", x.t, t)
	}
	return x
}

func (f *function) scalarOperand(k kinds) value {
	x := f.operand(k)
	if x.t.isVector() {
		f.failf("the type %s is not a scalar", x.t)
	}
	return x
}

func functionStatements() []rule[statement] {
	unclosed := func(f *function) { f.failf("the block before it does not end in a branch or a return") }
	return []rule[statement]{
		{0, "Nop", ignore[*function]},
		{opLine, "Line", func(f *function) { f.setLine(f.position()) }},
		{opFunctionParameter, "FunctionParameter", func(f *function) { f.failUnexpected("in a block") }},
		{opFunctionEnd, "FunctionEnd", unclosed},
		{opLabel, "Label", unclosed},
		{317, "NoLine", func(f *function) { f.setLine(nil) }},
		{5630, "AssumeTrueKHR", ignore[*function]},
	}
}

func functionExpressions() []rule[expression] {
	first := func(f *function, t *dataType) *ir.Value { return f.operandOf(t).Value }
	return []rule[expression]{
		{1, "Undef", (*function).undefined},
		{12, "ExtInst", (*function).extended},
		{57, "FunctionCall", (*function).call},
		{59, "Variable", (*function).localVariable},
		{83, "CopyObject", first},
		{245, "Phi", (*function).phi},
		{400, "CopyLogical", first},
		{5631, "ExpectKHR", first},
	}
}

func (f *function) undefined(t *dataType) *ir.Value {
	f.expect(t, storable)
	return f.materialize(&constant{t: t, undefined: true})
}

func (f *function) call(t *dataType) *ir.Value {
	callee := read[*routine](f.reader, "a function")
	f.expectFit(t, callee.returns)
	if len(f.rest) != len(callee.parameters) {
		f.failf("%s has %d parameters, not %d", callee.Name, len(callee.parameters), len(f.rest))
	}
	var args []*ir.Value
	if t.is(aggregates) {
		args = append(args, f.temporary(t))
	}
	for _, p := range callee.parameters {
		args = append(args, f.Convert(ir.OpBitcast, callee.Params[len(args)].Type, f.operandOf(p.t).Value))
	}
	if result := f.Call(f.use(callee), args...); !t.is(aggregates) {
		return result
	}
	return args[0]
}
