package cl

import (
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Program is an executable, whose kernels can be launched, or an object or library that awaits
// [Context.Link].
type Program struct {
	program reference[opencl.Program]

	mu      sync.Mutex
	kernels map[string]*Kernel
}

// wrap takes over the program that a call made. If the call failed, it disposes of the program.
func (c *Context) wrap(call string, program *opencl.Program, err error) (*Program, error) {
	if err != nil {
		discard(program)
		return nil, report(call, c.get(), err)
	}
	p := &Program{kernels: map[string]*Kernel{}}
	keep(c, &p.program, program)
	return p, nil
}

func (c *Context) programOf(source string) (*opencl.Program, error) {
	return c.get().NewProgram([][]byte{append([]byte{}, source...)})
}

// Build makes an executable from OpenCL C, with options such as "-D N=4 -I kernels". An error's text
// includes the compiler's log.
func (c *Context) Build(source, options string) (*Program, error) {
	program, err := c.programOf(source)
	if err == nil {
		err = program.Build(nil, options)
	}
	return c.wrap("clBuildProgram", program, err)
}

// BuildFS is [Context.Build] for a file of fsys, such as an [embed.FS]. #include and -I look in fsys alone.
func (c *Context) BuildFS(fsys fs.FS, name, options string) (*Program, error) {
	program, err := c.get().BuildFS(fsys, name, options)
	return c.wrap("clBuildProgram", program, err)
}

// Compile makes an object from OpenCL C. headers maps the names in #include lines to their text, and may
// be nil.
func (c *Context) Compile(source, options string, headers map[string]string) (*Program, error) {
	var names []string
	var texts []*opencl.Program
	for name, text := range headers {
		header, err := c.programOf(text)
		if err != nil {
			return c.wrap("clCompileProgram", nil, err)
		}
		defer discard(header)
		names, texts = append(names, name), append(texts, header)
	}
	program, err := c.programOf(source)
	if err == nil {
		err = program.Compile(nil, options, texts, names)
	}
	return c.wrap("clCompileProgram", program, err)
}

// Link joins objects and libraries into an executable or, with "-create-library", a library.
func (c *Context) Link(options string, parts ...*Program) (*Program, error) {
	program, err := c.get().Link(nil, options, unwrapAll(parts, (*Program).get))
	return c.wrap("clLinkProgram", program, err)
}

// Load restores a program from the result of [Program.Binary], in this release or an earlier one.
func (c *Context) Load(binary []byte) (*Program, error) {
	devices := answer[[]*opencl.Device](c.get().Info(khr.CONTEXT_DEVICES))
	program, err := c.get().NewProgramWithBinary(devices, slices.Repeat([][]byte{binary}, len(devices)), nil)
	return c.wrap("clCreateProgramWithBinary", program, err)
}

// Adopt is [Context.Load] without the detour through a binary, which would compile the program again. It is for
// Weft's own tools, and may change in any release.
func (c *Context) Adopt(compiled *clc.Program) (*Program, error) {
	program, err := c.get().Adopt(compiled)
	return c.wrap("clCreateProgramWithBinary", program, err)
}

func (p *Program) get() *opencl.Program {
	if p == nil {
		return nil
	}
	return p.program.Load()
}

// Log returns the compiler's warnings.
func (p *Program) Log() string {
	return answer[string](p.get().BuildInfo(p.program.context.device, khr.PROGRAM_BUILD_LOG))
}

// Binary returns the program in a form that [Context.Load] takes.
func (p *Program) Binary() ([]byte, error) {
	binaries, err := p.get().Info(khr.PROGRAM_BINARIES)
	if err != nil {
		return nil, report("clGetProgramInfo", nil, err)
	}
	return slices.Clone(binaries.(opencl.Binaries)[0]), nil
}

// KernelNames lists an executable's kernels, in the order of the source.
func (p *Program) KernelNames() []string {
	names := answer[string](p.get().Info(khr.PROGRAM_KERNEL_NAMES))
	return strings.FieldsFunc(names, func(r rune) bool { return r == ';' })
}

// Close frees the program and its kernels, once no command uses them.
func (p *Program) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, k := range p.kernels {
		_ = release("clReleaseKernel", &k.kernel) // fails only for a reference that was never held
	}
	return release("clReleaseProgram", &p.program)
}
