package ir

import "math/rand/v2"

type floatingKey struct {
	op     Op
	t      Type
	bits   uint64
	global *Global
}

// floatingTable holds a function's floating values. Constants are looked up so often that they have a hash table of their
// own, with linear probing: Go's map takes three times as long over such a key.
type floatingTable struct {
	addresses map[floatingKey]*Value
	constants []constantSlot // a power of two long, and at most half full
	count     int
}

type constantSlot struct {
	bits, kind uint64
	value      *Value
}

func (key floatingKey) kind() uint64 {
	return uint64(key.op)<<48 | uint64(key.t.Lanes)<<32 | uint64(key.t.Space)<<16 | uint64(key.t.Kind)
}

// seed keeps any one program's constants from always colliding.
var seed = rand.Uint64()

func (t *floatingTable) slot(bits, kind uint64) *constantSlot {
	const golden = 0x9e3779b97f4a7c15
	hash := (bits ^ seed) * golden
	hash = (hash ^ hash>>32 ^ kind) * golden
	for i := hash>>48 ^ hash>>24; ; i++ {
		s := &t.constants[i&uint64(len(t.constants)-1)]
		if s.value == nil || s.bits == bits && s.kind == kind {
			return s
		}
	}
}

func (t *floatingTable) find(key floatingKey) *Value {
	switch {
	case key.global != nil:
		return t.addresses[key]
	case t.count == 0:
		return nil
	}
	return t.slot(key.bits, key.kind()).value
}

func (t *floatingTable) add(key floatingKey, v *Value) {
	if key.global != nil {
		if t.addresses == nil {
			t.addresses = map[floatingKey]*Value{}
		}
		t.addresses[key] = v
		return
	}
	t.count++
	if old := t.constants; 2*t.count > len(old) {
		t.constants = make([]constantSlot, max(8, 4*len(old)))
		for _, s := range old {
			if s.value != nil {
				*t.slot(s.bits, s.kind) = s
			}
		}
	}
	*t.slot(key.bits, key.kind()) = constantSlot{key.bits, key.kind(), v}
}
