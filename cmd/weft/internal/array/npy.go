package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npy/float16"

	"github.com/weftcl/weft/internal/ir"
)

var errDamaged = errors.New("the .npy file is cut short or damaged")

// decodeNPY returns a NumPy array in C order, little-endian, with no padding. The numbers of a record are
// listed in the order in which the target, unless that is zero, takes them.
func decodeNPY(data []byte, target Element) (_ *Array, err error) {
	defer func() {
		if cause := recover(); strings.Contains(fmt.Sprint(cause), "reflect.StructOf") {
			err = errors.New("the names of its fields must be identifiers, as those of a struct are")
		} else if cause != nil { // the library slices by the lengths that the file states
			err = errDamaged
		}
	}()
	if !bytes.HasPrefix(data, npy.Magic[:]) {
		return nil, errors.New("this is not a .npy file; numpy.save writes one")
	}
	reader, err := npy.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the .npy header is cut short, damaged or too new: %v", err)
	}
	header := &reader.Header.Descr
	if len(header.Shape) == 0 { // a single value, which the library would not put in a slice
		header.Shape = []int{1}
	}
	errType := fmt.Errorf("its type is %s; a kernel takes numbers of up to 64 bits, or records of them", header.Type)
	var stored npy.Array
	isRefused := func(code string) bool { return strings.Contains(header.Type, code) }
	// Objects are never unpickled, and the library panics on long doubles.
	if slices.ContainsFunc([]string{"'|O'", "<f16'", "<c32'"}, isRefused) || reader.Read(&stored) != nil {
		return nil, errType
	}
	values := reflect.ValueOf(stored.Data())
	numbers, ok := appendGoNumbers(nil, values.Type().Elem())
	if !ok || len(numbers) == 0 {
		return nil, errType
	}
	a := &Array{Element: Element{numbers: numbers}.packed(), Shape: slices.Clone(header.Shape)}
	slices.Reverse(a.Shape)
	if len(numbers) == 1 {
		a.Element = Vector(numbers[0].scalar, 1)
	}
	if err := a.Shape.check(1); err != nil {
		return nil, err
	}
	if values.Len() != a.Shape.Len() {
		return nil, fmt.Errorf("%w: it has %d values, and its header promises %d", errDamaged, values.Len(), a.Shape.Len())
	}
	if a.Bytes, err = binary.Append(nil, binary.LittleEndian, stored.Data()); err == nil && header.Fortran {
		a.transpose()
	}
	if err == nil && target.layout != nil {
		a.numbers, err = arrangeByName(a.numbers, values.Type().Elem(), innermost(target.layout), "")
	}
	return a, err
}

// appendGoNumbers lists the numbers in one of the library's types.
func appendGoNumbers(numbers []number, t reflect.Type) (_ []number, ok bool) {
	scalar, count := "", 1
	switch size := int(t.Size()); {
	case t == reflect.TypeFor[float16.Num]():
		scalar = "half"
	case t.Kind() == reflect.Bool:
		scalar = "uchar"
	case t.Kind() == reflect.Array:
		inner, ok := appendGoNumbers(nil, t.Elem())
		return append(numbers, slices.Repeat(inner, t.Len())...), ok
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if numbers, ok = appendGoNumbers(numbers, field.Type); !ok {
				break
			}
		}
		return numbers, ok
	case t.Kind() > reflect.Complex128:
		return nil, false
	case t.Kind() >= reflect.Complex64:
		scalar, count = [...]string{8: "float", 16: "double"}[size], 2
	case t.Kind() >= reflect.Float32:
		scalar = [...]string{4: "float", 8: "double"}[size]
	case t.Kind() >= reflect.Uint:
		scalar = [...]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}[size]
	default:
		scalar = [...]string{1: "char", 2: "short", 4: "int", 8: "long"}[size]
	}
	return append(numbers, Vector(scalar, count).numbers...), true
}

// transpose puts elements that came in Fortran order, where the last dimension of the shape varies fastest,
// into the shape's own.
func (a *Array) transpose() {
	from, size := a.Bytes, a.Size()
	a.Bytes = make([]byte, len(from))
	for i := range a.Shape.Len() {
		rest, source := i, 0
		for _, length := range a.Shape {
			rest, source = rest/length, source*length+rest%length
		}
		copy(a.Bytes[i*size:], from[source*size:][:size])
	}
}

// encodeNPY writes the header itself, since the library can only infer one, by reflecting on every element
// of nested slices.
func (a *Array) encodeNPY() ([]byte, error) {
	const version1, alignment = "\x01\x00", 64
	dtype, inner := describe(a.layout)
	shape := slices.Clone(a.Shape)
	slices.Reverse(shape)
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", dtype, tuple(append(shape, inner...)))
	file := append(npy.Magic[:], version1...)
	header += strings.Repeat(" ", alignment-1-(len(file)+2+len(header))%alignment) + "\n"
	file = slices.Grow(append(binary.LittleEndian.AppendUint16(file, uint16(len(header))), header...), len(a.Bytes))
	for element := range slices.Chunk(a.Bytes, a.Size()) {
		for _, n := range a.numbers { // without the padding
			file = append(file, element[n.offset:][:n.size]...)
		}
	}
	return file, nil
}

// describe returns a type as NumPy's type and the dimensions that it adds.
func describe(layout *ir.Layout) (dtype string, shape []int) {
	switch {
	case layout.Elem != nil:
		dtype, shape = describe(layout.Elem)
		return dtype, append([]int{layout.Len}, shape...)
	case layout.Scalar != "":
		lane := ElementOf(layout).numbers[0]
		if layout.Len > 1 {
			shape = []int{layout.Len}
		}
		return fmt.Sprintf("'<%c%d'", "iuf"[lane.kind], lane.size), shape
	}
	var list []string
	for _, field := range members(layout) {
		if dtype, shape = describe(field.Layout); shape != nil {
			dtype += ", " + tuple(shape)
		}
		list = append(list, fmt.Sprintf("('%s', %s)", field.Name, dtype))
	}
	return "[" + strings.Join(list, ", ") + "]", nil
}

func tuple(sizes []int) string {
	return "(" + strings.ReplaceAll(Shape(sizes).String(), "x", ", ") + ",)"
}
