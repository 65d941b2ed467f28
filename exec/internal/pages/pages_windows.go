package pages

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/weftcl/weft/exec/internal/abi"
)

// The protections of a page.
const (
	Inaccessible = windows.PAGE_NOACCESS
	Writable     = windows.PAGE_READWRITE
	Executable   = windows.PAGE_EXECUTE_READ
)

// Reserve returns pages that may be used once they have been through Protect.
func Reserve(size int, protection uint32) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, protection)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), size), nil
}

// Protect fails if the system cannot promise the memory.
func Protect(pages []byte, protection uint32) error {
	start, size := uintptr(abi.Address(pages)), uintptr(len(pages))
	if _, err := windows.VirtualAlloc(start, size, windows.MEM_COMMIT, Writable); err != nil {
		return err
	}
	return windows.VirtualProtect(start, size, protection, new(uint32))
}

// Discard gives back the memory of some pages. If that fails, they merely stay resident.
func Discard(pages []byte) {
	_ = windows.VirtualFree(uintptr(abi.Address(pages)), uintptr(len(pages)), windows.MEM_DECOMMIT)
}

// Release undoes Reserve. It fails only for a slice that Reserve did not return.
func Release(pages []byte) {
	_ = windows.VirtualFree(uintptr(abi.Address(pages)), 0, windows.MEM_RELEASE)
}
