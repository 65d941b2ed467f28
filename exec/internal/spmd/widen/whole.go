package widen

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/plan"
	"github.com/weftcl/weft/internal/ir"
)

// Whole vectors. Where the plan keeps them so, a varying explicit vector is the vectors of its work-items end to end, as
// they lie in memory. Arithmetic on them needs no transposition, and a few work-items fill a register. What moves data
// between components becomes a shuffle. For two work-items:
//
//	%x = load f32x4 %p                    %x = load f32x8 %p
//	%w = extract %x [3]          =>       %w = shuffle %x [3 7]
//	%y = fmul %x, (splat %w)              %y = fmul %x, (shuffle %w [0 0 0 0 1 1 1 1])

// emitWhole emits an operation that makes or takes an explicit vector, or reports that it widens like any other.
func (w *widener) emitWhole(v *ir.Value) (result *ir.Value, isSpecial bool) {
	isVarying := w.source.Of(v).IsVarying()
	switch {
	case !w.k.WholeVectors || v.Op == ir.OpPhi || !v.HasVectors():
		return nil, false
	case v.Op == ir.OpLoad && !isVarying:
		return w.onFirstLane(v), true
	case !isVarying:
		return nil, false
	case v.Op == ir.OpLoad:
		return w.loadWhole(v), true
	case v.Op == ir.OpStore:
		return nil, w.storeWhole(v)
	case v.Op.In(ir.ClassLaneMove):
		return w.moveWhole(v), true
	case v.Op.In(ir.ClassMaskReduction):
		return w.reduceWhole(v), true
	case v.Op == ir.OpSelect && !v.Args[0].Type.IsVector() && !w.source.Arg(v, 0).IsUniform():
		return w.out.Select(w.spread(w.vector(v.Args[0]), v.Type.Len()), w.vector(v.Args[1]), w.vector(v.Args[2])), true
	case w.k.Program.IsSerialCall(v):
		return w.transpose(w.call(v), w.width), true
	}
	return nil, false
}

// spread repeats each work-item's lane of x for the components of a vector.
func (w *widener) spread(x *ir.Value, components int) *ir.Value {
	if !w.k.WholeVectors || components == 1 {
		return repeat(w.out, x, components)
	}
	return w.pick(x, components, func(item, _ int) int { return item })
}

// pick shuffles x into a whole vector of so many components for each work-item.
func (w *widener) pick(x *ir.Value, components int, lane func(item, component int) int) *ir.Value {
	pattern := make(ir.Pattern, components*w.width)
	for i := range pattern {
		pattern[i] = uint16(lane(i/components, i%components))
	}
	return w.out.Shuffle(x, pattern)
}

// transpose reads x as a matrix of so many columns, and returns it column by column.
func (w *widener) transpose(x *ir.Value, columns int) *ir.Value {
	if x == nil || x.Type.Len() == w.width {
		return x
	}
	pattern, rows := make(ir.Pattern, x.Type.Len()), x.Type.Len()/columns
	for i := range pattern {
		pattern[i] = uint16(i%rows*columns + i/rows)
	}
	return w.out.Shuffle(x, pattern)
}

// byComponent returns all lanes of a source value, one component after another, as accesses per lane take them.
func (w *widener) byComponent(x *ir.Value) *ir.Value {
	if w.k.WholeVectors {
		return w.transpose(w.vector(x), x.Type.Len())
	}
	return w.vector(x)
}

// repeatWhole gives each work-item a copy of a uniform value.
func (w *widener) repeatWhole(x *ir.Value) *ir.Value {
	switch {
	case !x.Type.IsVector():
		return w.out.Splat(x, w.width)
	case x.Op == ir.OpSplat:
		return w.out.Splat(x.Args[0], x.Type.Len()*w.width)
	}
	return repeat(w.out, x, w.width)
}

// moveWhole emits a move between components as one shuffle of all its operands.
func (w *widener) moveWhole(v *ir.Value) *ir.Value {
	type place struct{ first, step int } // of a component in the first work-item, and from one work-item to the next
	var operands []*ir.Value
	var places []place
	for _, arg := range v.Args {
		start := len(places) * w.width
		for component := range arg.Type.Len() {
			places = append(places, place{start + component, arg.Type.Len()})
		}
		operands = append(operands, w.vector(arg))
	}
	switch v.Op {
	case ir.OpSplat:
		places = slices.Repeat(places, v.Type.Len())
	case ir.OpExtract:
		places = places[v.Aux:]
	case ir.OpInsert:
		places[v.Aux] = places[v.Type.Len()]
	}
	return w.pick(w.out.Concat(operands...), v.Type.Len(), func(item, component int) int {
		if v.Op == ir.OpShuffle {
			component = int(v.Pattern()[component])
		}
		return places[component].first + item*places[component].step
	})
}

func (w *widener) reduceWhole(v *ir.Value) (result *ir.Value) {
	mask, combine := w.byComponent(v.Args[0]), ir.OpOr
	if v.Op == ir.OpAll {
		combine = ir.OpAnd
	}
	for i := range v.Args[0].Type.Len() {
		component := w.out.Extract(mask, i*w.width, w.width)
		if v.Op == ir.OpMaskBits {
			component = w.out.BinaryInt(ir.OpShl, w.out.Emit(ir.OpZExt, w.wideType(ir.I64), component), int64(i))
		}
		if result != nil {
			component = w.out.Binary(combine, result, component)
		}
		result = component
	}
	return result
}

