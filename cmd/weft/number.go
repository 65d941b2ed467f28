package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weftcl/weft/internal/ir"
)

// element is an OpenCL C type as the list of numbers in it.
type element struct {
	size    int
	numbers []number
}

// number is one scalar within an element.
type number struct {
	scalar       string
	offset, size int
}

// elementOf flattens a layout. What has none, such as void, is bytes.
func elementOf(layout *ir.Layout) element {
	if layout == nil {
		return element{1, []number{{"uchar", 0, 1}}}
	}
	return element{int(layout.Size), appendNumbers(nil, layout, 0)}
}

func appendNumbers(numbers []number, layout *ir.Layout, offset int) []number {
	for i := range layout.Len {
		if layout.Elem != nil {
			numbers = appendNumbers(numbers, layout.Elem, offset+i*int(layout.Elem.Size))
			continue
		}
		slots := layout.Len
		if slots == 3 {
			slots = 4
		}
		size := int(layout.Size) / slots
		numbers = append(numbers, number{layout.Scalar, offset + i*size, size})
	}
	for _, field := range layout.Fields {
		numbers = appendNumbers(numbers, field.Layout, offset+int(field.Offset))
	}
	return numbers
}

func (n number) isFloat() bool {
	return n.scalar == "half" || n.scalar == "float" || n.scalar == "double"
}

func (n number) isUnsigned() bool { return strings.HasPrefix(n.scalar, "u") || n.scalar == "pointer" }

func (n number) parse(element []byte, text string) error {
	bits, err := n.bits(text)
	if err != nil {
		return fmt.Errorf("%q is not a value of type %s", text, n.scalar)
	}
	copy(element[n.offset:][:n.size], binary.LittleEndian.AppendUint64(nil, bits))
	return nil
}

func (n number) bits(text string) (uint64, error) {
	switch {
	case n.isUnsigned():
		return strconv.ParseUint(text, 0, 8*n.size)
	case !n.isFloat():
		i, err := strconv.ParseInt(text, 0, 8*n.size)
		return uint64(i), err
	}
	x, err := strconv.ParseFloat(text, max(8*n.size, 32))
	switch n.scalar {
	case "half":
		return uint64(ir.FloatToHalf(float32(x))), err
	case "float":
		return uint64(math.Float32bits(float32(x))), err
	}
	return math.Float64bits(x), err
}

func (n number) format(element []byte) string {
	var word [8]byte
	copy(word[:], element[n.offset:][:n.size])
	switch bits := binary.LittleEndian.Uint64(word[:]); {
	case n.isUnsigned():
		return strconv.FormatUint(bits, 10)
	case !n.isFloat():
		return strconv.FormatInt(ir.Int(8*n.size).Signed(bits), 10)
	case n.scalar == "half":
		return fmt.Sprint(ir.HalfToFloat(uint16(bits)))
	case n.scalar == "float":
		return fmt.Sprint(math.Float32frombits(uint32(bits)))
	default:
		return fmt.Sprint(math.Float64frombits(bits))
	}
}
