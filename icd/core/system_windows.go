//go:build cgo

package main

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// reserve returns zeroed memory outside the Go heap, which takes room only as it is used.
func reserve(size int) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), size), nil
}

// adoptEnvironment has nothing to do, since Go asks Windows for each variable.
func adoptEnvironment() {}
