package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Sums over arrays of bytes. A loop that adds up products or differences of bytes, one by one, is unrolled to take a word of
// each array at a time, of whose terms the back end makes a dot product. The original takes the last few iterations:
//
//	for (k = 0; k < n; k++)            for (j = 0; j < n / 4; j++)
//		sum += a[k] * b[k];      =>        x = A[j], y = B[j], sum += x.s0 * y.s0 + ... + x.s3 * y.s3;
//	                                   for (k = n / 4 * 4; k < n; k++) sum += a[k] * b[k];

const (
	bytesPerWord = 4
	// maxByteSum is the most operations in the body of such a loop.
	maxByteSum = 32
	// maxSlideDepth bounds the search for a work-item's ID in an address.
	maxSlideDepth = 6
)

// byteSum is a loop of a header, which only tests that the counter is below a limit, and a body.
type byteSum struct {
	*ir.Loop
	counter, test *ir.Value
}

func loadsByte(v *ir.Value) bool { return v.Op == ir.OpLoad && v.Type == ir.I8 }

func unrollByteSums(f *function) bool {
	if !ir.Any(f.Values, loadsByte) || f.Loops().Irreducible {
		return false
	}
	var found []byteSum
	for _, loop := range f.Loops().Loops {
		if s, ok := f.asByteSum(loop); ok {
			found = append(found, s)
		}
	}
	for _, s := range found {
		s.unroll()
	}
	if found != nil {
		f.edgesChanged()
	}
	return found != nil
}

func (f *function) asByteSum(loop *ir.Loop) (s byteSum, ok bool) {
	header := loop.Header
	hasForm := len(loop.Blocks) == 2 && loop.IsSimple() && len(header.Values) == len(header.Phis())+2 && len(loop.Latch().Succs) == 1
	if !hasForm || header.Cold || header.Unroll == 1 || !f.IsCounted(loop) {
		return s, false
	}
	s.Loop, s.test = loop, header.Terminator().Args[0]
	s.counter = s.test.Args[0]
	step, _, _ := f.CountedExits(loop)[0].ConstantStep()
	testsBelow := (s.test.Op == ir.OpSLt || s.test.Op == ir.OpULt) && loop.Contains(header.Succs[0]) && !loop.Defines(s.test.Args[1])
	countsUp := step == 1 && s.counter == f.CountedExits(loop)[0].Counter.Phi && s.counter.Type.IsInt() && s.counter.Type.Bits() >= 32
	if !testsBelow || !countsUp || len(loop.Latch().Values) > maxByteSum {
		return s, false
	}
	isOtherPhi := func(phi *ir.Value) bool { return phi != s.counter && !isSumOfTerms(f.RecurrenceOf(phi)) }
	isObstacle := func(v *ir.Value) bool {
		usesTest := slices.Contains(v.Args, s.test)
		return usesTest || !v.Op.Is(ir.Pure|ir.Terminator) && !f.readsNextByte(v, loop)
	}
	onlySums := len(header.Phis()) > 1 && !slices.ContainsFunc(header.Phis(), isOtherPhi)
	body := loop.Latch().Values
	return s, onlySums && slices.ContainsFunc(body, loadsByte) && !slices.ContainsFunc(body, isObstacle)
}

// isSumOfTerms reports whether a recurrence adds what may be a term of a dot product.
func isSumOfTerms(r *analysis.Recurrence) bool {
	if r == nil || r.Op != ir.OpAdd || r.Phi.Type != ir.I32 {
		return false
	}
	term := r.Updates[0].Operand()
	isByte := term.Op.IsExtension() && term.Args[0].Type == ir.I8
	return isByte || slices.Contains([]ir.Op{ir.OpMul, ir.OpAbs, ir.OpSub}, term.Op)
}

