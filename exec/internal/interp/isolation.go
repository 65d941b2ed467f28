package interp

import "sync/atomic"

// Isolation marks a launch whose objects are private copies. It must leave the rest of the process alone,
// and nobody else will ever write what it waits for. Where it needs either, it notes that here and faults.
type Isolation struct {
	NeedsHostMemory, Stalled atomic.Bool
}

// clearVariable starts a private variable of an isolated launch at zero, which is what generated code most often
// has for a value that was never set. Storing a vector of which one component is unset is then no difference.
func (m *Machine) clearVariable(in *inst) {
	if m.launch.Isolation == nil {
		return
	}
	o := &m.objects[in.aux]
	for _, lane := range m.lanes {
		if !o.inRows {
			clear(o.bytes[m.copyOf(o, lane):][:o.size])
			continue
		}
		for k := range in.t.Len() {
			m.row(in.dst.at(k))[lane] = 0
		}
	}
}

// IsVirtual reports whether an address is of the interpreter's own making, and means nothing to the process.
func IsVirtual(address uint64) bool { return address&^(marker-1) == marker }
