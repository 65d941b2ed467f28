package ir

import (
	"fmt"
	"strings"
)

// InnerAt returns the field, element or component of a type that holds an offset, with how it is selected
// and where it starts. There is none in a scalar, a union or padding.
func (l *Layout) InnerAt(offset int64) (step string, inner *Layout, start int64) {
	switch {
	case l.Elem != nil && l.Elem.Size > 0:
		index := offset / l.Elem.Size
		return fmt.Sprintf("[%d]", index), l.Elem, index * l.Elem.Size
	case l.Scalar != "" && l.Len > 1:
		size := l.Size / int64(l.Len+l.Len%2)
		if index := offset / size; index < int64(l.Len) {
			return componentName(index, l.Len), &Layout{Scalar: l.Scalar, Size: size, Len: 1}, index * size
		}
	case !l.IsUnion():
		for _, field := range l.Fields {
			if offset >= field.Offset && offset < field.Offset+field.Layout.Size {
				return field.Selector(), field.Layout, field.Offset
			}
		}
	}
	return "", nil, 0
}

// IsUnion reports whether l has members that share their bytes.
func (l *Layout) IsUnion() bool {
	return len(l.Fields) > 1 && l.Fields[1].Offset == 0 && l.Fields[0].Layout.Size > 0
}

// Selector returns what selects the field in the source, which is nothing if it is anonymous.
func (f Field) Selector() string { return strings.TrimSuffix("."+f.Name, ".") }

func componentName(index int64, components int) string {
	if components <= 4 {
		return "." + "xyzw"[index:index+1]
	}
	return fmt.Sprintf(".s%x", index)
}
