package api

import (
	"bytes"
	"unsafe"

	"github.com/weftcl/weft/runtime/opencl"
)

// Programs and kernels.

func clCreateProgramWithSource(c *opencl.Context, count uint32, texts *uintptr, lengths *uintptr) (*opencl.Program, error) {
	var parts [][]byte
	for i, text := range list(texts, int(count)) {
		if start := pointer[byte](Word(text)); lengths == nil || unsafe.Slice(lengths, count)[i] == 0 {
			parts = append(parts, terminated(start))
		} else {
			// A length may count the terminator, and stale bytes after it.
			part, _, _ := bytes.Cut(optionalList(start, int(unsafe.Slice(lengths, count)[i])), []byte{0})
			parts = append(parts, part)
		}
	}
	return c.NewProgram(parts)
}

func clCreateProgramWithBinary(c *opencl.Context, devices []*opencl.Device, lengths *uintptr, starts *uintptr, statuses *int32) (*opencl.Program, error) {
	var binaries [][]byte
	if starts != nil {
		for i, length := range list(lengths, len(devices)) {
			binaries = append(binaries, optionalList(pointer[byte](Word(unsafe.Slice(starts, len(devices))[i])), int(length)))
		}
	}
	return c.NewProgramWithBinary(devices, binaries, optionalList(statuses, len(devices)))
}

func clCreateProgramWithIL(c *opencl.Context, il unsafe.Pointer, length uint64) (*opencl.Program, error) {
	return c.NewProgramWithIL(optionalList((*byte)(il), int(length)))
}

func clSetProgramSpecializationConstant(p *opencl.Program, id uint32, size uint64, value unsafe.Pointer) error {
	const largest = 8
	return p.SetSpecializationConstant(id, optionalList((*byte)(value), int(min(size, largest+1))))
}

func clCreateProgramWithBuiltInKernels(c *opencl.Context, devices []*opencl.Device, _ *byte) (*opencl.Program, error) {
	return c.NewProgramWithBuiltInKernels(devices)
}

func clBuildProgram(p *opencl.Program, devices []*opencl.Device, options *byte, notify callback) error {
	if err := notify.checkOptional(); err != nil {
		return err
	}
	if options == nil {
		return notify.afterBuild(p, p.BuildByDefault(devices))
	}
	return notify.afterBuild(p, p.Build(devices, string(terminated(options))))
}

func clCompileProgram(p *opencl.Program, devices []*opencl.Device, options *byte, headers []*opencl.Program, names *uintptr, notify callback) error {
	if err := notify.checkOptional(); err != nil {
		return err
	}
	headerNames := convert(list(names, len(headers)), func(name uintptr) string { return string(terminated(pointer[byte](Word(name)))) })
	return notify.afterBuild(p, p.Compile(devices, string(terminated(options)), headers, headerNames))
}

// clLinkProgram makes the handle itself, since the callback needs it.
func clLinkProgram(c *opencl.Context, devices []*opencl.Device, options *byte, inputs []*opencl.Program, notify callback) (Word, error) {
	if err := notify.checkOptional(); err != nil {
		return 0, err
	}
	p, err := c.Link(devices, string(terminated(options)), inputs)
	handle, err := created(p, err)
	if handle == 0 {
		return 0, err
	}
	return handle, notify.afterBuild(p, err)
}

// afterBuild calls the host if the compiler has run, and passes its error on.
func (c callback) afterBuild(p *opencl.Program, err error) error {
	if c.function != 0 && opencl.Built(err) {
		c.about(p)()
	}
	return err
}

func clGetProgramBuildInfo(p *opencl.Program, d *opencl.Device, name uint32) (any, error) {
	return p.BuildInfo(d, name)
}

func clCreateKernel(p *opencl.Program, name *byte) (*opencl.Kernel, error) {
	if name == nil {
		return p.NewKernel(nil)
	}
	return p.NewKernel(new(string(terminated(name))))
}

func clCreateKernelsInProgram(p *opencl.Program, room uint32, kernels *uintptr, count *uint32) error {
	return createAll(p.NewKernels, room, kernels, count)
}

func clCloneKernel(k *opencl.Kernel) (*opencl.Kernel, error) { return k.Clone() }

func clSetKernelArg(k *opencl.Kernel, index uint32, size uint64, value unsafe.Pointer) error {
	return k.SetArg(index, size, value, func(handle uintptr) opencl.Object { return handles.lookup(Word(handle)) })
}

func clGetKernelArgInfo(k *opencl.Kernel, index, name uint32) (any, error) {
	return k.ArgInfo(index, name)
}

func clGetKernelWorkGroupInfo(k *opencl.Kernel, device Word, name uint32) (any, error) {
	return k.WorkGroupInfo(object[*opencl.Device](device), device != 0, name)
}

func ndRange(dims uint32, offset, global, local *uintptr) opencl.Range {
	return opencl.Range{Dims: dims, Offset: widened(offset, dims), Global: widened(global, dims), Local: widened(local, dims)}
}

func clEnqueueNDRangeKernel(q *opencl.Queue, k *opencl.Kernel, dims uint32, offset, global, local *uintptr, o opencl.Order) (*opencl.Event, error) {
	return q.NDRange(k, ndRange(dims, offset, global, local), o)
}

func clEnqueueTask(q *opencl.Queue, k *opencl.Kernel, o opencl.Order) (*opencl.Event, error) {
	return q.Task(k, o)
}

func clEnqueueNativeKernel(q *opencl.Queue, function Word, args unsafe.Pointer, size uint64,
	buffers []*opencl.Mem, places *uintptr, o opencl.Order) (*opencl.Event, error) {
	var call func([]byte)
	if function != 0 {
		call = func(args []byte) { host.CallWithBytes(function, args) }
	}
	return q.NativeKernel(call, list((*byte)(args), int(size)), buffers, list(places, len(buffers)), o)
}
