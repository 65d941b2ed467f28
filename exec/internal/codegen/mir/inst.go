// Package mir is the machine IR: a target's instructions in SSA form, one register to a value. It
// knows them only by their traits, so its passes and the register allocator serve every target.
package mir

import (
	"math/bits"

	"github.com/weftcl/weft/exec/internal/target"
)

// Value names an instruction and its result by its index in Func.Insts.
type Value int32

// Arguments that are not values.
const (
	None   Value = 0
	Memory Value = -1 // the instruction's memory operand
)

// Opcode is an instruction of the target, or one of those below.
type Opcode uint16

// The instructions that every target has.
const (
	Phi   Opcode = 0xff00 + iota
	Move         // (register or Memory) made by the register allocator
	Spill        // (Memory, register) likewise
)

// Class is a kind of register.
type Class uint8

// The classes.
const (
	NoResult Class = iota
	General
	Vector
	Mask // a bit for each lane; not every target has these
	NumClasses
)

// Traits are what passes know of an instruction.
type Traits uint16

// The traits.
const (
	Effects     Traits = 1 << iota // stays, and no memory access moves across it
	Reads                          // reads memory
	Copies                         // gives its operand unchanged, so a load may fold into its user
	Addresses                      // computes the address of its memory operand and touches nothing
	SetsFlags                      // has no other result, and stands just before its reader
	ReadsFlags                     // stands just after the instruction that sets them
	Constant                       // is in no block, and is repeated wherever it is needed
	Calls                          // clobbers every register
	PrefersTie                     // is shorter if the result replaces a Tied argument, but need not
	InMemory                       // takes its argument from memory, Imm bytes into the value
	FixedResult                    // gives its result in register Imm, which must be free
	Broadcasts                     // repeats its operand in every lane, so a load may fold into a user that can too
	Associative                    // on its two arguments, which also commute
)

// Area is what an address is relative to.
type Area uint8

// The areas. Only Pointer takes a base register, and Data takes no index either.
const (
	NoArea   Area = iota
	Pointer       // the base register
	Data          // the constants of the code image
	Locals        // the function's variables
	Spills        // the register allocator's slots
	Outgoing      // the arguments and results of the calls that the function makes
	Incoming      // the function's own arguments and result
)

// Address is a memory operand: the start of Area + Base + Index*Scale + Disp.
type Address struct {
	Area        Area
	Scale       uint8
	Base, Index Value
	Disp        int32
}

// Plus returns the address that lies some bytes further.
func (a Address) Plus(bytes int) Address {
	a.Disp += int32(bytes)
	return a
}

// The places in Operation.Args of the address's registers, which follow the ordinary arguments.
const (
	BaseArg = 4 + iota
	IndexArg
	NumArgs
)

// Operation is all that determines an instruction's result.
type Operation struct {
	Imm   int64
	Args  [NumArgs]Value
	Disp  int32
	Op    Opcode
	Size  uint8 // of the operation, in bytes; so many of the result's bytes have a meaning
	Area  Area
	Scale uint8
	// Broadcast makes the memory operand one element, which serves every lane.
	Broadcast bool
}

// Address returns the memory operand.
func (o *Operation) Address() Address {
	return Address{Area: o.Area, Scale: o.Scale, Base: o.Args[BaseArg], Index: o.Args[IndexArg], Disp: o.Disp}
}

// SetAddress replaces the memory operand.
func (o *Operation) SetAddress(a Address) {
	o.Area, o.Scale, o.Args[BaseArg], o.Args[IndexArg], o.Disp = a.Area, a.Scale, a.Base, a.Index, a.Disp
}

// Inst is an instruction in a function.
type Inst struct {
	Operation
	Traits Traits
	Class  Class
	// Slice says which lanes of a split vector the instruction works on: the first lane divided by
	// SliceLanes. It only guides the scheduler.
	Slice uint8
	Block int32 // an index in Func.Blocks, or -1 for a Constant
	Pos   int32 // an index in Func.Positions
}

// SliceLanes is the unit of Inst.Slice.
const SliceLanes = 4

// Is reports whether the instruction has any of the traits.
func (in *Inst) Is(traits Traits) bool { return in.Traits&traits != 0 }

// MinVectorBytes is the size of the smallest vector register.
const MinVectorBytes = 16

// Reg is a physical register. The target numbers all of its classes in one sequence.
type Reg uint8

// MaxRegs bounds the registers of a target.
const MaxRegs = 64

// Operands that are not registers.
const (
	NoReg     Reg = 0xff
	MemoryReg Reg = 0xfe // the instruction's memory operand
)

// RegSet is a set of registers.
type RegSet uint64

// Set returns the set of r alone, which is empty for NoReg and MemoryReg.
func (r Reg) Set() RegSet { return 1 << r }

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s&r.Set() != 0 }

// First returns the lowest register of a set that is not empty.
func (s RegSet) First() Reg { return Reg(bits.TrailingZeros64(uint64(s))) }

// Rest returns the set without its First.
func (s RegSet) Rest() RegSet { return s & (s - 1) }

// Len returns the number of registers.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// Placed is an instruction whose operands have their registers.
type Placed struct {
	Imm   int64
	Disp  int32
	Value Value // the instruction that it is, or that a Spill stores; None in a Move
	Op    Opcode
	Size  uint8
	Area  Area
	Scale uint8
	Dst   Reg
	Args  [NumArgs]Reg

	Broadcast bool
}

// OpInfo describes an opcode.
type OpInfo struct {
	Traits Traits
	Class  Class
	// Tied has bit i set if the result may replace argument i; one of those it must replace.
	// Foldable has bit i set if argument i may be the memory operand.
	Tied, Foldable uint8
	BroadcastBytes uint8  // the size of an element that the memory operand may repeat, or 0
	Latency        uint8  // in cycles, roughly
	Clobbers       RegSet // overwritten before the arguments are read
}

// Target is the instructions and registers of a machine.
type Target struct {
	Description *target.Target
	Ops         []OpInfo
	Registers   [NumClasses]RegSet // those that may be allocated
	SlotBytes   [NumClasses]int32
	// MemoryBytes returns how much an instruction would read through a memory operand.
	MemoryBytes func(*Operation) int
	OpName      func(Opcode) string
	RegName     func(Reg) string
}
