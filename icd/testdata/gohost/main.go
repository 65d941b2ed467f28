// Command gohost uses OpenCL from a Go program, so that two Go runtimes share the process and its signals.
package main

/*
#cgo LDFLAGS: -lOpenCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

// square returns the square of x from a kernel, or a negative error code.
static int square(int x) {
	const char *source = "kernel void run(global int *p) { *p *= *p; }";
	cl_platform_id platform;
	cl_device_id device;
	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
	cl_kernel kernel = clCreateKernel(program, "run", NULL);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, &x, NULL);
	clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
	clEnqueueTask(queue, kernel, 0, NULL, NULL);
	cl_int code = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof x, &x, 0, NULL, NULL);
	return code ? code : x;
}
*/
import "C"

import (
	"fmt"
	"runtime"
	"sync/atomic"
)

func main() {
	// Only a signal can stop this loop for the collector.
	var stop atomic.Bool
	go func() {
		for !stop.Load() {
		}
	}()
	sum := make(chan int)
	go func() {
		total := 0
		for x := range 10 {
			total += int(C.square(C.int(x)))
			runtime.GC()
		}
		stop.Store(true)
		sum <- total
	}()
	for !stop.Load() {
		runtime.GC()
	}
	fmt.Println(<-sum)

	defer func() { fmt.Println(recover()) }()
	var nowhere *int
	*nowhere = 1
}
