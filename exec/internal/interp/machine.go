package interp

import (
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/weftcl/weft/exec/internal/abi"
	"github.com/weftcl/weft/internal/ir"
)

const (
	maxLanes = 64
	// A warp is narrowed until its private memory fits in warpMemory.
	warpMemory = 64 << 20
	// maxMemory bounds a machine's registers and private memory together.
	maxMemory = 1<<31 - 1
)

// ErrTooLarge means that a work-group needs more private memory than a machine may take.
var ErrTooLarge = errors.New("too much private memory")

// Launch is a program with its inputs. Machines only read it.
type Launch struct {
	Program *Program
	Header  *abi.Header // nil for a plain function, which runs as one work-item
	Params  []uint64    // the bits of each component of each parameter
	Objects []Object    // see Program.Address
	// Cancel, if not nil, stops the launch when it becomes true.
	Cancel *atomic.Bool
	Tracer Tracer // may be nil
	// Seed, unless zero, makes RunInTurn shuffle the work-groups, and run their work-items one by one.
	Seed uint64
	// HostMemory lets the program use addresses of the process, unchecked.
	HostMemory bool
	Isolation  *Isolation // may be nil
	// Print prints a record in the memory of one work-item, and returns the result of printf.
	Print func(record uint64, memory abi.Memory) int32
}

// Machine runs one work-group at a time, and keeps its storage for the next. The zero value is ready.
type Machine struct {
	launch Launch
	code   []inst
	random *rand.Rand // nil unless the order is shuffled

	width      int // lanes in a warp, and cells in a row
	cells      []uint64
	regions    [regionMask + 1]int // the first row of each
	objects    []mapping
	pins       []pin
	storage    []byte // private memory, then local
	localStart int
	spare      []byte

	groupIndex uint64
	group      [3]uint64
	size       [3]uint64 // of the group
	warps      []warp    // those of a group if they may wait for each other; else one, used in turn
	turns      []int     // the group's warps, in the order in which they run
	started    bool      // each has had a turn

	warp  *warp
	inst  *inst
	mask  uint64
	lanes []uint8 // those of mask
	spins int     // atomic and volatile reads since lanes last gave way
	polls int
	// stuck counts the turns in a row that ended by giving way, if work-items take turns.
	stuck int
	stall stallDetector

	// The rest serves an observer.
	observer    Observer
	sites       *siteTable
	poisoned    []uint64   // by row
	shadows     [][]shadow // by row and lane
	known       []byte     // beside storage
	origins     []Origin   // likewise, once needed
	byteShadows []shadow
	accesses    [2]locatedAccess
	strays      int
}

type row = [maxLanes]uint64

var oneItem = abi.Header{
	GlobalSize: [3]uint64{1, 1, 1}, LocalSize: [3]uint64{1, 1, 1}, NumGroups: [3]uint64{1, 1, 1}, WorkDim: 1,
}

// Call runs a plain function, whose pointers may be addresses of the process. The arguments and the result
// are the bits of each component.
func Call(f *ir.Func, args ...uint64) ([]uint64, error) {
	program, err := Translate(f)
	if err != nil {
		return nil, err
	}
	var m Machine
	if err := m.Run(&Launch{Program: program, Params: args, HostMemory: true}, 0, 1); err != nil {
		return nil, err
	}
	result := make([]uint64, f.Result.Len())
	for k := range result {
		result[k] = m.row(program.entry.result.at(k))[0]
	}
	return result, nil
}

// Run runs the work-groups whose linear indexes lie in [first, end). What stops a work-item is a *Fault.
func (m *Machine) Run(l *Launch, first, end uint64) (err error) {
	defer m.unbind()
	defer catch(&err)
	if err := m.bind(l); err != nil {
		return err
	}
	for index := first; index < end; index++ {
		m.startGroup(index)
		m.advance(0)
	}
	return nil
}

// unbind lets go of the launch's memory.
func (m *Machine) unbind() {
	m.launch, m.code, m.inst = Launch{}, nil, nil
	clear(m.objects)
}

