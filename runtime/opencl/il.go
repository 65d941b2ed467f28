package opencl

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/khr"
)

// NewProgramWithIL is clCreateProgramWithIL.
func (c *Context) NewProgramWithIL(il []byte) (*Program, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if len(il) == 0 {
		return nil, invalidValue("the module is null or empty")
	}
	module, err := clc.ParseSPIRV(il)
	if err != nil {
		return nil, refusal(khr.INVALID_VALUE, err)
	}
	p := c.newProgram(c.devices, fromIL)
	p.il, p.specialized = bytes.Clone(il), module
	return p, nil
}

// refusal turns a log of one line into an error of the API.
func refusal(code int32, err error) error {
	return Errorf(code, "%s", strings.TrimSpace(strings.TrimPrefix(err.Error(), "error: ")))
}

// SetSpecializationConstant is clSetProgramSpecializationConstant.
func (p *Program) SetSpecializationConstant(id uint32, value []byte) error {
	if err := p.check(); err != nil {
		return err
	}
	if p.origin != fromIL {
		return Errorf(khr.INVALID_PROGRAM, "the program was not made from SPIR-V")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	module, err := p.specialized.Specialize(id, value)
	switch {
	case errors.Is(err, clc.ErrSpecID):
		return refusal(khr.INVALID_SPEC_ID, err)
	case err != nil:
		return refusal(khr.INVALID_VALUE, err)
	}
	p.specialized = module
	return nil
}

// module returns the program's SPIR-V, with the constants that have been set so far.
func (p *Program) module() *clc.SPIRV {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.specialized
}

func intermediateLanguage(name uint32) any {
	switch name {
	case khr.DEVICE_IL_VERSION:
		var names []string
		for minor := range feature.SPIRVMinorVersions {
			names = append(names, fmt.Sprint("SPIR-V_1.", minor))
		}
		return strings.Join(names, " ")
	case khr.DEVICE_ILS_WITH_VERSION:
		var versions []NameVersion
		for minor := range feature.SPIRVMinorVersions {
			versions = append(versions, nameVersion("SPIR-V", feature.MakeVersion(1, minor, 0)))
		}
		return versions
	case khr.DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS:
		return instructionSetNames()
	case khr.DEVICE_SPIRV_EXTENSIONS:
		return extensionNames()
	case khr.DEVICE_SPIRV_CAPABILITIES:
		var numbers []uint32
		for _, capability := range feature.SPIRVCapabilities {
			if capability.Offered() {
				numbers = append(numbers, capability.Number)
			}
		}
		return numbers
	}
	return nil
}

var (
	instructionSetNames = sync.OnceValue(func() []uintptr { return lastingNames(feature.SPIRVInstructionSets) })
	extensionNames      = sync.OnceValue(func() []uintptr { return lastingNames(feature.SPIRVExtensions) })

	// lasting holds the strings whose addresses the host has, for as long as the process lives.
	lasting struct {
		sync.Mutex
		runtime.Pinner
	}
)

// lastingNames returns the addresses of C strings that name the offered items.
func lastingNames(items []feature.SPIRVItem) (addresses []uintptr) {
	lasting.Lock()
	defer lasting.Unlock()
	for _, item := range items {
		if item.Offered() {
			name := unsafe.SliceData([]byte(item.Name + "\x00"))
			lasting.Pin(name)
			addresses = append(addresses, uintptr(unsafe.Pointer(name)))
		}
	}
	return addresses
}
