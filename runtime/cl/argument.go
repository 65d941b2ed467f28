package cl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unsafe"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// binder sets Go values as the arguments of a kernel that serves one launch.
type binder struct {
	context  *Context
	kernel   *opencl.Kernel
	borrowed []*opencl.Mem // made for Go's own memory
}

// typedBuffer is any *Buffer[T].
type typedBuffer interface {
	get() *opencl.Mem
	elementType() reflect.Type
}

// typedLocal is any Local[T].
type typedLocal interface {
	size() uint64
	elementType() reflect.Type
}

func (n Local[T]) size() uint64            { return bytesIn[T](max(int(n), 0)) }
func (Local[T]) elementType() reflect.Type { return reflect.TypeFor[T]() }

// close leaves the buffers to the command, which holds them.
func (b *binder) close() {
	for _, mem := range b.borrowed {
		discard(mem)
	}
	discard(b.kernel)
}

func (b *binder) bindAll(args []any) error {
	params := b.kernel.Parameters()
	if len(args) != len(params) {
		return opencl.Errorf(khr.INVALID_KERNEL_ARGS, "wrong number of arguments for %s: got %d, want %d",
			opencl.Signature(answer[string](b.kernel.Info(khr.KERNEL_FUNCTION_NAME)), params), len(args), len(params))
	}
	for i, arg := range args {
		if err := b.bind(uint32(i), &params[i], arg); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) bind(index uint32, p *ir.Arg, arg any) error {
	if p.Pipe {
		return b.bindPipe(index, p, arg)
	}
	if p.Queue {
		if arg != (DeviceQueue{}) {
			return b.wrongType(index, arg, "cl.DeviceQueue{}")
		}
		return b.kernel.SetObject(index, b.context.deviceQueue.Load())
	}
	switch p.Kind {
	case ir.ArgBuffer:
		return b.bindPointer(index, p, arg)
	case ir.ArgLocal:
		return b.bindLocal(index, p, arg)
	case ir.ArgImage:
		return b.bindImage(index, arg)
	case ir.ArgSampler:
		return b.bindSampler(index, arg)
	}
	value, err := encode(p.Layout, arg)
	if err != nil {
		return b.kernel.ArgError(khr.INVALID_ARG_VALUE, index, "cannot take %T: %v", arg, err)
	}
	return b.kernel.SetValue(index, uint64(len(value)), address(value))
}

func (b *binder) wrongType(index uint32, arg any, wanted string) error {
	return b.kernel.ArgError(khr.INVALID_ARG_VALUE, index, "takes %s, not %T", wanted, arg)
}

func (b *binder) bindSampler(index uint32, arg any) error {
	options, ok := arg.(Sampler)
	if !ok {
		return b.wrongType(index, arg, "a cl.Sampler")
	}
	sampler, err := options.create(b.context.get())
	if err != nil {
		return err
	}
	defer discard(sampler)
	return b.kernel.SetObject(index, sampler)
}

func (b *binder) checkElements(index uint32, p *ir.Arg, element reflect.Type) error {
	if err := matchElement(element, p.Layout); err != nil {
		return b.kernel.ArgError(khr.INVALID_ARG_VALUE, index, "cannot take elements of %v: %v", element, err)
	}
	return nil
}

func (b *binder) bindLocal(index uint32, p *ir.Arg, arg any) error {
	local, ok := arg.(typedLocal)
	if !ok {
		return b.wrongType(index, arg, "a cl.Local, such as cl.Local[float32](64)")
	}
	if err := b.checkElements(index, p, local.elementType()); err != nil {
		return err
	}
	if local.size() == 0 {
		return b.kernel.ArgError(khr.INVALID_ARG_SIZE, index, "is local memory, and needs a size above 0")
	}
	b.kernel.SetLocal(index, local.size())
	return nil
}

func (b *binder) bindPipe(index uint32, p *ir.Arg, arg any) error {
	pipe, ok := arg.(typedPipe)
	if !ok {
		return b.wrongType(index, arg, "a *cl.Pipe")
	}
	if err := b.checkElements(index, p, pipe.packetType()); err != nil {
		return err
	}
	return b.kernel.SetObject(index, pipe.get())
}

func (b *binder) bindImage(index uint32, arg any) error {
	if image, ok := arg.(*Image); ok {
		return b.kernel.SetObject(index, image.get())
	}
	pixels, stride, desc := pixelsOf(arg)
	switch {
	case desc.Height == 0:
		return b.wrongType(index, arg, "a *cl.Image, or an *image.NRGBA, RGBA or Gray that has pixels")
	case cap(pixels) < stride*desc.Height:
		return b.kernel.ArgError(khr.INVALID_ARG_VALUE, index, "cannot use the lowest rows of a SubImage in place; copy it with ImageOf")
	}
	mem, err := desc.create(b.context.get(), opencl.ImageDesc{RowPitch: uint64(stride)}, khr.MEM_USE_HOST_PTR, address(pixels))
	if err != nil {
		return err
	}
	b.borrowed = append(b.borrowed, mem)
	return b.kernel.SetObject(index, mem)
}

func (b *binder) bindPointer(index uint32, p *ir.Arg, arg any) error {
	if arg == nil {
		b.kernel.SetNull(index)
		return nil
	}
	if buffer, ok := arg.(typedBuffer); ok {
		if err := b.checkElements(index, p, buffer.elementType()); err != nil {
			return err
		}
		return b.setBuffer(index, p, buffer.get())
	}
	memory := reflect.ValueOf(arg)
	length := 0
	switch {
	case memory.Kind() == reflect.Slice:
		length = memory.Len()
	case memory.Kind() != reflect.Pointer:
		return b.wrongType(index, arg, "a *cl.Buffer, a slice or a pointer")
	case !memory.IsNil():
		length = 1
	}
	element := memory.Type().Elem()
	if err := b.checkElements(index, p, element); err != nil {
		return err
	}
	size := uint64(length) * uint64(element.Size())
	if size == 0 {
		b.kernel.SetNull(index)
		return nil
	}
	mem, err := b.context.newMem(khr.MEM_USE_HOST_PTR, size, memory.UnsafePointer())
	if err != nil {
		return err
	}
	b.borrowed = append(b.borrowed, mem)
	return b.setBuffer(index, p, mem)
}

func (b *binder) setBuffer(index uint32, p *ir.Arg, mem *opencl.Mem) error {
	if limit := b.context.limits.ConstantBuffer; p.Space == ir.SpaceConstant {
		if size := uint64(answer[uintptr](mem.Info(khr.MEM_SIZE))); exceeds(size, limit) {
			return b.kernel.ArgError(khr.OUT_OF_RESOURCES, index, "has %d bytes of constant memory, and the device's limit is %d", size, limit)
		}
	}
	return b.kernel.SetObject(index, mem)
}

// encode returns the bytes of a Go value as a value of an OpenCL C type.
func encode(layout *ir.Layout, arg any) ([]byte, error) {
	if raw, ok := arg.([]byte); ok {
		return raw, nil
	}
	value := reflect.ValueOf(arg)
	if !value.IsValid() {
		return nil, errors.New("a value is needed")
	}
	if layout.Len == 1 && layout.Scalar != "" && layout.Scalar != "half" {
		bits, err := convertNumber(value, layout)
		return binary.LittleEndian.AppendUint64(nil, bits)[:layout.Size], err
	}
	if err := match(value.Type(), layout); err != nil {
		return nil, err
	}
	stored := reflect.New(value.Type())
	stored.Elem().Set(value)
	padded := make([]byte, layout.Size)
	copy(padded, unsafe.Slice((*byte)(stored.UnsafePointer()), value.Type().Size()))
	return padded, nil
}

// convertNumber returns the bits of a Go number as a scalar.
func convertNumber(value reflect.Value, scalar *ir.Layout) (uint64, error) {
	if scalar.Scalar == "bool" && value.Kind() == reflect.Bool {
		if value.Bool() {
			return 1, nil
		}
		return 0, nil
	}
	if !value.CanInt() && !value.CanUint() && !value.CanFloat() {
		return 0, errors.New("it is not a number")
	}
	switch {
	case scalar.Scalar == "float":
		return uint64(math.Float32bits(value.Convert(reflect.TypeFor[float32]()).Interface().(float32))), nil
	case scalar.Scalar == "double":
		return math.Float64bits(value.Convert(reflect.TypeFor[float64]()).Float()), nil
	case value.CanFloat():
		return 0, errors.New("it is not an integer")
	}
	var lowest int64
	highest := uint64(math.MaxUint64) >> (64 - 8*scalar.Size)
	if !strings.HasPrefix(scalar.Scalar, "u") {
		if lowest = -int64(highest/2) - 1; !scalar.Signless {
			highest /= 2
		}
	}
	switch {
	case value.CanUint() && value.Uint() <= highest:
		return value.Uint(), nil
	case value.CanInt() && value.Int() >= lowest && uint64(max(value.Int(), 0)) <= highest:
		return uint64(value.Int()), nil
	}
	return 0, fmt.Errorf("%v is out of range", value)
}