// isRun reports whether the vectors that v accesses follow each other in memory, and one instruction can move a register of them.
func (w *widener) isRun(v *ir.Value) bool {
	s := w.source.Arg(v, 0)
	return !s.IsVarying() && s.Stride == int64(v.DataType().Size()) && (w.mask == nil || w.k.Target.CheapMasks)
}

// runOperands returns those of a masked access to such a run, whose lanes are the components.
func (w *widener) runOperands(v *ir.Value) []*ir.Value {
	t := v.DataType()
	return []*ir.Value{w.scalar(v.Args[0]), w.out.ConstInt(ir.I64, int64(t.ElemSize())), w.spread(w.mask, t.Len())}
}

func (w *widener) loadWhole(v *ir.Value) *ir.Value {
	s, isRun := w.source.Arg(v, 0), w.isRun(v)
	if !isRun && (w.mask != nil || v.Type.Size() < plan.LeastPiece) {
		return w.transpose(w.load(v), w.width)
	}
	w.prefetch(v, s.Stride)
	switch {
	case isRun && w.mask == nil:
		return like(v, w.out.Load(w.wideType(v.Type), w.scalar(v.Args[0])))
	case isRun:
		return like(v, w.out.Emit(ir.OpLoadLanes, w.wideType(v.Type), w.runOperands(v)...))
	case !s.IsVarying() && s.Stride == 2*int64(v.Type.Size()) && !v.HasEffects():
		return w.loadEveryOther(v.Type, w.scalar(v.Args[0]))
	}
	return w.ifRun(v, func(first *ir.Value) *ir.Value { return like(v, w.out.Load(w.wideType(v.Type), first)) }, func() *ir.Value {
		pieces := w.itemPointers(v.Args[0])
		for item, pointer := range pieces {
			pieces[item] = like(v, w.out.Load(v.Type, pointer))
		}
		return w.out.Concat(pieces...)
	})
}

// ifRun is ifConsecutive for an access whose vectors follow each other unless their index wraps, as that of a matrix at an
// offset may. For any other it emits only apart.
func (w *widener) ifRun(v *ir.Value, run func(first *ir.Value) *ir.Value, apart func() *ir.Value) *ir.Value {
	pointer := v.Args[0]
	isElement := pointer.Op == ir.OpPtrAdd && int64(pointer.Aux) == v.AccessSize() && !w.source.Leaves(pointer, w.block)
	if !isElement || w.body.Restart == nil {
		return apart()
	}
	base, index := w.source.At(pointer.Args[0], w.block), w.source.At(pointer.Args[1], w.block)
	if !base.IsUniform() || index.IsVarying() || index.Stride != 1 {
		return apart()
	}
	return w.ifConsecutive(laneAddress{w.scalar(pointer.Args[0]), w.vector(pointer.Args[1]), v.AccessSize()}, run, apart)
}

// loadEveryOther reads vectors that lie their own size apart along with the gaps, and nothing beyond the last.
func (w *widener) loadEveryOther(t ir.Type, first *ir.Value) *ir.Value {
	low := w.out.Load(w.wideType(t), first)
	high := w.out.Load(w.wideType(t), w.out.Offset(first, int64((w.width-1)*t.Size())))
	return w.pick(w.out.Concat(low, high), t.Len(), func(item, component int) int {
		return (2*item+2*item/w.width)*t.Len() + component
	})
}

// storeWhole reports false, and emits nothing, if the store is better made component by component.
func (w *widener) storeWhole(v *ir.Value) bool {
	t, isRun := v.DataType(), w.isRun(v)
	if !isRun && (w.mask != nil || t.Size() < plan.LeastPiece) {
		return false
	}
	switch data := w.vector(v.Args[1]); {
	case isRun && w.mask == nil:
		w.storeRun(v, data)
	case isRun:
		like(v, w.out.Emit(ir.OpStoreLanes, ir.Void, append(w.runOperands(v), data)...))
	default:
		storeAll := func(first *ir.Value) *ir.Value {
			like(v, w.out.Store(first, data))
			return nil
		}
		w.ifRun(v, storeAll, func() *ir.Value {
			for item, pointer := range w.itemPointers(v.Args[0]) {
				like(v, w.out.Store(pointer, w.out.Extract(data, item*t.Len(), t.Len())))
			}
			return nil
		})
	}
	return true
}

// itemPointers returns what a source pointer is in each work-item.
func (w *widener) itemPointers(pointer *ir.Value) []*ir.Value {
	pointers := make([]*ir.Value, w.width)
	if s := w.source.At(pointer, w.block); !s.IsVarying() {
		for item := range pointers {
			pointers[item] = w.out.Offset(w.scalar(pointer), int64(item)*s.Stride)
		}
		return pointers
	}
	a := w.address(pointer)
	for item := range pointers {
		pointers[item] = w.out.PtrAdd(a.base, w.out.Extract(a.index, item, 1), a.scale)
	}
	return pointers
}
