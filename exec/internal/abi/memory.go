package abi

import (
	"encoding/binary"
	"runtime/debug"
	"unsafe"
)

// Slack is how far outside one of our objects a kernel may read without harm, on either engine.
// Such reads go unnoticed on GPUs, so real kernels make them.
const Slack = 4096

// InterleavedSlack lies around a thread's arena and stack. Interleaving the copies of an array multiplies the distance by
// which a read misses it, so this is Slack for the most lanes that run together. Pages that nothing reads take no memory.
const InterleavedSlack = 128 * Slack

// Decode returns the bits of the little-endian scalar of size bytes that starts b.
func Decode(b []byte, size int) uint64 {
	switch size {
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case 8:
		return binary.LittleEndian.Uint64(b)
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

// Encode is the inverse of Decode.
func Encode(b []byte, size int, bits uint64) {
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(bits))
	case 8:
		binary.LittleEndian.PutUint64(b, bits)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(bits))
	default:
		b[0] = byte(bits)
	}
}

// Address returns where b starts, as generated code sees it.
func Address(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

// Pointer is the inverse of Address.
func Pointer(address uint64) unsafe.Pointer {
	pointer := uintptr(address)
	return *(*unsafe.Pointer)(unsafe.Pointer(&pointer))
}

// Memory is what one work-item can read.
type Memory interface {
	// Bytes returns memory that is known to be valid.
	Bytes(address uint64, size int) []byte
	// String returns the bytes before a zero, up to a limit. It is nil if there is no memory at the address.
	String(address uint64, limit int) []byte
}

// Process is the Memory of generated code.
type Process struct{}

// Bytes implements Memory.
func (Process) Bytes(address uint64, size int) []byte {
	return unsafe.Slice((*byte)(Pointer(address)), size)
}

// String implements Memory. A string also ends where its pages do.
func (p Process) String(address uint64, limit int) (text []byte) {
	if address < Slack {
		return nil
	}
	size := 0
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() == nil || size > 0 {
			text = p.Bytes(address, size)
		}
	}()
	for size < limit && *(*byte)(Pointer(address + uint64(size))) != 0 {
		size++
	}
	return nil
}
