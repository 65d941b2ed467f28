package optimizer

import (
	"math"
	"math/rand/v2"

	"github.com/weftcl/weft/internal/ir"
)

// Each work-item of a generated kernel owns a slab in each of two buffers, and has two private arrays of that size.
const slabSize = 256

// generator makes random kernels with defined results. It draws on few constants and on recent values,
// so that the patterns that the optimizer looks for turn up often.
type generator struct {
	*rand.Rand
	*ir.Builder
	module   *ir.Module
	pool     []*ir.Value // the values that dominate the open block
	lasting  int         // how many of them are in the entry block
	kinds    []ir.Type   // the scalar types that this kernel favours
	slabs    []*ir.Value
	table    *ir.Global
	digest   *ir.Value
	fuel     *ir.Value   // bounds the jumps to labels
	labels   []*ir.Block // only in kernels with gotos, where no value outlives its block
	breakTo  *ir.Block
	helpers  []*ir.Func
	vectors  bool
	indexing bool
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(n int) bool { return g.IntN(n) == 0 }

func generate(seed uint64) *ir.Module {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), module: &ir.Module{}}
	for range 1 + g.IntN(3) {
		g.kinds = append(g.kinds, oneOf(g, ir.I8, ir.I16, ir.I32, ir.I32, ir.I64, ir.I64, ir.F32, ir.F64))
	}
	g.vectors, g.indexing = g.chance(3), g.chance(2)
	g.table = &ir.Global{Variable: ir.Variable{Name: "table", Size: slabSize, Align: 8}, Space: ir.SpaceConstant, Data: randomBytes(g.Rand, slabSize-8)}
	g.module.Globals = []*ir.Global{g.table}
	for range g.IntN(3) {
		f := ir.NewFunc("helper", ir.I64, ir.Ptr(ir.SpaceGeneric), g.kinds[0])
		f.Inline = oneOf(g, ir.InlineAuto, ir.InlineAuto, ir.InlineNever)
		g.Builder = ir.NewBuilder(f.NewBlock())
		g.Return(g.body(f.Params[1:], f.Params[0]))
		g.helpers = append(g.helpers, f)
	}
	f := ir.NewFunc("random", ir.Void, ir.Ptr(ir.SpaceGlobal), ir.Ptr(ir.SpaceGlobal))
	f.Kernel = &ir.Kernel{Args: []ir.Arg{{Kind: ir.ArgBuffer, Space: ir.SpaceGlobal}, {Kind: ir.ArgBuffer, Space: ir.SpaceGlobal}}}
	g.Builder = ir.NewBuilder(f.NewBlock())
	id := g.Emit(ir.OpGlobalID, ir.I64)
	first, second := g.PtrAdd(f.Params[0], id, slabSize), g.PtrAdd(f.Params[1], id, slabSize)
	g.Store(g.Offset(first, slabSize-8), g.body([]*ir.Value{id, g.Emit(ir.OpLocalID, ir.I64)}, first, second))
	g.Return()
	return g.module
}

// randomBytes favours the values at which integer operations change their behaviour.
func randomBytes(r *rand.Rand, n int) []byte {
	bytes := make([]byte, n)
	for word := 0; word < n; word += 8 {
		fill := []byte{0, 0, 0xff, byte(r.Uint32())}[r.IntN(4)]
		for i := range 8 {
			if bytes[word+i] = fill; r.IntN(4) == 0 {
				bytes[word+i] = []byte{1, 0x7f, 0x80, byte(r.Uint32())}[r.IntN(4)]
			}
		}
	}
	return bytes
}

func (g *generator) variable(initial *ir.Value) *ir.Value {
	v := g.Alloca(&ir.Variable{Size: int64(initial.Type.Size()), Align: 1})
	g.Store(v, initial)
	return v
}

