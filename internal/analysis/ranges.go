package analysis

import (
	"math"
	"slices"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
)

// Integer ranges. The range of a value follows from those of its arguments, and holds for every lane, wherever the value
// is used. A question looks only a few operations deep, but answers are kept, so asking in the order of the code
// carries them any distance:
//
//	%byte = zext i32 %b           0..255
//	%word = shl i32 %byte, 4      0..4080, and the four low bits are zero
//	%sum  = add i32 %word, -16    -16..4064, likewise

// Geometry is what is known of the range of a launch. The zero value assumes nothing.
type Geometry struct {
	LocalSize  [3]int // 0 where unknown
	ZeroOffset bool   // every global offset is 0
	SmallRange bool   // no global ID or size exceeds MaxSmallRange
}

// MaxSmallRange leaves room to add a constant or a local ID to a 32-bit global ID without a wrap.
const MaxSmallRange = 1<<31 - 1<<28

// Ranges finds the ranges of a function's integers. It follows replacements, so it also serves during a rewrite.
type Ranges struct {
	Geometry *Geometry
	// OpenEnd is the terminator of the block that a pass has emptied in order to fill it again, if there is one.
	OpenEnd *ir.Value

	dom   *ir.DomTree
	known []Range // by value ID; zero if not yet known, which no integer's range is
}

// Ranges returns the ranges of all the function's integers.
func (f *Func) Ranges() *Ranges {
	if f.values.ranges == nil {
		rs := &Ranges{Geometry: &f.Program.Geometry, dom: f.Dominators(), known: make([]Range, f.NumValues())}
		for _, b := range rs.dom.Order {
			for _, v := range b.Values {
				if v.Type.IsInt() {
					rs.learn(v, maxDepth) // anew, if a phi has looked ahead to it
				}
			}
		}
		f.values.ranges = rs
	}
	return f.values.ranges
}

// Reset forgets all answers. Without dominators, as while phis still lack arguments, a phi may be anything.
func (rs *Ranges) Reset(dom *ir.DomTree) {
	rs.dom, rs.OpenEnd = dom, nil
	clear(rs.known)
}

// Of returns the range of an integer or a Bool.
func (rs *Ranges) Of(v *ir.Value) Range { return rs.of(v, maxDepth) }

// OfDraft is Of for a value that may yet become another, and so is not remembered.
func (rs *Ranges) OfDraft(v *ir.Value) Range { return rs.derive(v, maxDepth) }

func (rs *Ranges) of(v *ir.Value, depth int) Range {
	v = v.Resolved()
	switch {
	case v.IsConst():
		return Range{Low: v.Int(), High: v.Int(), Zeros: ^v.Aux}
	case int(v.ID) < len(rs.known) && rs.known[v.ID] != Range{}:
		return rs.known[v.ID]
	case depth == 0 || !v.Type.IsInt():
		return anything(v.Type)
	}
	return rs.learn(v, depth-1)
}

func (rs *Ranges) learn(v *ir.Value, depth int) Range {
	*ir.Entry(&rs.known, v.ID) = anything(v.Type) // for the cycles through a phi
	r := rs.derive(v, depth)
	rs.known[v.ID] = r
	return r
}

func (rs *Ranges) derive(v *ir.Value, depth int) Range {
	t := v.Type
	switch op := v.Op; {
	case op.In(ir.ClassIntBinary):
		return binaryRange(v, rs.of(v.Args[0], depth), rs.of(v.Args[1], depth))
	case op.In(ir.ClassResize):
		return resizedRange(op, t, v.Args[0].Type, rs.of(v.Args[0], depth))
	case op.In(ir.ClassRangeQuery):
		return rs.Geometry.rangeOf(v)
	case op == ir.OpPhi && rs.dom != nil:
		return rs.phiRange(v, depth)
	case op == ir.OpSelect:
		return rs.of(v.Args[1], depth).union(rs.of(v.Args[2], depth))
	case op == ir.OpSplat, op == ir.OpExtract, op == ir.OpShuffle:
		return rs.of(v.Args[0], depth)
	case op == ir.OpAbs:
		if x := rs.of(v.Args[0], depth); x.Low > t.MinSigned() {
			return between(t, 0, max(-x.Low, x.High))
		}
	case op.In(ir.ClassIntUnary): // a count of bits
		return between(t, 0, int64(t.Bits()))
	case op == ir.OpWorkDim:
		return between(t, 1, 3)
	case op == ir.OpLane:
		return between(t, 0, ir.SubGroupSize-1)
	case op == ir.OpBallot:
		return between(t, 0, 1<<ir.SubGroupSize-1)
	}
	return anything(t)
}

func (g *Geometry) rangeOf(query *ir.Value) Range {
	op, t := query.Op, query.Type
	smallest, largest := int64(1), int64(feature.MaxWorkGroupSize)
	if size := int64(g.LocalSize[query.Aux]); size != 0 {
		smallest, largest = size, size
	}
	highest := int64(math.MaxInt32)
	if g.SmallRange {
		highest = MaxSmallRange
	}
	switch {
	case op == ir.OpLocalID:
		return between(t, 0, largest-1)
	case op == ir.OpLocalSize, op == ir.OpEnqueuedSize:
		return between(t, smallest, largest)
	case op == ir.OpGlobalOffset && g.ZeroOffset:
		return between(t, 0, 0)
	case t == ir.I64 && !g.SmallRange:
		return anything(t)
	case op == ir.OpGroupID && g.SmallRange:
		return between(t, 0, highest/smallest-1)
	case op == ir.OpNumGroups && g.SmallRange:
		return between(t, 1, highest/smallest)
	case op == ir.OpGlobalSize:
		return between(t, 1, highest)
	}
	return between(t, 0, highest)
}

// HasOneBit reports whether v is 0 or a power of two, as a stride that a loop doubles or halves is.
func HasOneBit(v *ir.Value) bool { return hasOneBit(v, false, nil) }

// oneBitClaim is a question to hasOneBit that is still open, and so may be assumed around a loop.
type oneBitClaim struct {
	v      *ir.Value
	halved bool
}

// hasOneBit also requires that v does not grow if it is halved later, since a sign bit would then spread.
func hasOneBit(v *ir.Value, halved bool, path []oneBitClaim) bool {
	if v.IsConst() {
		return v.Aux&(v.Aux-1) == 0 && (!halved || v.Int() >= 0)
	}
	claim := oneBitClaim{v, halved}
	if assumed := slices.Contains(path, claim); assumed || len(path) > maxDepth {
		return assumed
	}
	path = append(path, claim)
	switch v.Op {
	case ir.OpPhi:
		return len(v.Args) == 2 && hasOneBit(v.Args[0], halved, path) && hasOneBit(v.Args[1], halved, path)
	case ir.OpShl, ir.OpTrunc:
		return !halved && hasOneBit(v.Args[0], false, path)
	case ir.OpLShr, ir.OpZExt:
		return hasOneBit(v.Args[0], halved, path)
	case ir.OpSDiv:
		return v.Args[1].IsInt(2) && hasOneBit(v.Args[0], true, path)
	case ir.OpAShr, ir.OpSExt:
		return hasOneBit(v.Args[0], true, path)
	}
	return false
}
