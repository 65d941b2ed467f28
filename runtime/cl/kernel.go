package cl

import (
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Kernel is a function that [Launch] can run, until its program is closed. It holds no arguments, so
// goroutines may share it.
type Kernel struct{ kernel reference[opencl.Kernel] }

// Kernel returns one of an executable's kernels.
func (p *Program) Kernel(name string) (*Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k := p.kernels[name]; k.get() != nil {
		return k, nil
	}
	kernel, err := p.get().NewKernel(&name)
	if err != nil {
		return nil, report("clCreateKernel", p.get(), err)
	}
	k := &Kernel{}
	keep(p.program.context, &k.kernel, kernel)
	p.kernels[name] = k
	return k, nil
}

func (k *Kernel) get() *opencl.Kernel {
	if k == nil {
		return nil
	}
	return k.kernel.Load()
}

// KernelInfo describes a kernel.
type KernelInfo struct {
	Name          string
	Params        []Param
	RequiredLocal [3]int // zero unless the source gives reqd_work_group_size
	LocalMemory   int64  // the bytes of a work-group's local variables
	PrivateMemory int64  // the bytes of a work-item's private variables
}

// Param describes a kernel's parameter.
type Param struct {
	Name  string
	Type  string // such as "float4*" or "image2d_t"
	Space string // "global", "constant" or "local"; "private" for a value or a sampler
	Const bool   // what a pointer points to is const
}

// Info describes the kernel. It returns zeros if the program is closed.
func (k *Kernel) Info() KernelInfo {
	kernel := k.get()
	if kernel == nil {
		return KernelInfo{}
	}
	info := KernelInfo{
		Name:          answer[string](kernel.Info(khr.KERNEL_FUNCTION_NAME)),
		RequiredLocal: k.requiredLocal(),
		LocalMemory:   int64(answer[uint64](k.groupInfo(khr.KERNEL_LOCAL_MEM_SIZE))),
		PrivateMemory: int64(answer[uint64](k.groupInfo(khr.KERNEL_PRIVATE_MEM_SIZE))),
	}
	for _, p := range kernel.Parameters() {
		param := Param{Name: p.Name, Type: p.TypeName, Space: ir.SpacePrivate.String()}
		switch p.Kind {
		case ir.ArgBuffer, ir.ArgLocal:
			param.Space, param.Const = p.Space.String(), p.Const || p.Space == ir.SpaceConstant
		case ir.ArgImage:
			param.Space = ir.SpaceGlobal.String()
		}
		info.Params = append(info.Params, param)
	}
	return info
}

func (k *Kernel) groupInfo(name uint32) (any, error) {
	return k.get().WorkGroupInfo(k.kernel.context.device, true, name)
}

func (k *Kernel) requiredLocal() [3]int {
	size := answer[[3]uintptr](k.groupInfo(khr.KERNEL_COMPILE_WORK_GROUP_SIZE))
	return [3]int{int(size[0]), int(size[1]), int(size[2])}
}

// Local is the argument for a pointer to local memory: cl.Local[float32](64) gives each work-group room
// for 64 floats.
type Local[T any] int

// Launch is a command that runs a kernel over a range. Each parameter takes an argument by its type:
//
//	global or constant pointer   a *Buffer; a slice or a pointer, which the kernel uses in place; or nil
//	local pointer                a Local
//	integer                      any Go integer that is in range
//	float or double              any Go number
//	half                         its bits, as a uint16
//	vector                       an array, such as [4]float32
//	struct                       a struct with the same fields at the same offsets; name padding _
//	image                        an *Image; an *image.NRGBA, RGBA or Gray, which the kernel uses in place
//	sampler                      a Sampler
//	pipe, queue_t                a *Pipe, DeviceQueue{}
//
// The elements of a buffer or slice must match what the pointer points to, or its lanes. Bytes match any
// type, and a []byte may stand for any value.
//
// A kernel that writes outside a slice damages the Go heap. Give a kernel that you do not trust to stay
// in bounds a buffer from [NewBuffer], or the [Interpreter].
func Launch(k *Kernel, r Range, args ...any) Command {
	return Command{"clEnqueueNDRangeKernel", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		kernel, err := k.get().Clone()
		if err != nil {
			return nil, err
		}
		c := k.kernel.context
		b := binder{context: c, kernel: kernel}
		defer b.close()
		if err := b.bindAll(args); err != nil {
			return nil, err
		}
		if err := c.limits.checkLocalMemory(kernel, c.device); err != nil {
			return nil, err
		}
		fitted, err := c.limits.fitRange(r, k)
		if err != nil {
			return nil, err
		}
		items, err := fitted.convert()
		if err != nil {
			return nil, err
		}
		return q.NDRange(kernel, items, o)
	}}
}
