package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/cmd/weft/internal/array"
)

// buildSPIRV builds a module with the specialization constants of the flags.
func (f *sourceFlags) buildSPIRV(data []byte) (*clc.Program, error) {
	module, err := clc.ParseSPIRV(data)
	if err != nil {
		return nil, err
	}
	for _, assignment := range f.constants {
		if module, err = specialize(module, assignment); err != nil {
			return nil, fmt.Errorf("--constant %s: %v", assignment, err)
		}
	}
	return module.Build(f.options)
}

func specialize(module *clc.SPIRV, assignment string) (*clc.SPIRV, error) {
	name, text, found := strings.Cut(assignment, "=")
	id, err := strconv.ParseUint(name, 10, 32)
	if !found || err != nil {
		return nil, fmt.Errorf("%q is not of the form ID=VALUE", assignment)
	}
	layout := module.ConstantType(uint32(id))
	if layout == nil {
		return nil, fmt.Errorf("the module has no specialization constant %d", id)
	}
	if layout.Scalar == "bool" {
		text = strings.NewReplacer("true", "1", "false", "0").Replace(text)
	}
	value, err := array.Parse(array.ElementOf(layout), text)
	if err != nil {
		return nil, err
	}
	return module.Specialize(uint32(id), value.Bytes)
}
