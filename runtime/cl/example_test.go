//nolint:errcheck // Close cannot fail here, and the examples read better without the checks.
package cl_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"log"
	"os"
	"testing/fstest"
	"time"

	"github.com/weftcl/weft/runtime/cl"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func Example() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.Build(`
		kernel void saxpy(float a, global const float *x, global float *y) {
			size_t i = get_global_id(0);
			y[i] += a * x[i];
		}`, ""))
	saxpy := must(program.Kernel("saxpy"))
	queue := must(c.NewQueue(nil))

	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	check(queue.Run(context.Background(), cl.Launch(saxpy, cl.Global(len(y)), 0.5, x, y)))
	fmt.Println(y)
	// Output: [10.5 21 31.5]
}

func ExampleDevice() {
	device := must(cl.Open(&cl.DeviceOptions{Threads: 2, Limits: cl.Limits{GroupSize: 256}}))
	defer device.Close()
	c := must(cl.NewContext(device))
	defer c.Close()

	info := device.Info()
	fmt.Println(info.Platform, info.ComputeUnits, info.Limits.GroupSize)
	// Output: Weft 2 256
}

// The files would usually be an embed.FS.
func ExampleContext_BuildFS() {
	files := fstest.MapFS{
		"kernels/answer.cl": {Data: []byte(`#include "answer.h"` + "\nkernel void answer(global int *n) { *n = ANSWER; }")},
		"kernels/answer.h":  {Data: []byte("#define ANSWER 42")},
	}
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.BuildFS(files, "kernels/answer.cl", ""))

	var n int32
	check(must(c.NewQueue(nil)).Run(context.Background(), cl.Launch(must(program.Kernel("answer")), cl.Global(1), &n)))
	fmt.Println(n)
	// Output: 42
}

// The module multiplies by its specialization constant 0.
func ExampleContext_BuildSPIRV() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.BuildSPIRV(must(os.ReadFile("testdata/scale.spv")), "", map[uint32]any{0: 10}))

	data := []uint32{1, 2, 3}
	check(must(c.NewQueue(nil)).Run(context.Background(), cl.Launch(must(program.Kernel("scale")), cl.Global(3), data)))
	fmt.Println(data)
	// Output: [10 20 30]
}

func ExampleProgram() {
	c := must(cl.NewContext())
	defer c.Close()
	library := must(c.Compile("int twice(int n) { return 2 * n; }", "", nil))
	user := must(c.Compile("int twice(int n); kernel void grow(global int *n) { *n = twice(*n); }", "", nil))
	binary := must(must(c.Link("", library, user)).Binary())

	fmt.Println(must(c.Load(binary)).KernelNames())
	// Output: [grow]
}

func ExampleKernel() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.Build("kernel void scale(global float4 *points, float factor) {}", ""))

	for _, param := range must(program.Kernel("scale")).Info().Params {
		fmt.Println(param.Space, param.Type, param.Name)
	}
	// Output:
	// global float4* points
	// private float factor
}

// Each work-group reverses its part of the data, through local memory.
func ExampleRange() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.Build(`
		kernel void reverse(global int *data, local int *part) {
			part[get_local_id(0)] = data[get_global_id(0)];
			barrier(CLK_LOCAL_MEM_FENCE);
			data[get_global_id(0)] = part[get_local_size(0) - 1 - get_local_id(0)];
		}`, ""))
	reverse := must(program.Kernel("reverse"))

	data := []int32{1, 2, 3, 4, 5, 6}
	check(must(c.NewQueue(nil)).Run(context.Background(), cl.Launch(reverse, cl.Global(6).Local(3), data, cl.Local[int32](3))))
	fmt.Println(data)
	// Output: [3 2 1 6 5 4]
}

func ExampleBuffer() {
	c := must(cl.NewContext())
	defer c.Close()
	buffer := must(cl.NewBuffer[int32](c, 6))

	got := make([]int32, buffer.Len())
	check(must(c.NewQueue(nil)).Run(context.Background(),
		cl.Fill(buffer, 0, 3, -1),
		cl.Write(buffer, 4, []int32{7, 8}),
		cl.Read(got, buffer, 0)))
	fmt.Println(got)
	// Output: [-1 -1 -1 0 7 8]
}

