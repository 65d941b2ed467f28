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
	"github.com/weftcl/weft/internal/opencl"
)

// binder sets Go values as the arguments of a kernel that serves one launch.
type binder struct {
	kernel   *opencl.Kernel
	borrowed []*opencl.Mem // buffers made for slices
}

// typedBuffer is any *Buffer[T].
type typedBuffer interface {
	get() *opencl.Mem
	elementType() reflect.Type
}

// close leaves the buffers to the command, which holds them.
func (b *binder) close() {
	for _, mem := range b.borrowed {
		discard(mem)
	}
	discard(b.kernel)
}

func (b *binder) context() *opencl.Context {
	return answer[*opencl.Context](b.kernel.Info(khr.KERNEL_CONTEXT))
}

func (b *binder) bindAll(args []any) error {
	params := b.kernel.Parameters()
	if len(args) != len(params) {
		declarations := make([]string, len(params))
		for i, p := range params {
			declarations[i] = p.TypeName + " " + p.Name
		}
		return opencl.Errorf(khr.INVALID_KERNEL_ARGS, "%s(%s) is given %d arguments",
			answer[string](b.kernel.Info(khr.KERNEL_FUNCTION_NAME)), strings.Join(declarations, ", "), len(args))
	}
	for i, arg := range args {
		if err := b.bind(uint32(i), &params[i], arg); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) bind(index uint32, p *ir.Arg, arg any) error {
	switch p.Kind {
	case ir.ArgBuffer:
		return b.bindPointer(index, p, arg)
	case ir.ArgLocal:
		if size, ok := arg.(LocalBytes); ok {
			return b.kernel.SetLocal(index, uint64(max(size, 0)))
		}
		return b.wrongType(index, arg, "cl.LocalBytes")
	case ir.ArgImage:
		if image, ok := arg.(*Image); ok {
			return b.kernel.SetObject(index, image.get())
		}
		return b.wrongType(index, arg, "a *cl.Image")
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
	sampler, err := options.create(b.context())
	if err != nil {
		return err
	}
	defer discard(sampler)
	return b.kernel.SetObject(index, sampler)
}

func (b *binder) bindPointer(index uint32, p *ir.Arg, arg any) error {
	buffer, isBuffer := arg.(typedBuffer)
	slice := reflect.ValueOf(arg)
	var element reflect.Type
	switch {
	case arg == nil:
		b.kernel.SetNull(index)
		return nil
	case isBuffer:
		element = buffer.elementType()
	case slice.Kind() == reflect.Slice:
		element = slice.Type().Elem()
	default:
		return b.wrongType(index, arg, "a *cl.Buffer or a slice")
	}
	if err := matchElement(element, p.Layout); err != nil {
		return b.kernel.ArgError(khr.INVALID_ARG_VALUE, index, "cannot take elements of %v: %v", element, err)
	}
	if isBuffer {
		return b.kernel.SetObject(index, buffer.get())
	}
	size := uint64(slice.Len()) * uint64(element.Size())
	if size == 0 {
		b.kernel.SetNull(index)
		return nil
	}
	mem, err := b.context().NewBuffer(nil, khr.MEM_USE_HOST_PTR, size, slice.UnsafePointer())
	if err != nil {
		return err
	}
	b.borrowed = append(b.borrowed, mem)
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
		highest >>= 1
		lowest = -int64(highest) - 1
	}
	switch {
	case value.CanUint() && value.Uint() <= highest:
		return value.Uint(), nil
	case value.CanInt() && value.Int() >= lowest && uint64(max(value.Int(), 0)) <= highest:
		return uint64(value.Int()), nil
	}
	return 0, fmt.Errorf("%v is out of range", value)
}
