package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Reassociation. A chain of one associative integer operation is taken apart, and its operands are sorted by the depth of the
// loop in which they vary. The constants then fold, and the invariant links can be hoisted:
//
//	for (i ...) (i + a) + b     =>     for (i ...) (a + b) + i
//
// An operand that waits for a longer chain of lookups than all others goes last, which keeps the rest off the critical path:
//
//	r ^ (table[l >> 24] ^ key)     =>     (r ^ key) ^ table[l >> 24]

// maxOperands is the most operands of a chain that are regrouped at once.
const maxOperands = 16

// operand is a leaf of a chain of one associative operation.
type operand struct {
	value   *ir.Value
	negated bool
	depth   int // of the innermost loop in which it varies, or -1 for a constant
	links   int // between it and the result
}

type reassociator struct {
	*folder
	uses     []int32
	interior []bool  // by value ID: a link of a longer chain
	lookups  []int32 // by value ID: the most loads in its block that lead to it, one by way of the other
	changed  bool

	// The chain at hand. A link is fixed if all its operands are constant or invariant.
	operands          []operand
	links, fixedLinks int
}

func reassociate(f *function) bool {
	r := reassociator{folder: f.startFolding(nil), uses: f.countUses(), interior: make([]bool, f.NumValues())}
	nest, chains := f.Loops(), make([]bool, f.NumBlocks())
	for v := range f.Values {
		r.countLookups(v)
		op := r.chainOp(v)
		for _, arg := range v.Args {
			isLink := op != ir.OpInvalid && r.chainOp(arg) == op
			if isLink && r.uses[arg.ID] == 1 && nest.Of(arg.Block) == nest.Of(v.Block) {
				r.interior[arg.ID], chains[v.Block.ID] = true, true
			}
		}
	}
	for _, b := range f.Blocks {
		if chains[b.ID] {
			r.rewriteBlock(b, r.regroup)
		}
	}
	if r.changed {
		f.sweep()
	}
	return r.changed
}

func (r *reassociator) countLookups(v *ir.Value) {
	var count int32
	for _, arg := range v.Args {
		if v.Op != ir.OpPhi {
			count = max(count, r.lookupsIn(v.Block, arg))
		}
	}
	*ir.Entry(&r.lookups, v.ID) = count + pick[int32](v.Op == ir.OpLoad, 1, 0)
}

func (r *reassociator) lookupsIn(b *ir.Block, v *ir.Value) int32 {
	if v.Block != b {
		return 0
	}
	return *ir.Entry(&r.lookups, v.ID)
}

// delayLatest moves an operand that waits for a chain of lookups to the end, and reports whether it was not there.
func (r *reassociator) delayLatest() bool {
	waits := func(o operand) int32 { return r.lookupsIn(r.Block, o.value) }
	latest := slices.MaxFunc(r.operands, func(a, b operand) int { return int(waits(a) - waits(b)) })
	if waits(latest) < 2 || latest.links == 1 {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(r.operands), func(o operand) bool { return waits(o) == waits(latest) })
	if len(others) < len(r.operands)-1 {
		return false
	}
	r.operands = append(others, latest)
	return true
}

// chainOp returns the associative operation that v is a link of, or OpInvalid.
func (r *reassociator) chainOp(v *ir.Value) ir.Op {
	switch v.Op {
	case ir.OpAdd, ir.OpSub:
		return ir.OpAdd
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		if !isNot(v) {
			return v.Op
		}
	}
	return ir.OpInvalid
}

func (r *reassociator) isInterior(v *ir.Value) bool {
	return int(v.ID) < len(r.interior) && r.interior[v.ID]
}

// gather lists the operands under the link v, counts the links, and returns the greatest depth among the operands.
func (r *reassociator) gather(v *ir.Value, negated bool, links int) (deepest int) {
	r.links++
	deepest = -1
	for i, arg := range v.Args {
		arg, negated := arg.Resolved(), negated != (v.Op == ir.OpSub && i == 1)
		if r.isInterior(arg) && r.links < maxOperands-1 {
			deepest = max(deepest, r.gather(arg, negated, links+1))
		} else {
			r.operands = append(r.operands, operand{arg, negated, r.depthOf(arg), links})
			deepest = max(deepest, r.depthOf(arg))
		}
	}
	if deepest < r.Loops().Depth(r.Block) {
		r.fixedLinks++
	}
	return deepest
}

func (r *reassociator) depthOf(v *ir.Value) int {
	for loop := r.Loops().Of(r.Block); loop != nil; loop = loop.Parent {
		if r.Loops().Contains(loop, v.Block) {
			return loop.Depth
		}
	}
	return pick(v.IsConst(), -1, 0)
}

func (r *reassociator) regroup(v *ir.Value) *ir.Value {
	op := r.chainOp(v)
	if op == ir.OpInvalid || r.isInterior(v) {
		return nil
	}
	r.operands, r.links, r.fixedLinks = r.operands[:0], 0, 0
	r.gather(v, false, 1)
	slices.SortStableFunc(r.operands, func(a, b operand) int { return a.depth - b.depth })
	// There is a gain only if the fixed operands could share more links than they do.
	next := r.fixedLinks + 1
	sharesMore := next < len(r.operands) && r.operands[next].depth < r.Loops().Depth(v.Block)
	if !sharesMore && !r.delayLatest() {
		return nil
	}
	r.changed = true
	result := r.operands[0].value
	if r.operands[0].negated {
		result = r.Negate(result)
	}
	for _, o := range r.operands[1:] {
		result = r.Binary(pick(o.negated, ir.OpSub, op), result, o.value)
	}
	*ir.Entry(&r.lookups, result.ID) = r.lookups[v.ID]
	return result
}
