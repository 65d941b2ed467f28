// Package spirv translates SPIR-V modules for OpenCL to IR.
//
// Parse checks only that the bytes are a sequence of instructions. Translate reads the declarations in order, and
// then the functions that the kernels reach. Each instruction has a rule in a table. What OpenCL C has a built-in
// for, a rule gives as a line of OpenCL C, so that both languages share one library.
//
// Nothing in a module is trusted: a rule reads its operands through methods that check them, and the first
// fault ends the translation.
package spirv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/ir"
)

// The limits, beside those that OpenCL C has on types and objects.
const (
	// MaxModuleSize bounds the bytes of a module.
	MaxModuleSize = 1 << 28
	// MaxID is the least that the specification lets a reader accept.
	MaxID = 1<<22 - 1
	// MaxInitialData bounds the bytes of all initial values, as a few nested constants can describe gigabytes.
	MaxInitialData = 1 << 26
)

const (
	magic       = 0x07230203
	headerWords = 5
	wordSize    = 4
)

// The opcodes that have a meaning outside their rules.
const (
	opLine              = 8
	opTypeBool          = 20
	opTypeInt           = 21
	opTypeFloat         = 22
	opSpecConstantTrue  = 48
	opSpecConstantFalse = 49
	opSpecConstant      = 50
	opFunctionParameter = 55
	opFunctionEnd       = 56
	opDecorate          = 71
	opLabel             = 248
)

// Module is a SPIR-V module. It never changes.
type Module struct {
	words []uint32
	specs []specConstant
}

// specConstant is a constant that the host may set.
type specConstant struct {
	id       uint32
	at, size int    // the word at which its instruction starts, and the bytes that the host gives
	typeCode uint16 // the opcode that declares its type
}

// HasMagic reports whether data starts as SPIR-V does, in either byte order.
func HasMagic(data []byte) bool { return byteOrder(data) != nil }

func byteOrder(data []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= wordSize && order.Uint32(data) == magic {
			return order
		}
	}
	return nil
}

// Parse copies a module, and checks its header and the lengths of its instructions.
func Parse(data []byte) (*Module, error) {
	order := byteOrder(data)
	switch {
	case bytes.HasPrefix(data, []byte("BC\xc0\xde")):
		return nil, errors.New("this is LLVM bitcode; llvm-spirv makes SPIR-V of it")
	case order == nil && bytes.Contains(data, []byte("OpCapability")):
		return nil, errors.New("this is SPIR-V assembly; spirv-as makes a module of it")
	case order == nil:
		return nil, fmt.Errorf("this is not SPIR-V, which starts with the number %#08x", magic)
	case len(data) > MaxModuleSize:
		return nil, fmt.Errorf("the module exceeds the limit of %d MiB", MaxModuleSize>>20)
	case len(data)%wordSize != 0 || len(data) <= headerWords*wordSize:
		return nil, fmt.Errorf("the module is cut short at offset %#x", len(data))
	}
	m := &Module{words: make([]uint32, len(data)/wordSize)}
	for i := range m.words {
		m.words[i] = order.Uint32(data[i*wordSize:])
	}
	if major, minor := m.words[1]>>16, uint8(m.words[1]>>8); major != 1 || minor >= feature.SPIRVMinorVersions {
		return nil, fmt.Errorf("the module is SPIR-V %d.%d, and Weft reads 1.0 to 1.%d", major, minor, feature.SPIRVMinorVersions-1)
	}
	for at := headerWords; at < len(m.words); at = m.after(at) {
		if next := m.after(at); next == at {
			return nil, fmt.Errorf("the instruction at offset %#x has a length of 0", at*wordSize)
		} else if next > len(m.words) {
			return nil, fmt.Errorf("the module is cut short in the instruction at offset %#x", at*wordSize)
		}
	}
	m.findSpecConstants()
	return m, nil
}

func (m *Module) opcode(at int) uint16 { return uint16(m.words[at]) }

// after returns where the next instruction starts.
func (m *Module) after(at int) int { return at + int(m.words[at]>>16) }

func (m *Module) operands(at int) []uint32 { return m.words[at+1 : m.after(at)] }

// findSpecConstants passes over what is malformed, which Translate will report.
func (m *Module) findSpecConstants() {
	ids, sizes, codes := map[uint32]uint32{}, map[uint32]int{}, map[uint32]uint16{}
	for at := headerWords; at < len(m.words); at = m.after(at) {
		switch code, w := m.opcode(at), m.operands(at); {
		case code == opDecorate && len(w) == 3 && decorationKind(w[1]) == decorationSpecID:
			ids[w[0]] = w[2]
		case code == opTypeBool && len(w) == 1:
			sizes[w[0]], codes[w[0]] = 1, code
		case (code == opTypeInt || code == opTypeFloat) && len(w) >= 2:
			sizes[w[0]], codes[w[0]] = int(w[1]/8), code
		case code >= opSpecConstantTrue && code <= opSpecConstant && len(w) >= 2:
			if id, ok := ids[w[1]]; ok && sizes[w[0]] > 0 {
				m.specs = append(m.specs, specConstant{id, at, sizes[w[0]], codes[w[0]]})
			}
		}
	}
}

// Bytes returns the module in little-endian order.
func (m *Module) Bytes() []byte {
	data := make([]byte, 0, len(m.words)*wordSize)
	for _, word := range m.words {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data
}

// ErrSpecID says that no specialization constant has the ID.
var ErrSpecID = errors.New("the module has no specialization constant with the ID")

// ConstantType returns the type of a specialization constant, or nil if there is none with the ID.
func (m *Module) ConstantType(id uint32) *ir.Layout {
	i := slices.IndexFunc(m.specs, func(s specConstant) bool { return s.id == id && s.size <= 2*wordSize })
	if i < 0 {
		return nil
	}
	s := m.specs[i]
	layout := &ir.Layout{Scalar: "bool", Size: int64(s.size), Align: int64(s.size), Len: 1}
	switch s.typeCode {
	case opTypeInt:
		layout.Scalar, layout.Signless = [...]string{1: "char", 2: "short", 4: "int", 8: "long"}[s.size], true
	case opTypeFloat:
		layout.Scalar = [...]string{2: "half", 4: "float", 8: "double"}[s.size]
	}
	return layout
}

// Specialize returns a module in which the specialization constants with an ID have another default value.
func (m *Module) Specialize(id uint32, value []byte) (*Module, error) {
	if !slices.ContainsFunc(m.specs, func(s specConstant) bool { return s.id == id }) {
		return nil, fmt.Errorf("%w %d", ErrSpecID, id)
	}
	var padded [2 * wordSize]byte
	copy(padded[:], value)
	literal := []uint32{binary.LittleEndian.Uint32(padded[:]), binary.LittleEndian.Uint32(padded[wordSize:])}
	special := &Module{words: slices.Clone(m.words), specs: m.specs}
	for _, s := range m.specs {
		switch first := &special.words[s.at]; {
		case s.id != id:
		case s.size != len(value):
			return nil, fmt.Errorf("the specialization constant %d has a size of %d, not %d", id, s.size, len(value))
		case m.opcode(s.at) == opSpecConstant:
			copy(special.operands(s.at)[2:], literal)
		case value[0] != 0:
			*first = *first&^0xffff | opSpecConstantTrue
		default:
			*first = *first&^0xffff | opSpecConstantFalse
		}
	}
	return special, nil
}
