package spmd

import "github.com/weftcl/weft/internal/ir"

// Trends. An index that is clamped, or replaced at a border, has lost its shape though nearly all its
// lanes still follow each other. Where it is too late for a guess, as behind a barrier or a store, the
// access itself compares its indexes, and goes lane by lane only if they are out of step.

// findTrends marks the accesses of a kernel whose addresses are probably consecutive.
func (p *program) findTrends(k *kernel) {
	if !k.hasBarriers && size(k.Func) > largeRegion {
		return
	}
	a := p.analyze(newFlow(k.Func), baseWidth, k.paramShapes(k.Func, consecutive), nil)
	trends := make([]shape, k.NumValues())
	trendOf := func(v *ir.Value) shape {
		if v.Block == nil {
			return a.shapeAt(v, nil)
		}
		return trends[v.ID]
	}
	for changed := true; changed; {
		changed = false
		for _, b := range a.order {
			for _, v := range b.Values {
				trend := a.shapes[v.ID]
				if trend.isVarying() {
					trend = trends[v.ID].join(followTrends(v, trendOf))
				}
				if trend != trends[v.ID] {
					trends[v.ID], changed = trend, true
				}
			}
		}
	}
	for v := range k.Values {
		if v.Op == ir.OpLoad || v.Op == ir.OpStore {
			if t := accessType(v); !t.IsVector() && trendOf(v.Args[0]).stride == int64(t.Size()) {
				p.probablyDense[v] = true
			}
		}
	}
}

// followTrends returns the stride that most lanes of a varying value have, or varying.
func followTrends(v *ir.Value, trendOf func(*ir.Value) shape) shape {
	along := func(stride int64, from ...shape) shape {
		for _, s := range from {
			if s.kind != kindAffine {
				return s
			}
		}
		return shape{kind: kindAffine, stride: stride}
	}
	// A choice between a moving value and a fixed one, such as a border, mostly takes the first.
	mostly := func(choices []*ir.Value) (trend shape) {
		for _, choice := range choices {
			if s := trendOf(choice); !s.isUniform() {
				trend = trend.join(along(s.stride, s))
			}
		}
		if trend.kind == kindUnknown {
			return varying
		}
		return trend
	}
	switch v.Op {
	case ir.OpPhi, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return mostly(v.Args)
	case ir.OpSelect:
		return mostly(v.Args[1:])
	case ir.OpSExt, ir.OpZExt, ir.OpTrunc:
		x := trendOf(v.Args[0])
		return along(x.stride, x)
	case ir.OpAdd, ir.OpPtrAdd:
		x, y := trendOf(v.Args[0]), trendOf(v.Args[1])
		return along(x.stride+y.stride*max(int64(v.Aux), 1), x, y)
	case ir.OpSub:
		x, y := trendOf(v.Args[0]), trendOf(v.Args[1])
		return along(x.stride-y.stride, x, y)
	case ir.OpSRem, ir.OpURem:
		if x := trendOf(v.Args[0]); trendOf(v.Args[1]).isUniform() && (!v.Args[1].IsConst() || v.Args[1].Int() >= MaxWidth) {
			return along(x.stride, x)
		}
	}
	return varying
}

// followsTrend reports whether an irregular access is worth a test. A general body only sees the edges.
func (w *widener) followsTrend(v *ir.Value, a laneAddress) bool {
	return w.probablyDense[v] && w.restart != nil && a.scale == int64(accessType(v).Size())
}

// ifConsecutive emits dense, with the address of lane 0, for when the active lanes' indexes follow each
// other, and irregular for when they do not. It returns the result of the one that ran.
func (w *widener) ifConsecutive(a laneAddress, dense func(first *ir.Value) *ir.Value, irregular func() *ir.Value) *ir.Value {
	middle := w.width / 2 // the least likely to be off, or at a border
	first := w.BinaryInt(ir.OpAdd, w.Extract(a.index, middle, 1), -int64(middle))
	strays := w.Binary(ir.OpNe, a.index, w.Binary(ir.OpAdd, w.Splat(first, w.width), ramp(w.Builder, first.Type, 1, w.width)))
	other, join := w.AddBlock(), w.AddBlock()
	other.Cold = true
	wraps := w.Binary(ir.OpSLt, w.BinaryInt(ir.OpAdd, first, int64(w.width-1)), first)
	w.LeaveUnless(w.Not(w.Emit(ir.OpAny, ir.Bool, w.within(strays))), other)
	w.LeaveUnless(w.Not(wraps), other)
	x := dense(w.PtrAdd(a.base, first, a.scale))
	w.Jump(join)
	w.Block = other
	y := irregular()
	w.Enter(join)
	if x == nil {
		return nil
	}
	return join.NewPhi(x.Type, x, y)
}
