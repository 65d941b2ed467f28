package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// maxOperands is the most operands of a chain that are regrouped at once.
const maxOperands = 16

// operand is a leaf of a chain of one associative operation.
type operand struct {
	value   *ir.Value
	negated bool
	depth   int // of the innermost loop in which it varies, or -1 for a constant
}

// reassociator brings together the constant and the invariant operands of integer chains, to be folded and hoisted.
type reassociator struct {
	*folder
	uses     []int32
	interior []bool // by value ID: a link of a longer chain
	operands []operand
	changed  bool
}

func reassociate(f *function) bool {
	r := reassociator{folder: f.startFolding(nil), uses: f.countUses(), interior: make([]bool, f.NumValues())}
	nest, chains := f.loops(), make([]bool, f.NumBlocks())
	for v := range f.values {
		for _, arg := range v.Args {
			if op := r.chainOp(v); op != ir.OpInvalid && r.chainOp(arg) == op && r.uses[arg.ID] == 1 && nest.Of(arg.Block) == nest.Of(v.Block) {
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

// chainOp returns the associative operation that v is a link of, or OpInvalid.
func (r *reassociator) chainOp(v *ir.Value) ir.Op {
	switch v.Op {
	case ir.OpAdd, ir.OpSub:
		// Regrouping drops the promise not to wrap, which an index into a large object needs.
		if v.Flags&noWrap == 0 || r.program.launch.SmallObjects {
			return ir.OpAdd
		}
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

// gather lists the operands under the link v, and counts the links that it passes.
func (r *reassociator) gather(v *ir.Value, negated bool, links *int) {
	for i, arg := range v.Args {
		arg, negated := arg.Resolved(), negated != (v.Op == ir.OpSub && i == 1)
		if r.isInterior(arg) && *links < maxOperands-1 {
			*links++
			r.gather(arg, negated, links)
			continue
		}
		loop := r.nest.Of(r.block)
		for loop != nil && !r.nest.Contains(loop, arg.Block) {
			loop = loop.Parent
		}
		depth := pick(arg.IsConst(), -1, 0)
		if loop != nil {
			depth = loop.Depth
		}
		r.operands = append(r.operands, operand{arg, negated, depth})
	}
}

func (r *reassociator) regroup(v *ir.Value) *ir.Value {
	op, links := r.chainOp(v), 1
	if op == ir.OpInvalid || r.isInterior(v) {
		return nil
	}
	r.operands = r.operands[:0]
	r.gather(v, false, &links)
	slices.SortStableFunc(r.operands, func(a, b operand) int { return a.depth - b.depth })
	if links == 1 || r.operands[1].depth >= r.nest.Depth(v.Block) {
		return nil
	}
	r.changed = true
	result := r.operands[0].value
	if r.operands[0].negated {
		result = r.negate(result)
	}
	for _, o := range r.operands[1:] {
		result = r.binary(pick(o.negated, ir.OpSub, op), result, o.value)
	}
	return result
}
