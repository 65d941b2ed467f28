package opencl

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/process"
)

// executable is loaded code. Launches hold it, so a program may be rebuilt or released while they wait.
type executable struct {
	references atomic.Int32
	loaded     *exec.Program
	kernels    []*ir.Func
	enqueue    exec.Enqueue
}

// load returns the code of a binary, not yet held, or nil if the binary is no executable.
func (c *Context) load(binary *clc.Program) *executable {
	if binary.Kind() != clc.Executable {
		return nil
	}
	module := binary.Module()
	if c.session != nil {
		c.session.AddModule(module)
	}
	return &executable{
		loaded: c.platform.executor.Load(module), kernels: module.Kernels(),
		enqueue: exec.Enqueue{UniformGroups: binary.UniformWorkGroups(), ErrorCodes: binary.Debug()},
	}
}

func (e *executable) hold() {
	if e != nil {
		e.references.Add(1)
	}
}

func (e *executable) drop() {
	if e != nil && e.references.Add(-1) == 0 {
		e.loaded.Close()
	}
}

func (e *executable) kernelNames() []string {
	names := make([]string, len(e.kernels))
	for i, f := range e.kernels {
		names[i] = f.Name
	}
	return names
}

// A stage is one of the three calls that run the compiler, with the codes by which it fails.
type stage struct{ badOptions, failure int32 }

var (
	building  = stage{khr.INVALID_BUILD_OPTIONS, khr.BUILD_PROGRAM_FAILURE}
	compiling = stage{khr.INVALID_COMPILER_OPTIONS, khr.COMPILE_PROGRAM_FAILURE}
	linking   = stage{khr.INVALID_LINKER_OPTIONS, khr.LINK_PROGRAM_FAILURE}
)

// Build is clBuildProgram. Builds are too quick to be worth a thread: if the error is nil or Built says
// so, the caller may call the host's callback at once.
func (p *Program) Build(devices []*Device, options string) error {
	targets, err := p.beginBuild(devices, "built", fromSource, fromIL, fromBinary, fromLinking)
	if err != nil {
		return err
	}
	if p.origin == fromSource {
		binary, err := clc.Build(p.source, options)
		return p.endBuild(building, targets, options, binary, err)
	}
	if p.origin == fromIL {
		binary, err := p.module().Build(options)
		return p.endBuild(building, targets, options, binary, err)
	}
	var first error
	for _, i := range targets {
		binary, err := p.builds[i].binary.Build(options)
		if err = p.endBuild(building, []int{i}, options, binary, err); first == nil {
			first = err
		}
	}
	return first
}

// BuildByDefault is clBuildProgram with null for options, after which kernels describe their arguments.
func (p *Program) BuildByDefault(devices []*Device) error {
	if err := p.Build(devices, ""); err != nil || p.origin != fromSource {
		return err
	}
	targets, err := p.buildTargets(devices)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, i := range targets {
		p.builds[i].byDefault = true
	}
	return err
}

// Built reports whether the error of Build, Compile or Link comes from a run of the compiler, after
// which the host's callback is due.
func Built(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return !ok || e.Code == building.failure || e.Code == compiling.failure || e.Code == linking.failure
}

// Compile is clCompileProgram.
func (p *Program) Compile(devices []*Device, options string, headers []*Program, names []string) error {
	if err := p.check(); err != nil {
		return err
	}
	if malformed(headers) || malformed(names) || len(headers) != len(names) {
		return malformedList(khr.INVALID_VALUE, "the headers or their names")
	}
	texts := make(map[string][]byte, len(headers))
	for i, header := range slices.Backward(headers) { // the first of a name wins
		if err := p.context.checkInput(header); err != nil {
			return err
		}
		texts[names[i]] = header.source
	}
	targets, err := p.beginBuild(devices, "compiled", fromSource, fromIL)
	if err != nil {
		return err
	}
	if p.origin == fromIL {
		binary, err := p.module().Compile(options)
		return p.endBuild(compiling, targets, options, binary, err)
	}
	binary, err := clc.Compile(p.source, options, texts)
	return p.endBuild(compiling, targets, options, binary, err)
}

func (c *Context) checkInput(p *Program) error {
	if err := p.check(); err != nil {
		return err
	}
	if p.context != c {
		return foreign("one of the programs")
	}
	return nil
}

