package widen

import "github.com/weftcl/weft/internal/ir"

// storeRun emits a store whose lanes follow each other and are all on. One that may go past the caches does so if the
// launch is large and the lanes start a cache line. It then asks for no memory, which would only fetch what is overwritten.
func (w *widener) storeRun(v, data *ir.Value) {
	first, join := w.scalar(v.Args[0]), (*ir.Block)(nil)
	if w.body.Prefetches.Bypasses[v] {
		cached := w.out.AddBlock()
		join = w.out.AddBlock()
		stray := w.out.Binary(ir.OpAnd, w.out.Emit(ir.OpPtrToInt, ir.I64, first), w.body.CachedBits)
		w.out.LeaveIf(w.out.BinaryInt(ir.OpNe, stray, 0), cached)
		w.out.Store(first, data).Flags = ir.NonTemporal
		w.out.Jump(join)
		w.out.Block = cached
	}
	w.prefetch(v, v.AccessSize())
	like(v, w.out.Store(first, data))
	if join != nil {
		w.out.Enter(join)
	}
}
