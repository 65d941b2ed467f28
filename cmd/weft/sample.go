package main

import (
	"cmp"
	"fmt"

	"github.com/weftcl/weft/exec"
	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
)

// sampleGroups is how many work-groups a sample has in each dimension, and sampleItems how many work-items if their
// size is left to Weft.
const sampleGroups, sampleItems = 16, 1024

// sampleLaunch returns the launch whose code weft build shows: one with no offset, over small separate buffers.
// Either size may be empty.
func sampleLaunch(kernel *ir.Func, global, local []int) (*exec.Launch, error) {
	if len(global) > 0 && len(local) > len(global) {
		return nil, fmt.Errorf("--local has %d dimensions, and --global only %d", len(local), len(global))
	}
	l := &exec.Launch{Dims: len(global)}
	group := kernel.Kernel.RequiredLocalSize
	if len(local) > 0 {
		group = [3]int{1, 1, 1}
		copy(group[:], local)
	}
	if l.Dims == 0 {
		l.Dims = dimensions(kernel)
		for d, size := range group {
			if size > 1 {
				l.Dims = max(l.Dims, d+1)
			}
		}
	}
	for d := range l.Dims {
		if len(local) > 0 {
			l.Local[d] = uint64(group[d])
		}
		if len(global) > 0 {
			l.Global[d] = uint64(global[d])
		} else {
			l.Global[d] = cmp.Or(uint64(group[d])*sampleGroups, sampleItems)
		}
	}
	for i := range kernel.Kernel.Args {
		l.Args = append(l.Args, sampleArg(kernel, i))
	}
	return l, nil
}

// sampleChannels gives the channel type of a sample image, by the type in which the kernel wants its numbers.
var sampleChannels = map[string]uint32{"": khr.FLOAT, "float": khr.FLOAT, "int": khr.SIGNED_INT32, "uint": khr.UNSIGNED_INT32}

// sampleArg sets only what is compiled in. An image has the format that weft run gives to one that is no file, and
// a sampler is that of "nearest,clamp_to_edge".
func sampleArg(kernel *ir.Func, index int) exec.Arg {
	switch param := kernel.Kernel.Args[index]; param.Kind {
	case ir.ArgSampler:
		return exec.SamplerArg(ir.SamplerFilterNearest | ir.SamplerAddressClampToEdge)
	case ir.ArgImage:
		order := uint32(khr.RGBA)
		if isDepth(param.Image) {
			order = khr.DEPTH
		}
		return exec.ImageArg(&exec.Image{Memory: exec.Borrow(nil), Format: order<<16 | sampleChannels[pixelScalar(kernel, index)]})
	}
	return exec.Arg{}
}
