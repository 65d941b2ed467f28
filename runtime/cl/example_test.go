//nolint:errcheck // Close cannot fail here, and the examples read better without the checks.
package cl_test

import (
	"context"
	"errors"
	"fmt"
	"log"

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
	defer program.Close()
	saxpy := must(program.Kernel("saxpy"))
	defer saxpy.Close()
	queue := must(c.NewQueue(nil))
	defer queue.Close()

	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	check(queue.Run(context.Background(), cl.Launch(saxpy, cl.Global(len(y)), 0.5, x, y)))
	fmt.Println(y)
	// Output: [10.5 21 31.5]
}

func ExampleBuffer() {
	c := must(cl.NewContext())
	defer c.Close()
	queue := must(c.NewQueue(nil))
	defer queue.Close()
	buffer := must(cl.NewBuffer[int32](c, 6))
	defer buffer.Close()

	got := make([]int32, buffer.Len())
	check(queue.Run(context.Background(),
		cl.Fill(buffer, 0, 3, -1),
		cl.Write(buffer, 4, []int32{7, 8}),
		cl.Read(got, buffer, 0)))
	fmt.Println(got)
	// Output: [-1 -1 -1 0 7 8]
}

func ExampleQueue_Enqueue() {
	c := must(cl.NewContext())
	defer c.Close()
	queue := must(c.NewQueue(&cl.QueueOptions{OutOfOrder: true}))
	defer queue.Close()

	first := must(queue.Enqueue(cl.Call(func() { fmt.Println("first") })))
	second := must(queue.Enqueue(cl.Call(func() { fmt.Println("second") }), first))
	check(second.Wait(context.Background()))
	// Output:
	// first
	// second
}

func ExampleImage() {
	c := must(cl.NewContext())
	defer c.Close()
	queue := must(c.NewQueue(nil))
	defer queue.Close()
	image := must(c.NewImage(cl.ImageDesc{Order: cl.BGRA, Type: cl.Unorm8, Width: 2, Height: 1}))
	defer image.Close()

	pixels := make([][4]uint8, 2)
	check(queue.Run(context.Background(),
		cl.FillImage(image, image.Bounds(), [4]float32{1, 0.2, 0, 1}),
		cl.ReadImage(pixels, image, image.Bounds())))
	fmt.Println(pixels)
	// Output: [[0 51 255 255] [0 51 255 255]]
}

func ExampleError() {
	c := must(cl.NewContext())
	defer c.Close()
	program := must(c.Build("kernel void add() {}", ""))
	defer program.Close()

	_, err := program.Kernel("sum")
	fmt.Println(errors.Is(err, cl.ErrInvalidKernelName))
	fmt.Println(err)
	// Output:
	// true
	// clCreateKernel: CL_INVALID_KERNEL_NAME: there is no kernel "sum"; the program has [add]
}
