package spirv

import (
	"math"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

func compositeExpressions() []rule[expression] {
	return []rule[expression]{
		{77, "VectorExtractDynamic", (*function).extractAnyLane},
		{78, "VectorInsertDynamic", (*function).insertAnyLane},
		{opVectorShuffle, "VectorShuffle", (*function).shuffle},
		{80, "CompositeConstruct", (*function).construct},
		{opCompositeExtract, "CompositeExtract", (*function).extract},
		{opCompositeInsert, "CompositeInsert", (*function).insert},
	}
}

// vectorOf reads a vector whose lanes have the given type.
func (f *function) vectorOf(lane *dataType) value {
	x := f.operand(lanes)
	if !x.t.isVector() {
		f.failf("the type %s is not a vector", x.t)
	}
	f.expectFit(x.t.elem, lane)
	return x
}

// toLane returns a scalar as a vector holds it.
func (f *function) toLane(x *ir.Value) *ir.Value {
	if x.Type == ir.Bool {
		return f.Emit(ir.OpSExt, ir.I32, x)
	}
	return x
}

// fromLane undoes toLane for a scalar of type t.
func (f *function) fromLane(x *ir.Value, t *dataType) *ir.Value {
	if t.ir == ir.Bool {
		return f.BinaryInt(ir.OpSLt, x, 0)
	}
	return x
}

func (f *function) extractAnyLane(t *dataType) *ir.Value {
	x, index := f.vectorOf(t), f.scalarOperand(kindInt)
	chosen := f.Extract(x.Value, 0, 1)
	for i := 1; i < x.Type.Len(); i++ {
		chosen = f.Select(f.BinaryInt(ir.OpEq, index.Value, int64(i)), f.Extract(x.Value, i, 1), chosen)
	}
	return f.fromLane(chosen, t)
}

func (f *function) insertAnyLane(t *dataType) *ir.Value {
	x, lane, index := f.vectorOf(t.lane()), f.toLane(f.operandOf(t.lane()).Value), f.scalarOperand(kindInt)
	parts := make([]*ir.Value, x.Type.Len())
	for i := range parts {
		parts[i] = f.Select(f.BinaryInt(ir.OpEq, index.Value, int64(i)), lane, f.Extract(x.Value, i, 1))
	}
	return f.Concat(parts...)
}

func (f *function) shuffle(t *dataType) *ir.Value {
	const anyLane = math.MaxUint32
	x, y := f.vectorOf(t.lane()), f.vectorOf(t.lane())
	if !t.isVector() || len(f.rest) != t.ir.Len() {
		f.failf("the type %s is not a vector of %d", t, len(f.rest))
	}
	pattern := make(ir.Pattern, t.ir.Len())
	for i := range pattern {
		switch lane := f.word(); {
		case lane == anyLane:
			pattern[i] = min(uint16(i), x.Type.Lanes-1)
		case lane < uint32(x.Type.Lanes+y.Type.Lanes):
			pattern[i] = uint16(lane)
		default:
			f.failf("the vectors have no component %d", lane)
		}
	}
	if slices.Max(pattern) < x.Type.Lanes {
		return f.Shuffle(x.Value, pattern)
	}
	return f.Shuffle(f.Concat(x.Value, y.Value), pattern)
}

func (f *function) construct(t *dataType) *ir.Value {
	if t.isVector() {
		var parts []*ir.Value
		length := 0
		for f.more() {
			x := f.operand(lanes)
			f.expectFit(x.t.lane(), t.elem)
			parts, length = append(parts, f.toLane(x.Value)), length+x.Type.Len()
		}
		if length != t.ir.Len() {
			f.failf("the type %s has %d components, not %d", t, t.ir.Len(), length)
		}
		return f.Concat(parts...)
	}
	f.expect(t, aggregates)
	whole := f.temporary(t)
	for i := range uint64(t.length) {
		part := f.part(t, i)
		f.store(f.Offset(whole, part.offset), f.operandOf(part.t), access{align: 1})
	}
	return whole
}

// path reads literal indexes into t, as far as a vector. It leaves an index into that unread.
func (f *function) path(t *dataType) member {
	found := member{t: t}
	for f.more() && !found.t.isVector() {
		part := f.part(found.t, uint64(f.word()))
		found = member{part.t, found.offset + part.offset}
	}
	return found
}

// laneIndex reads the last index of a path, which picks a lane of type t.
func (f *function) laneIndex(vector, t *dataType) int {
	index := f.word()
	f.expectFit(t, f.part(vector, uint64(index)).t)
	return int(index)
}

func (f *function) extract(t *dataType) *ir.Value {
	whole := f.operand(lanes | aggregates)
	part, x := f.path(whole.t), whole.Value
	if whole.t.is(aggregates) {
		if x = f.Offset(x, part.offset); !part.t.is(aggregates) {
			x = f.load(part.t, x, access{align: 1})
		}
	}
	if f.more() {
		return f.fromLane(f.Extract(x, f.laneIndex(part.t, t), 1), t)
	}
	f.expectFit(t, part.t)
	return x
}

func (f *function) insert(t *dataType) *ir.Value {
	x, whole := f.operand(storable), f.operandOf(t)
	if !t.is(aggregates) {
		return f.Insert(whole.Value, f.laneIndex(t, x.t), f.toLane(x.Value))
	}
	changed, part := f.snapshot(t, whole.Value), f.path(t)
	address := f.Offset(changed, part.offset)
	if f.more() {
		vector := f.load(part.t, address, access{align: 1})
		x = value{Value: f.Insert(vector, f.laneIndex(part.t, x.t), f.toLane(x.Value)), t: part.t}
	}
	f.expectFit(x.t, part.t)
	f.store(address, x, access{align: 1})
	return changed
}