// body fills a function, and returns a digest of what it computed.
func (g *generator) body(inputs []*ir.Value, slabs ...*ir.Value) *ir.Value {
	g.module.Funcs = append(g.module.Funcs, g.Func)
	g.pool, g.slabs, g.labels = append([]*ir.Value{}, inputs...), slabs, nil
	g.digest, g.fuel = g.variable(g.Const(ir.I64, 0)), g.variable(g.Const(ir.I32, 6))
	for range 2 {
		array := g.Alloca(&ir.Variable{Size: slabSize, Align: 8})
		if from := oneOf(g, nil, g.Address(g.table), slabs[0]); from != nil {
			g.EmitAux(ir.OpMemCopy, ir.Void, slabSize, array, from)
		} else {
			g.EmitAux(ir.OpMemZero, ir.Void, slabSize, array)
		}
		g.slabs = append(g.slabs, array)
	}
	g.lasting = len(g.pool)
	if g.chance(5) {
		g.labels = []*ir.Block{g.NewBlock()}
		g.Jump(g.labels[0])
		g.Block = g.labels[0]
	}
	g.statements(3)
	return g.Load(ir.I64, g.digest)
}

func (g *generator) enter(b *ir.Block, visible int) {
	if g.labels != nil {
		g.labels, visible = append(g.labels, b), g.lasting
	}
	g.Block, g.pool = b, g.pool[:min(visible, len(g.pool))]
}

func (g *generator) statements(depth int) {
	for range 1 + g.IntN(5) {
		switch choice := g.IntN(14); {
		case choice < 2 && depth > 0:
			g.conditional(depth - 1)
		case choice < 4 && depth > 0:
			g.loop(depth - 1)
		case choice == 4:
			g.jump()
		case choice < 8:
			x := g.storable(g.value(g.anyType(), 3))
			g.Store(g.address(x.Type.Size(), g.anySlab()), x)
		case choice == 8:
			g.bulk()
		case choice == 9 && g.helpers != nil:
			g.observe(g.Call(oneOf(g, g.helpers...), g.Convert(ir.OpBitcast, ir.Ptr(ir.SpaceGeneric), oneOf(g, g.slabs...)), g.value(g.kinds[0], 1)))
		default:
			g.observe(g.value(g.anyType(), 4))
		}
	}
}

func (g *generator) observe(x *ir.Value) {
	x = g.storable(x)
	for i := range x.Type.Len() {
		lane := g.Extract(x, i, 1)
		lane = g.Resize(ir.OpZExt, ir.I64, g.Convert(ir.OpBitcast, ir.Int(lane.Type.Bits()), lane))
		g.Store(g.digest, g.Binary(ir.OpAdd, g.BinaryInt(ir.OpMul, g.Load(ir.I64, g.digest), 1000003), lane))
	}
}

// storable hides the bits of a NaN, which are not defined.
func (g *generator) storable(x *ir.Value) *ir.Value {
	if x.Type.IsFloat() {
		return g.Select(g.Binary(ir.OpFEq, x, x), x, g.ConstFloat(x.Type, 7))
	}
	return x
}

func (g *generator) bulk() {
	size, to, from := 1+g.IntN(24), oneOf(g, g.slabs...), oneOf(g, g.slabs...)
	if to == from {
		g.EmitAux(ir.OpMemZero, ir.Void, uint64(size), g.address(size, to))
	} else {
		g.EmitAux(ir.OpMemCopy, ir.Void, uint64(size), g.address(size, to), g.address(size, from))
	}
}

// anySlab may leave the choice to run time.
func (g *generator) anySlab() *ir.Value {
	if !g.indexing || !g.chance(10) {
		return oneOf(g, g.slabs...)
	}
	generic := func() *ir.Value { return g.Bitcast(ir.Ptr(ir.SpaceGeneric), oneOf(g, g.slabs...)) }
	return g.Select(g.value(ir.Bool, 1), generic(), generic())
}

func (g *generator) address(size int, slab *ir.Value) *ir.Value {
	if g.chance(6) {
		slab = g.Convert(ir.OpBitcast, ir.Ptr(ir.SpaceGeneric), slab)
	}
	place := func() *ir.Value { return g.Offset(slab, int64(g.IntN(3)*oneOf(g, 1, 4, size, size)%64)) }
	if g.indexing && g.chance(8) {
		first, second := place(), place()
		condition := oneOf(g, g.value(ir.Bool, 1), g.Binary(ir.OpULt, first, second))
		return g.Select(condition, first, second)
	}
	slab = place()
	if !g.indexing || !g.chance(3) {
		return slab
	}
	t := oneOf(g, ir.I32, ir.I64)
	index := g.BinaryInt(ir.OpAdd, g.BinaryInt(ir.OpAnd, g.value(t, 1), 3), int64(g.IntN(3)))
	return g.PtrAdd(slab, g.Resize(oneOf(g, ir.OpSExt, ir.OpZExt), oneOf(g, t, ir.I64), index), oneOf[int64](g, 1, 4, 8))
}

