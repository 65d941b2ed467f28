package opencl

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/khr"
)

// An origin is what a program was made from.
type origin uint8

const (
	fromSource origin = iota
	fromBinary
	fromLinking
	fromIL
)

// Program is source, SPIR-V or a binary, with what was built from it for each device.
type Program struct {
	object
	context *Context
	devices []*Device
	origin  origin
	source  []byte
	il      []byte

	mu          sync.Mutex
	builds      []build // one for each device
	kernels     int     // alive
	specialized *clc.SPIRV
}

// build is the state of a program on one device. All devices run the same code, so those that are built
// together share it.
type build struct {
	status    int32
	options   string
	byDefault bool // it was built from source with null for options
	log       string
	binary    *clc.Program // nil if there is none
	code      *executable  // nil unless an executable was built
}

// newProgram returns a program that is not built.
func (c *Context) newProgram(devices []*Device, from origin) *Program {
	c.hold()
	holdDevices(devices)
	p := &Program{context: c, devices: slices.Clone(devices), origin: from}
	p.builds = slices.Repeat([]build{{status: khr.BUILD_NONE}}, len(devices))
	p.create()
	return p
}

// NewProgram is clCreateProgramWithSource. A nil part is a null string.
func (c *Context) NewProgram(parts [][]byte) (*Program, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if len(parts) == 0 {
		return nil, invalidValue("the list of strings is empty")
	}
	var source []byte
	for i, text := range parts {
		if text == nil {
			return nil, invalidValue("string %d is null", i)
		}
		source = append(source, text...)
	}
	p := c.newProgram(c.devices, fromSource)
	p.source = source
	return p, nil
}

// NewProgramWithBinary is clCreateProgramWithBinary. statuses, unless nil, gets a code for each binary.
func (c *Context) NewProgramWithBinary(devices []*Device, binaries [][]byte, statuses []int32) (*Program, error) {
	if err := c.checkDevices(devices); err != nil {
		return nil, err
	}
	if len(binaries) != len(devices) {
		return nil, missing("the list of binaries or of their lengths")
	}
	loaded := make([]*clc.Program, len(devices))
	var first error
	for i, binary := range binaries {
		var failure *Error
		if loaded[i], failure = loadBinary(binary); failure != nil && first == nil {
			first = failure
		}
		if statuses != nil {
			statuses[i] = khr.SUCCESS
			if failure != nil {
				statuses[i] = failure.Code
			}
		}
	}
	if first != nil {
		return nil, first
	}
	return c.programOf(devices, loaded), nil
}

// Adopt is NewProgramWithBinary for all the context's devices and a program that is in memory already.
func (c *Context) Adopt(program *clc.Program) (*Program, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if program == nil {
		return nil, missing("the program")
	}
	return c.programOf(c.devices, slices.Repeat([]*clc.Program{program}, len(c.devices))), nil
}

// programOf returns a program that has a binary for each device.
func (c *Context) programOf(devices []*Device, binaries []*clc.Program) *Program {
	p := c.newProgram(devices, fromBinary)
	for i, binary := range binaries {
		// Hosts are meant to build an executable binary before they use it, but some do not.
		p.builds[i].binary, p.builds[i].code = binary, c.load(binary)
		p.builds[i].code.hold()
	}
	return p
}

func loadBinary(binary []byte) (*clc.Program, *Error) {
	if len(binary) == 0 {
		return nil, newError(khr.INVALID_VALUE, "a binary is null or empty")
	}
	program, err := clc.Load(bytes.Clone(binary))
	if err != nil {
		return nil, &Error{Code: khr.INVALID_BINARY, Reason: err}
	}
	return program, nil
}

func (p *Program) owner() *Context { return p.context }

func (*Program) invalidCode() int32 { return khr.INVALID_PROGRAM }

func (p *Program) check() error {
	if p == nil || !p.alive() {
		return invalidHandle(p.invalidCode(), "program")
	}
	return nil
}

func (p *Program) destroy() {
	for _, b := range p.builds {
		b.code.drop()
	}
	dropDevices(p.devices)
	drop(p.context)
}

