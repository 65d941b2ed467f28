package interp

import (
	"fmt"

	"github.com/weftcl/weft/internal/ir"
)

// Fault says why a work-item could not go on.
type Fault struct {
	Reason   string
	Address  uint64
	GlobalID [3]uint64
	// Pos is where the work-item stood in the user's code, or nil.
	Pos       *ir.Pos
	Cancelled bool
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%v: work-item %v: %s", f.Pos, f.GlobalID, f.Reason)
}

func (m *Machine) fault(lane uint8, address uint64, reason string) *Fault {
	f, h := &Fault{Reason: reason, Address: address}, m.launch.Header
	for in := m.inst; in != nil && f.Pos == nil; in = m.caller(in, lane) {
		f.Pos = in.value.Pos
	}
	for dim := range f.GlobalID {
		f.GlobalID[dim] = h.GlobalOffset[dim] + m.group[dim]*h.LocalSize[dim] + m.localID(lane, dim)
	}
	return f
}

// fail unwinds the machine to Run.
func (m *Machine) fail(lane uint8, address uint64, reason string) {
	panic(m.fault(lane, address, reason))
}

// catch, when deferred, turns the fault that unwound a machine into an error.
func catch(err *error) {
	switch stop := recover().(type) {
	case nil:
	case *Fault:
		*err = stop
	default:
		panic(stop)
	}
}
