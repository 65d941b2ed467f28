//go:build linux || windows

// Command core is built as libweft-core.so or weft-core.dll, which only the driver's front loads.
package main

// #include "errands.h"
import "C"

import (
	"unsafe"

	"github.com/weftcl/weft/icd/internal/api"
	"github.com/weftcl/weft/icd/internal/collector"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/process"
	"github.com/weftcl/weft/runtime/opencl"
)

func main() {}

// start opens the platform, and returns an error code.
func start(setting *C.struct_setting) int32 {
	process.Stderr, process.SayAtExit = stream(C.WRITE_ERROR), sayAtExit
	if opencl.NarrowHost {
		process.HeapIsFull = collector.ConfineHeap()
	}
	handles, err := reserve(api.HandleMemory)
	if err != nil {
		process.Warn("reserving memory for handles:", err)
		return khr.OUT_OF_HOST_MEMORY
	}
	if err := api.Start(host{stream(C.WRITE_OUTPUT)}, setting.platform, setting.device, handles, factsOf(setting)); err != nil {
		process.Warn(err)
		return khr.INVALID_VALUE
	}
	return khr.SUCCESS
}

func factsOf(s *C.struct_setting) opencl.Facts {
	return opencl.Facts{
		Name: C.GoString(&s.name[0]), Type: uint64(s.device_type), ComputeUnits: int(s.compute_units),
		Interprets: bool(s.interprets), Baseline: bool(s.keeps_to_baseline),
		Machine: opencl.Machine{
			GlobalMemory: uint64(s.global_memory), MaxAllocation: uint64(s.max_allocation),
			CacheSize: uint64(s.cache_size), ClockMHz: uint32(s.clock_mhz),
		},
	}
}

func sayAtExit(text string) {
	terminated := append([]byte(text), 0)
	C.say_at_exit((*C.char)(unsafe.Pointer(&terminated[0])))
}
