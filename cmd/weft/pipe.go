package main

import (
	"fmt"

	"github.com/weftcl/weft/cmd/weft/internal/array"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/runtime/cl"
)

// pipeKernels fill and empty a pipe, which only kernels can do.
const pipeKernels = `
typedef struct { uchar bytes[SIZE]; } packet;
kernel void fill(write_only pipe packet p, global const packet *from, int count) {
    for (int i = 0; i < count; i++) write_pipe(p, &from[i]);
}
kernel void drain(read_only pipe packet p, global packet *to, global int *count) {
    for (*count = 0; get_pipe_num_packets(p) > 0; ++*count) read_pipe(p, &to[*count]);
}`

// parsePipe reads the packets of a pipe that the kernel reads, or the capacity of one that it writes.
func (c *call) parsePipe(a *argument, element array.Element) (*array.Array, error) {
	if a.Access != ir.AccessWriteOnly {
		return c.parseArray(a, element)
	}
	capacity, err := parseLength(a.text)
	if err != nil {
		return nil, err
	}
	return array.New(element, array.Shape{capacity})
}

// addPipe starts each launch with a pipe that holds the argument's packets, or none if it is an output. That
// one ends up as just the packets that were written.
func (t *transfers) addPipe(clContext *cl.Context, a *argument) error {
	size, capacity := a.data.Size(), a.data.Shape.Len()
	pipe, err := cl.NewBytePipe(clContext, size, capacity)
	if err != nil {
		return err
	}
	program, err := clContext.Build(pipeKernels, fmt.Sprint("-cl-std=CL3.0 -DSIZE=", size))
	if err != nil {
		return err
	}
	fill, err := program.Kernel("fill")
	if err != nil {
		return err
	}
	drain, err := program.Kernel("drain")
	if err != nil {
		return err
	}
	packets, count := make([]byte, len(a.data.Bytes)), new(int32)
	empty := cl.Launch(drain, cl.Global(1), pipe, packets, count)
	t.values, t.writes = append(t.values, pipe), append(t.writes, empty)
	if a.isOutput() {
		t.reads = append(t.reads, empty, cl.Call(func() {
			a.data.Shape, a.data.Bytes = array.Shape{int(*count)}, packets[:int(*count)*size]
		}))
	} else {
		t.writes = append(t.writes, cl.Launch(fill, cl.Global(1), pipe, a.data.Bytes, capacity))
	}
	return nil
}
