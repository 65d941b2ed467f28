package regions

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// passReturned lets the work-items that have returned pass.
func (x *extractor) passReturned() {
	if x.region.Number == 1 || !slices.ContainsFunc(x.region.starts, x.cut.isPartial) {
		return
	}
	returned := x.out.AddBlock()
	ir.NewBuilder(returned).Return()
	alive := LoadValue(x.out, ir.Bool, x.cut.kernel.EmitSlot(x.out, x.cut.aliveSlot, 4))
	x.out.LeaveUnless(alive, returned)
	x.cut.kernel.Program.LikelyUniform[alive] = true
}

// findCrossing notes which of the values that come in are needed, and makes variables of all that the region
// defines in several places. A value that only passes through stays where it was saved.
func (x *extractor) findCrossing() {
	for _, b := range x.order {
		for _, v := range b.Values {
			x.cut.add(x.made, v)
			x.need(v)
			for _, arg := range v.Args {
				x.need(arg)
			}
			if x.copies[b.Block] > 1 {
				x.variables[v] = ir.NewVar(v.Type)
			}
		}
	}
	for _, from := range x.region.starts {
		for _, v := range x.cut.crossing(from, x.wanted) {
			if x.copies[v.Block] > 0 || x.region.isMerged() {
				x.variables[v] = ir.NewVar(v.Type)
			}
		}
	}
}

func (x *extractor) need(v *ir.Value) {
	if v.Block == nil || v.Type == ir.Void || x.needed[v] {
		return
	}
	x.cut.add(x.wanted, v)
	x.needed[v] = true
	if x.cut.isRecomputed(v) {
		for _, arg := range v.Args {
			x.need(arg)
		}
	}
}

// restore brings back the state at a barrier.
func (x *extractor) restore(from *barrier) {
	incoming, restored := x.cut.crossing(from, x.wanted), map[*ir.Value]bool{}
	for _, v := range incoming {
		if x.cut.isRecomputed(v) {
			continue
		}
		restored[v] = true
		if x.cut.shared[v] {
			x.define(v, x.importOf(x.cut.cellOwner(v)))
		} else {
			x.define(v, x.loadSlot(v))
		}
	}
	for _, v := range incoming {
		x.recompute(v, restored)
	}
}

func (x *extractor) importOf(v *ir.Value) *ir.Value {
	if x.imported[v] == nil {
		x.imported[v] = x.out.AddParam(v.Type)
		x.region.Imports = append(x.region.Imports, v)
	}
	return x.imported[v]
}

func (x *extractor) recompute(v *ir.Value, restored map[*ir.Value]bool) {
	if !x.needed[v] || restored[v] {
		return
	}
	restored[v] = true
	for _, arg := range v.Args {
		x.recompute(arg, restored)
	}
	x.copier.CopyValue(v)
}
