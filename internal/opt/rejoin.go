package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Rejoining, a plain form of superword-level parallelism. Code that was written for scalar machines often takes its vectors
// apart, and does the same to each component. From each Concat of scalars the pass follows the operands back, a column at
// a time. If all columns end in a vector, a constant or one scalar, each becomes one operation, in the place of its last member:
//
//	%x = fmul (extract %v [0]), %k
//	%y = fmul (extract %v [1]), %k      =>      %w = fmul %v, (splat %k)
//	%w = concat %x, %y

// column is one scalar for each lane of a vector that is to be.
type column struct {
	members []*ir.Value
	// operands has a column for each argument of the members. A leaf has none.
	operands []*column
	isNeeded bool
	joined   *ir.Value
}

type rejoiner struct {
	places  []int32               // by value ID: the order of the values
	byFirst map[*ir.Value]*column // those that were tried, but for leaves; one that failed has no members
	dueAt   map[*ir.Value][]*column
}

func rejoin(f *function) bool {
	isOfScalars := func(v *ir.Value) bool { return v.Op == ir.OpConcat && len(v.Args) == v.Type.Len() }
	if !ir.Any(f.Values, isOfScalars) {
		return false
	}
	r := rejoiner{places: make([]int32, f.NumValues()), byFirst: map[*ir.Value]*column{}, dueAt: map[*ir.Value][]*column{}}
	roots, place := map[*ir.Value]*column{}, int32(0)
	for v := range f.Values {
		r.places[v.ID], place = place, place+1
		if !isOfScalars(v) {
			continue
		}
		if c := r.follow(slices.Clone(v.Args)); c != nil && c.operands != nil {
			roots[v] = c
			r.need(c)
		}
	}
	if len(roots) == 0 {
		return false
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) {
		for _, c := range r.dueAt[v] {
			c.join(b)
		}
		if c := roots[v]; c != nil {
			v.ReplaceWith(c.joined)
		}
	})
	return true
}

// follow returns the column of some scalars, or nil if they do not lead back to leaves.
func (r *rejoiner) follow(members []*ir.Value) *column {
	first := members[0]
	all := func(match func(*ir.Value) bool) bool {
		return !slices.ContainsFunc(members, func(v *ir.Value) bool { return !match(v) })
	}
	if all(func(v *ir.Value) bool { return isSameLeaf(first, v) }) {
		return &column{members: members}
	}
	if tried := r.byFirst[first]; tried != nil {
		return pick(slices.Equal(tried.members, members), tried, nil)
	}
	const joinable = ir.ClassFloat | ir.ClassArithmetic | ir.ClassBitwise | ir.ClassShift | ir.ClassMinMax | ir.ClassResize
	isAlike := func(v *ir.Value) bool {
		return v.Op == first.Op && v.Block == first.Block && v.Args[0].Type == first.Args[0].Type
	}
	if !first.Op.In(joinable) || first.Args[0].Type.IsBool() || !all(isAlike) {
		return nil
	}
	c := &column{}
	r.byFirst[first] = c
	for i := range first.Args {
		operand := r.follow(operandsOf(members, i))
		if operand == nil {
			return nil
		}
		c.operands = append(c.operands, operand)
	}
	c.members = members
	return c
}

// isSameLeaf reports whether two scalars are one, or constants, or components of one vector.
func isSameLeaf(x, y *ir.Value) bool {
	areComponents := x.Op == ir.OpExtract && y.Op == ir.OpExtract && x.Args[0] == y.Args[0]
	return x == y || x.IsConst() && y.IsConst() || areComponents
}

// operandsOf returns one argument of each member, as if those that commute were in the order of the first member's.
func operandsOf(members []*ir.Value, i int) []*ir.Value {
	operands, model := make([]*ir.Value, len(members)), members[0].Args
	for lane, v := range members {
		operands[lane] = v.Args[i]
		if i > 1 || !v.Op.Is(ir.Commutative) || isSameLeaf(model[0], v.Args[0]) || isSameLeaf(model[1], v.Args[1]) {
			continue
		}
		if isSameLeaf(model[0], v.Args[1]) || isSameLeaf(model[1], v.Args[0]) {
			operands[lane] = v.Args[1-i]
		}
	}
	return operands
}

// need has a column and its operands joined.
func (r *rejoiner) need(c *column) {
	if c.isNeeded || c.operands == nil {
		return
	}
	c.isNeeded = true
	for _, operand := range c.operands {
		r.need(operand)
	}
	last := slices.MaxFunc(c.members, func(x, y *ir.Value) int { return int(r.places[x.ID] - r.places[y.ID]) })
	r.dueAt[last] = append(r.dueAt[last], c)
}

func (c *column) join(b *ir.Builder) *ir.Value {
	switch first, lanes := c.members[0], len(c.members); {
	case c.joined != nil:
	case c.operands != nil:
		args := make([]*ir.Value, len(c.operands))
		for i, operand := range c.operands {
			args[i] = operand.join(b)
		}
		c.joined = b.Emit(first.Op, first.Type.Vector(lanes), args...)
	case !slices.ContainsFunc(c.members, func(v *ir.Value) bool { return v != first }):
		c.joined = b.Splat(first, lanes)
	case first.IsConst():
		c.joined = b.Concat(c.members...)
	default:
		pattern := make(ir.Pattern, lanes)
		for lane, v := range c.members {
			pattern[lane] = uint16(v.Aux)
		}
		c.joined = b.Shuffle(first.Args[0], pattern)
	}
	return c.joined
}
