package opt

import (
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// folder is the Place hook of its Builder. It appends values to an open block, unless a rule finds something simpler or an equal value is at hand.
// A rule returns the value that stands for its argument, or nil if it has nothing to offer. It makes new values
// with the Builder, so they are folded in their turn, and every rule leads toward one canonical form.
type folder struct {
	*function
	ir.Builder
	// scope is nil while the graph is being built, when a loop's phis may still lack arguments.
	scope        *ir.DomTree
	depth, steps int // of the folding of one value
	numbered     valueTable
	ranges       analysis.Ranges
	queue        []*ir.Value  // the storage of reopen
	outcomes     []outcome    // by value ID
	lowHalves    []truncation // by value ID: the truncations to I32 that pushTruncation has made
}

// maxDepth bounds how far any rule looks into the arguments of a value.
const maxDepth = 6

// maxSteps is the most values that are folded on behalf of one. It ends any chain of rules, so a rule must
// emit only what is valid as it stands.
const maxSteps = 1024

// outcome is the value that a condition has in the blocks that within dominates.
type outcome struct {
	within *ir.Block
	truth  bool
}

// startFolding returns the function's folder, with nothing remembered from earlier passes.
func (f *function) startFolding(scope *ir.DomTree) *folder {
	s := &f.folder
	s.scope = scope
	s.numbered.reset()
	s.ranges.Reset(scope)
	clear(s.outcomes)
	clear(s.lowHalves)
	return s
}

// place returns what stands for v, appending v itself if there is nothing better.
func (s *folder) place(v *ir.Value) *ir.Value {
	if simpler := s.foldWithinLimit(v); simpler != nil {
		return simpler
	}
	if s.isNumbered(v) {
		twin := s.numbered.slot(v)
		if *twin != nil && s.sees((*twin).Block) {
			return *twin
		}
		*twin = v
	}
	if v.Op == ir.OpAlloca || v.Op.Is(ir.Query) {
		s.Entry().Append(v)
		return v
	}
	v.Block = s.Block
	s.Block.Values = append(s.Block.Values, v)
	return v
}

// reopen empties b to be filled again, and returns the values that it held.
func (s *folder) reopen(b *ir.Block) []*ir.Value {
	s.queue, s.ranges.OpenEnd = append(s.queue[:0], b.Values...), b.Terminator()
	s.Block, b.Values = b, b.Values[:0]
	return s.queue
}

// rewriteBlock offers each value of b to rewrite, which may emit a replacement in its place and return it.
func (s *folder) rewriteBlock(b *ir.Block, rewrite func(*ir.Value) *ir.Value) {
	for _, v := range s.reopen(b) {
		v.ResolveArgs()
		s.Pos = v.Pos
		if replacement := rewrite(v); replacement != nil {
			v.ReplaceWith(replacement)
		}
		b.Values = append(b.Values, v)
	}
}

func (s *folder) isNumbered(v *ir.Value) bool {
	switch v.Op {
	case ir.OpConcat:
		return s.form != scalarsOnly
	case ir.OpLoad, ir.OpImageFormat:
		return v.Flags&ir.Volatile == 0 && v.Args[0].Type.Space == ir.SpaceConstant
	}
	return v.Op.Is(ir.Pure)
}

// sees reports whether b is known to dominate the open block.
func (s *folder) sees(b *ir.Block) bool {
	return b == s.Block || b == s.Entry() || s.scope != nil && s.scope.Dominates(b, s.Block)
}

func (s *folder) foldWithinLimit(v *ir.Value) *ir.Value {
	if s.depth == 0 {
		s.steps = 0
	}
	s.steps++
	if s.steps > maxSteps {
		return nil
	}
	s.depth++
	simpler := s.fold(v)
	s.depth--
	return simpler
}

func (s *folder) fold(v *ir.Value) *ir.Value {
	op := v.Op
	if op.Is(ir.Lanewise) {
		if constant := s.foldConstants(v); constant != nil {
			return constant
		}
		if op.Is(ir.Commutative) && v.Args[0].IsConst() && !v.Args[1].IsConst() {
			v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
		}
	}
	if (op.IsCompare() || op == ir.OpPtrToInt) && v.Args[0].Type.IsPtr() {
		s.uncastOperands(v)
	}
	switch {
	case op.In(ir.ClassInt):
		return s.foldInt(v)
	case op.In(ir.ClassFloat):
		return s.foldFloat(v)
	case op.IsCompare():
		return s.foldCompare(v)
	case op == ir.OpSelect:
		return s.foldSelect(v)
	case op.In(ir.ClassConversion):
		return s.foldConversion(v)
	case op.In(ir.ClassLaneMove | ir.ClassMaskReduction):
		return s.foldLanes(v)
	case op == ir.OpPtrAdd:
		return s.foldPtrAdd(v, v.Args[0], v.Args[1], int64(v.Aux))
	case op.In(ir.ClassAccess | ir.ClassAtomic | ir.ClassLaneAccess):
		return s.foldAccess(v)
	case op.In(ir.ClassRangeQuery):
		return s.foldQuery(v)
	case op == ir.OpImageFormat:
		return s.knownFormat(v.Args[0], maxImageChoices)
	case op == ir.OpInSpace:
		return s.foldSpaceTest(v)
	}
	return nil
}

// foldConstants evaluates a lanewise operation on constants, or on vectors joined from them.
func (s *folder) foldConstants(v *ir.Value) *ir.Value {
	uniform := true
	for _, arg := range v.Args {
		if !isLiteral(arg) && !isLiteralVector(arg) {
			return nil
		}
		uniform = uniform && isLiteral(arg)
	}
	lane := func(i int) uint64 {
		var bits [3]uint64
		for j, arg := range v.Args {
			bits[j] = laneBits(arg, i)
		}
		return ir.Eval(v.Op, v.Type, v.Args[0].Type, bits[0], bits[1], bits[2])
	}
	if uniform {
		return s.Const(v.Type, lane(0))
	}
	return s.literal(v.Type, lane)
}

// literal returns the constant of type t that has the given bits in each lane.
func (s *folder) literal(t ir.Type, lane func(int) uint64) *ir.Value {
	parts := make([]*ir.Value, t.Len())
	for i := range parts {
		parts[i] = s.Const(t.Elem(), lane(i))
	}
	return s.Concat(parts...)
}

// isLiteral reports whether Aux holds the bits of v. An undefined value is taken as zero, as the engines take it.
func isLiteral(v *ir.Value) bool { return v.Op == ir.OpConst || v.Op == ir.OpUndef }

// laneBits returns lane i of a literal or of a vector joined from literals.
func laneBits(v *ir.Value, i int) uint64 {
	if v.Op == ir.OpConcat {
		return v.Args[i].Aux
	}
	return v.Aux
}

func isLiteralVector(v *ir.Value) bool {
	if v.Op != ir.OpConcat || len(v.Args) != v.Type.Len() {
		return false
	}
	for _, part := range v.Args {
		if !isLiteral(part) {
			return false
		}
	}
	return true
}

func (s *folder) truth(t ir.Type, truth bool) *ir.Value {
	if truth {
		return s.Const(t, 1)
	}
	return s.Const(t, 0)
}

// withConst matches op(x, constant).
func withConst(v *ir.Value, op ir.Op) (x, constant *ir.Value, ok bool) {
	if v.Op == op && v.Args[1].IsConst() {
		return v.Args[0], v.Args[1], true
	}
	return nil, nil, false
}

// isNot reports whether v flips every bit of its first argument.
func isNot(v *ir.Value) bool { return v.Op == ir.OpXor && v.Args[1].IsInt(-1) }

func isNegation(v *ir.Value) bool { return v.Op == ir.OpSub && v.Args[0].IsInt(0) }

// otherArg returns the argument of the binary operation v that is not x, or nil if neither is x.
func otherArg(v, x *ir.Value) *ir.Value {
	switch x {
	case v.Args[0]:
		return v.Args[1]
	case v.Args[1]:
		return v.Args[0]
	}
	return nil
}
