package opencl

import (
	"slices"
	"unsafe"
)

// properties is a copy of a list of names and values, with the zero that ends it. It is nil if the
// host gave none.
type properties []uint64

func wordAt(list *uint64, index int) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(list), 8*index))
}

// readProperties copies a list, and fails with code if a name is repeated or not among known.
func readProperties(list *uint64, code int32, known ...uint64) (properties, error) {
	if list == nil {
		return nil, nil
	}
	var p properties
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

func (p properties) lookup(name uint64) (uint64, bool) {
	for i := 0; i+1 < len(p); i += 2 {
		if p[i] == name {
			return p[i+1], true
		}
	}
	return 0, false
}

func (p properties) valueOr(name, fallback uint64) uint64 {
	if value, ok := p.lookup(name); ok {
		return value
	}
	return fallback
}
