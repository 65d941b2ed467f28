package widen

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/shape"
	"github.com/weftcl/weft/internal/ir"
)

// subGroup emits a Lockstep operation as moves between lanes, for all the sub-groups that run together.
func (w *widener) subGroup(v *ir.Value) *ir.Value {
	var result *ir.Value
	switch v.Op {
	case ir.OpLaneBarrier:
		return nil // the lanes are together, and their accesses stay in order
	case ir.OpLane:
		result = w.perLane(func(lane int) int { return lane % ir.SubGroupSize })
	case ir.OpBallot:
		result = w.ballot(v)
	case ir.OpExchange:
		result = w.exchange(v)
	case ir.OpCombine:
		result = w.combination(v)
	}
	if w.source.Of(v).IsVarying() {
		return result
	}
	return w.out.Extract(result, 0, 1)
}

// perLane returns a vector of I32 constants.
func (w *widener) perLane(value func(lane int) int) *ir.Value {
	lanes := make([]*ir.Value, w.width)
	for lane := range lanes {
		lanes[lane] = w.out.ConstInt(ir.I32, int64(value(lane)))
	}
	return w.out.Concat(lanes...)
}

func firstOfSubGroup(lane int) int { return lane &^ (ir.SubGroupSize - 1) }

// activeLanes returns all lanes of a source value, with the given bits in those that are inactive.
func (w *widener) activeLanes(x *ir.Value, filler uint64) *ir.Value {
	lanes := w.vector(x)
	if w.mask == nil {
		return lanes
	}
	return w.out.Select(w.mask, lanes, w.out.Const(lanes.Type, filler))
}

func (w *widener) ballot(v *ir.Value) *ir.Value {
	votes := w.out.Emit(ir.OpMaskBits, ir.I64, w.within(w.vector(v.Args[0])))
	var ballots []*ir.Value
	for first := 0; first < w.width; first += ir.SubGroupSize {
		own := w.out.Emit(ir.OpTrunc, ir.I32, w.out.BinaryInt(ir.OpLShr, votes, int64(first)))
		ballots = append(ballots, w.out.Splat(w.out.BinaryInt(ir.OpAnd, own, 1<<ir.SubGroupSize-1), ir.SubGroupSize))
	}
	return w.out.Concat(ballots...)
}

func (w *widener) exchange(v *ir.Value) *ir.Value {
	x, source := w.activeLanes(v.Args[0], 0), v.Args[1]
	if sources, ok := shape.ConstantInLanes(source); ok {
		var partners [ir.SubGroupSize]uint8
		for lane := range partners {
			partners[lane] = uint8(sources[lane] % ir.SubGroupSize)
		}
		return w.fromPartners(x, partners, 0)
	}
	if !w.source.Of(v).IsVarying() {
		return w.spill(x)(w.out.BinaryInt(ir.OpAnd, w.scalar(source), ir.SubGroupSize-1))
	}
	w.k.Remark(v.Pos, "shuffle goes through memory: its lanes are not constants")
	memory := w.scratch(x.Type)
	w.out.Store(memory, x)
	indexes := w.out.Binary(ir.OpOr, w.out.BinaryInt(ir.OpAnd, w.vector(source), ir.SubGroupSize-1), w.perLane(firstOfSubGroup))
	return w.out.EmitAux(ir.OpGather, x.Type, uint64(v.Type.Size()), memory, indexes, w.explicit(nil))
}

// fromPartners gives each lane the x of its partner in its sub-group, as in an ir.Step.
func (w *widener) fromPartners(x *ir.Value, partners [ir.SubGroupSize]uint8, identity uint64) *ir.Value {
	pattern := make(ir.Pattern, w.width)
	for lane := range pattern {
		source := w.width + lane
		if partner := int(partners[lane%ir.SubGroupSize]); partner < ir.SubGroupSize {
			source = firstOfSubGroup(lane) + partner
		}
		pattern[lane] = uint16(source)
	}
	if slices.Contains(partners[:], ir.SubGroupSize) {
		x = w.out.Concat(x, w.out.Const(x.Type, identity))
	}
	return w.out.Shuffle(x, pattern)
}

func (w *widener) combination(v *ir.Value) *ir.Value {
	c := ir.Combination(v.Aux)
	identity, _ := ir.Identity(c.Op(), v.Type)
	x := w.activeLanes(v.Args[0], identity)
	for step := range c.Steps {
		if other := w.fromPartners(x, step.Partners, identity); step.Replaces {
			x = other
		} else {
			x = w.out.Binary(c.Op(), x, other)
		}
	}
	return x
}
