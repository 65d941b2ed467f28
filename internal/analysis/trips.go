package analysis

import (
	"math"
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Constant trip counts. Where a counter goes evenly from one constant to another, a division gives the count. Any
// other loop is run here, as far as its exit test depends on constants, or on constant offsets from one unknown:
//
//	for (i = 1; i * i < 100; i <<= 1)     4
//	for (i = x; i < x + 4; i++)           4, guarded

// TripCount says that every iteration passes the block Test, and that so many do before one leaves the loop there.
type TripCount struct {
	Test  *ir.Block
	Trips int
	// Guarded is set if the count holds only once the first iteration has passed the test. In
	// `for (i = x; i < x + 4; i++)` the limit may wrap, and then the loop does not run at all.
	Guarded bool
}

const (
	maxSimulatedTrips = 1024
	// maxSimulatedOffset keeps the offsets from an unknown so small that no two of them wrap into each other.
	maxSimulatedOffset = 1 << 24
)

// TripCount returns the least constant count of a loop, if it has one of at most limit.
func (f *Func) TripCount(loop *ir.Loop, limit int) (least TripCount, found bool) {
	for _, test := range f.certainExits(loop) {
		count, ok := f.dividedTrips(loop, test)
		if !ok {
			count, ok = simulate(loop, test, min(limit, maxSimulatedTrips))
		}
		if ok && count.Trips <= limit {
			least, found, limit = count, true, count.Trips
		}
	}
	return least, found
}

// dividedTrips counts the steps from one small constant to another, if the counter gets there without wrapping.
func (f *Func) dividedTrips(loop *ir.Loop, test *ir.Block) (TripCount, bool) {
	exit, isCounted := f.countedExitAt(test, loop)
	if !isCounted {
		return TripCount{}, false
	}
	step, lead, ok := exit.ConstantStep()
	if !ok || step == 0 || !exit.Counter.Start.IsConst() || !exit.Limit.IsConst() {
		return TripCount{}, false
	}
	first, limit := exit.Counter.Start.Int()+lead, exit.Limit.Int()
	distance, stride, towards := limit-first, step, Below
	if step < 0 {
		distance, stride, towards = -distance, -step, Above
	}
	if exit.OrEqual {
		distance++
	}
	trips := (max(distance, 0) + stride - 1) / stride
	last := first + trips*step
	arrives := exit.Relation == towards || exit.Relation == Unlike && last == limit
	return TripCount{Test: test, Trips: int(trips)}, arrives && exit.readsAsIs(first, limit, last, stride)
}

// readsAsIs reports whether the numbers are small, and mean the same to the test as they do here.
func (e *CountedExit) readsAsIs(numbers ...int64) bool {
	largest := min(int64(e.Tested.Type.SignBit()-1), math.MaxInt32/2)
	smallest := -largest
	if e.Extension == ir.OpZExt || e.Relation != Unlike && !e.Signed {
		smallest = 0
	}
	return smallest <= slices.Min(numbers) && slices.Max(numbers) <= largest
}

// simulated is a constant, or a value from outside the loop plus a constant.
type simulated struct {
	base    *ir.Value
	bits    uint64
	known   bool
	mayWrap bool // between the base and the sum
}

// simulation runs a loop until one test leaves it.
type simulation struct {
	TripCount
	loop       *ir.Loop
	phis, next []simulated
	needed     []bool // by phi: the test depends on it
	// If guarded, passing the first test has shown that no wrap lies between these offsets from the base.
	low, high int64
}

func simulate(loop *ir.Loop, test *ir.Block, limit int) (TripCount, bool) {
	phis, condition := loop.Header.Phis(), test.Terminator().Args[0]
	s := simulation{TripCount: TripCount{Test: test}, loop: loop, needed: make([]bool, len(phis))}
	if !s.markNeeded(condition, maxDepth) {
		return TripCount{}, false
	}
	s.phis, s.next = make([]simulated, len(phis)), make([]simulated, len(phis))
	for incoming := loop.Initial; s.Trips <= limit; s.Trips, incoming = s.Trips+1, loop.Next {
		for i, needed := range s.needed {
			if needed {
				s.next[i] = s.evaluate(incoming(phis[i]), maxDepth)
			}
		}
		s.phis, s.next = s.next, s.phis
		outcome := s.evaluate(condition, maxDepth)
		if !outcome.known || outcome.base != nil {
			break
		}
		if !loop.Contains(test.Succs[1-outcome.bits]) {
			return s.TripCount, true
		}
	}
	return TripCount{}, false
}

func (s *simulation) phiIndex(phi *ir.Value) int { return slices.Index(s.loop.Header.Values, phi) }

// markNeeded finds the phis that v depends on, and reports whether it depends on nothing else that varies.
func (s *simulation) markNeeded(v *ir.Value, depth int) bool {
	isComputed := v.Op.Is(ir.Lanewise) || v.Op == ir.OpPtrAdd
	switch {
	case !s.loop.Defines(v):
		return true
	case v.Op == ir.OpPhi && v.Block == s.loop.Header:
		i := s.phiIndex(v)
		if s.needed[i] {
			return true
		}
		s.needed[i] = true
		return s.markNeeded(s.loop.Next(v), maxDepth)
	case depth == 0 || v.Type.IsVector() || !isComputed:
		return false
	}
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !s.markNeeded(arg, depth-1) })
}

