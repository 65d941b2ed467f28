// Package dot finds dot products of small integers in vector code.
//
// It flattens each tree of 32-bit additions into terms. A term is a product, an absolute difference or a squared
// difference of two operands, each of which is a byte or a half of some word, or else is uniform. Terms that take
// their operands from the same words make a group, and a group becomes one operation on the whole words:
//
//	%a0 = and i32x16 %a, 255                      %sum = dotus i32x16 %a, 0x301, %old
//	%a1 = and i32x16 (lshr %a, 8), 255      =>
//	%sum = add %old, (add %a0, (mul %a1, 3))
//
// It follows package expand, which turns loads of records into words and shifts. The additions wrap, so their order
// is free. What the groups replace is left for mir.Func.Prune.
package dot

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

type finder struct {
	*ir.Builder // into a block of its own, from which insertBefore takes the values
	target      *target.Target
	ranges      analysis.Ranges
	values      []placed // by ID
	inserted    map[*ir.Value][]*ir.Value
	wordLoads   map[*ir.Value]*ir.Value // by the load of their first element
}

type placed struct {
	uses     int32
	place    int32 // in its block
	epoch    int32 // equal for values of one block with no effect between them
	interior bool  // it is an addition that only a larger sum uses
}

// Form rewrites the sums of f that gain from it.
func Form(f *ir.Func, t *target.Target) {
	if !ir.Any(f.Values, narrows) {
		return
	}
	d := &finder{
		Builder: ir.NewBuilder(&ir.Block{Func: f}), target: t, ranges: analysis.Ranges{Geometry: &analysis.Geometry{}},
		inserted: map[*ir.Value][]*ir.Value{}, wordLoads: map[*ir.Value]*ir.Value{},
	}
	d.survey(f)
	results := map[*ir.Value]*ir.Value{}
	for v := range f.Values {
		if isSum(v) && !d.values[v.ID].interior {
			if result := d.rewrite(v); result != nil {
				results[v] = result
			}
		}
	}
	if len(results) == 0 {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) {
		for _, made := range d.inserted[v] {
			b.Block.Append(made)
		}
		if result := results[v]; result != nil {
			v.ReplaceWith(result)
		}
	})
}

// narrows reports whether v may take a field out of a vector of words. Most kernels have no such operation.
func narrows(v *ir.Value) bool {
	shiftsByBytes := (v.Op == ir.OpLShr || v.Op == ir.OpAShr) && v.Args[1].IsConst() && v.Args[1].Aux%byteBits == 0
	return shiftsByBytes && v.Type.IsVector()
}

func isSum(v *ir.Value) bool {
	return v.Op == ir.OpAdd && v.Type.IsVector() && v.Type.Kind == ir.KindI32
}

func (d *finder) survey(f *ir.Func) {
	d.values = make([]placed, f.NumValues())
	epoch := int32(0)
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			d.values[v.ID].place, d.values[v.ID].epoch = int32(i), epoch
			if v.HasEffects() {
				epoch++
			}
			for _, arg := range v.Args {
				state := &d.values[arg.ID]
				state.uses++
				state.interior = state.uses == 1 && isSum(arg) && isSum(v) && arg.Block == b
			}
		}
	}
}

func (d *finder) isInterior(v *ir.Value) bool { return d.values[v.ID].interior }

// addend is a leaf of a sum.
type addend struct {
	value *ir.Value
	user  *ir.Value // the addition that takes it
	group *group    // nil unless it is a term
}

// addends returns the leaves in the order of their users.
func (d *finder) addends(root *ir.Value) (leaves []addend) {
	for sums := []*ir.Value{root}; len(sums) > 0; {
		sum := sums[len(sums)-1]
		sums = sums[:len(sums)-1]
		for _, arg := range sum.Args {
			if d.isInterior(arg) {
				sums = append(sums, arg)
			} else {
				leaves = append(leaves, addend{value: arg, user: sum})
			}
		}
	}
	slices.SortStableFunc(leaves, func(a, b addend) int { return int(d.values[a.user.ID].place - d.values[b.user.ID].place) })
	return leaves
}

// rewrite returns a new form of a sum, or nil. Each group is added where its last term was, so no value lives much longer.
func (d *finder) rewrite(root *ir.Value) (sum *ir.Value) {
	leaves, open := d.addends(root), map[groupKey]*group{}
	for i, leaf := range leaves {
		if t, ok := d.termOf(leaf.value); ok {
			leaves[i].group = join(open, t, i)
		}
	}
	isGrouped := func(leaf addend) bool { return leaf.group != nil && leaf.group.pays() && d.hasInstruction(leaf.group) }
	firstGrouped := slices.IndexFunc(leaves, isGrouped)
	if firstGrouped < 0 {
		return nil
	}
	// A dot product adds to something for free, so the sum starts with any other addend that is there by then.
	start := slices.IndexFunc(leaves, func(leaf addend) bool {
		isEarly := leaf.value.Block != root.Block || d.values[leaf.value.ID].place < d.values[leaves[firstGrouped].user.ID].place
		return isEarly && !isGrouped(leaf)
	})
	if start >= 0 {
		sum = leaves[start].value
	}
	for i, leaf := range leaves {
		d.Pos = leaf.user.Pos
		switch {
		case i == start:
		case !isGrouped(leaf):
			sum = d.add(sum, leaf.value)
		case leaf.group.last == i:
			sum = d.addGroup(sum, leaf.group)
		}
		d.insertBefore(leaf.user, 0)
	}
	return sum
}

// add takes nil for an empty sum.
func (d *finder) add(sum, x *ir.Value) *ir.Value {
	if sum == nil {
		return x
	}
	return d.Binary(ir.OpAdd, sum, x)
}

// insertBefore gives a place to the values that the builder holds, from the given one on.
func (d *finder) insertBefore(v *ir.Value, first int) {
	d.inserted[v] = append(d.inserted[v], d.Block.Values[first:]...)
	d.Block.Values = d.Block.Values[:first]
}
