package rewrite

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/kernel"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/opt"
)

// maxRetryResults bounds what an outlined loop returns, each as a lane of an I64 vector.
const maxRetryResults = 8

// OutlineRetries moves each loop that only repeats a compare-and-swap into a function that the lanes call in turn, so
// that the rest of the kernel can still run in lanes. Lanes that retried together would make each other fail.
//
//	do old = *p; while (cmpxchg(p, old, old + x) != old);      =>      old = loop(p, x);
func OutlineRetries(k *kernel.Kernel) {
	for _, f := range k.Func.CallTree() {
		known := k.Analyses(f)
		if !known.Effects().Has(analysis.Swaps) || known.Loops().Irreducible {
			continue
		}
		outliners := slices.DeleteFunc(newOutliners(known, known.OnlyRetries), func(o *outliner) bool {
			returnsPointer := slices.ContainsFunc(o.results, func(v *ir.Value) bool { return v.Type.IsPtr() })
			return len(o.exits) == 0 || len(o.results) >= maxRetryResults || returnsPointer
		})
		for _, callee := range outline(f, outliners) {
			k.Program.Serial[callee] = true
			settleLocalSwaps(k, callee)
		}
		k.Changed(f)
	}
}

// settleLocalSwaps removes the retries on local memory, which nothing else can change while one lane has its turn:
//
//	do old = *p; while (cmpxchg(p, old, f(old)) != old);      =>      *p = f(*p);
func settleLocalSwaps(k *kernel.Kernel, loop *ir.Func) {
	var swap, seen *ir.Value
	for v := range loop.Values {
		if v.Op == ir.OpCmpXchg && v.Args[0].Type.Space == ir.SpaceLocal && seen == nil {
			swap, seen = v, k.Analyses(loop).SeenBy(v)
		}
	}
	if seen == nil {
		return
	}
	loop.Rewrite(func(b *ir.Builder, v *ir.Value) {
		switch v {
		case seen:
			v.ReplaceWith(b.Load(v.Type, swap.Args[0]))
		case swap:
			b.Store(v.Args[0], analysis.WithoutBitcast(v.Args[2]))
			v.ReplaceWith(v.Args[1])
		}
	})
	opt.Cleanup(loop, k.Instruments)
	k.Changed(loop)
}
