//go:build linux && (amd64 || arm64)

package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// header is the launch that a kernel's comments describe; docs/performance.md lists them.
type header struct {
	global, local []uintptr
	args          []argument
	// tolerance is how far a float may be off, and outliers the share of a buffer that may be further.
	tolerance, outliers float64
}

type argument struct {
	kind  string // "buffer", "image", "local" or "value"
	elem  element
	sizes [2]uintptr // of an image or of local memory
	data  []byte
}

// element is the type of a buffer or value.
type element struct {
	size    int
	isFloat bool
}

var elements = map[string]element{"uchar": {1, false}, "int": {4, false}, "float": {4, true}, "double": {8, true}}

func (e element) append(to []byte, x float64) []byte {
	switch e {
	case elements["uchar"]:
		return append(to, byte(x))
	case elements["int"]:
		return binary.NativeEndian.AppendUint32(to, uint32(int64(math.Floor(x))))
	case elements["float"]:
		return binary.NativeEndian.AppendUint32(to, math.Float32bits(float32(x)))
	}
	return binary.NativeEndian.AppendUint64(to, math.Float64bits(x))
}

func (e element) float(b []byte) float64 {
	if e.size == 4 {
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(b)))
	}
	return math.Float64frombits(binary.NativeEndian.Uint64(b))
}

func parseHeader(source string) (*header, error) {
	h, random := &header{tolerance: 1e-4}, rand.New(rand.NewPCG(1, 2))
	for line := range strings.Lines(source) {
		var err error
		switch key, text, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "// global":
			h.global, err = parseSizes(text)
		case "// local":
			h.local, err = parseSizes(text)
		case "// tolerance":
			_, err = fmt.Sscan(text, &h.tolerance)
		case "// outliers":
			_, err = fmt.Sscan(text, &h.outliers)
		case "// arg":
			h.args = append(h.args, argument{})
			err = h.args[len(h.args)-1].parse(text, random)
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", strings.TrimSpace(line), err)
		}
	}
	if h.global == nil || h.local != nil && len(h.local) != len(h.global) {
		return nil, errors.New("the comments need a global size, and any local size in as many dimensions")
	}
	return h, nil
}

func parseSizes(text string) ([]uintptr, error) {
	fields := strings.Fields(text)
	sizes := make([]uintptr, len(fields))
	for i, field := range fields {
		if _, err := fmt.Sscan(field, &sizes[i]); err != nil {
			return nil, err
		}
	}
	return sizes, nil
}

func (a *argument) parse(text string, random *rand.Rand) (err error) {
	var name string
	var count int
	var low, high float64
	switch a.kind, text, _ = strings.Cut(text, " "); a.kind {
	case "local":
		_, err = fmt.Sscan(text, &a.sizes[0])
		return err
	case "image":
		_, err = fmt.Sscan(text, &a.sizes[0], &a.sizes[1])
		name, count, high = "uchar", int(4*a.sizes[0]*a.sizes[1]), 256
	case "buffer":
		_, err = fmt.Sscan(text, &name, &count, &low, &high)
	default:
		_, err = fmt.Sscan(text, &low)
		a.kind, name, count, high = "value", a.kind, 1, low
	}
	if err != nil {
		return err
	}
	if a.elem = elements[name]; a.elem.size == 0 || count < 1 {
		return fmt.Errorf("cannot make %d of type %q", count, name)
	}
	a.data = make([]byte, 0, count*a.elem.size)
	for range count {
		a.data = a.elem.append(a.data, low+(high-low)*random.Float64())
	}
	return nil
}

// check compares a buffer with the reference's.
func (h *header) check(elem element, got, want []byte) error {
	wrong := 0
	for i := 0; i < len(want); i += elem.size {
		x, y := got[i:][:elem.size], want[i:][:elem.size]
		if bytes.Equal(x, y) || elem.isFloat && math.Abs(elem.float(x)-elem.float(y)) <= h.tolerance*max(1, math.Abs(elem.float(y))) {
			continue
		}
		wrong++
	}
	if count := len(want) / elem.size; float64(wrong) > h.outliers*float64(count) {
		return fmt.Errorf("%d of %d elements differ from the reference", wrong, count)
	}
	return nil
}