func (s *simulation) evaluate(v *ir.Value, depth int) simulated {
	inside := s.loop.Defines(v)
	addsConstant := (v.Op == ir.OpPtrAdd || v.Op == ir.OpAdd) && v.Args[1].IsConst()
	switch {
	case v.IsConst():
		return simulated{bits: v.Aux, known: true}
	case inside && v.Op == ir.OpPhi:
		return s.phis[s.phiIndex(v)]
	case depth > 0 && addsConstant:
		return s.evaluate(v.Args[0], depth-1).offsetBy(v)
	case !inside:
		return simulated{base: v, known: true}
	case depth == 0 || v.Op == ir.OpPtrAdd:
		return simulated{}
	}
	var args [3]simulated
	for i, arg := range v.Args {
		args[i] = s.evaluate(arg, depth-1)
		if !args[i].known || args[i].base != args[0].base {
			return simulated{}
		}
	}
	if args[0].base != nil {
		return s.compareOffsets(v, args[0], args[1])
	}
	return simulated{bits: ir.Eval(v.Op, v.Type, v.Args[0].Type, args[0].bits, args[1].bits, args[2].bits), known: true}
}

// offsetBy returns the result of a sum that adds a constant to x.
func (x simulated) offsetBy(sum *ir.Value) simulated {
	t, step := sum.Type, sum.Args[1].Int()*AddendScale(sum)
	x.bits = t.Wrap(x.bits + uint64(step))
	if x.base != nil {
		isNear := func(n int64) bool { return -maxSimulatedOffset <= n && n <= maxSimulatedOffset }
		x.known = x.known && t.Bits() >= 32 && isNear(step) && isNear(t.Signed(x.bits))
		x.mayWrap = x.mayWrap || sum.Op == ir.OpAdd && sum.Flags&ir.NoSignedWrap == 0
	}
	return x
}

// compareOffsets evaluates v on two offsets from one base. They compare as signed numbers, and so do those of
// pointers into one object.
func (s *simulation) compareOffsets(v *ir.Value, x, y simulated) simulated {
	op, t := v.Op, v.Args[0].Type
	switch {
	case t.IsPtr() && op == ir.OpULt:
		op = ir.OpSLt
	case t.IsPtr() && op == ir.OpULe:
		op = ir.OpSLe
	}
	isOrdering := op == ir.OpSLt || op == ir.OpSLe
	if !isOrdering && !op.In(ir.ClassEquality) {
		return simulated{}
	}
	mayWrap := isOrdering && (x.mayWrap || y.mayWrap)
	if mayWrap && !s.staysInOrder(v, t.Signed(x.bits), t.Signed(y.bits)) {
		return simulated{}
	}
	return simulated{bits: ir.Eval(op, v.Type, t, x.bits, y.bits, 0), known: true}
}

// staysInOrder reports whether the comparison of base + x with base + y comes out as that of x with y, though
// either sum may wrap. The first test is left to run time, and vouches for all the offsets between its own.
func (s *simulation) staysInOrder(compare *ir.Value, x, y int64) bool {
	switch {
	case compare != s.Test.Terminator().Args[0] || !s.loop.Contains(s.Test.Succs[0]):
		return false
	case s.Trips == 0:
		s.Guarded, s.low, s.high = true, x, y
		return x < y
	case !s.Guarded:
		return false
	case s.low <= min(x, y) && max(x, y) <= s.high:
		return true
	}
	// A step of one past the limit of <= wraps only if the test can never fail. Such a loop gives no result.
	passesHigh, passesLow := y == s.high && s.isOutside(compare.Args[1]), x == s.low && s.isOutside(compare.Args[0])
	stepsPast := x == y+1 && (passesHigh || passesLow)
	return stepsPast && compare.Op == ir.OpSLe && s.loop.NumExits() == 1
}

// isOutside reports whether v is a value from outside the loop, plus constants.
func (s *simulation) isOutside(v *ir.Value) bool {
	for v.Op == ir.OpAdd && v.Args[1].IsConst() {
		v = v.Args[0]
	}
	return !s.loop.Defines(v)
}
