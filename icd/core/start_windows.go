package main

// #include "errands.h"
import "C"

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/weftcl/weft/icd/internal/api"
	"github.com/weftcl/weft/internal/cores"
)

// Windows has no signals, and no table of files that a host could empty. So Go runs on the host's threads.

//export weft_start
func weft_start(setting unsafe.Pointer) int32 {
	runtime.GOMAXPROCS(int((*C.struct_setting)(setting).cores))
	cores.KeepSpareProcessors(1)
	return start((*C.struct_setting)(setting))
}

//export weft_call
func weft_call(slot uint32, arguments unsafe.Pointer, _ uintptr, result unsafe.Pointer) int32 {
	return api.Call(slot, (*api.Arguments)(arguments), (*api.Word)(result))
}

func runErrand(errand *C.struct_errand) { C.run_errand(errand) }

// reserve returns zeroed memory outside the Go heap, which takes room only as it is used.
func reserve(size int) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), size), nil
}
