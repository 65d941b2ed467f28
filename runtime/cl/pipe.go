package cl

import (
	"math"
	"reflect"

	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// Pipe is a queue of packets, which some kernels write and others read. The host does neither.
type Pipe[T any] struct{ mem reference[opencl.Mem] }

// NewPipe returns an empty pipe with room for so many packets. T is as for a [Buffer].
func NewPipe[T any](c *Context, capacity int) (*Pipe[T], error) {
	if err := checkPlain[T](); err != nil {
		return nil, report("clCreatePipe", c.get(), err)
	}
	return newPipe[T](c, bytesIn[T](1), capacity)
}

// NewBytePipe is [NewPipe] for packets of so many bytes, whatever their type.
func NewBytePipe(c *Context, packetSize, capacity int) (*Pipe[byte], error) {
	return newPipe[byte](c, uint64(max(packetSize, 0)), capacity)
}

func newPipe[T any](c *Context, packetSize uint64, capacity int) (*Pipe[T], error) {
	if uint64(capacity) > math.MaxUint32 {
		return nil, report("clCreatePipe", c.get(), opencl.Errorf(khr.INVALID_PIPE_SIZE, "a pipe cannot hold %d packets", capacity))
	}
	mem, err := c.get().NewPipe(0, uint32(min(packetSize, math.MaxUint32)), uint32(capacity), nil)
	if err != nil {
		return nil, report("clCreatePipe", c.get(), err)
	}
	p := &Pipe[T]{}
	keep(c, &p.mem, mem)
	return p, nil
}

// typedPipe is any *Pipe[T].
type typedPipe interface {
	get() *opencl.Mem
	packetType() reflect.Type
}

func (p *Pipe[T]) get() *opencl.Mem {
	if p == nil {
		return nil
	}
	return p.mem.Load()
}

func (*Pipe[T]) packetType() reflect.Type { return reflect.TypeFor[T]() }

// Close frees the pipe, once no command uses it.
func (p *Pipe[T]) Close() error { return release("clReleaseMemObject", &p.mem) }
