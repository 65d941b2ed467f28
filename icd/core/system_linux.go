package main

/*
#cgo LDFLAGS: -Wl,--wrap=sigaction -lm
extern char **environ;
*/
import "C"

import (
	"os"
	"strings"
	"syscall"
	"unsafe"
)

// reserve returns zeroed memory outside the Go heap, which takes room only as it is used.
func reserve(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
}

// adoptEnvironment takes over the WEFT_ variables that the host has set since it started. Go sees only
// those that it started with.
func adoptEnvironment() {
	for entry := C.environ; entry != nil && *entry != nil; entry = (**C.char)(unsafe.Add(unsafe.Pointer(entry), unsafe.Sizeof(entry))) {
		name, value, _ := strings.Cut(C.GoString(*entry), "=")
		if strings.HasPrefix(name, "WEFT_") && os.Getenv(name) != value {
			_ = os.Setenv(name, value) // fails only for a malformed name
		}
	}
}
