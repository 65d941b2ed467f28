//go:build linux && (amd64 || arm64)

package main

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/weftcl/weft/internal/khr"
)

// host calls the first platform of the system's ICD loader. It keeps the first error, and then does nothing.
type host struct {
	library                uintptr
	entries                map[string]uintptr
	device, context, queue uintptr
	err                    error
}

func loadHost() (*host, error) {
	library, err := purego.Dlopen("libOpenCL.so.1", purego.RTLD_NOW|purego.RTLD_GLOBAL)
	return &host{library: library, entries: map[string]uintptr{}}, err
}

//go:uintptrescapes
func (h *host) invoke(name string, args ...uintptr) (result uintptr) {
	if h.err == nil && h.entries[name] == 0 {
		h.entries[name], h.err = purego.Dlsym(h.library, name)
	}
	if h.err == nil {
		result, _, _ = purego.SyscallN(h.entries[name], args...)
	}
	return result
}

func (h *host) check(name string, code int32) {
	if code != khr.SUCCESS && h.err == nil {
		h.err = fmt.Errorf("%s: error %d", name, code)
	}
}

// call is for functions that return an error code.
//
//go:uintptrescapes
func (h *host) call(name string, args ...uintptr) { h.check(name, int32(h.invoke(name, args...))) }

// create is for functions that return a handle, and takes all their arguments but the last.
//
//go:uintptrescapes
func (h *host) create(name string, args ...uintptr) uintptr {
	var code int32
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(&code)
	handle := h.invoke(name, append(args, uintptr(unsafe.Pointer(&code)))...)
	h.check(name, code)
	return handle
}

func start[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func (h *host) open() {
	var platform uintptr
	h.call("clGetPlatformIDs", 1, uintptr(unsafe.Pointer(&platform)), 0)
	h.call("clGetDeviceIDs", platform, khr.DEVICE_TYPE_ALL, 1, uintptr(unsafe.Pointer(&h.device)), 0)
	h.context = h.create("clCreateContext", 0, 1, uintptr(unsafe.Pointer(&h.device)), 0, 0)
	h.queue = h.create("clCreateCommandQueue", h.context, h.device, 0)
}

// build returns the kernel named run, from OpenCL C or SPIR-V.
func (h *host) build(source []byte) (kernel uintptr) {
	var program uintptr
	if isSPIRV(source) {
		program = h.create("clCreateProgramWithIL", h.context, uintptr(start(source)), uintptr(len(source)))
	} else {
		program = h.create("clCreateProgramWithSource", h.context, 1, uintptr(start([]*byte{&source[0]})), uintptr(start([]int{len(source)})))
	}
	h.call("clBuildProgram", program, 0, 0, 0, 0, 0)
	return h.create("clCreateKernel", program, uintptr(start([]byte("run\x00"))))
}

// bind sets an argument, and returns its memory object if it has one.
func (h *host) bind(kernel uintptr, index int, a argument) (memory uintptr) {
	size, value := unsafe.Sizeof(memory), unsafe.Pointer(&memory)
	switch a.kind {
	case "buffer":
		memory = h.create("clCreateBuffer", h.context, khr.MEM_COPY_HOST_PTR, uintptr(len(a.data)), uintptr(start(a.data)))
	case "image":
		format := []uint32{khr.RGBA, khr.UNORM_INT8}
		memory = h.create("clCreateImage2D", h.context, khr.MEM_READ_ONLY|khr.MEM_COPY_HOST_PTR, uintptr(start(format)),
			a.sizes[0], a.sizes[1], 0, uintptr(start(a.data)))
	case "local":
		size, value = a.sizes[0], nil
	default:
		size, value = uintptr(len(a.data)), start(a.data)
	}
	h.call("clSetKernelArg", kernel, uintptr(index), size, uintptr(value))
	return memory
}

func (h *host) enqueue(kernel uintptr, global, local []uintptr) {
	h.call("clEnqueueNDRangeKernel", h.queue, kernel, uintptr(len(global)), 0, uintptr(start(global)), uintptr(start(local)), 0, 0, 0)
}

func (h *host) finish() { h.call("clFinish", h.queue) }

func (h *host) write(buffer uintptr, data []byte) {
	h.call("clEnqueueWriteBuffer", h.queue, buffer, khr.TRUE, 0, uintptr(len(data)), uintptr(start(data)), 0, 0, 0)
}

func (h *host) read(buffer uintptr, size int) []byte {
	data := make([]byte, size)
	h.call("clEnqueueReadBuffer", h.queue, buffer, khr.TRUE, 0, uintptr(size), uintptr(start(data)), 0, 0, 0)
	return data
}
