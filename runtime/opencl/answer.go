package opencl

import (
	"encoding/binary"
	"unsafe"

	"github.com/weftcl/weft/internal/feature"
	"github.com/weftcl/weft/internal/khr"
)

// NameVersion is cl_name_version.
type NameVersion struct {
	Version feature.Version
	Name    [khr.NAME_VERSION_MAX_NAME_SIZE]byte
}

// Binaries is the answer to CL_PROGRAM_BINARIES, for which the host passes a list of destinations.
type Binaries [][]byte

// pointerSize is that of the host's handles and pointers, and of its size_t and intptr_t. All are uintptr here. The
// device's own are 64 bits on every host.
const pointerSize = 4 << (^uintptr(0) >> 63)

// NarrowHost is whether the host's pointers are narrower than the device's.
const NarrowHost = pointerSize < 8

// Answer writes the result of a query as C expects it, to out unless that is nil, and returns its size.
func Answer(value any, out unsafe.Pointer, room uint64) (uint64, error) {
	var encoded []byte
	switch v := value.(type) {
	case nil: // a null handle
		encoded = appendPointers(nil, 0)
	case Object:
		encoded = appendPointers(nil, addressOf(v.Handle()))
	case []*Device:
		for _, d := range v {
			encoded = appendPointers(encoded, addressOf(d.handle))
		}
	case uintptr:
		encoded = appendPointers(nil, v)
	case [3]uintptr:
		encoded = appendPointers(nil, v[:]...)
	case []uintptr:
		encoded = appendPointers(nil, v...)
	case string:
		encoded = append([]byte(v), 0)
	case bool:
		encoded = binary.NativeEndian.AppendUint32(nil, toBit(v))
	case Binaries:
		return v.answer(out, room)
	default:
		var err error
		if encoded, err = binary.Append(nil, binary.NativeEndian, v); err != nil {
			return 0, err
		}
	}
	size := uint64(len(encoded))
	if out != nil {
		if room < size {
			return 0, tooSmall(room, size)
		}
		copy(hostBytes(out, size), encoded)
	}
	return size, nil
}

func (b Binaries) answer(out unsafe.Pointer, room uint64) (uint64, error) {
	size := uint64(len(b)) * pointerSize
	if out != nil {
		if room < size {
			return 0, tooSmall(room, size)
		}
		for i, to := range unsafe.Slice((*unsafe.Pointer)(out), len(b)) {
			if to != nil {
				copy(hostBytes(to, uint64(len(b[i]))), b[i])
			}
		}
	}
	return size, nil
}

func tooSmall(room, size uint64) error {
	return invalidValue("the answer takes %d bytes, but there is room for %d", size, room)
}

func appendPointers(to []byte, values ...uintptr) []byte {
	return append(to, hostBytes(unsafe.Pointer(unsafe.SliceData(values)), uint64(len(values))*pointerSize)...)
}

// narrow returns sizes as the host holds them.
func narrow(sizes [3]uint64) [3]uintptr {
	return [3]uintptr{uintptr(sizes[0]), uintptr(sizes[1]), uintptr(sizes[2])}
}

func addressOf(h Handle) uintptr {
	if h == nil {
		return 0
	}
	return h.Address()
}

// optional turns a nil object into the answer for a null handle.
func optional[T any](object *T) any {
	if object == nil {
		return nil
	}
	return object
}

func toBit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func hostBytes(p unsafe.Pointer, size uint64) []byte { return unsafe.Slice((*byte)(p), size) }