func (m *Machine) bind(l *Launch) error {
	p := l.Program
	if len(l.Params) != p.numParams {
		return fmt.Errorf("got %d arguments for %d parameters", len(l.Params), p.numParams)
	}
	m.launch, m.code = *l, p.code
	if l.Header == nil {
		m.launch.Header = &oneItem
	}
	m.size = m.launch.Header.LocalSize
	items, itemBytes := m.groupSize(), p.entry.private+8*int64(p.entry.rows)
	m.width = int(max(1, min(int64(items), maxLanes, warpMemory/itemBytes)))
	if p.lockstep {
		m.width = ir.SubGroupSize
	} else if m.random != nil || p.takesTurns {
		m.width = 1
	}
	warps := 1
	if p.hasBarrier || p.maySpin && itemBytes*int64(items) <= warpMemory {
		warps = (items + m.width - 1) / m.width
	}
	if itemBytes > maxMemory/int64(warps*m.width) {
		return fmt.Errorf("%w: %d bytes for each of %d work-items", ErrTooLarge, itemBytes, warps*m.width)
	}
	m.warps = resize(m.warps, warps)
	m.regions[regionScratch] = len(p.constants)
	next := len(p.constants) + p.scratchRows
	for i := range m.warps {
		w := &m.warps[i]
		w.rows, w.resident, w.waiting = next, i*m.width, w.waiting[:0]
		next += p.entry.rows
	}
	m.cells = resize(m.cells, next*m.width+maxLanes) // rows overlap in a narrow warp, and the last needs room
	for i, bits := range p.constants {
		if i < p.numParams {
			bits = l.Params[i]
		}
		for lane := range m.width {
			m.cells[i*m.width+lane] = bits
		}
	}
	m.mapObjects(warps * m.width)
	return nil
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (m *Machine) groupSize() int { return int(m.size[0] * m.size[1] * m.size[2]) }

func (m *Machine) index(s slot) int { return m.regions[s&regionMask] + int(s>>indexShift) }

func (m *Machine) row(s slot) *row { return (*row)(m.cells[m.index(s)*m.width:]) }

func (m *Machine) activate(mask uint64) {
	if mask == m.mask {
		return
	}
	m.mask, m.lanes = mask, m.lanes[:0]
	for ; mask != 0; mask &= mask - 1 {
		m.lanes = append(m.lanes, uint8(bits.TrailingZeros64(mask)))
	}
}

// step runs an instruction that does not transfer control.
func (m *Machine) step(in *inst) {
	switch op := in.op; {
	case op == ir.OpCopy:
		m.copy(in)
	case op.Is(ir.Lanewise):
		m.lanewise(in)
		if op == ir.OpSelect && m.launch.Tracer != nil {
			m.traceChoice(in)
		}
	case op == ir.OpPtrAdd:
		m.ptrAdd(in)
	case op == ir.OpLoad:
		m.load(in)
	case op == ir.OpStore:
		m.store(in)
	case op == ir.OpAlloca:
		m.clearVariable(in)
	case op == ir.OpBitcast:
		m.bitcast(in)
	case op == ir.OpAny, op == ir.OpAll, op == ir.OpMaskBits:
		m.reduce(in)
	case op == ir.OpMemCopy, op == ir.OpMemZero:
		m.overwrite(in)
	case op == ir.OpAtomic, op == ir.OpCmpXchg:
		m.atomic(in)
	case op == ir.OpFence:
		fences.Add(1)
	case op.In(ir.ClassLaneAccess):
		m.perComponent(in)
	case op.Is(ir.Lockstep):
		m.subGroup(in)
	case op == ir.OpClock:
		m.readClock(in)
	case op == ir.OpPrintRecord:
		m.printRecord(in)
	case op == ir.OpInSpace:
		m.inSpace(in)
	case op.Is(ir.Query):
		m.query(in)
	default:
		m.fail(m.lanes[0], 0, "the interpreter cannot run "+op.String())
	}
}

func (m *Machine) query(in *inst) {
	h, dim, dst := m.launch.Header, in.aux, m.row(in.dst)
	var uniform uint64
	switch in.op {
	case ir.OpGlobalID:
		uniform = h.GlobalOffset[dim] + m.group[dim]*h.LocalSize[dim]
	case ir.OpGroupID:
		uniform = m.group[dim]
	case ir.OpGlobalSize:
		uniform = h.GlobalSize[dim]
	case ir.OpLocalSize:
		uniform = m.size[dim]
	case ir.OpEnqueuedSize:
		uniform = h.LocalSize[dim]
	case ir.OpGlobalOffset:
		uniform = h.GlobalOffset[dim]
	case ir.OpNumGroups:
		uniform = h.NumGroups[dim]
	case ir.OpWorkDim:
		uniform = h.WorkDim
	case ir.OpEnqueueLog:
		uniform = h.EnqueueLog
	}
	for _, lane := range m.lanes {
		answer := uniform
		if in.op == ir.OpGlobalID || in.op == ir.OpLocalID {
			answer += m.localID(lane, int(dim))
		}
		dst[lane] = in.t.Wrap(answer)
	}
}

func (m *Machine) localID(lane uint8, dim int) uint64 {
	size, item := &m.size, uint32(m.warp.first)+uint32(lane)
	for _, below := range size[:dim] {
		item /= uint32(below)
	}
	return uint64(item % uint32(size[dim]))
}
