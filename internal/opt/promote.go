package opt

import "github.com/weftcl/weft/internal/ir"

// Promotion turns private variables into SSA values. One whose address goes only into accesses at constant offsets is cut
// into slots (see variables.go), and each slot becomes a variable of an ir.Renamer. An access that does not match its
// slots takes values apart or puts them together:
//
//	%v = alloca size 8
//	store %v, %pair                 =>     %y = extract f32 %pair [1]
//	%y = load f32 (%v + 4)

type promoter struct {
	*folder
	*variables
	renamer *ir.Renamer
}

func promote(f *function) bool {
	if !f.HasAllocas() {
		return false
	}
	changed := f.LimitFanIn()
	if changed {
		f.edgesChanged()
	}
	for f.HasAllocas() {
		vars := f.variables()
		if !vars.split() {
			break
		}
		p := promoter{folder: f.startFolding(nil), variables: vars}
		p.renamer = ir.NewRenamer(&p.Builder, f.Dominators(), len(vars.slots), func(slot int) ir.Type { return vars.slots[slot].t })
		if len(f.Blocks) > 1 {
			p.noteAccesses()
		}
		p.renamer.Rename(func(b *ir.Block) { p.rewriteBlock(b, p.rewrite) })
		f.sweep()
		f.ValuesChanged()
		changed = true
		// A variable whose address was kept in another may have come free.
		if !vars.holdsAddresses {
			break
		}
	}
	return changed
}

// noteAccesses tells the renamer where each slot is accessed. A write of part of a slot reads the rest.
func (p *promoter) noteAccesses() {
	for v := range p.Values {
		p.eachAccess(v, func(a access) {
			first, end := a.variable.overlapping(a.offset, a.size)
			for i := first; i < end; i++ {
				isPartial := a.offset > p.slots[i].offset || p.slots[i].end() > a.offset+a.size
				if !a.writes || isPartial {
					p.renamer.NoteRead(i, v.Block)
				}
				if a.writes {
					p.renamer.NoteWrite(i, v.Block)
				}
			}
		})
	}
}

// rewrite returns what replaces v if it accesses a promoted variable.
func (p *promoter) rewrite(v *ir.Value) *ir.Value {
	if !v.Op.In(ir.ClassAccess) {
		return nil // accesses still find their variables by the addresses, so those are left for dead code removal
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
			x = p.EmitAux(ir.OpLoad, t, 1, p.Offset(from, offset))
		}
		if target.variable != nil {
			p.write(target.plus(offset), x)
		} else {
			p.EmitAux(ir.OpStore, ir.Void, 1, p.Offset(to, offset), x)
		}
	})
}

func (p *promoter) read(at place, t ir.Type) *ir.Value {
	first, end := at.variable.overlapping(at.offset, int64(t.Size()))
	if end == first+1 {
		return p.extractBytes(p.renamer.Get(first), int(at.offset-p.slots[first].offset), t)
	}
	var parts []*ir.Value
	p.eachPiece(at, int64(t.Size()), func(offset int64, t ir.Type) { parts = append(parts, p.read(at.plus(offset), t)) })
	return p.joinBytes(t, parts)
}

func (p *promoter) write(at place, x *ir.Value) {
	first, end := at.variable.overlapping(at.offset, int64(x.Type.Size()))
	if end == first+1 {
		if slot := p.slots[first]; slot.t.Size() == x.Type.Size() {
			p.renamer.Set(first, p.reinterpret(slot.t, x))
		} else {
			p.renamer.Set(first, p.insertBytes(p.renamer.Get(first), int(at.offset-slot.offset), x))
		}
		return
	}
	p.eachPiece(at, int64(x.Type.Size()), func(offset int64, t ir.Type) { p.write(at.plus(offset), p.extractBytes(x, int(offset), t)) })
}
