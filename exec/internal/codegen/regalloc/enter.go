package regalloc

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/exec/internal/codegen/mir"
)

// enter decides what the registers hold at the start of b. It starts from the busiest predecessor,
// so that the others pay for any difference.
func (a *allocator) enter(b *mir.Block) {
	var primary *mir.Block
	for _, pred := range b.Preds {
		if pred.Index < b.Index && (primary == nil || pred.Frequency >= primary.Frequency) {
			primary = pred
		}
	}
	if primary == nil {
		return
	}
	from := &a.blocks[primary.Index].exit
	for set := from.used; set != 0; set = set.Rest() {
		if r := set.First(); a.next[from.holds[r]] != dead && a.Insts[from.holds[r]].Block != b.Index {
			a.assign(from.holds[r], r, from.dirty.Has(r))
		}
	}
	if len(b.Preds) > 1 {
		a.merge(b)
	}
	var wanted []mir.Value
	var excess pressure
	if b.IsHeader() {
		wanted, excess = a.chooseInvariants(b.Loop)
	}
	a.placePhis(b, primary, excess)
	for _, v := range wanted {
		if free := a.Target.Registers[a.Insts[v].Class] &^ a.used; free != 0 {
			a.assign(v, a.pick(v, free), false)
		}
	}
}

// merge spares the other predecessors a store of a value that stays in a register, and a load of one
// that may never be needed.
func (a *allocator) merge(b *mir.Block) {
	everywhere := a.used
	for _, pred := range b.Preds {
		if pred.Index >= b.Index || pred.Cold && !b.Cold {
			continue
		}
		from := &a.blocks[pred.Index].exit
		var held mir.RegSet
		for set := from.used; set != 0; set = set.Rest() {
			here := a.values[from.holds[set.First()]].reg.Set()
			held |= here
			if from.dirty.Has(set.First()) {
				a.dirty |= here
			}
		}
		everywhere &= held
	}
	for set := a.used &^ everywhere &^ a.dirty; set != 0; set = set.Rest() {
		if r := set.First(); !a.isPinned(r) {
			a.release(r)
		}
	}
}

// chooseInvariants gives the registers that the loop's own values leave over to the values from
// outside that it uses most. It drops the others, and returns the chosen ones that are in no register
// yet, and how many registers the loop's own values lack.
func (a *allocator) chooseInvariants(loop *mir.Loop) (wanted []mir.Value, excess pressure) {
	live := a.in[loop.Header.Index]
	var outer, needed pressure
	for _, u := range live {
		a.values[u.value].weight = 0
	}
	for _, phi := range loop.Header.Phis {
		a.values[phi.Value].weight = 0
	}
	peak, calls := a.weighUses(loop)
	candidates := a.scratch[:0]
	for _, u := range live {
		in, state := &a.Insts[u.value], &a.values[u.value]
		if !a.isReloadable(u.value) {
			outer[in.Class]++
		} else if !loop.Innermost {
			continue // its liveness does not reach across an inner loop
		}
		if state.weight >= loop.Header.Frequency {
			needed[in.Class]++
			candidates = append(candidates, u.value)
		} else if state.reg != mir.NoReg {
			candidates = append(candidates, u.value)
		}
	}
	slices.SortFunc(candidates, func(x, y mir.Value) int {
		return cmp.Or(cmp.Compare(a.values[y].weight, a.values[x].weight), cmp.Compare(a.next[x], a.next[y]), cmp.Compare(x, y))
	})
	var budget pressure
	for class := mir.General; class < mir.NumClasses; class++ {
		budget[class] = int32(a.Target.Registers[class].Len()) - (peak[class] - outer[class])
		if needed[class] > max(budget[class], 0) {
			budget[class]-- // for loading the others
		}
		if calls {
			budget[class] = -mir.MaxRegs
		}
		excess[class] = max(-budget[class], 0)
	}
	var keep mir.RegSet
	wanted = candidates[:0]
	for _, v := range candidates {
		if class := a.Insts[v].Class; budget[class] > 0 {
			budget[class]--
			keep |= a.values[v].reg.Set()
			if a.values[v].reg == mir.NoReg {
				wanted = append(wanted, v)
			}
		}
	}
	for a.used&^keep != 0 {
		a.release((a.used &^ keep).First())
	}
	a.scratch = candidates
	return wanted, excess
}

