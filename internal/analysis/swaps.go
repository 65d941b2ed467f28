package analysis

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Swaps that need not fail. A compare-and-swap fails only if its word is not as the work-item last saw it. Nothing obliges
// another work-item to come in between, so the compiler may take the look and the swap as one step.

// maxSwapDistance bounds the values between a load and its swap.
const maxSwapDistance = 64

// WithoutBitcast returns the value whose bits v has.
func WithoutBitcast(v *ir.Value) *ir.Value {
	if v.Op == ir.OpBitcast {
		return v.Args[0]
	}
	return v
}

// SeenBy returns the load or the phi that a compare-and-swap expects, if the word as it is just before the swap may take
// its place. Otherwise it returns nil.
func (f *Func) SeenBy(swap *ir.Value) *ir.Value {
	if seen := WithoutBitcast(swap.Args[1]); followsLoad(swap, seen) || f.retriesUntilDone(swap, seen) {
		return seen
	}
	return nil
}

// followsLoad reports whether seen is a load of the swap's word, from which one path without effects leads to the swap.
func followsLoad(swap, seen *ir.Value) bool {
	if seen.Op != ir.OpLoad || seen.Args[0] != swap.Args[0] {
		return false
	}
	b := swap.Block
	before := b.Values[:slices.Index(b.Values, swap)]
	for range maxSwapDistance {
		if len(before) == 0 {
			if len(b.Preds) != 1 {
				return false
			}
			b = b.Preds[0]
			before = b.Values[:len(b.Values)-1]
			continue
		}
		last := before[len(before)-1]
		if last == seen || last.HasEffects() || last.Op.Is(ir.Lockstep) {
			return last == seen
		}
		before = before[:len(before)-1]
	}
	return false
}

// retriesUntilDone reports whether seen is all that goes round a loop which only the swap's success leaves. Its first
// guess then does not matter, since a failure changes nothing.
func (f *Func) retriesUntilDone(swap, seen *ir.Value) bool {
	loop := f.Loops().Of(swap.Block)
	if loop == nil || !slices.Equal(loop.Header.Phis(), []*ir.Value{seen}) {
		return false
	}
	isOtherSwap := func(v *ir.Value) bool { return v.Op == ir.OpCmpXchg && v != swap }
	return loop.NumExits() == 1 && f.OnlyRetries(loop) && !ir.Any(loop.Values, isOtherSwap)
}