// anyExecutable returns the code of the first device that has some. It is called with the lock held.
func (p *Program) anyExecutable() (*executable, error) {
	for _, b := range p.builds {
		if b.code != nil {
			return b.code, nil
		}
	}
	return nil, Errorf(khr.INVALID_PROGRAM_EXECUTABLE, "no executable has been built from the program")
}

// Info is clGetProgramInfo.
func (p *Program) Info(name uint32) (any, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch name {
	case khr.PROGRAM_REFERENCE_COUNT:
		return p.referenceCount(), nil
	case khr.PROGRAM_CONTEXT:
		return p.context, nil
	case khr.PROGRAM_NUM_DEVICES:
		return uint32(len(p.devices)), nil
	case khr.PROGRAM_DEVICES:
		return p.devices, nil
	case khr.PROGRAM_SOURCE:
		return string(p.source), nil
	case khr.PROGRAM_IL:
		return append([]byte{}, p.il...), nil
	case khr.PROGRAM_BINARIES:
		return p.binaries(), nil
	case khr.PROGRAM_BINARY_SIZES:
		var sizes []uintptr
		for _, binary := range p.binaries() {
			sizes = append(sizes, uintptr(len(binary)))
		}
		return sizes, nil
	case khr.PROGRAM_NUM_KERNELS, khr.PROGRAM_KERNEL_NAMES,
		khr.PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, khr.PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
		return p.executableInfo(name)
	}
	return nil, unknownQuery(name)
}

func (p *Program) executableInfo(name uint32) (any, error) {
	code, err := p.anyExecutable()
	switch {
	case err != nil:
		return nil, err
	case name == khr.PROGRAM_NUM_KERNELS:
		return uintptr(len(code.kernels)), nil
	case name == khr.PROGRAM_KERNEL_NAMES:
		return strings.Join(code.kernelNames(), ";"), nil
	}
	return false, nil
}

func (p *Program) binaries() Binaries {
	binaries := make(Binaries, len(p.builds))
	for i, b := range p.builds {
		if b.binary != nil {
			binaries[i] = b.binary.Binary()
		}
	}
	return binaries
}

// buildFor returns the state of the program on a device.
func (p *Program) buildFor(device *Device) (build, error) {
	if err := p.check(); err != nil {
		return build{}, err
	}
	i, err := device.findIn(p.devices, "program")
	if err != nil {
		return build{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.builds[i], nil
}

// BuildInfo is clGetProgramBuildInfo.
func (p *Program) BuildInfo(device *Device, name uint32) (any, error) {
	b, err := p.buildFor(device)
	if err != nil {
		return nil, err
	}
	switch name {
	case khr.PROGRAM_BUILD_STATUS:
		return b.status, nil
	case khr.PROGRAM_BUILD_OPTIONS:
		return b.options, nil
	case khr.PROGRAM_BUILD_LOG:
		return b.log, nil
	case khr.PROGRAM_BINARY_TYPE:
		return b.binaryType(), nil
	case khr.PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
		return uintptr(b.variableBytes()), nil
	}
	return nil, unknownQuery(name)
}

// hasArgInfo reports whether clGetKernelArgInfo answers. The compiler always keeps the information, but
// the specification gives it only with the option, and piglit demands the error after any other options.
func (p *Program) hasArgInfo() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.builds, func(b build) bool { return b.byDefault || b.binary != nil && b.binary.ArgInfo() })
}

const argInfoOption = "-cl-kernel-arg-info"

func (b build) binaryType() uint32 {
	switch {
	case b.binary == nil:
		return khr.PROGRAM_BINARY_TYPE_NONE
	case b.binary.Kind() == clc.Object:
		return khr.PROGRAM_BINARY_TYPE_COMPILED_OBJECT
	case b.binary.Kind() == clc.Library:
		return khr.PROGRAM_BINARY_TYPE_LIBRARY
	}
	return khr.PROGRAM_BINARY_TYPE_EXECUTABLE
}
