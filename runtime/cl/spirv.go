package cl

import (
	"maps"
	"slices"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// BuildSPIRV makes an executable from a SPIR-V module. constants, which may be nil, sets specialization
// constants by their IDs, each to a bool or to any Go number that its type can hold.
func (c *Context) BuildSPIRV(module []byte, options string, constants map[uint32]any) (*Program, error) {
	program, err := c.get().NewProgramWithIL(module)
	if err != nil {
		return c.wrap("clCreateProgramWithIL", nil, err)
	}
	if err := specialize(program, module, constants); err != nil {
		return c.wrap("clSetProgramSpecializationConstant", program, err)
	}
	return c.wrap("clBuildProgram", program, program.Build(nil, options))
}

func specialize(program *opencl.Program, module []byte, constants map[uint32]any) error {
	if len(constants) == 0 {
		return nil
	}
	parsed, err := clc.ParseSPIRV(module)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(constants)) {
		var value []byte
		if layout := parsed.ConstantType(id); layout != nil { // or else the program says that there is none
			if value, err = encode(layout, constants[id]); err != nil {
				return opencl.Errorf(khr.INVALID_VALUE, "specialization constant %d (%s) cannot take %T: %v", id, layout.Scalar, constants[id], err)
			}
		}
		if err := program.SetSpecializationConstant(id, value); err != nil {
			return err
		}
	}
	return nil
}
