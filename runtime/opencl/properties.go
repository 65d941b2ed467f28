package opencl

import (
	"slices"
	"unsafe"
)

// properties is a copy of a list of names and values, with the zero that ends it. It is nil if the
// host gave none.
type properties = propertyList[uint64]

// The words of a context's list, and of a partition's, are intptr_t.
type propertyList[T word] []T

type word interface{ uint64 | uintptr }

func wordAt[T word](list *T, index int) T { return unsafe.Slice(list, index+1)[index] }

// readProperties copies a list, and fails with code if a name is repeated or not among known.
func readProperties[T word](list *T, code int32, known ...T) (propertyList[T], error) {
	if list == nil {
		return nil, nil
	}
	var p propertyList[T]
	for {
		name := wordAt(list, len(p))
		if name == 0 {
			return append(p, 0), nil
		}
		if !slices.Contains(known, name) {
			return nil, Errorf(code, "%#x is not a property of this kind of object", name)
		}
		if _, repeated := p.lookup(name); repeated {
			return nil, Errorf(code, "property %#x is given twice", name)
		}
		p = append(p, name, wordAt(list, len(p)+1))
	}
}

func (p propertyList[T]) lookup(name T) (T, bool) {
	for i := 0; i+1 < len(p); i += 2 {
		if p[i] == name {
			return p[i+1], true
		}
	}
	return 0, false
}

func (p propertyList[T]) valueOr(name, fallback T) T {
	if value, ok := p.lookup(name); ok {
		return value
	}
	return fallback
}