// branch evaluates a condition with && and ||.
func (g *generator) branch(ifTrue, ifFalse *ir.Block) {
	for g.chance(3) {
		next := g.NewBlock()
		if condition := g.value(ir.Bool, 2); g.chance(2) {
			g.Branch(condition, next, oneOf(g, ifTrue, ifFalse))
		} else {
			g.Branch(condition, oneOf(g, ifTrue, ifFalse), next)
		}
		g.Block = next
	}
	g.Branch(g.value(ir.Bool, 2), ifTrue, ifFalse)
}

func (g *generator) conditional(depth int) {
	arms, join := [2]*ir.Block{g.NewBlock(), g.NewBlock()}, g.NewBlock()
	arms[0].Cold = g.chance(10)
	result := g.variable(g.Const(ir.I8, 0))
	slab, index, shared := oneOf(g, g.slabs...), g.BinaryInt(ir.OpAnd, g.value(ir.I32, 1), 3), g.chance(3) && g.labels == nil
	visible := len(g.pool)
	g.branch(arms[0], arms[1])
	for _, arm := range arms {
		g.enter(arm, visible)
		if g.chance(2) {
			g.statements(depth)
		}
		g.Store(result, g.value(ir.I8, g.IntN(2)))
		if shared {
			g.Store(g.PtrAdd(slab, index, 4), g.value(ir.I32, 1))
		}
		g.Jump(join)
	}
	g.enter(join, visible)
	outcome := g.Load(ir.I8, g.initialized(result))
	if g.pool = append(g.pool, g.BinaryInt(ir.OpNe, outcome, 0)); g.chance(3) && g.breakTo != nil {
		next := g.NewBlock()
		g.Branch(g.pool[len(g.pool)-1], g.breakTo, next)
		g.enter(next, visible)
	}
}

// initialized gives a variable a value in the entry block too, for the gotos that skip its first store.
func (g *generator) initialized(v *ir.Value) *ir.Value {
	if g.labels != nil {
		ir.NewBuilder(g.Entry()).EmitAux(ir.OpMemZero, ir.Void, uint64(v.Variable().Size), v)
	}
	return v
}

func (g *generator) loop(depth int) {
	t := oneOf(g, ir.I32, ir.I32, ir.I64)
	small := func() *ir.Value { return g.BinaryInt(ir.OpAnd, g.value(t, 1), 3) }
	first, limit := g.ConstInt(t, int64(g.IntN(2))), g.ConstInt(t, int64(g.IntN(5)))
	switch choice := g.IntN(4); {
	case g.labels != nil:
	case choice == 0:
		limit = small()
	case choice == 1:
		first = small()
		limit = g.Binary(ir.OpAdd, first, limit)
	}
	counter, visible := g.initialized(g.variable(first)), len(g.pool)
	header, body, done, outer := g.NewBlock(), g.NewBlock(), g.NewBlock(), g.breakTo
	header.Unroll, g.breakTo = oneOf[int32](g, 0, 0, 1, ir.UnrollFully), done
	g.Jump(header)
	g.Block = header
	g.Branch(g.Binary(oneOf(g, ir.OpSLt, ir.OpULt, ir.OpSLe), g.Load(t, counter), limit), body, done)
	g.enter(body, visible)
	g.pool = append(g.pool, g.Load(t, counter))
	g.statements(depth)
	next := g.BinaryInt(ir.OpAdd, g.Load(t, counter), oneOf[int64](g, 1, 1, 2))
	next.Flags = oneOf(g, 0, ir.NoSignedWrap)
	g.Store(counter, next)
	g.Jump(header)
	g.breakTo = outer
	g.enter(done, visible)
}

