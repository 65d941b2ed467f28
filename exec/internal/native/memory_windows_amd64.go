package native

import (
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/weftcl/weft/exec/internal/abi"
)

// The protections of a page.
const (
	inaccessible = windows.PAGE_NOACCESS
	writable     = windows.PAGE_READWRITE
	executable   = windows.PAGE_EXECUTE_READ
)

// reserve returns pages that may be used once they have been through protect.
func reserve(size int, protection uint32) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, protection)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), size), nil
}

func protect(pages []byte, protection uint32) error {
	start, size := uintptr(abi.Address(pages)), uintptr(len(pages))
	if _, err := windows.VirtualAlloc(start, size, windows.MEM_COMMIT, writable); err != nil {
		return err
	}
	return windows.VirtualProtect(start, size, protection, new(uint32))
}

// discard gives back the memory of some pages. If that fails, they merely stay resident.
func discard(pages []byte) {
	_ = windows.VirtualFree(uintptr(abi.Address(pages)), uintptr(len(pages)), windows.MEM_DECOMMIT)
}

// release undoes reserve. It fails only for a slice that reserve did not return.
func release(pages []byte) {
	_ = windows.VirtualFree(uintptr(abi.Address(pages)), 0, windows.MEM_RELEASE)
}
