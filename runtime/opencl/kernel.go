package opencl

import (
	"slices"
	"strings"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

// Kernel is a kernel function with its arguments. As the specification allows, setting arguments is not
// safe while another thread uses the same Kernel.
type Kernel struct {
	object
	program *Program
	*signature
	arguments []argument
	values    []byte // of the arguments passed by value, each at its offset
	indirect  indirect
}

// signature is what a kernel shares with its clones.
type signature struct {
	name     string
	position *ir.Pos
	*ir.Kernel
	entries []entry // one for each of the program's devices
	offsets []int   // of each argument in the values
}

// entry is the kernel on one device; it is zero if the program is not built for it.
type entry struct {
	code   *executable
	kernel *exec.Kernel
}

// NewKernel is clCreateKernel. name is nil for a null string.
func (p *Program) NewKernel(name *string) (*Kernel, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	code, err := p.anyExecutable()
	if err != nil {
		return nil, err
	}
	if name == nil {
		return nil, missing("the kernel's name")
	}
	s, err := p.signatureOf(code, *name)
	if err != nil {
		return nil, err
	}
	return p.newKernel(s), nil
}

// NewKernels is clCreateKernelsInProgram. It returns the number of kernels and, unless out is nil,
// creates them there.
func (p *Program) NewKernels(out []*Kernel) (int, error) {
	if err := p.check(); err != nil {
		return 0, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	code, err := p.anyExecutable()
	if err != nil {
		return 0, err
	}
	var signatures []*signature
	for _, f := range code.kernels {
		if s, err := p.signatureOf(code, f.Name); err == nil { // the specification skips the others
			signatures = append(signatures, s)
		}
	}
	if out == nil {
		return len(signatures), nil
	}
	if len(out) < len(signatures) {
		return 0, invalidValue("there are %d kernels, but room for %d", len(signatures), len(out))
	}
	for i, s := range signatures {
		out[i] = p.newKernel(s)
	}
	return len(signatures), nil
}

func (e *executable) find(name string) *ir.Kernel {
	for _, f := range e.kernels {
		if f.Name == name {
			return f.Kernel
		}
	}
	return nil
}

// signatureOf looks a kernel up in one executable, and checks that the other devices agree with it.
func (p *Program) signatureOf(code *executable, name string) (*signature, error) {
	s := &signature{name: name, Kernel: code.find(name), entries: make([]entry, len(p.builds))}
	if s.Kernel == nil {
		return nil, Errorf(khr.INVALID_KERNEL_NAME, "there is no kernel %q; the program has [%s]", name, strings.Join(code.kernelNames(), " "))
	}
	s.position = code.kernels[slices.IndexFunc(code.kernels, func(f *ir.Func) bool { return f.Name == name })].Pos
	for i, b := range p.builds {
		if b.code == nil {
			continue
		}
		if b.code != code && !sameDefinition(s.Kernel, b.code.find(name)) {
			return nil, Errorf(khr.INVALID_KERNEL_DEFINITION, "kernel %s differs between the program's devices", name)
		}
		s.entries[i] = entry{b.code, b.code.loaded.Kernel(name)}
	}
	s.offsets = make([]int, len(s.Args)+1)
	for i := range s.Args {
		s.offsets[i+1] = s.offsets[i] + valueSize(&s.Args[i])
	}
	return s, nil
}

func sameDefinition(a, b *ir.Kernel) bool {
	return b != nil && a.RequiredLocalSize == b.RequiredLocalSize && a.RequiredSubGroups == b.RequiredSubGroups && slices.EqualFunc(a.Args, b.Args, func(x, y ir.Arg) bool {
		return x.Kind == y.Kind && x.TypeName == y.TypeName && valueSize(&x) == valueSize(&y)
	})
}

// newKernel is called with the lock held.
func (p *Program) newKernel(s *signature) *Kernel {
	p.hold()
	p.kernels++
	k := &Kernel{program: p, signature: s, arguments: make([]argument, len(s.Args)), values: make([]byte, s.offsets[len(s.Args)])}
	k.indirect.system = true
	k.create()
	return k
}

// Clone is clCloneKernel.
func (k *Kernel) Clone() (*Kernel, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	p := k.program
	p.mu.Lock()
	defer p.mu.Unlock()
	clone := p.newKernel(k.signature)
	copy(clone.arguments, k.arguments)
	copy(clone.values, k.values)
	clone.indirect = k.indirect
	return clone, nil
}

// Parameters describes what the kernel takes. The caller must not change it.
func (k *Kernel) Parameters() []ir.Arg { return k.Args }

func (k *Kernel) owner() *Context { return k.program.context }

func (*Kernel) invalidCode() int32 { return khr.INVALID_KERNEL }

func (k *Kernel) check() error {
	if k == nil || !k.alive() {
		return invalidHandle(k.invalidCode(), "kernel")
	}
	return nil
}

func (k *Kernel) destroy() {
	k.program.mu.Lock()
	k.program.kernels--
	k.program.mu.Unlock()
	drop(k.program)
}

// entryFor returns the kernel on a device.
func (k *Kernel) entryFor(device *Device) (entry, error) {
	if i := device.indexIn(k.program.devices); i >= 0 && k.entries[i].code != nil {
		return k.entries[i], nil
	}
	return entry{}, Errorf(khr.INVALID_PROGRAM_EXECUTABLE, "the program is not built for this device")
}

// localMemory returns what a work-group needs for the kernel's variables and for its arguments so far.
func (k *Kernel) localMemory(e entry) uint64 {
	total := uint64(e.kernel.LocalMemory())
	for i := range k.arguments {
		total = mulAdd(1, total, k.arguments[i].localSize)
	}
	return total
}