// jump is a conditional break or goto.
func (g *generator) jump() {
	condition, target := g.value(ir.Bool, 2), g.breakTo
	if g.labels != nil {
		fuel := g.BinaryInt(ir.OpAdd, g.Load(ir.I32, g.fuel), -1)
		g.Store(g.fuel, fuel)
		condition, target = g.Binary(ir.OpAnd, condition, g.Binary(ir.OpSLt, g.Const(ir.I32, 0), fuel)), oneOf(g, g.labels...)
	}
	if target != nil {
		next := g.NewBlock()
		g.Branch(condition, target, next)
		g.enter(next, len(g.pool))
	}
}

func (g *generator) anyType() ir.Type {
	if t := oneOf(g, g.kinds...); !g.vectors || g.chance(2) {
		return t
	}
	return oneOf(g, g.kinds...).Vector(oneOf(g, 2, 3, 4, 4))
}

func (g *generator) constant(t ir.Type) *ir.Value {
	if t.IsFloat() {
		return g.ConstFloat(t, oneOf(g, 0, math.Copysign(0, -1), 1, -1, 0.5, 2, 3, 0.1, math.Inf(1), math.NaN()))
	}
	width := uint64(t.Bits())
	return g.Const(t, oneOf(g, 0, 0, 1, 1, 2, 3, 7, 8, 10, 24, 255, width-1, width, width-8, math.MaxUint64, math.MaxUint64-1,
		t.SignBit(), t.SignBit()-1, math.MaxUint32, math.MaxInt32, g.Uint64(), g.Uint64()>>g.IntN(64), 1<<g.IntN(64)))
}

func (g *generator) value(t ir.Type, depth int) *ir.Value {
	if depth == 0 || g.chance(4) {
		for i := len(g.pool) - 1; i >= 0; i-- {
			if g.pool[i].Type == t && g.chance(3) {
				return g.pool[i]
			}
		}
	}
	var v *ir.Value
	switch {
	case g.chance(5) || depth <= 0 && t.IsBool():
		return g.constant(t)
	case depth <= 0:
		v = g.Load(t, g.address(t.Size(), oneOf(g, append(g.slabs, g.slabs[0], g.Address(g.table))...)))
	default:
		v = g.operation(t, depth-1)
	}
	g.pool = append(g.pool, v)
	return v
}

func (g *generator) opIn(classes ir.Class) ir.Op { return oneOf(g, classes.Ops()...) }

func (g *generator) apply(op ir.Op, t ir.Type, depth int) *ir.Value {
	args := []*ir.Value{g.value(t, depth)}
	for len(args) < op.Arity() {
		if g.chance(3) {
			args = append(args, g.constant(t))
		} else {
			args = append(args, g.value(t, depth))
		}
	}
	if op.IsCompare() {
		t = ir.Bool.Like(t)
	}
	return g.Emit(op, t, args...)
}

func (g *generator) comparison(t ir.Type, depth int) *ir.Value {
	if t.IsFloat() {
		return g.apply(g.opIn(ir.ClassFloatCompare), t, depth)
	}
	return g.apply(g.opIn(ir.ClassIntCompare), t, depth)
}

func (g *generator) operation(t ir.Type, depth int) *ir.Value {
	switch choice := g.IntN(12); {
	case choice == 0:
		return g.Select(g.value(oneOf(g, ir.Bool, ir.Bool.Like(t)), depth), g.value(t, depth), g.value(t, depth))
	case choice < 4 && g.vectors:
		return g.laneMove(t, depth)
	case t.IsBool() && choice < 6:
		return g.apply(g.opIn(ir.ClassBitwise), t, depth)
	case t.IsBool():
		return g.comparison(oneOf(g, g.kinds...).Like(t), depth)
	case choice == 4:
		return g.idiom(t, depth)
	case choice < 7:
		return g.conversion(t, depth)
	case t.IsFloat():
		return g.apply(g.opIn(ir.ClassFloat), t, depth)
	}
	return g.apply(oneOf(g, g.opIn(ir.ClassArithmetic), g.opIn(ir.ClassBitwise|ir.ClassShift), g.opIn(ir.ClassInt)), t, depth)
}

