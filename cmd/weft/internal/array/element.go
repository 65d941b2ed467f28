package array

import (
	"slices"

	"github.com/weftcl/weft/internal/ir"
)

// Element is an OpenCL C type as the list of numbers in it.
type Element struct {
	layout  *ir.Layout
	numbers []number
}

// ElementOf flattens a layout. What has none, such as void, is bytes.
func ElementOf(layout *ir.Layout) Element {
	if layout == nil {
		return Vector("uchar", 1)
	}
	return Element{layout, appendNumbers(nil, layout, 0)}
}

// Vector returns a scalar type with so many lanes.
func Vector(scalar string, lanes int) Element {
	size := 8
	switch scalar {
	case "char", "uchar":
		size = 1
	case "short", "ushort", "half":
		size = 2
	case "int", "uint", "float":
		size = 4
	}
	return ElementOf(&ir.Layout{Scalar: scalar, Len: lanes, Size: int64(size * slots(lanes))})
}

// slots returns how many lanes a vector has room for.
func slots(lanes int) int {
	if lanes == 3 {
		return 4
	}
	return lanes
}

func appendNumbers(numbers []number, layout *ir.Layout, offset int) []number {
	for i := range layout.Len {
		if layout.Elem != nil {
			numbers = appendNumbers(numbers, layout.Elem, offset+i*int(layout.Elem.Size))
			continue
		}
		size := int(layout.Size) / slots(layout.Len)
		numbers = append(numbers, number{
			scalar: layout.Scalar, kind: kindOf(layout.Scalar), signless: layout.Signless,
			beforeGap: layout.Len == 3 && i == 2, offset: offset + i*size, size: size,
		})
	}
	for _, field := range fields(layout) {
		numbers = appendNumbers(numbers, field.Layout, offset+int(field.Offset))
	}
	return numbers
}

// fields returns those of a struct, or the first of a union, which is the one that C initializes.
func fields(layout *ir.Layout) []ir.Field {
	if len(layout.Fields) > 1 && layout.Fields[1].Offset == 0 {
		return layout.Fields[:1]
	}
	return layout.Fields
}

// Size returns the element's bytes, with its padding.
func (e Element) Size() int { return int(e.layout.Size) }

// Numbers returns how many numbers the element holds.
func (e Element) Numbers() int { return len(e.numbers) }

// Scalar returns the type of a scalar or of a vector's lanes, and "" for anything else.
func (e Element) Scalar() string { return e.layout.Scalar }

// places numbers the element's numbers, with the unused lanes of vectors of 3 or without, and returns the total.
func (e Element) places(withGaps bool) (places []int, total int) {
	for _, n := range e.numbers {
		if places, total = append(places, total), total+1; withGaps && n.beforeGap {
			total++
		}
	}
	return places, total
}

// packed returns the same numbers with no padding.
func (e Element) packed() Element {
	numbers, size := slices.Clone(e.numbers), 0
	for i := range numbers {
		numbers[i].offset = size
		size += numbers[i].size
	}
	return Element{&ir.Layout{Size: int64(size)}, numbers}
}
