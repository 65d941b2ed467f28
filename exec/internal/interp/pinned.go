package interp

import (
	"cmp"
	"slices"

	"github.com/weftcl/weft/exec/internal/abi"
)

// pin is where a pinned object lies in the process.
type pin struct {
	start, end uint64
	id         int
}

// findPins lists the pinned objects by address.
func (m *Machine) findPins() {
	m.pins = m.pins[:0]
	for id := range m.objects {
		if o := m.objects[id].Object; o.Pinned {
			start := cmp.Or(o.Original, abi.Address(o.Bytes))
			m.pins = append(m.pins, pin{start, start + uint64(len(o.Bytes)), id})
		}
	}
	slices.SortFunc(m.pins, func(a, b pin) int { return cmp.Compare(a.start, b.start) })
}

// virtual turns an address in or near a pinned object into one that names the object. Between two
// objects, the nearer is meant.
func (m *Machine) virtual(address uint64) uint64 {
	if address >= marker {
		return address
	}
	next, _ := slices.BinarySearchFunc(m.pins, address+1, func(p pin, address uint64) int { return cmp.Compare(p.start, address) })
	virtual, nearest := address, uint64(abi.Slack)+1
	for _, p := range m.pins[max(next-1, 0):min(next+1, len(m.pins))] {
		if distance := max(p.start, address) - min(p.end, address); distance < nearest {
			virtual, nearest = addressOf(p.id)+address-p.start, distance
		}
	}
	return virtual
}
