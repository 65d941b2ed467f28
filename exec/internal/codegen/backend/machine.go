// Package backend is what the back ends share: the image of constants and functions, the walk that selects
// instructions for a function, its phis, calls and addresses, the planning of moves between lanes, and
// the walk that emits its blocks. A back end supplies a Target and a Machine.
//
// A scalar integer lies in the low bits of a general register, with anything above them, and a Bool
// is 0 or 1. Floats and vectors lie in vector registers as package split says, and so do masks unless the
// target has registers for them. Calls within an image pass everything in memory, at the bottom of the
// caller's frame, and keep no register.
package backend

import (
	"sync"

	"github.com/weftcl/weft/exec/internal/codegen/expand"
	"github.com/weftcl/weft/exec/internal/codegen/mir"
	"github.com/weftcl/weft/exec/internal/codegen/split"
	"github.com/weftcl/weft/exec/internal/target"
	"github.com/weftcl/weft/internal/ir"
)

// Target describes a machine, and names the instructions that every one has.
type Target struct {
	mir.Target
	Native         expand.Machine
	VectorBytes    int
	MaskBytes      uint8 // of a mask register, if there are any
	EntryRegisters [4]mir.Reg

	Integer     mir.Opcode // gives Imm
	Literal     mir.Opcode // (Memory) gives a vector constant; Imm may be AllZeros or AllOnes
	LoadPointer mir.Opcode // (Memory) gives 64 bits in a general register
	Argument    mir.Opcode // gives what register Imm holds at the entry
	Jump        mir.Opcode
	Branch      mir.Opcode // Imm is a condition
	Return      mir.Opcode // (result), of the entry only
	Call        mir.Opcode // Imm is the callee's index
	HostCall    mir.Opcode // a Call of the function that the control block names
	Poll        mir.Opcode
	Clock       mir.Opcode
}

// Tables returns a function that gives the Target for a description, and builds it on first use.
func Tables(build func(*target.Target) *Target) func(*target.Target) *Target {
	var mu sync.Mutex
	tables := map[*target.Target]*Target{}
	return func(t *target.Target) *Target {
		mu.Lock()
		defer mu.Unlock()
		if tables[t] == nil {
			tables[t] = build(t)
		}
		return tables[t]
	}
}

// Machine is the half of selection that knows the instructions.
type Machine interface {
	// Scalar translates arithmetic, a conversion or a test of a mask whose result is a scalar.
	Scalar(v *ir.Value) mir.Value
	// Vector translates a lanewise operation on vectors.
	Vector(v *ir.Value) []mir.Value
	// Memory translates an access, an atomic update, a fence or a prefetch, and Lanes an access per lane. Both define their result.
	Memory(v *ir.Value)
	Lanes(a expand.Access)
	// Condition sets the flags from a Bool, and returns what holds if it is true.
	Condition(v *ir.Value) int

	// Extend widens an integer to 64 bits.
	Extend(v *ir.Value, signed bool) mir.Value
	// Scaled returns an index register and a scale that an address can hold, with the product index*scale.
	Scaled(index mir.Value, scale int64) (mir.Value, uint8)
	// Pointer returns an address in a register.
	Pointer(at mir.Address) mir.Value
	// LoadRegister and StoreRegister move a whole register of the given size.
	LoadRegister(class mir.Class, size uint8, at mir.Address) mir.Value
	StoreRegister(r mir.Value, size uint8, at mir.Address)

	// Permute returns a register that starts with the given words.
	Permute(words []Word) mir.Value
	// Broadcast returns a register with a scalar that is no constant in every lane. A Bool fills its lanes.
	Broadcast(scalar *ir.Value, size uint8) mir.Value
	// ToVector returns such a scalar, from a general register, in the first lane. A Bool fills a wide lane.
	ToVector(scalar *ir.Value) mir.Value
	// ToScalar returns a scalar of type t whose lane is the given words of one register.
	ToScalar(words []Word, t ir.Type) mir.Value
	// SignExtend makes the narrow lanes of some registers wide.
	SignExtend(parts []mir.Value, to split.Shape) []mir.Value
	// Unpack gives each of the small integers at the start of x a lane, and Pack does the opposite.
	Unpack(x mir.Value, elemSize int, size uint8, signed bool) mir.Value
	Pack(x mir.Value, elemSize int, size uint8) mir.Value
}

// MaskFile is the rest of a Machine whose Target has mask registers.
type MaskFile interface {
	// UniformMask returns the register with a constant or a scalar Bool in every lane.
	UniformMask(v *ir.Value) mir.Value
	// ReshapeMask is Selector.Shaped for a shape other than that of v.
	ReshapeMask(v *ir.Value, shape split.Shape) []mir.Value
	// MaskToLanes returns a mask in vector registers, and LanesToMask takes one with narrow lanes back.
	MaskToLanes(v *ir.Value, shape split.Shape) []mir.Value
	LanesToMask(r mir.Value, size uint8) mir.Value
	// MaskLane returns one lane of a register as a Bool.
	MaskLane(r mir.Value, lane int) mir.Value
}
