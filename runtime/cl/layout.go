package cl

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weftcl/weft/internal/ir"
	"github.com/weftcl/weft/internal/khr"
	"github.com/weftcl/weft/runtime/opencl"
)

// checkPlain checks that kernels and copies may treat a type as bytes.
func checkPlain[T any]() error {
	if err := matchNumbers(reflect.TypeFor[T]()); err != nil {
		return opencl.Errorf(khr.INVALID_VALUE, "%v cannot be an element: %v", reflect.TypeFor[T](), err)
	}
	return nil
}

// matchNumbers checks that a type is made of numbers alone.
func matchNumbers(t reflect.Type) error {
	switch {
	case t.Kind() == reflect.Array:
		return matchNumbers(t.Elem())
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if err := matchNumbers(field.Type); err != nil {
				return fmt.Errorf("field %s: %w", field.Name, err)
			}
		}
	case t.Kind() < reflect.Int || t.Kind() > reflect.Complex128:
		return fmt.Errorf("%v is not a number, an array or a struct", t)
	}
	return nil
}

// matchElement checks that an array of a Go type can be read through a pointer to an OpenCL C type.
func matchElement(t reflect.Type, pointee *ir.Layout) error {
	if err := matchNumbers(t); err != nil || pointee == nil || t.Kind() == reflect.Uint8 {
		return err
	}
	for pointee.Elem != nil {
		pointee = pointee.Elem
	}
	row := t // the innermost array, if there is one
	for t.Kind() == reflect.Array {
		row, t = t, t.Elem()
	}
	switch {
	case t.Kind() == reflect.Uint8 && pointee.Len != 3:
		return nil
	case pointee.Scalar == "" || t.Kind() == reflect.Struct:
		if err := matchShape(t, pointee); err != nil || int64(t.Size()) == pointee.Size {
			return err
		}
		return sizeMismatch(t, pointee)
	}
	if err := matchScalar(t, pointee); err != nil || row == t || int64(row.Size())%pointee.Size == 0 {
		return err
	}
	return sizeMismatch(row, pointee)
}

// match checks that a Go type has the layout of an OpenCL C type, but for padding at its end.
func match(t reflect.Type, layout *ir.Layout) error {
	if err := matchNumbers(t); err != nil {
		return err
	}
	return matchShape(t, layout)
}

// matchShape looks at the parts before the size, since a wrong part says more.
func matchShape(t reflect.Type, layout *ir.Layout) (err error) {
	switch {
	case layout.Scalar != "":
		err = matchLanes(t, layout)
	case layout.Elem == nil:
		err = matchFields(t, layout)
	case t.Kind() != reflect.Array || t.Len() != layout.Len:
		err = fmt.Errorf("%v is not an array of %d", t, layout.Len)
	default:
		if err = matchShape(t.Elem(), layout.Elem); err == nil && int64(t.Size()) < layout.Size {
			err = sizeMismatch(t.Elem(), layout.Elem)
		}
	}
	if err == nil && int64(t.Size()) > layout.Size {
		return sizeMismatch(t, layout)
	}
	return err
}

func sizeMismatch(t reflect.Type, layout *ir.Layout) error {
	advice := ""
	if missing := layout.Size - int64(t.Size()); missing > 0 && t.Kind() == reflect.Struct {
		advice = fmt.Sprintf("; end it with a field _ [%d]byte", missing)
	} else if layout.Scalar != "" && layout.Len == 3 {
		advice = "; a vector of 3 takes the room of 4"
	}
	return fmt.Errorf("%v has %d bytes in Go and %d in the kernel%s", t, t.Size(), layout.Size, advice)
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
		return fmt.Errorf("the kernel's %s is Go's %s, not %v", layout.Scalar, goScalar(layout), t)
	}
	return nil
}

// goScalar names the Go type of a lane.
func goScalar(layout *ir.Layout) string {
	kind := "uint"
	switch layout.Scalar {
	case "float", "double":
		kind = "float"
	case "char", "short", "int", "long":
		kind = "int"
	}
	return fmt.Sprint(kind, 8*laneSize(layout))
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
		if err := matchField(field, wanted[0], layout.Fields); err != nil {
			return err
		}
		wanted = wanted[1:]
	}
	if len(wanted) > 0 {
		return fmt.Errorf("the kernel's field %s has no counterpart in Go", wanted[0].Name)
	}
	return nil
}

// matchField lets names differ, unless a name is that of another of the kernel's fields.
func matchField(field reflect.StructField, wanted ir.Field, all []ir.Field) error {
	namesake := func(f ir.Field) bool {
		return strings.EqualFold(strings.ReplaceAll(f.Name, "_", ""), strings.ReplaceAll(field.Name, "_", ""))
	}
	if !namesake(wanted) && slices.ContainsFunc(all, namesake) {
		return fmt.Errorf("field %s is where the kernel has %s", field.Name, wanted.Name)
	}
	if err := matchShape(field.Type, wanted.Layout); err != nil {
		return fmt.Errorf("field %s: %w", field.Name, err)
	}
	gap, advice := wanted.Offset-int64(field.Offset), ""
	if gap == 0 {
		return nil
	} else if gap > 0 {
		advice = fmt.Sprintf("; put a field _ [%d]byte before it", gap)
	}
	return fmt.Errorf("field %s is at offset %d, and the kernel's %s is at %d%s", field.Name, field.Offset, wanted.Name, wanted.Offset, advice)
}