// Link is clLinkProgram. If the link itself fails it returns a program too, which has the log.
func (c *Context) Link(devices []*Device, options string, inputs []*Program) (*Program, error) {
	if devices == nil && c.check() == nil {
		devices = c.devices
	}
	if err := c.checkDevices(devices); err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		return nil, invalidValue("the list of programs is empty")
	}
	parts := make([][]*clc.Program, len(devices))
	for i, device := range devices {
		var err error
		if parts[i], err = c.linkInputs(device, inputs); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(parts, func(list []*clc.Program) bool { return list != nil }) {
		return nil, Errorf(khr.INVALID_OPERATION, "the programs are not compiled objects or libraries")
	}
	p := c.newProgram(devices, fromLinking)
	var first error
	for i, list := range parts {
		if list == nil {
			continue
		}
		binary, err := clc.Link(options, list...)
		if err = p.endBuild(linking, []int{i}, options, binary, err); first == nil {
			first = err
		}
	}
	if !Built(first) {
		drop(p)
		return nil, first
	}
	return p, first
}

// linkInputs returns the objects and libraries that all of the programs have for a device, or nil if
// none has one.
func (c *Context) linkInputs(device *Device, inputs []*Program) ([]*clc.Program, error) {
	var parts []*clc.Program
	for _, input := range inputs {
		if err := c.checkInput(input); err != nil {
			return nil, err
		}
		b, _ := input.buildFor(device)
		if b.status == khr.BUILD_IN_PROGRESS {
			return nil, Errorf(khr.INVALID_OPERATION, "one of the programs is being compiled")
		}
		if b.binary != nil && b.binary.Kind() != clc.Executable {
			parts = append(parts, b.binary)
		}
	}
	if parts != nil && len(parts) < len(inputs) {
		return nil, Errorf(khr.INVALID_OPERATION, "only %d of the %d programs are compiled objects or libraries", len(parts), len(inputs))
	}
	return parts, nil
}

// buildTargets returns the indices of some of the program's devices with their sub-devices, or of all if
// there is no list.
func (p *Program) buildTargets(devices []*Device) ([]int, error) {
	if malformed(devices) {
		return nil, malformedList(khr.INVALID_VALUE, "the list of devices")
	}
	var named []*Device
	for _, device := range devices {
		i, err := device.findIn(p.devices, "program")
		if err != nil {
			return nil, err
		}
		named = append(named, p.devices[i])
	}
	var targets []int
	for i, device := range p.devices {
		if devices == nil || device.indexIn(named) >= 0 {
			targets = append(targets, i)
		}
	}
	return targets, nil
}

// beginBuild reserves the builds for some devices, and returns their indices. The program must have one
// of the origins.
func (p *Program) beginBuild(devices []*Device, verb string, origins ...origin) ([]int, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	targets, err := p.buildTargets(devices)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !slices.Contains(origins, p.origin):
		return nil, Errorf(khr.INVALID_OPERATION, "the program has no source, and cannot be %s", verb)
	case p.origin == fromLinking && slices.ContainsFunc(targets, func(i int) bool { return p.builds[i].binary == nil }):
		return nil, Errorf(khr.INVALID_OPERATION, "the program was not linked for every device, and cannot be %s", verb)
	case p.kernels > 0:
		return nil, Errorf(khr.INVALID_OPERATION, "the program cannot be %s while %d of its kernels exist", verb, p.kernels)
	case slices.ContainsFunc(targets, func(i int) bool { return p.builds[i].status == khr.BUILD_IN_PROGRESS }):
		return nil, Errorf(khr.INVALID_OPERATION, "the program is being built already")
	}
	for _, i := range targets {
		b := &p.builds[i]
		b.code.drop()
		b.status, b.code = khr.BUILD_IN_PROGRESS, nil
	}
	return targets, nil
}

// endBuild records what the compiler returned.
func (p *Program) endBuild(s stage, targets []int, options string, binary *clc.Program, err error) error {
	result := build{status: khr.BUILD_ERROR, options: options}
	if err != nil {
		result.log = err.Error()
	} else {
		result.status, result.log = khr.BUILD_SUCCESS, binary.Log()
		result.binary = binary
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for n, i := range targets {
		if err == nil && (n == 0 || result.variableBytes() > 0) { // devices share code, but not variables
			result.code = p.context.load(binary)
		}
		if err != nil && (p.origin == fromBinary || p.origin == fromLinking) {
			result.binary = p.builds[i].binary // for another try
		}
		result.code.hold()
		p.builds[i].code.drop()
		p.builds[i] = result
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, clc.ErrOptions):
		return &Error{Code: s.badOptions, Reason: buildLog{err}}
	case errors.Is(err, process.ErrOutOfMemory):
		return &Error{Code: khr.OUT_OF_HOST_MEMORY, Reason: buildLog{err}}
	}
	return &Error{Code: s.failure, Reason: buildLog{err}}
}

// buildLog is the compiler's error, on lines of its own.
type buildLog struct{ error }

func (l buildLog) Unwrap() error { return l.error }
func (l buildLog) Error() string {
	return "the log is:\n" + strings.TrimRight(l.error.Error(), "\n")
}