// weighUses adds up what the loop would pay for each value that is not in a register. It also returns
// the loop's peak pressure and whether it makes calls, apart from its cold blocks.
func (a *allocator) weighUses(loop *mir.Loop) (peak pressure, calls bool) {
	for _, b := range a.Blocks[loop.Header.Index : loop.Last.Index+1] {
		if b.Cold && !loop.Header.Cold {
			continue
		}
		state := &a.blocks[b.Index]
		calls = calls || state.calls
		for class, n := range state.pressure {
			peak[class] = max(peak[class], n)
		}
		for _, v := range b.Insts {
			in := &a.Insts[v]
			for i, arg := range in.Args {
				switch {
				case arg <= mir.None || in.Is(mir.InMemory):
				case in.Area == mir.NoArea && a.Info(in).Foldable&(1<<i) != 0:
					a.values[arg].weight += b.Frequency
				default:
					a.values[arg].weight += 2 * b.Frequency
				}
			}
		}
	}
	return peak, calls
}

// placePhis gives each phi a register, if possible that of its argument from primary, or leaves it in
// memory. A loop that lacks registers takes them from the phis that it uses least.
func (a *allocator) placePhis(b, primary *mir.Block, excess pressure) {
	if len(b.Phis) == 0 {
		return
	}
	var room, taken, count pressure
	for _, phi := range b.Phis {
		count[a.Insts[phi.Value].Class]++
	}
	for class, registers := range a.Target.Registers {
		room[class] = min(int32((registers &^ a.used).Len()), count[class]-excess[class])
	}
	slices.SortStableFunc(b.Phis, func(x, y mir.PhiNode) int {
		return cmp.Or(cmp.Compare(a.values[y.Value].weight, a.values[x.Value].weight), cmp.Compare(a.next[x.Value], a.next[y.Value]))
	})
	from, edge := &a.blocks[primary.Index].exit, b.PredIndex(primary)
	pending := make([]mir.Value, 0, mir.MaxRegs)
	for _, phi := range b.Phis {
		v, arg := phi.Value, phi.Args[edge]
		class, r := a.Insts[v].Class, from.find(arg)
		free := (a.Target.Registers[class] &^ a.used).Len() - len(pending)
		inMemory := !b.IsHeader() && r == mir.NoReg && !a.Insts[arg].Is(mir.Constant)
		atOnce := a.next[v] < soon && taken[class] < int32(a.Target.Registers[class].Len()/4) && excess[class] > 0
		noRoom := taken[class] >= room[class] && !atOnce
		notWorthLoading := inMemory && (a.next[v] >= loopExitDistance || free < spareRegisters)
		if noRoom || notWorthLoading {
			a.leaveInMemory(b, phi)
			continue
		}
		taken[class]++
		a.values[v].last = mir.NoReg
		if r != mir.NoReg && !a.used.Has(r) {
			a.assign(v, r, true)
		} else {
			pending = append(pending, v)
		}
	}
	for _, v := range pending {
		a.assign(v, a.pick(v, a.Target.Registers[a.Insts[v].Class]&^a.used), true)
	}
}

func (a *allocator) leaveInMemory(b *mir.Block, phi mir.PhiNode) {
	a.values[phi.Value].needsSlot = true
	for i, arg := range phi.Args {
		if b.Preds[i].Index >= b.Index {
			a.values[arg].boundForSlot = true
		}
	}
}

// find returns the register that holds v, or NoReg.
func (f *file) find(v mir.Value) mir.Reg {
	for set := f.used; set != 0; set = set.Rest() {
		if f.holds[set.First()] == v {
			return set.First()
		}
	}
	return mir.NoReg
}