// A kernel follows a linked list that Go has made.
func ExampleShared() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.Build(`
		typedef struct node { global struct node *next; long value; } node;
		kernel void total(global node *n, global long *sum) {
			for (; n; n = n->next) *sum += n->value;
		}`, "-cl-std=CL3.0"))

	type node struct {
		Next  uint64
		Value int64
	}
	shared := must(cl.NewShared[node](c, 3))
	nodes := shared.Slice()
	nodes[0], nodes[1], nodes[2] = node{shared.Address(2), 1}, node{0, 20}, node{shared.Address(1), 300}

	var sum int64
	check(must(c.NewQueue(nil)).Run(context.Background(), cl.Launch(must(program.Kernel("total")), cl.Global(1), nodes, &sum)))
	fmt.Println(sum)
	// Output: 321
}

func ExamplePipe() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.Build(`
		kernel void produce(write_only pipe int squares) {
			int square = get_global_id(0) * get_global_id(0);
			write_pipe(squares, &square);
		}
		kernel void consume(read_only pipe int squares, global int *sum) {
			for (int square; read_pipe(squares, &square) == 0;) *sum += square;
		}`, "-cl-std=CL3.0"))
	squares := must(cl.NewPipe[int32](c, 4))

	var sum int32
	check(must(c.NewQueue(nil)).Run(context.Background(),
		cl.Launch(must(program.Kernel("produce")), cl.Global(4), squares),
		cl.Launch(must(program.Kernel("consume")), cl.Global(1), squares, &sum)))
	fmt.Println(sum)
	// Output: 14
}

// A kernel launches another, over a range that it works out itself.
func ExampleDeviceQueue() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.Build(`
		kernel void parent(queue_t queue, global int *data) {
			enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(data[0]), ^{ data[get_global_id(0)] = -1; });
		}`, "-cl-std=CL3.0"))

	data := []int32{3, 0, 0, 0}
	check(must(c.NewQueue(nil)).Run(context.Background(), cl.Launch(must(program.Kernel("parent")), cl.Global(1), cl.DeviceQueue{}, data)))
	fmt.Println(data)
	// Output: [-1 -1 -1 0]
}

// The end of the context stops a kernel that would never end.
func ExampleQueue_Run() {
	c := must(cl.NewContext())
	defer c.Close()
	spin := must(must(c.Build("kernel void spin(global volatile int *done) { while (!*done) {} }", "")).Kernel("spin"))

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	err := must(c.NewQueue(nil)).Run(ctx, cl.Launch(spin, cl.Global(1), new(int32)))
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}

func ExampleEvent() {
	c := must(cl.NewContext())
	defer c.Close()
	queue := must(c.NewQueue(&cl.QueueOptions{OutOfOrder: true}))

	ctx := context.Background()
	first := must(queue.Enqueue(ctx, cl.Call(func() { fmt.Println("first") })))
	second := must(queue.Enqueue(ctx, cl.Call(func() { fmt.Println("second") }), first))
	check(second.Wait(ctx))
	// Output:
	// first
	// second
}

// A kernel doubles the width of a Go image, blending its pixels.
func ExampleImage() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.Build(`
		kernel void widen(read_only image2d_t src, sampler_t sampler, write_only image2d_t dst) {
			int2 at = (int2)(get_global_id(0), get_global_id(1));
			write_imagef(dst, at, read_imagef(src, sampler, (float2)((at.x + 0.5f) / 2, at.y + 0.5f)));
		}`, ""))
	queue := must(c.NewQueue(nil))

	src := must(c.ImageOf(&image.Gray{Pix: []byte{0, 200}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}))
	dst := must(c.NewImage(cl.ImageDesc{Order: cl.RGBA, Type: cl.Unorm8, Width: 4, Height: 1}))
	blend := cl.Sampler{Linear: true, Addressing: cl.AddressClampToEdge}
	check(queue.Run(context.Background(), cl.Launch(must(program.Kernel("widen")), cl.Global(4, 1), src, blend, dst)))

	wide := must(dst.ToGo(context.Background(), queue))
	fmt.Println(wide.At(0, 0), wide.At(1, 0), wide.At(2, 0), wide.At(3, 0))
	// Output: {0 0 0 255} {50 50 50 255} {150 150 150 255} {200 200 200 255}
}

func ExampleError() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.Build("kernel void add() {}", ""))

	_, err := program.Kernel("sum")
	fmt.Println(errors.Is(err, cl.ErrInvalidKernelName))
	fmt.Println(err)
	// Output:
	// true
	// clCreateKernel: CL_INVALID_KERNEL_NAME: there is no kernel "sum"; the program has [add]
}
