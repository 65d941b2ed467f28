package regions

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/exec/internal/spmd/rule"
	"github.com/weftcl/weft/internal/ir"
)

// Slot coalescing. A sum that goes round a loop of barriers is a phi at one barrier and that phi's input at the next. If
// the two never cross the same barrier they share a slot, and a region that only hands the sum on leaves it where it is:
//
//	region 2:  sum = slot1; next = sum + ...; slot2 = next            sum = slot1; next = sum + ...; slot1 = next
//	region 3:  slot1 = slot2; fill the tile                   =>      fill the tile

// maxCoalescedBarriers is as many as one word has bits for.
const maxCoalescedBarriers = 64

// coalesce returns, for some of the saved values, another whose slot it shares and which has no entry itself.
func (c *cut) coalesce(saved []*ir.Value) (hosts map[*ir.Value]*ir.Value) {
	if len(c.barriers) > maxCoalescedBarriers || !c.kernel.Rules.Has(rule.CoalesceSlots) {
		return nil
	}
	slotted, crosses := valueSet{}, map[*ir.Value]uint64{}
	for _, v := range saved {
		if !c.shared[v] {
			c.add(slotted, v)
		}
	}
	for i, stop := range c.barriers {
		for _, v := range c.crossing(stop, slotted) {
			crosses[v] |= 1 << i
		}
	}
	hosts = map[*ir.Value]*ir.Value{}
	hostOf := func(v *ir.Value) *ir.Value {
		for hosts[v] != nil {
			v = hosts[v]
		}
		return v
	}
	for _, phi := range saved {
		for i := 0; phi.Op == ir.OpPhi && i < len(phi.Args); i++ {
			host, guest := hostOf(phi), hostOf(phi.Args[i])
			if crosses[host] != 0 && crosses[guest] != 0 && crosses[host]&crosses[guest] == 0 {
				hosts[guest], crosses[host] = host, crosses[host]|crosses[guest]
			}
		}
	}
	for guest := range hosts {
		hosts[guest] = hostOf(guest)
	}
	return hosts
}

func (x *extractor) loadSlot(v *ir.Value) *ir.Value {
	loaded := LoadValue(x.out, v.Type, x.slotOf(v))
	x.slotAccesses[loaded] = x.cut.slots[v]
	return loaded
}

func (x *extractor) storeSlot(v *ir.Value) {
	x.slotAccesses[storeValue(x.out, x.slotOf(v), x.form(v))] = x.cut.slots[v]
}

// dropIdleStores removes those that put back what their slot still holds. No path through a region stores to a slot twice.
func (x *extractor) dropIdleStores() {
	homes := map[*ir.Value]*ir.Block{}
	for store, slot := range x.slotAccesses {
		if store.Op != ir.OpStore {
			continue
		}
		if from, isRestored := x.slotAccesses[store.Args[1]]; isRestored && from == slot {
			homes[store.Args[1]] = nil
			store.Remove()
		}
	}
	if len(homes) > 0 {
		x.out.Sweep()
		sinkLoads(x.out.Func, homes)
	}
}

// sinkLoads moves each load that is a key of homes to where it is needed, which is mostly after the last trip round the barriers.
func sinkLoads(f *ir.Func, homes map[*ir.Value]*ir.Block) {
	dominators := ir.Dominators(f)
	loops := ir.Loops(dominators)
	if loops.Irreducible {
		return
	}
	for v := range f.Values {
		for i, arg := range v.Args {
			if home, isLoad := homes[arg]; isLoad {
				homes[arg] = dominators.Common(cmp.Or(home, v.UseBlock(i)), v.UseBlock(i))
			}
		}
	}
	moved := map[*ir.Block][]*ir.Value{}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(load *ir.Value) bool {
			home := homes[load]
			for home != nil && home != b && loops.Of(home) != nil {
				home = dominators.Parent(home)
			}
			if home == nil || home == b {
				return false
			}
			load.Block, moved[home] = home, append(moved[home], load)
			return true
		})
	}
	for home, loads := range moved {
		home.Values = slices.Insert(home.Values, len(home.Phis()), loads...)
	}
}
