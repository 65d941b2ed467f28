package cl

import (
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/opencl"
)

// Kernel is a function that [Launch] can run. It holds no arguments, so goroutines may share it.
type Kernel struct {
	kernel reference[opencl.Kernel]
	device *opencl.Device
}

// Kernel returns one of an executable's kernels.
func (p *Program) Kernel(name string) (*Kernel, error) {
	kernel, err := p.get().NewKernel(&name)
	if err != nil {
		return nil, report("clCreateKernel", p.get(), err)
	}
	k := &Kernel{device: p.device}
	k.kernel.Store(kernel)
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

// Info describes the kernel. It returns zeros if the kernel is closed.
func (k *Kernel) Info() KernelInfo {
	kernel := k.get()
	if kernel == nil {
		return KernelInfo{}
	}
	size := func(name uint32) int64 { return int64(answer[uint64](kernel.WorkGroupInfo(k.device, true, name))) }
	required := answer[[3]uint64](kernel.WorkGroupInfo(k.device, true, khr.KERNEL_COMPILE_WORK_GROUP_SIZE))
	info := KernelInfo{
		Name:          answer[string](kernel.Info(khr.KERNEL_FUNCTION_NAME)),
		RequiredLocal: [3]int{int(required[0]), int(required[1]), int(required[2])},
		LocalMemory:   size(khr.KERNEL_LOCAL_MEM_SIZE),
		PrivateMemory: size(khr.KERNEL_PRIVATE_MEM_SIZE),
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

// Close gives up the kernel.
func (k *Kernel) Close() error { return release("clReleaseKernel", &k.kernel) }

// Range is the set of work-items of a launch.
type Range struct{ global, local, offset []int }

// Global returns a range of one, two or three dimensions, whose work-groups Weft chooses.
func Global(sizes ...int) Range { return Range{global: sizes} }

// Local returns the range with work-groups of the given size, which must divide it.
func (r Range) Local(sizes ...int) Range {
	r.local = sizes
	return r
}

// Offset returns the range with global IDs that start at the given ones.
func (r Range) Offset(ids ...int) Range {
	r.offset = ids
	return r
}

func (r Range) convert() (opencl.Range, error) {
	var numbers [3][3]uint64
	var starts [3]*uint64
	for i, list := range [...][]int{r.global, r.local, r.offset} {
		if len(list) == 0 {
			continue
		}
		if len(list) != len(r.global) || len(list) > 3 {
			return opencl.Range{}, opencl.Errorf(khr.INVALID_WORK_DIMENSION,
				"global size %v, local size %v and offset %v must have the same 1 to 3 dimensions", r.global, r.local, r.offset)
		}
		for d, n := range list {
			if n < 0 {
				code := [...]int32{khr.INVALID_GLOBAL_WORK_SIZE, khr.INVALID_WORK_ITEM_SIZE, khr.INVALID_GLOBAL_OFFSET}[i]
				return opencl.Range{}, opencl.Errorf(code, "%v has a negative number", list)
			}
			numbers[i][d] = uint64(n)
		}
		starts[i] = &numbers[i][0]
	}
	return opencl.Range{Dims: uint32(len(r.global)), Global: starts[0], Local: starts[1], Offset: starts[2]}, nil
}

// LocalBytes is the argument for a pointer to local memory: how much each work-group gets.
type LocalBytes int

// Launch is a command that runs a kernel over a range. Each parameter takes an argument by its type:
//
//	global or constant pointer   a *Buffer; a slice, which the kernel uses in place; or nil
//	local pointer                LocalBytes
//	integer                      any Go integer that is in range
//	float or double              any Go number
//	half                         its bits, as a uint16
//	vector                       an array, such as [4]float32
//	struct                       a struct with the same fields at the same offsets; name padding _
//	image, sampler               an *Image, a Sampler
//
// The elements of a buffer or slice must match what the pointer points to, or its lanes. Bytes match any
// type, and a []byte may stand for any value.
//
// A kernel that writes outside a slice damages the Go heap. Give a kernel that you do not trust to stay
// in bounds a buffer from [NewBuffer].
func Launch(k *Kernel, r Range, args ...any) Command {
	return Command{"clEnqueueNDRangeKernel", func(q *opencl.Queue, o opencl.Order) (*opencl.Event, error) {
		kernel, err := k.get().Clone()
		if err != nil {
			return nil, err
		}
		b := binder{kernel: kernel}
		defer b.close()
		if err := b.bindAll(args); err != nil {
			return nil, err
		}
		items, err := r.convert()
		if err != nil {
			return nil, err
		}
		return q.NDRange(kernel, items, o)
	}}
}
