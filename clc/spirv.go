package clc

import (
	"errors"

	"github.com/weftcl/weft/clc/internal/source"
	"github.com/weftcl/weft/clc/internal/spirv"
	"github.com/weftcl/weft/internal/ir"
)

// SPIRV is a SPIR-V module. It never changes.
type SPIRV struct{ module *spirv.Module }

// ParseSPIRV copies a module. It checks only that the bytes form instructions, of a version that Weft reads;
// Build and Compile find the other faults.
func ParseSPIRV(module []byte) (*SPIRV, error) {
	parsed, err := spirv.Parse(module)
	if err != nil {
		return nil, errorf(ErrSPIRV, "%v", err)
	}
	return &SPIRV{parsed}, nil
}

// ConstantType returns the type of a specialization constant, or nil if the module has none with the ID.
func (s *SPIRV) ConstantType(id uint32) *ir.Layout { return s.module.ConstantType(id) }

// Specialize returns a module in which a specialization constant has the given value, which is little-endian and
// has the constant's size. A bool takes one byte.
func (s *SPIRV) Specialize(id uint32, value []byte) (*SPIRV, error) {
	special, err := s.module.Specialize(id, value)
	switch {
	case errors.Is(err, spirv.ErrSpecID):
		return nil, errorf(ErrSpecID, "%v", err)
	case err != nil:
		return nil, errorf(nil, "%v", err)
	}
	return &SPIRV{special}, nil
}

// Compile translates the module to an Object.
func (s *SPIRV) Compile(options string) (*Program, error) { return s.compile(options, Object) }

// Build translates the module to an Executable.
func (s *SPIRV) Build(options string) (*Program, error) { return s.compile(options, Executable) }

func (s *SPIRV) compile(options string, kind Kind) (*Program, error) {
	in := &input{source: s.module.Bytes(), isSPIRV: true, options: options}
	return guarded(func() (*Program, error) { return in.compile(kind) })
}

// translateSPIRV returns nil after an error.
func (in *input) translateSPIRV(log *source.Log, o *options, kind Kind) (module *ir.Module) {
	parsed, err := spirv.Parse(in.source)
	if err == nil {
		module, err = parsed.Translate(spirv.Options{Separate: kind == Object, FastMath: o.unsafeMath && o.finiteMath})
	}
	if err != nil {
		log.Errorf(source.NoPos, "%v", err)
	}
	return module
}
