package interp

import (
	"runtime/debug"
	"sync/atomic"
	"unsafe"

	"github.com/weftcl/weft/exec/internal/abi"
)

// hostBytes returns memory of the process that is in no object. It is nil unless the launch may use such
// memory, and the system allows the access.
func (m *Machine) hostBytes(kind AccessKind, address, size uint64) (bytes []byte) {
	mayBeMapped := address >= abi.Slack && address < marker && address+size <= uint64(^uintptr(0))
	if !m.launch.HostMemory || !mayBeMapped {
		return nil
	}
	if isolation := m.launch.Isolation; isolation != nil {
		isolation.NeedsHostMemory.Store(true)
		return nil
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	const smallestPage = 4096
	for at := address &^ 3; at < address+size; at = at&^(smallestPage-1) + smallestPage {
		if word := (*uint32)(abi.Pointer(at)); kind == Read {
			atomic.LoadUint32(word)
		} else {
			atomic.AddUint32(word, 0)
		}
	}
	return unsafe.Slice((*byte)(abi.Pointer(address)), size)
}
