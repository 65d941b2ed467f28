package interp

import "github.com/weftcl/weft/internal/ir"

func (m *Machine) inSpace(in *inst) {
	pointer, d := m.row(in.a), m.row(in.dst)
	each(m.lanes, func(i uint8) {
		d[i] = 0
		if m.spaceOf(pointer[i]) == ir.Space(in.aux) {
			d[i] = 1
		}
	})
}

// spaceOf answers for OpInSpace.
func (m *Machine) spaceOf(address uint64) ir.Space {
	switch id, _ := m.Resolve(address); {
	case id == 0, m.objects[id].AsGlobal:
		return ir.SpaceGlobal
	case m.objects[id].Space == ir.SpaceConstant:
		return ir.SpacePrivate
	default:
		return m.objects[id].Space
	}
}
