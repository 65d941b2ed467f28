package opencl

import (
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

func systemMemory() uint64 {
	var status struct { // MEMORYSTATUSEX
		size, _  uint32
		physical uint64
		_        [6]uint64
	}
	status.size = uint32(unsafe.Sizeof(status))
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return modestMemory
	}
	return status.physical
}

// Only the driver shows these two, and its front measures them.
func clockMHz() uint32  { return modestClockMHz }
func cacheSize() uint64 { return modestCache }

var processorModel = sync.OnceValue(func() string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `HARDWARE\DESCRIPTION\System\CentralProcessor\0`, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer func() { _ = key.Close() }()
	model, _, _ := key.GetStringValue("ProcessorNameString")
	return strings.TrimSpace(model)
})
