package opt

import (
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// maxSplitOffset bounds the bytes that leave an index for a constant offset, which keeps them fit for a displacement.
const maxSplitOffset = 1 << 24

func (s *folder) foldAccess(v *ir.Value) *ir.Value {
	for i, pointer := range v.Addresses() {
		v.Args[i] = uncast(pointer)
	}
	switch {
	case v.Flags&ir.Volatile != 0:
	case v.Op == ir.OpLoad:
		return s.foldConstantLoad(v)
	case v.Op.In(ir.ClassLaneAccess) && v.Args[2].IsInt(0):
		return s.nothing(v.Type)
	case v.Op == ir.OpStore && v.Args[1].Op == ir.OpUndef, v.Op == ir.OpMemCopy && v.Args[0] == v.Args[1]:
		return s.nothing(v.Type)
	}
	return nil
}

// nothing stands for an access that touches no memory.
func (s *folder) nothing(t ir.Type) *ir.Value { return s.Const(pick(t == ir.Void, ir.Bool, t), 0) }

// uncast returns the pointer that p was cast from, if that names its address space.
func uncast(p *ir.Value) *ir.Value {
	if p.Op == ir.OpBitcast && (p.Args[0].Type.Space != ir.SpaceGeneric || p.Type.Space == ir.SpacePrivate) {
		return p.Args[0]
	}
	return p
}

func (s *folder) foldConstantLoad(v *ir.Value) *ir.Value {
	base, offset := analysis.SplitOffset(v.Args[0])
	if base.Op != ir.OpGlobal {
		return nil
	}
	g, size := base.Global(), int64(v.Type.Size())
	isKnown, isInside := g.Space == ir.SpaceConstant && !g.Declared, offset >= 0 && offset <= g.Size-size
	if !isKnown || !isInside {
		return nil
	}
	for _, r := range g.Relocs {
		if r.Offset == offset && v.Type.IsPtr() {
			return s.Bitcast(v.Type, s.Offset(s.Address(r.Target), r.Addend))
		}
		if r.Offset < offset+size && offset < r.Offset+8 {
			return nil
		}
	}
	return s.decode(v.Type, g.Data[min(offset, int64(len(g.Data))):])
}

// foldPtrAdd leads to the form base + narrow variable indexes + one constant I64 count of bytes, with casts outermost.
func (s *folder) foldPtrAdd(v, p, index *ir.Value, scale int64) *ir.Value {
	add := func(p, index *ir.Value) *ir.Value { return s.EmitLike(v, p.Type, p, index) }
	if from := uncast(p); from != p {
		return s.Bitcast(v.Type, add(from, index))
	}
	base, offset := analysis.SplitOffset(p)
	inBounds, countsBytes := v.Flags&ir.InBounds != 0, scale == 1 && index.Type == ir.I64
	switch {
	case index.IsInt(0):
		return p
	case index.IsConst() && (base != p || !countsBytes):
		return s.Offset(base, offset+index.Int()*scale)
	case index.IsConst():
		v.Flags = 0 // so that equal offsets are one value
		return nil
	case base != p && s.form != vectorized:
		return s.Offset(add(base, index), offset)
	case s.isWidened(index), inBounds && isAllWidened(index):
		return add(p, s.low32(index))
	}
	if rest, constant := s.splitIndex(index, scale, inBounds); constant != 0 {
		return s.Offset(add(p, rest), constant*scale)
	}
	return nil
}

func isAllWidened(index *ir.Value) bool {
	if index.Type != ir.I64 {
		return false
	}
	_, others := countLeaves(index, maxDepth)
	return others == 0
}

// splitIndex returns an index as a variable part and a constant, where adding them to a pointer in turn comes to the same.
func (s *folder) splitIndex(index *ir.Value, scale int64, inBounds bool) (rest *ir.Value, constant int64) {
	isNear := func(n int64) bool { return magnitude(n) <= maxSplitOffset/uint64(scale) }
	if s.form != vectorized && (index.Type == ir.I64 || inBounds) {
		constant = index.Type.Signed(constantTerm(index, maxDepth))
		if constant != 0 && isNear(constant) {
			return s.withoutConstantTerm(index, maxDepth), constant
		}
	}
	wrapsAsPointersDo := index.Flags&ir.NoSignedWrap != 0 || index.Type == ir.I64
	if x, c, ok := withConst(index, ir.OpAdd); ok && wrapsAsPointersDo && isNear(c.Int()) {
		return x, c.Int()
	}
	return index, 0
}

// isLinear reports whether v is a sum, a difference or a constant multiple.
func isLinear(v *ir.Value) bool {
	isMultiple := (v.Op == ir.OpMul || v.Op == ir.OpShl) && v.Args[1].IsConst()
	return isMultiple || v.Op == ir.OpAdd || v.Op == ir.OpSub
}

// constantTerm returns what the linear expression v comes to when its variables are zero.
func constantTerm(v *ir.Value, depth int) uint64 {
	switch {
	case v.IsConst():
		return v.Aux
	case depth == 0 || !isLinear(v):
		return 0
	}
	return ir.Eval(v.Op, v.Type, v.Type, constantTerm(v.Args[0], depth-1), constantTerm(v.Args[1], depth-1), 0)
}

func (s *folder) withoutConstantTerm(v *ir.Value, depth int) *ir.Value {
	switch {
	case v.IsConst():
		return s.Const(v.Type, 0)
	case constantTerm(v, depth) == 0:
		return v
	case v.Op == ir.OpAdd || v.Op == ir.OpSub:
		return s.Binary(v.Op, s.withoutConstantTerm(v.Args[0], depth-1), s.withoutConstantTerm(v.Args[1], depth-1))
	}
	return s.Binary(v.Op, s.withoutConstantTerm(v.Args[0], depth-1), v.Args[1])
}
