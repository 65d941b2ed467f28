package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// Full unrolling. A loop with a constant trip count that fits its budget is copied through the folder once for each
// iteration, with its test decided. The counter is a constant in each copy, which may turn a private array into values:
//
//	for (k = 0; k < 2; k++)            sum += t[0];
//		sum += t[k];             =>    sum += t[1];
//
// A loop waits for the run of the pass after that of its inner loops. One that may wait for another work-item stays,
// since the vectorizer can only recognize that as a loop.

// The limits of unrolling, in operations after it unless they say otherwise.
const (
	unrollBudget    = 400    // for any innermost loop
	unrollTrips     = 32     // iterations of such a loop
	eagerBudget     = 8192   // if it lets a private array become values
	partialBudget   = 2048   // the same, if it indexes another by its data
	eagerArrayBytes = 1024   // the largest such array
	sparseSize      = 200    // the most of one iteration for each step into such arrays
	requestBudget   = 16384  // under #pragma unroll
	requestTrips    = 1024   // iterations under either of those
	totalUnrolled   = 200000 // for all the loops of a function
)

// printSize is what a printf counts for, since the vectorizer makes a loop over the lanes of it.
const printSize = 40

// unrolling is a loop to be replaced by copies of its body, the last of which leaves at test.
type unrolling struct {
	loop *ir.Loop
	analysis.TripCount
}

func unroll(f *function) bool {
	if len(f.Loops().Loops) == 0 || f.Loops().Irreducible {
		return false
	}
	nest := f.canonicalLoops()
	freeing := budgetsToFreeArrays(f)
	deferred, nested := make([]bool, len(nest.Loops)), make([]bool, len(nest.Loops))
	var chosen []unrolling
	for _, loop := range nest.Loops {
		if !deferred[loop.Index] && f.WaitsInAnyKernel(loop) == analysis.NeverWaits {
			if u := f.planUnrolling(loop, freeing[loop.Index], nested[loop.Index]); u.Test != nil {
				chosen, deferred[loop.Index] = append(chosen, u), true
			}
		}
		if outer := loop.Parent; outer != nil {
			deferred[outer.Index], nested[outer.Index] = deferred[outer.Index] || deferred[loop.Index], true
		}
	}
	if chosen == nil {
		return false
	}
	regions := make([]int32, f.NumBlocks())
	for i, u := range chosen {
		for _, b := range u.loop.Blocks {
			regions[b.ID] = int32(i + 1)
		}
	}
	f.routeThroughMemory(regions)
	c := f.newLoopCopier()
	for _, u := range chosen {
		c.unroll(u, otherSuccessor(u.Test, u.loop.ExitFrom(u.Test)))
	}
	f.edgesChanged()
	return true
}

// copiedSize returns what a copy of v counts for. Phis, jumps and constant offsets fold away.
func copiedSize(v *ir.Value) int {
	switch {
	case v.Op == ir.OpPhi, v.Op == ir.OpJump, v.Op == ir.OpPtrAdd && v.Args[1].IsConst():
		return 0
	case v.Op == ir.OpPrintRecord:
		return 1 + printSize
	}
	return 1 + v.Type.Size()/32
}

func (f *function) planUnrolling(loop *ir.Loop, toFreeArrays int, nested bool) unrolling {
	size, barriers, calls := 1, false, false
	for v := range loop.Values {
		size += copiedSize(v)
		barriers = barriers || v.Op == ir.OpBarrier
		calls = calls || v.Op == ir.OpCall && !v.Block.Cold
	}
	var limit int
	wish := int(loop.Header.Unroll)
	switch {
	case wish == 1 || barriers:
	case toFreeArrays > 0:
		limit = min(requestTrips, toFreeArrays/size)
	case !nested && !calls && !loop.Header.Cold:
		limit = min(unrollTrips, unrollBudget/size)
	}
	limit = max(limit, min(pick(wish == ir.UnrollFully, requestTrips, wish), requestTrips, requestBudget/size))
	// A loop that runs once grows nothing.
	count, _ := f.TripCount(loop, max(min(limit, (totalUnrolled-f.unrolled)/size), 1))
	f.unrolled += count.Trips * size
	return unrolling{loop, count}
}

// unroll replaces a loop by its iterations, in which the test goes on to stay.
func (c *loopCopier) unroll(u unrolling, stay *ir.Block) {
	c.forcedTo = stay
	entries := []ir.Edge{edgeInto(u.loop)}
	for trip := 0; len(entries) > 0; trip++ {
		c.forced = pick(trip == 0 && u.Guarded, nil, u.Test)
		if trip == u.Trips {
			c.forcedTo = otherSuccessor(u.Test, stay)
		}
		exits := c.Copy(u.loop.Blocks, entries...)
		entries = nil
		for _, exit := range exits {
			if exit.To == u.loop.Header {
				entries = append(entries, exit)
			} else {
				exit.Connect(exit.To)
			}
		}
	}
}

// budgetsToFreeArrays gives a budget to the loops whose counters index a small private array that only counters index.
func budgetsToFreeArrays(f *function) []int {
	nest := f.Loops()
	budgets := make([]int, len(nest.Loops))
	if !f.HasAllocas() {
		return budgets
	}
	vars := f.variables()
	steps, staysInMemory := map[*ir.Loop][]*variable{}, map[*ir.Loop]bool{}
	for v := range f.Values {
		array := vars.placeOf(v).variable
		if v.Op != ir.OpPtrAdd || array == nil {
			continue
		}
		loops, decided := f.LoopsDeciding(v.Args[1])
		for _, loop := range loops {
			steps[loop] = append(steps[loop], array)
		}
		if !decided || array.alloca.Variable().Size > eagerArrayBytes {
			array.uses |= analysis.Escapes
		}
		if !decided {
			staysInMemory[nest.Of(v.Block)] = true
		}
	}
	for loop, arrays := range steps {
		if isSparse(loop, len(arrays)) {
			for _, array := range arrays {
				array.uses |= analysis.Escapes
			}
		}
	}
	for loop, arrays := range steps {
		if slices.ContainsFunc(arrays, func(array *variable) bool { return !array.uses.Has(beyondAccesses) }) {
			budgets[loop.Index] = pick(staysInMemory[loop], partialBudget, eagerBudget)
		}
	}
	return budgets
}

// isSparse reports whether a loop does so much between its steps into arrays that they may as well stay in memory.
func isSparse(loop *ir.Loop, steps int) bool {
	size := 0
	for _, b := range loop.Blocks {
		size += len(b.Values)
	}
	return loop.Header.Unroll == 0 && size > sparseSize*steps
}