// readsNextByte reports whether v loads, in each iteration, the byte that follows the last one.
func (f *function) readsNextByte(v *ir.Value, loop *ir.Loop) bool {
	if !loadsByte(v) || v.HasEffects() {
		return false
	}
	p := v.Args[0]
	if space := p.Type.Space; space != ir.SpaceGlobal && space != ir.SpaceConstant || slidesWithID(p, maxSlideDepth) {
		return false
	}
	for p.Op == ir.OpPtrAdd && p.Args[1].IsConst() {
		p = p.Args[0]
	}
	if p.Op != ir.OpPtrAdd || p.Aux != 1 || loop.Defines(p.Args[0]) {
		return false
	}
	step, precision := f.StepOf(p.Args[1], loop)
	bytes, isConstant := step.Constant()
	// An index into a small object cannot wrap between two accesses.
	cannotWrap := precision == analysis.Exact || precision == analysis.Modular && p.Flags&ir.InBounds != 0
	return isConstant && bytes == 1 && cannotWrap
}

// slidesWithID reports whether neighbouring work-items seem to read neighbouring bytes, which one load gives them as it is.
func slidesWithID(v *ir.Value, depth int) bool {
	adds := v.Op == ir.OpAdd || v.Op == ir.OpSub || v.Op == ir.OpPtrAdd && v.Aux == 1
	passesOn := adds || v.Op == ir.OpPhi || v.Op.In(ir.ClassResize|ir.ClassMinMax)
	if !passesOn || depth == 0 {
		return v.Op == ir.OpGlobalID || v.Op == ir.OpLocalID
	}
	return slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return slidesWithID(arg, depth-1) })
}

func (s byteSum) unroll() {
	before := s.Preheader().SplitEdge(s.Header)
	after := before.SplitAt(0)
	b := ir.NewBuilder(before)
	b.Pos = s.test.Pos
	start, limit := s.Initial(s.counter), s.test.Args[1]
	zero := b.Const(start.Type, 0)
	trips := b.Select(b.Binary(s.test.Op, start, limit), b.Binary(ir.OpSub, limit, start), zero)
	words := b.BinaryInt(ir.OpLShr, trips, 2)

	head, body := b.AddBlock(), b.AddBlock()
	b.Enter(head)
	phis, current := s.Header.Phis(), map[*ir.Value]*ir.Value{}
	carried := make([]*ir.Value, len(phis))
	for i, phi := range phis {
		first := pick(phi == s.counter, zero, s.Initial(phi))
		carried[i] = head.NewPhi(phi.Type, first, first)
		current[phi] = carried[i]
	}
	word := current[s.counter]
	b.Branch(b.Binary(ir.OpSLt, word, words), body, after)

	b.Block = body
	current[s.counter] = b.Binary(ir.OpAdd, start, b.BinaryInt(ir.OpMul, word, bytesPerWord))
	loaded := map[*ir.Value]*ir.Value{}
	for offset := range int64(bytesPerWord) {
		s.copyIteration(b, current, loaded, offset)
	}
	current[s.counter] = b.BinaryInt(ir.OpAdd, word, 1)
	b.Jump(head)

	b.Block = after
	for i, phi := range phis {
		carried[i].Args[1] = current[phi]
		s.SetInitial(phi, carried[i])
	}
	s.SetInitial(s.counter, b.Binary(ir.OpAdd, start, b.BinaryInt(ir.OpMul, words, bytesPerWord)))
	s.Header.Cold, s.Latch().Cold = true, true
}

// copyIteration advances the phis in current by one iteration. The first loads the words for all four.
func (s byteSum) copyIteration(b *ir.Builder, current, loaded map[*ir.Value]*ir.Value, offset int64) {
	values := s.Latch().Values
	for _, v := range values[:len(values)-1] {
		b.Pos = v.Pos
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = pick(s.Defines(arg), current[arg], arg)
		}
		if v.Op != ir.OpLoad {
			current[v] = b.EmitLike(v, v.Type, args...)
			continue
		}
		if offset == 0 {
			loaded[v] = b.EmitLike(v, ir.I32, args...)
		}
		current[v] = b.Convert(ir.OpTrunc, ir.I8, b.BinaryInt(ir.OpLShr, loaded[v], 8*offset))
	}
	for _, phi := range s.Header.Phis() {
		current[phi] = current[s.Next(phi)]
	}
}
