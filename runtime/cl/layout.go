package cl

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/internal/opencl"
)

// checkPlain checks that kernels and copies may treat a type as bytes.
func checkPlain[T any]() error {
	if t := reflect.TypeFor[T](); !isPlain(t) {
		return opencl.Errorf(khr.INVALID_VALUE, "%v is not made of numbers alone", t)
	}
	return nil
}

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() >= reflect.Int && t.Kind() <= reflect.Complex128
}

// matchElement checks that an array of a Go type can be read through a pointer to an OpenCL C type.
func matchElement(t reflect.Type, pointee *ir.Layout) error {
	if !isPlain(t) {
		return errNotPlain
	}
	for t.Kind() == reflect.Array {
		t = t.Elem()
	}
	if pointee == nil || t.Kind() == reflect.Uint8 {
		return nil
	}
	for pointee.Elem != nil {
		pointee = pointee.Elem
	}
	if pointee.Scalar != "" && t.Kind() != reflect.Struct {
		return matchScalar(t, pointee)
	}
	if int64(t.Size()) != pointee.Size {
		return sizeMismatch(t, pointee)
	}
	return matchShape(t, pointee)
}

var errNotPlain = errors.New("it is not made of numbers alone")

// match checks that a Go type has the layout of an OpenCL C type, but for padding at its end.
func match(t reflect.Type, layout *ir.Layout) error {
	if !isPlain(t) {
		return errNotPlain
	}
	return matchShape(t, layout)
}

func matchShape(t reflect.Type, layout *ir.Layout) error {
	switch {
	case int64(t.Size()) > layout.Size:
		return sizeMismatch(t, layout)
	case layout.Scalar != "":
		return matchLanes(t, layout)
	case layout.Elem == nil:
		return matchFields(t, layout)
	case t.Kind() != reflect.Array || t.Len() != layout.Len:
		return fmt.Errorf("%v is not an array of %d", t, layout.Len)
	case int64(t.Size()) != layout.Size:
		return sizeMismatch(t, layout)
	}
	return matchShape(t.Elem(), layout.Elem)
}

func sizeMismatch(t reflect.Type, layout *ir.Layout) error {
	return fmt.Errorf("%v has %d bytes in Go and %d in the kernel", t, t.Size(), layout.Size)
}

func laneSize(layout *ir.Layout) int64 {
	if layout.Len == 3 {
		return layout.Size / 4
	}
	return layout.Size / int64(layout.Len)
}

// matchLanes checks a scalar or a vector, which Go may spell as an array, a struct or a complex number.
func matchLanes(t reflect.Type, layout *ir.Layout) error {
	var err error
	switch t.Kind() {
	case reflect.Array:
		err = matchScalar(t.Elem(), layout)
	case reflect.Struct:
		for field := range t.Fields() {
			if err == nil && field.Name != "_" {
				err = matchScalar(field.Type, layout)
			}
		}
	default:
		err = matchScalar(t, layout)
	}
	if err == nil && int64(t.Size()) < laneSize(layout)*int64(layout.Len) {
		return fmt.Errorf("%v has fewer than %d lanes", t, layout.Len)
	}
	return err
}

// matchScalar checks a number against one lane. Signed and unsigned integers match each other.
func matchScalar(t reflect.Type, layout *ir.Layout) error {
	size := int64(t.Size())
	if t.Kind() == reflect.Complex64 || t.Kind() == reflect.Complex128 {
		size /= 2
	}
	floating := layout.Scalar == "float" || layout.Scalar == "double"
	if t.Kind() > reflect.Complex128 || size != laneSize(layout) || floating != (t.Kind() >= reflect.Float32) {
		return fmt.Errorf("%v is not %s", t, layout.Scalar)
	}
	return nil
}

func matchFields(t reflect.Type, layout *ir.Layout) error {
	if isUnion := len(layout.Fields) > 1 && layout.Fields[1].Offset == 0; isUnion {
		return nil // Go has none, so whatever fits may stand for one
	}
	if t.Kind() != reflect.Struct {
		return fmt.Errorf("%v is not a struct", t)
	}
	wanted := layout.Fields
	for field := range t.Fields() {
		if field.Name == "_" {
			continue
		}
		if len(wanted) == 0 {
			return fmt.Errorf("field %s has no counterpart in the kernel", field.Name)
		}
		if int64(field.Offset) != wanted[0].Offset {
			return fmt.Errorf("field %s is at offset %d, and the kernel's %s is at %d", field.Name, field.Offset, wanted[0].Name, wanted[0].Offset)
		}
		if err := matchShape(field.Type, wanted[0].Layout); err != nil {
			return fmt.Errorf("field %s: %w", field.Name, err)
		}
		wanted = wanted[1:]
	}
	if len(wanted) > 0 {
		return fmt.Errorf("the kernel's field %s has no counterpart in Go", wanted[0].Name)
	}
	return nil
}
