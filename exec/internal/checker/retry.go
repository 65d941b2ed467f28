package checker

import "github.com/weftcl/weft/internal/ir"

// A compare-exchange loop starts with a plain read, which races with the updates of others. That does no
// harm, as the exchange fails if the value was stale. The same holds for a read that spares an atomic_min.

// history is a work-item's last plain reads of shared memory.
type history struct {
	reads [8]struct {
		place
		site *site
	}
	next int
}

func (h *history) add(where place, s *site) {
	last := &h.reads[h.next%len(h.reads)]
	last.place, last.site = where, s
	h.next++
}

// confirm excuses the reads of a place.
func (h *history) confirm(where place) {
	for _, read := range h.reads {
		if read.place == where {
			read.site.retried = true
		}
	}
}

// confirms reports whether v is an update that does the right thing even after a stale read.
func confirms(v *ir.Value) bool {
	if v.Op != ir.OpAtomic {
		return v.Op == ir.OpCmpXchg
	}
	switch ir.AtomicOp(v.Aux) {
	case ir.AtomicSMin, ir.AtomicSMax, ir.AtomicUMin, ir.AtomicUMax, ir.AtomicFMin, ir.AtomicFMax:
		return true
	}
	return false
}

// mayRetry reports whether the kernel has such an update, without which no history is kept.
func mayRetry(kernel *ir.Func) bool {
	for _, f := range kernel.CallTree() {
		for v := range f.Values {
			if confirms(v) {
				return true
			}
		}
	}
	return false
}
