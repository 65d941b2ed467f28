package plan

import (
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/regions"
	"github.com/weftcl/weft/internal/analysis"
	"github.com/weftcl/weft/internal/ir"
)

// A plain store first reads its cache line from memory. That is wasted on a line that is written whole, and is then pushed out
// before anything uses it. A non-temporal store goes past the caches instead. The plan only names the stores that may: whether
// they do depends on the size of the launch, since the next kernel should find a small result in the cache.

// lightKernel is the most operations in a kernel that may be waiting for memory rather than computing.
const lightKernel = 200

// traffic is what a kernel does with its buffers.
type traffic struct {
	read    map[uint64]int64 // the bytes that a work-item reads of each, by the index of its parameter
	written int64            // and those that it writes to all
	// mayBypass is set if the kernel is light, has no loop, and shows other threads nothing before it ends.
	mayBypass bool
}

func (p *Planner) surveyTraffic(all []*regions.Region) (t traffic) {
	const publishes = analysis.Volatile | analysis.Updates | analysis.Fences | analysis.Prints | analysis.Enqueues
	size := 0
	for _, r := range all {
		size += r.Func.Size()
	}
	isUnfit := func(r *regions.Region) bool {
		repeats := slices.ContainsFunc(r.Successors, func(next *regions.Region) bool { return next.Number <= r.Number })
		return repeats || len(p.k.Analyses(r.Func).Loops().Loops) > 0 || p.k.Has(r.Func, publishes)
	}
	if !p.k.Target.BypassesCaches || !p.k.Disjoint || size > lightKernel || slices.ContainsFunc(all, isUnfit) {
		return t
	}
	t = traffic{read: map[uint64]int64{}, mayBypass: true}
	for _, r := range all {
		for v := range r.Func.Values {
			switch buffer, ok := p.bufferOf(v); {
			case !ok:
			case v.Op == ir.OpLoad:
				t.read[buffer] += v.AccessSize()
			default:
				t.written += v.AccessSize()
			}
		}
	}
	return t
}

// bufferOf returns the index of the kernel's argument that v loads from or stores to, if that is a global pointer.
func (p *Planner) bufferOf(v *ir.Value) (index uint64, ok bool) {
	if !isLoadOrStore(v) || v.Args[0].Type.Space != ir.SpaceGlobal {
		return 0, false
	}
	root := p.k.Analyses(v.Block.Func).Root(v.Args[0])
	return root.Aux, root.Op == ir.OpParam && root.Aux < uint64(p.k.NumArgs)
}

// findBypasses notes the stores of a wide body that fill whole cache lines, in buffers that the kernel does not read.
func (r *regionPlanner) findBypasses(b *Body) {
	if !r.traffic.mayBypass || b.Mode != Lanes || !b.Wide {
		return
	}
	stores := map[*ir.Value]bool{}
	for v := range r.f.Values {
		buffer, ok := r.bufferOf(v)
		if !ok || r.traffic.read[buffer] > 0 || !b.Shapes.Mask(v.Block).Full {
			continue
		}
		address, isWhole := b.Shapes.Arg(v, 0), !v.DataType().IsVector() || r.k.WholeVectors
		isRun := isWhole && !address.IsVarying() && address.Stride == v.AccessSize()
		if isRun && address.Stride*int64(b.Width)%r.k.Target.Caches.Line == 0 {
			stores[v] = true
		}
	}
	if len(stores) == 0 {
		return
	}
	b.Bypass, b.Prefetches.Bypasses, b.Footprint = true, stores, r.traffic.written
	for _, bytes := range r.traffic.read {
		b.Footprint += min(bytes, r.traffic.written) // more than that is likely to be shared with its neighbours
	}
}
