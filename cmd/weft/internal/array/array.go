// Package array holds the data of `weft run`: arrays of OpenCL C values, which it makes from text,
// generators and files, and writes out again.
package array

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxBytes keeps a slip of the finger from filling the memory.
const MaxBytes = 1 << 30

var (
	errTooLarge  = fmt.Errorf("an argument may take at most %d GiB", MaxBytes>>30)
	errNoNumbers = errors.New("its type holds no numbers")
)

// Array is elements as a kernel has them in memory.
type Array struct {
	Element
	Shape Shape
	Bytes []byte
}

// Shape counts an array's elements in each dimension, with the one that varies fastest first, as OpenCL
// does: the width, then the height. NumPy has them the other way round.
type Shape []int

// ParseShape reads sizes such as "100" or "640x480".
func ParseShape(text string) (Shape, error) {
	var shape Shape
	for word := range strings.SplitSeq(text, "x") {
		size, err := strconv.Atoi(word)
		if errors.Is(err, strconv.ErrRange) {
			return nil, errTooLarge
		} else if err != nil || size < 1 {
			return nil, fmt.Errorf("%q is not a size such as 100 or 640x480", text)
		}
		shape = append(shape, size)
	}
	return shape, nil
}

func (s Shape) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(s)), "[]"), " ", "x")
}

// Len returns the number of elements.
func (s Shape) Len() int {
	n := 1
	for _, size := range s {
		n *= size
	}
	return n
}

// check refuses an array that is empty or too large.
func (s Shape) check(elementSize int) error {
	room := MaxBytes / max(elementSize, 1)
	for _, size := range s {
		if size < 1 {
			return errors.New("the array is empty")
		}
		if room /= size; room == 0 {
			return errTooLarge
		}
	}
	return nil
}

// New returns an array of zeros.
func New(e Element, shape Shape) (*Array, error) {
	if len(e.numbers) == 0 {
		return nil, errNoNumbers
	}
	if err := shape.check(e.Size()); err != nil {
		return nil, err
	}
	return &Array{e, shape, make([]byte, shape.Len()*e.Size())}, nil
}

// build returns an array whose numbers come from a function, in order.
func build(e Element, shape Shape, next func(i int, n number) (value, error)) (*Array, error) {
	a, err := New(e, shape)
	if err != nil {
		return nil, err
	}
	i := 0
	for element := range slices.Chunk(a.Bytes, e.Size()) {
		for _, n := range e.numbers {
			v, err := next(i, n)
			if err == nil {
				err = n.store(element, v)
			}
			if err != nil && shape.Len()*len(e.numbers) > 1 {
				err = fmt.Errorf("at index %d, %w", i, err)
			}
			if err != nil {
				return nil, err
			}
			i++
		}
	}
	return a, nil
}

// at returns one of the array's numbers, which are counted through all its elements.
func (a *Array) at(i int) value {
	return a.numbers[i%len(a.numbers)].load(a.Bytes[i/len(a.numbers)*a.Size():])
}

// numberShape is the shape with the numbers of an element as a first dimension, if there are several.
func (a *Array) numberShape() Shape {
	if len(a.numbers) == 1 {
		return a.Shape
	}
	return append(Shape{len(a.numbers)}, a.Shape...)
}

// Convert returns the same numbers as elements of another type, which take them from the first dimension. That
// may have a number for the unused lane of a vector of 3, as PyOpenCL's types do.
func (a *Array) Convert(to Element) (*Array, error) {
	if len(to.numbers) == 0 {
		return nil, errNoNumbers
	}
	shape := slices.Clone(a.numberShape())
	_, withGaps := to.places(true)
	places, given := to.places(len(shape) > 1 && shape[0] == withGaps)
	switch {
	case len(shape) > 1 && given > 1 && shape[0] == given:
		shape = shape[1:]
	case shape[0]%given == 0:
		shape[0] /= given
	default:
		return nil, fmt.Errorf("an element takes %d numbers, and the data comes in rows of %d", given, shape[0])
	}
	if a.hasLayout(to, places, given) {
		return &Array{to, shape, a.Bytes}, nil
	}
	return build(to, shape, func(i int, _ number) (value, error) { return a.at(i/len(places)*given + places[i%len(places)]), nil })
}

// hasLayout reports whether every so many numbers of the array already are an element of another type.
func (a *Array) hasLayout(to Element, places []int, count int) bool {
	if count%len(a.numbers) != 0 || count/len(a.numbers)*a.Size() != to.Size() {
		return false
	}
	for i, n := range to.numbers {
		element, own := places[i]/len(a.numbers), a.numbers[places[i]%len(a.numbers)]
		if own.kind != n.kind || own.size != n.size || element*a.Size()+own.offset != n.offset {
			return false
		}
	}
	return true
}

// Opaque turns vectors of red, green and blue into ones with alpha too.
func (a *Array) Opaque() (*Array, error) {
	return build(Vector(a.Scalar(), 4), a.Shape, func(i int, n number) (value, error) {
		switch {
		case i%4 < 3:
			return a.at(i/4*3 + i%4), nil
		case n.kind == floating:
			return integer(1), nil
		}
		return value{unsigned, n.greatest()}, nil
	})
}
