package opt

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// promoter turns the slots of private variables into SSA values (Cytron and others 1991).
type promoter struct {
	*folder
	*variables
	current []*ir.Value    // by slot: its value at this point, or nil if it has none
	undo    []assignment   // what current held before, for leaving a subtree of the dominator tree
	phis    [][]assignment // by block ID
}

type assignment struct {
	slot  int
	value *ir.Value
}

func promote(f *function) bool {
	changed := f.hasAllocas() && f.LimitFanIn()
	if changed {
		f.edgesChanged()
	}
	for f.hasAllocas() {
		vars := f.variables()
		if !vars.split() {
			break
		}
		p := promoter{folder: f.startFolding(nil), variables: vars, current: make([]*ir.Value, len(vars.slots))}
		if len(f.Blocks) > 1 {
			p.placePhis()
		}
		p.rename(f.Entry())
		f.sweep()
		changed = true
		// A variable whose address was kept in another may have come free.
		if !vars.holdsAddresses {
			break
		}
	}
	return changed
}

// lifetime is where a slot is accessed.
type lifetime struct {
	writers []*ir.Block
	exposed bool      // some block reads it before writing it
	start   *ir.Block // if not nil, this block begins by writing it, and dominates every access
}

func (p *promoter) lifetimes() []lifetime {
	dom, lives := p.Dominators(), make([]lifetime, len(p.slots))
	for v := range p.Values {
		p.eachAccess(v, func(a access) {
			first, end := a.variable.overlapping(a.offset, a.size)
			for i := first; i < end; i++ {
				life, b := &lives[i], v.Block
				written := len(life.writers) > 0 && life.writers[len(life.writers)-1] == b
				reads := !a.writes || a.offset > p.slots[i].offset || p.slots[i].end() > a.offset+a.size
				if life.exposed = life.exposed || reads && !written; !life.exposed && life.writers == nil {
					life.start = b
				} else if life.start != nil && !dom.Dominates(life.start, b) {
					life.start = nil
				}
				if a.writes && !written {
					life.writers = append(life.writers, b)
				}
			}
		})
	}
	return lives
}

// placePhis gives each slot a phi in the iterated dominance frontier of its writes, as far as it may be live there.
func (p *promoter) placePhis() {
	dom, frontiers := p.Dominators(), p.Dominators().Frontiers()
	p.phis = make([][]assignment, p.NumBlocks())
	lastPhi := make([]int, p.NumBlocks()) // the last slot to get one there, counted from 1
	for i, life := range p.lifetimes() {
		for work := life.writers; life.exposed && len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			for _, join := range frontiers[b.ID] {
				if lastPhi[join.ID] == i+1 || life.start != nil && !dom.Dominates(life.start, dom.Parent(join)) {
					continue
				}
				phi := p.draft(ir.OpPhi, p.slots[i].t)
				phi.Block, phi.Pos, phi.Args = join, nil, append(phi.Args, make([]*ir.Value, len(join.Preds))...)
				lastPhi[join.ID], p.phis[join.ID], work = i+1, append(p.phis[join.ID], assignment{i, phi}), append(work, join)
			}
		}
	}
}

func (p *promoter) assign(slot int, v *ir.Value) {
	if p.phis != nil {
		p.undo = append(p.undo, assignment{slot, p.current[slot]})
	}
	p.current[slot] = v
}

func (p *promoter) valueOf(slot int) *ir.Value {
	if p.current[slot] == nil {
		return p.Undef(p.slots[slot].t)
	}
	return p.current[slot]
}

