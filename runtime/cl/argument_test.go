package cl_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weftcl/weft/runtime/cl"
)

const jobType = "typedef struct { char tag; int3 size; short bias[2]; } job;\n"

type job struct {
	Tag  int8
	_    [15]byte
	Size [3]int32
	_    int32
	Bias [2]int16
}

func TestGoValuesBecomeArguments(t *testing.T) {
	onBothEngines(t, func(f *fixture) {
		k := f.kernel(jobType + `kernel void k(global double *out, char c, ulong u, float x, double d, float3 v, float2 z, job j, ushort raw, global int *none) {
			double all[] = {c, u, x, d, v.z, z.y, j.tag, j.size.z, j.bias[1], raw, none == 0};
			for (int i = 0; i < 11; i++) out[i] = all[i];
		}`)
		out := make([]float64, 11)
		f.run(cl.Launch(k, cl.Global(1), out, -128, uint64(math.MaxUint64), 3, 0.1, [3]float32{1, 2, 3}, complex64(4+5i),
			job{Tag: -9, Size: [3]int32{0, 0, 30}, Bias: [2]int16{0, -7}}, []byte{1, 2}, nil))
		assert.Equal(f, []float64{-128, math.MaxUint64, 3, 0.1, 3, 5, -9, 30, -7, 513, 1}, out)
	})
}

func TestWrongArgumentsAreExplained(t *testing.T) {
	f := newFixture(t, nil)
	type unpadded struct {
		Tag  int8
		Size [3]int32
	}
	for _, test := range []struct {
		param string
		arg   any
		want  string
	}{
		{"char x", 128, "argument 0 of k (char x) cannot take int: 128 is out of range"},
		{"uint x", -1, "-1 is out of range"},
		{"int x", 1.5, "it is not an integer"},
		{"float x", "1", "it is not a number"},
		{"float x", nil, "a value is needed"},
		{"float4 x", [4]int32{}, "the kernel's float is Go's float32, not int32"},
		{"float4 x", [3]float32{}, "fewer than 4 lanes"},
		{"job x", unpadded{}, "field Size is at offset 4, and the kernel's size is at 16; put a field _ [12]byte before it"},
		{"job x", struct{ P *int }{}, "field P: *int is not a number"},
		{"global job *x", []struct{ Tag int64 }{{}}, "field Tag: the kernel's char is Go's int8, not int64"},
		{"global job *x", []struct{ Bias int8 }{{}}, "field Bias is where the kernel has tag"},
		{"global job *x", &struct{ Tag int8 }{}, "the kernel's field size has no counterpart in Go"},
		{"global float3 *x", [][3]float32{{}}, "12 bytes in Go and 16 in the kernel; a vector of 3 takes the room of 4"},
		{"global uchar3 *x", [][3]uint8{{}}, "3 bytes in Go and 4 in the kernel"},
		{"global int *x", []int{0}, "the kernel's int is Go's int32, not int"},
		{"local int *x", cl.Local[float32](4), "cannot take elements of float32"},
		{"global float4 *x", []float64{0}, "float32, not float64"},
		{"global job *x", []job{{}}, "36 bytes in Go and 48 in the kernel; end it with a field _ [12]byte"},
		{"global void *x", []string{""}, "string is not a number"},
		{"global int *x", 3, "takes a *cl.Buffer, a slice or a pointer, not int"},
		{"local int *x", 64, "takes a cl.Local"},
		{"sampler_t x", 1, "takes a cl.Sampler"},
		{"image2d_t x", []byte{}, "takes a *cl.Image"},
	} {
		err := f.try(cl.Launch(f.kernel(jobType+"kernel void k("+test.param+") {}"), cl.Global(1), test.arg))
		assert.ErrorIs(t, err, cl.ErrInvalidArgValue, test.param)
		assert.ErrorContains(t, err, test.want)
	}
	assert.EqualError(t, f.try(cl.Launch(f.kernel("kernel void k(global int *p, int n) {}"), cl.Global(1), nil)),
		"clEnqueueNDRangeKernel: CL_INVALID_KERNEL_ARGS: wrong number of arguments for k(global int* p, int n): got 1, want 2")
}
