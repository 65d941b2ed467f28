package interp

import (
	"bytes"

	"github.com/weftcl/weft/exec/internal/abi"
)

func (m *Machine) printRecord(in *inst) {
	record, result := m.row(in.a), m.row(in.dst)
	for _, lane := range m.lanes {
		result[lane] = uint64(uint32(m.launch.Print(record[lane], laneMemory{m, lane})))
	}
	m.poll()
}

// laneMemory is the abi.Memory of one lane of the warp in hand.
type laneMemory struct {
	*Machine
	lane uint8
}

func (m laneMemory) Bytes(address uint64, size int) []byte {
	return m.access(Read, m.lane, address, uint64(size))
}

// String ends a string at the end of its object, at the latest.
func (m laneMemory) String(address uint64, limit int) []byte {
	id, offset := m.Resolve(address)
	if id == 0 && m.launch.HostMemory && address < marker {
		return abi.Process{}.String(address, limit)
	}
	o := &m.objects[id]
	if uint64(offset) >= o.size {
		return nil
	}
	rest := o.bytes[m.copyOf(o, m.lane):][offset:o.size]
	text, _, _ := bytes.Cut(rest[:min(limit, len(rest))], []byte{0})
	return text
}
