package opencl

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/weftcl/weft/internal/khr"
)

const maxPatternSize = 128

// ReadBuffer is clEnqueueReadBuffer.
func (q *Queue) ReadBuffer(m *Mem, offset, size uint64, host unsafe.Pointer, o Order) (*Event, error) {
	return q.transferRange(khr.COMMAND_READ_BUFFER, hostReads, m, offset, size, host, o)
}

// WriteBuffer is clEnqueueWriteBuffer.
func (q *Queue) WriteBuffer(m *Mem, offset, size uint64, host unsafe.Pointer, o Order) (*Event, error) {
	return q.transferRange(khr.COMMAND_WRITE_BUFFER, hostWrites, m, offset, size, host, o)
}

func (q *Queue) transferRange(kind uint32, d direction, m *Mem, offset, size uint64, host unsafe.Pointer, o Order) (*Event, error) {
	if err := q.admit((*Mem).checkBuffer, m); err != nil {
		return nil, err
	}
	return q.transfer(kind, d, part{m, linearRegion(offset, size)}, linearRegion(0, size), host, o)
}

// ReadBufferRect is clEnqueueReadBufferRect.
func (q *Queue) ReadBufferRect(m *Mem, inBuffer, inHost Rect, size *[3]uint64, host unsafe.Pointer, o Order) (*Event, error) {
	return q.transferRect(khr.COMMAND_READ_BUFFER_RECT, hostReads, m, inBuffer, inHost, size, host, o)
}

// WriteBufferRect is clEnqueueWriteBufferRect.
func (q *Queue) WriteBufferRect(m *Mem, inBuffer, inHost Rect, size *[3]uint64, host unsafe.Pointer, o Order) (*Event, error) {
	return q.transferRect(khr.COMMAND_WRITE_BUFFER_RECT, hostWrites, m, inBuffer, inHost, size, host, o)
}

func (q *Queue) transferRect(kind uint32, d direction, m *Mem, inBuffer, inHost Rect, size *[3]uint64, host unsafe.Pointer, o Order) (*Event, error) {
	if err := q.admit((*Mem).checkBuffer, m); err != nil {
		return nil, err
	}
	bufferRegion, err := inBuffer.place("buffer", size)
	if err != nil {
		return nil, err
	}
	hostRegion, err := inHost.place("host", size)
	if err != nil {
		return nil, err
	}
	return q.transfer(kind, d, part{m, bufferRegion}, hostRegion, host, o)
}

// CopyBuffer is clEnqueueCopyBuffer.
func (q *Queue) CopyBuffer(from, to *Mem, fromOffset, toOffset, size uint64, o Order) (*Event, error) {
	if err := q.admit((*Mem).checkBuffer, from, to); err != nil {
		return nil, err
	}
	return q.copy(khr.COMMAND_COPY_BUFFER, part{to, linearRegion(toOffset, size)}, part{from, linearRegion(fromOffset, size)}, o)
}

// CopyBufferRect is clEnqueueCopyBufferRect.
func (q *Queue) CopyBufferRect(from, to *Mem, fromRect, toRect Rect, size *[3]uint64, o Order) (*Event, error) {
	if err := q.admit((*Mem).checkBuffer, from, to); err != nil {
		return nil, err
	}
	source, err := fromRect.place("source", size)
	if err != nil {
		return nil, err
	}
	target, err := toRect.place("destination", size)
	if err != nil {
		return nil, err
	}
	if from == to && (source.rowPitch != target.rowPitch || source.slicePitch != target.slicePitch) {
		return nil, invalidValue("a copy within one buffer has different pitches on its two sides")
	}
	return q.copy(khr.COMMAND_COPY_BUFFER_RECT, part{to, target}, part{from, source}, o)
}

// FillBuffer is clEnqueueFillBuffer.
func (q *Queue) FillBuffer(m *Mem, pattern unsafe.Pointer, patternSize, offset, size uint64, o Order) (*Event, error) {
	if err := q.admit((*Mem).checkBuffer, m); err != nil {
		return nil, err
	}
	if err := checkPattern(pattern, patternSize, offset, size); err != nil {
		return nil, err
	}
	return q.FillBufferWith(m, hostBytes(pattern, patternSize), offset, size, o)
}

// checkPattern checks a fill of size bytes from start, which is an offset or an address.
func checkPattern(pattern unsafe.Pointer, patternSize, start, size uint64) error {
	switch {
	case pattern == nil:
		return missing("the pattern")
	case bits.OnesCount64(patternSize) != 1 || patternSize > maxPatternSize:
		return invalidValue("the pattern has %d bytes; it must have a power of two up to %d", patternSize, maxPatternSize)
	case start%patternSize != 0 || size%patternSize != 0:
		return invalidValue("start %d and size %d must be multiples of the pattern's %d bytes", start, size, patternSize)
	}
	return nil
}

// FillBufferWith fills with a pattern of any length that divides the size.
func (q *Queue) FillBufferWith(m *Mem, pattern []byte, offset, size uint64, o Order) (*Event, error) {
	if err := q.admit((*Mem).checkBuffer, m); err != nil {
		return nil, err
	}
	return q.fill(khr.COMMAND_FILL_BUFFER, part{m, linearRegion(offset, size)}, bytes.Clone(pattern), o)
}
