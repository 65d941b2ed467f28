package cltest

import (
	"fmt"
	"time"

	"github.com/weftcl/weft/clc"
	"github.com/weftcl/weft/runtime/cl"
)

// Option changes how a program is built or run.
type Option func(*settings)

type settings struct {
	flags     string
	constants map[uint32]any
	check     bool
	seed      uint64
	timeout   time.Duration
	limits    cl.Limits
}

const defaultTimeout = 30 * time.Second

// Flags adds OpenCL build options, such as "-cl-std=CL3.0 -I include".
func Flags(options string) Option {
	return func(s *settings) { s.flags += "\t" + options }
}

// Define defines a macro as the text of a value.
func Define(name string, value any) Option {
	return Flags(clc.QuotedOptions("-D", fmt.Sprintf("%s=%v", name, value)))
}

// Constant sets a specialization constant of a SPIR-V module to a bool or a number.
func Constant(id uint32, value any) Option {
	return func(s *settings) { s.constants[id] = value }
}

// Shuffle runs work-groups, and the work-items of each, in an order that depends on the seed alone. It shows
// results that rely on an order without racing, as through atomics. Seed 0 is the usual order.
func Shuffle(seed uint64) Option {
	return func(s *settings) { s.seed = seed }
}

// Timeout sets how long one launch may take, in place of 30 seconds.
func Timeout(limit time.Duration) Option {
	return func(s *settings) { s.timeout = limit }
}

// Unchecked turns the checker off, as it is in a benchmark. Kernels then run as compiled code on all cores,
// and one that writes outside a slice damages the Go heap.
func Unchecked() Option {
	return func(s *settings) { s.check = false }
}

// Limit makes a launch fail if it would on a device with these limits.
func Limit(limits cl.Limits) Option {
	return func(s *settings) { s.limits = limits }
}

// SmallGPU is [Limit] with work-groups of 256, 32 KB of local memory, constant buffers of 64 KB and other
// buffers of 128 MB.
func SmallGPU() Option {
	return Limit(cl.Limits{GroupSize: 256, LocalMemory: 32 << 10, ConstantBuffer: 64 << 10, BufferSize: 128 << 20})
}