func (p *promoter) rename(b *ir.Block) {
	if p.phis == nil {
		p.rewriteBlock(b, p.rewrite)
		return
	}
	mark := len(p.undo)
	phis := make([]*ir.Value, len(p.phis[b.ID]))
	for i, phi := range p.phis[b.ID] {
		p.assign(phi.slot, phi.value)
		phis[i] = phi.value
	}
	p.rewriteBlock(b, p.rewrite)
	b.Values = slices.Insert(b.Values, 0, phis...)
	for _, succ := range b.Succs {
		if waiting := p.phis[succ.ID]; len(waiting) > 0 {
			index := succ.PredIndex(b)
			for _, phi := range waiting {
				phi.value.Args[index] = p.valueOf(phi.slot)
			}
		}
	}
	for _, child := range p.Dominators().Children(b) {
		p.rename(child)
	}
	for _, earlier := range slices.Backward(p.undo[mark:]) {
		p.current[earlier.slot] = earlier.value
	}
	p.undo = p.undo[:mark]
}

// rewrite returns what replaces v if it addresses or accesses a promoted variable.
func (p *promoter) rewrite(v *ir.Value) *ir.Value {
	if p.promoted(v).variable != nil {
		// Accesses still find their variable by this value, so it is left for dead code removal.
		return nil
	}
	if len(v.Args) == 0 {
		return nil
	}
	target := p.promoted(v.Args[0])
	switch {
	case v.Op == ir.OpMemCopy:
		if source := p.promoted(v.Args[1]); target.variable == nil && source.variable == nil {
			return nil
		}
		p.copyBytes(v.Args[0], v.Args[1], int64(v.Aux))
	case target.variable == nil:
		return nil
	case v.Op == ir.OpLoad:
		return p.read(target, v.Type)
	case v.Op == ir.OpStore:
		p.write(target, v.Args[1])
	default:
		p.eachPiece(target, int64(v.Aux), func(offset int64, t ir.Type) { p.write(target.plus(offset), p.Const(t, 0)) })
	}
	return p.nothing(ir.Void)
}

// eachPiece cuts size bytes at a place along the edges of its slots, and skips the bytes that are in none.
func (p *promoter) eachPiece(at place, size int64, visit func(offset int64, t ir.Type)) {
	first, end := at.variable.overlapping(at.offset, size)
	for _, slot := range p.slots[first:end] {
		from, to := max(slot.offset, at.offset), min(slot.end(), at.offset+size)
		visit(from-at.offset, partType(slot.t, int(from-slot.offset), int(to-from)))
	}
}

func (p *promoter) copyBytes(to, from *ir.Value, size int64) {
	target, source := p.promoted(to), p.promoted(from)
	p.eachPiece(pick(target.variable != nil, target, source), size, func(offset int64, t ir.Type) {
		var x *ir.Value
		if source.variable != nil {
			x = p.read(source.plus(offset), t)
		} else {
			x = p.emitAux(ir.OpLoad, t, 1, p.offset(from, offset))
		}
		if target.variable != nil {
			p.write(target.plus(offset), x)
		} else {
			p.emitAux(ir.OpStore, ir.Void, 1, p.offset(to, offset), x)
		}
	})
}

func (p *promoter) read(at place, t ir.Type) *ir.Value {
	first, end := at.variable.overlapping(at.offset, int64(t.Size()))
	if end == first+1 {
		return p.extractBytes(p.valueOf(first), int(at.offset-p.slots[first].offset), t)
	}
	var parts []*ir.Value
	p.eachPiece(at, int64(t.Size()), func(offset int64, t ir.Type) { parts = append(parts, p.read(at.plus(offset), t)) })
	return p.joinBytes(t, parts)
}

func (p *promoter) write(at place, x *ir.Value) {
	first, end := at.variable.overlapping(at.offset, int64(x.Type.Size()))
	if end == first+1 {
		if slot := p.slots[first]; slot.t.Size() == x.Type.Size() {
			p.assign(first, p.reinterpret(slot.t, x))
		} else {
			p.assign(first, p.insertBytes(p.valueOf(first), int(at.offset-slot.offset), x))
		}
		return
	}
	p.eachPiece(at, int64(x.Type.Size()), func(offset int64, t ir.Type) { p.write(at.plus(offset), p.extractBytes(x, int(offset), t)) })
}
