package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// pushTruncation computes the low 32 bits of x in 32 bits, or returns nil if that does not pay:
//
//	%w = zext i64 %a
//	%s = shl i64 %w, 5             %s = shl i32 %a, 5
//	%h = add i64 %s, %w     =>     %r = add i32 %s, %a
//	%r = trunc i32 %h
//
// It narrows the operations under x from the leaves up, and remembers each for the rest of the pass. So a hash
// that uses each step twice is narrowed once, and in one go however long it is.
func (s *folder) pushTruncation(x *ir.Value) *ir.Value {
	if low := s.lowHalf(x); low != nil || !s.paysToNarrow(x) {
		return low
	}
	stepsBefore := s.steps
	for path := []*ir.Value{x}; ; {
		v := path[len(path)-1]
		if operand := s.nextToNarrow(v); operand != nil {
			path = append(path, operand)
			continue
		}
		s.steps = stepsBefore // each operation is folded on its own behalf
		if v == x {
			return s.rememberLowHalf(x, s.inLow32(x))
		}
		s.rememberLowHalf(v, s.low32(v))
		path = path[:len(path)-1]
	}
}

// nextToNarrow returns an operand of v that must be narrowed before it, or nil.
func (s *folder) nextToNarrow(v *ir.Value) *ir.Value {
	for _, operand := range integerOperands(v) {
		if s.lowHalf(operand) == nil && s.paysToNarrow(operand) {
			return operand
		}
	}
	return nil
}

// truncation is the low half of a value, and a block that may use it. The half may be an older value from
// anywhere above that block, where the folder need not know that it dominates.
type truncation struct {
	low      *ir.Value
	usableIn *ir.Block
}

// lowHalf returns the truncation of x that was made earlier, if the open block may use it.
func (s *folder) lowHalf(x *ir.Value) *ir.Value {
	if int(x.ID) < len(s.lowHalves) {
		if t := s.lowHalves[x.ID]; t.low != nil && s.sees(t.usableIn) {
			return t.low
		}
	}
	return nil
}

func (s *folder) rememberLowHalf(x, low *ir.Value) *ir.Value {
	*ir.Entry(&s.lowHalves, x.ID) = truncation{low, s.Block}
	return low
}

// inLow32 repeats the operation of x on the low halves of its operands.
func (s *folder) inLow32(x *ir.Value) *ir.Value {
	if x.Op == ir.OpSelect {
		return s.Select(x.Args[0], s.low32(x.Args[1]), s.low32(x.Args[2]))
	}
	return s.Binary(x.Op, s.low32(x.Args[0]), s.low32(x.Args[1]))
}

func (s *folder) low32(x *ir.Value) *ir.Value { return s.Emit(ir.OpTrunc, ir.I32.Like(x.Type), x) }

// paysToNarrow reports whether a truncation of x would meet at least as many extensions as it leaves truncations.
// A deep expression is narrowed only in its own block, since every other block would need a copy of it.
func (s *folder) paysToNarrow(x *ir.Value) bool {
	if !keepsLowBits(x) {
		return false
	}
	extensions, others := countLeaves(x, maxDepth)
	return extensions >= max(others, 1) && (x.Block == s.Block || !isDeeperThan(x, maxDepth))
}

// keepsLowBits reports whether the low 32 bits of v depend only on the low 32 bits of its integer operands.
func keepsLowBits(v *ir.Value) bool {
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect:
		return true
	case ir.OpShl:
		return v.Args[1].IsConst() && v.Args[1].Aux < 32
	}
	return false
}

// integerOperands leaves out the condition of a select.
func integerOperands(v *ir.Value) []*ir.Value { return v.Args[len(v.Args)-2:] }

// countLeaves counts the variables under the operations of v that keep low bits.
func countLeaves(v *ir.Value, depth int) (extensions, others int) {
	switch {
	case v.IsConst():
		return 0, 0
	case v.Op.IsExtension():
		return 1, 0
	case depth == 0 || !keepsLowBits(v):
		return 0, 1
	}
	for _, operand := range integerOperands(v) {
		e, o := countLeaves(operand, depth-1)
		extensions, others = extensions+e, others+o
	}
	return extensions, others
}

// isDeeperThan reports whether the operations of v that keep low bits nest more than depth times.
func isDeeperThan(v *ir.Value, depth int) bool {
	return keepsLowBits(v) &&
		(depth == 0 || slices.ContainsFunc(integerOperands(v), func(operand *ir.Value) bool { return isDeeperThan(operand, depth-1) }))
}