// idiom makes what is, or nearly is, a rotation, a quotient with its remainder, a minimum, a maximum or an absolute value.
func (g *generator) idiom(t ir.Type, depth int) *ir.Value {
	if t.IsInt() && g.chance(3) {
		x, count := g.value(t, depth), g.value(t, 0)
		rest := g.Binary(ir.OpSub, g.ConstInt(t, oneOf(g, 0, 1, int64(t.Bits()))), count)
		return g.Binary(oneOf(g, ir.OpOr, ir.OpXor, ir.OpAdd), g.Binary(ir.OpShl, x, count), g.Binary(ir.OpLShr, x, rest))
	}
	if t.IsInt() && g.chance(4) {
		quotient := g.apply(oneOf(g, ir.OpSDiv, ir.OpUDiv), t, depth)
		return g.Binary(ir.OpXor, quotient, g.Emit(oneOf(g, ir.OpSRem, ir.OpURem), t, quotient.Args...))
	}
	test := g.comparison(t, depth)
	choices := test.Args
	if t.IsInt() {
		x := oneOf(g, choices...)
		choices = append([]*ir.Value{g.Binary(ir.OpSub, g.Const(t, 0), x), g.BinaryInt(ir.OpAdd, x, oneOf[int64](g, 1, -1))}, choices...)
	}
	return g.Select(test, oneOf(g, choices...), oneOf(g, choices...))
}

func (g *generator) conversion(t ir.Type, depth int) *ir.Value {
	from := oneOf(g, append(g.kinds, ir.I32, ir.I32, ir.Bool)...).Like(t)
	switch {
	case g.chance(6):
		if other := oneOf(g, g.kinds...); t.Size()%other.Size() == 0 && (g.vectors || t.Size() == other.Size()) {
			return g.Convert(ir.OpBitcast, t, g.storable(g.value(other.Vector(t.Size()/other.Size()), depth)))
		}
	case t.IsInt() && !from.IsFloat():
		return g.Resize(oneOf(g, ir.OpSExt, ir.OpZExt), t, g.value(from, depth))
	case t.IsInt() && t.Bits() >= 32:
		return g.Emit(oneOf(g, ir.OpFToSI, ir.OpFToUI), t, g.value(from, depth))
	case t.IsFloat() && from.IsInt() && from.Bits() >= 32:
		return g.Emit(oneOf(g, ir.OpSIToF, ir.OpUIToF), t, g.value(from, depth))
	case t.Kind == ir.KindF32:
		return g.Emit(ir.OpFNarrow, t, g.value(ir.F64.Like(t), depth+1))
	case t.Kind == ir.KindF64:
		return g.Emit(ir.OpFExt, t, g.value(ir.F32.Like(t), depth))
	}
	return g.value(t, depth)
}

func (g *generator) laneMove(t ir.Type, depth int) *ir.Value {
	lanes, wider := t.Len(), t.Vector(max(t.Len(), 4))
	switch choice := g.IntN(5); {
	case t == ir.Bool && choice < 2:
		return g.Emit(oneOf(g, ir.OpAny, ir.OpAll), t, g.value(wider, depth))
	case lanes == 1 || choice == 0:
		return g.Extract(g.value(wider, depth), g.IntN(wider.Len()-lanes+1), lanes)
	case choice == 1:
		return g.Splat(g.value(t.Elem(), depth), lanes)
	case choice == 2:
		return g.Insert(g.value(t, depth), g.IntN(lanes), g.value(t.Elem(), depth))
	case choice == 3:
		var parts []*ir.Value
		for ; lanes > 0; lanes -= parts[len(parts)-1].Type.Len() {
			parts = append(parts, g.value(t.Vector(oneOf(g, 1, 1, 1+g.IntN(lanes))), depth))
		}
		return g.Concat(parts...)
	}
	pattern := make(ir.Pattern, lanes)
	for i := range pattern {
		pattern[i] = uint16(g.IntN(wider.Len()))
	}
	return g.Builder.Shuffle(g.value(wider, depth), pattern)
}
